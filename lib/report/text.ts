import { actorText } from "./actor";
import { isInSyncInPart } from "./in-part";
import { NOT_SEARCHED_LABELS, searchedText, typesText } from "./searches";
import { styleText } from "node:util";
import type { Json } from "../base/json";
import { primaryLocation } from "./observations";
import {
  type Cause,
  type FieldChange,
  type Report,
  type ResourceResult,
  type ResourceStatus,
  type Search,
  type SourceLocation,
  RESOURCE_STATUSES,
} from "./types";

type Style = Parameters<typeof styleText>[0];
type Paint = (style: Style, text: string) => string;

const STYLES: Record<ResourceStatus, Style> = {
  drift: "yellow",
  missing: "red",
  orphaned: "magenta",
  unmanaged: "cyan",
  unchecked: "gray",
  adopted: "blue",
  "in-sync": "green",
};

const CAUSE_TEXT: Record<Cause, string> = {
  cloud: "changed outside Terraform",
  masked: "changed outside Terraform, then hidden by a refresh",
  conflict: "the code and the cloud have both moved",
  unapplied: "the code has changed and has not been applied",
  undetermined: "the history cannot tell a hidden change from an unapplied commit",
};

const INDENT = " ".repeat(11);
const MAX_VALUE_LENGTH = 200;

/** For a terminal: what is in sync first, so that what needs attention ends up beside the closing count. */
export function formatText(report: Report, { color = false } = {}): string {
  const paint: Paint = (style, text) => (color ? styleText(style, text, { validateStream: false }) : text);
  const rank = ({ status }: ResourceResult): number => RESOURCE_STATUSES.indexOf(status);
  const resources = report.resources.toSorted((left, right) => rank(right) - rank(left));
  const sections = [
    resources.flatMap((resource) => resourceLines(resource, report, paint)),
    report.diagnostics.map(({ severity, message, file, line }) =>
      plain(`${severity === "error" ? "Error" : "Warning"}: ${file ? `${file}:${line ?? 1}: ` : ""}${message}`),
    ),
    (report.knowledge?.wanted ?? []).map(({ variable, values, reason }) =>
      plain(`The state stood in for ${count(values, "value")} that ${variable} decides. ${reason}`),
    ),
    (report.searches ?? []).flatMap(searchLines).map(plain),
    [closingCount(report, paint)],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}

function resourceLines(resource: ResourceResult, report: Report, paint: Paint): string[] {
  const {
    status,
    address,
    crn,
    name,
    reason,
    changes,
    ignored = [],
    unread = {},
    notes = [],
    source,
    actor,
  } = resource;
  const title = address ?? `${crn}${name && !crn?.endsWith(name) ? ` (${name})` : ""}`;
  const details = [
    ...(reason ? [reason] : []),
    ...(source && changes.length === 0 ? [placeText(source, report)] : []),
    ...(actor ? [actorText(actor)] : []),
    ...ignoreLines(resource),
    ...changes.flatMap((change) => changeLines(resource, change, report)),
    ...ignored.map((change) => `${change.field}: ${arrow(change)} (ignored by ignore_changes)`),
    ...Object.entries(unread).map(([field, why]) => `${field} was not read${why === reason ? "." : `: ${why}`}`),
    ...Object.entries(resource.notChecked ?? {}).map(([field, why]) => `${field} was not checked: ${why}`),
    ...(resource.alsoManagedBy ? [`Also managed by ${resource.alsoManagedBy.join(", ")}.`] : []),
    ...(resource.notCompared ? [`Not compared: ${resource.notCompared.join(", ")}`] : []),
    ...(resource.parts ?? []).map((part) => `with ${part.type} ${part.name}`),
    ...notes,
  ];
  return [
    `${paint(STYLES[status], status.padEnd(10))} ${plain(title)}`,
    ...details.map((line) => INDENT + plain(line)),
  ];
}

function searchLines(search: Search): string[] {
  const gaps = search.notSearched.flatMap((gap) => [
    `  ${NOT_SEARCHED_LABELS[gap.cause]}${gap.regions ? ` in ${gap.regions.join(", ")}` : ""}: ${typesText(gap)}`,
    `    ${gap.reason}`,
  ]);
  return [`${searchedText(search)} Not searched:`, ...gaps];
}

function changeLines(resource: ResourceResult, change: FieldChange, report: Report): string[] {
  const { field, cause, state, added = [], removed = [], declaredUnknown, actor } = change;
  const isDelta = added.length + removed.length > 0;
  const details = [
    ...added.map((item) => `+ ${valueText(item, Infinity)}`),
    ...removed.map((item) => `- ${valueText(item, Infinity)}`),
    ...(cause === "conflict" && !isDelta ? [`the state has ${valueText(state)}`] : []),
    ...placeLines(resource, change, report),
    ...(change.stray ? ["no stack declares what was added"] : []),
    ...(change.forcesReplacement ? ["an apply would replace the resource"] : []),
    ...(declaredUnknown ? [`compared with the state: ${declaredUnknown}`] : []),
    ...(actor ? [actorText(actor)] : []),
    ...ignoreLines(change),
  ];
  return [`${field}: ${arrow(change)} (${cause}: ${CAUSE_TEXT[cause]})`, ...details.map((line) => `  ${line}`)];
}

/** The line to look at, with its commit. The attribute follows where that is another line. */
function placeLines(resource: ResourceResult, change: FieldChange, report: Report): string[] {
  const { source, unset, trail } = change;
  const first = primaryLocation({ resource, change });
  if (!source || !first) return [];
  const isDefault = trail?.at(-1)?.kind === "module-call" && trail.length > 1;
  const isInPlace = contains(source, first);
  const verb = unset ? "unset in" : isDefault ? "left to its default in" : isInPlace ? "at" : "set in";
  return [`${verb} ${placeText(first, report)}`, ...(isInPlace ? [] : [`used at ${placeText(source, report, false)}`])];
}

function contains({ file, line, endLine = line }: SourceLocation, inner: SourceLocation): boolean {
  return inner.file === file && inner.line >= line && inner.line <= endLine;
}

/** Where the lines below list what came and went, long values would only bury them. */
function arrow({ declared, live, added }: FieldChange): string {
  const limit = added ? 48 : MAX_VALUE_LENGTH;
  return `${valueText(declared, limit)} → ${valueText(live, limit)}`;
}

export function valueText(value: Json, limit = MAX_VALUE_LENGTH): string {
  if (value === null) return "(none)";
  const text = typeof value === "string" && value !== "" ? value.replace(/\s*\n\s*/g, " ") : JSON.stringify(value);
  if (text.length <= limit) return text;
  return Array.isArray(value) ? count(value.length, "item") : `${text.slice(0, limit - 1).toWellFormed()}…`;
}

function placeText({ file, line, commit, blame }: SourceLocation, report: Report, withSubject = true): string {
  const version = [commit?.slice(0, 7), blame === "shallow" ? "shallow clone" : blame].filter(Boolean).join(", ");
  const info = withSubject && commit ? report.commits[commit] : undefined;
  return `${file}:${line}${version && ` (${version})`}${info ? ` ${info.subject}, ${info.author}` : ""}`;
}

function ignoreLines({ ignoredBy: rule }: FieldChange | ResourceResult): string[] {
  if (!rule) return [];
  const until = rule.expiresAt ? ` until ${rule.expiresAt.slice(0, 10)}` : "";
  return [`ignored by ${rule.file}:${rule.line}${until}: ${rule.reason}`];
}

function closingCount({ stackName, resources, summary }: Report, paint: Paint): string {
  const failed = resources.filter((resource) => resource.failed).length;
  const partly = resources.filter(isInSyncInPart).length;
  const counts = RESOURCE_STATUSES.filter((status) => summary[status] > 0).map((status) => {
    const label = { drift: "drifted", "in-sync": "in sync" }[status as string] ?? status;
    const failures = status === "unchecked" && failed > 0 ? ` (${count(failed, "failed read")})` : "";
    const gaps = status === "in-sync" && partly > 0 ? ` (${partly} compared only in part)` : "";
    return paint(STYLES[status], `${summary[status]} ${label}${failures}${gaps}`);
  });
  const ignored = resources.flatMap((resource) => [resource, ...resource.changes]).filter((it) => it.ignoredBy).length;
  const ignoring = ignored > 0 ? ` ${count(ignored, "finding")} ignored.` : "";
  return `${plain(stackName)}: ${[count(resources.length, "resource"), ...counts].join(", ")}.${ignoring}`;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** Tags and commit subjects are other people's text, and must not drive the terminal. */
export function plain(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
