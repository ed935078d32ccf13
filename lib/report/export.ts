import type { Json } from "../base/json";
import { actorText, toolName } from "./actor";
import { CSV_TYPE, toCsv } from "./csv";
import {
  addressOf,
  comparedInPartOf,
  type Digest,
  type DigestEntry,
  type DigestStack,
  entriesOf,
  uncheckedOf,
} from "./digest";
import { sarifLog } from "./sarif";

export const EXPORT_FORMATS = ["json", "csv", "md", "sarif"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const CSV_COLUMNS = [
  "stack",
  "account",
  "region",
  "address",
  "type",
  "status",
  "severity",
  "field",
  "cause",
  "declared",
  "state",
  "live",
  "summary",
  "file",
  "line",
  "commit",
  "author",
  "subject",
  // The columns above are released. `state` is the value in Terraform's state, and `author` is `line_author`.
  "finding_state",
  "line_author",
  "cloud_changed_by",
  "cloud_changed_at",
  "forces_replacement",
  "cloud_changed_with",
];

/** Why a stack's list may be incomplete. */
function caveatsOf({ warning, notChecked = [] }: DigestStack): string[] {
  return warning ? [warning, ...notChecked] : notChecked;
}

function inFull({ summary, change, resource }: Pick<DigestEntry, "summary" | "change" | "resource">): string {
  const { actor } = change ?? resource;
  return [summary, change?.forcesReplacement && "this forces a replacement", actor && actorText(actor)]
    .filter(Boolean)
    .join("; ");
}

function csv(digest: Digest): string {
  const cell = (value: Json | undefined): string | undefined =>
    typeof value === "string" || value === undefined ? value : JSON.stringify(value);
  const findings = entriesOf(digest).map(
    ({ stack, resource, change, address, severity, state, summary, location }) => ({
      ...resource,
      ...location,
      ...stack.commits[location?.commit ?? ""],
      stack: stack.name,
      address,
      severity,
      summary,
      field: change?.field,
      cause: change?.cause,
      declared: cell(change?.declared),
      state: cell(change?.state),
      live: cell(change?.live),
      finding_state: state,
      line_author: stack.commits[location?.commit ?? ""]?.author,
      cloud_changed_by: (change ?? resource).actor?.name,
      cloud_changed_at: (change ?? resource).actor?.time,
      cloud_changed_with: toolName((change ?? resource).actor),
      forces_replacement: change?.forcesReplacement ? "yes" : undefined,
    }),
  );
  const unchecked = uncheckedOf(digest).map(({ stack, resource }) => ({
    ...resource,
    stack: stack.name,
    summary: resource.reason,
  }));
  const inPart = comparedInPartOf(digest).map(({ stack, resource, gaps }) => ({
    ...resource,
    stack: stack.name,
    status: "unchecked",
    summary: gaps,
  }));
  const warnings = digest.stacks.flatMap((stack) =>
    caveatsOf(stack).map((summary) => ({ stack: stack.name, status: "unchecked", summary })),
  );
  return toCsv(CSV_COLUMNS, [...findings, ...unchecked, ...inPart, ...warnings]);
}

function markdown(digest: Digest): string {
  const text = (value: string): string => value.replace(/\s+/g, " ").replace(/[\\`*_{}[\]()<>#+!|&~@:$]/g, "\\$&");
  const lines = [`# ${text(digest.title)}`, "", `Made by Suture at ${digest.createdAt}.`];
  for (const stack of digest.stacks) {
    const one = { ...digest, stacks: [stack] };
    const rows = entriesOf(one).map(({ severity, state, address, resource, change, summary, location }) => {
      const commit = stack.commits[location?.commit ?? ""];
      const cells = [
        state,
        severity,
        address,
        change?.field ?? "",
        inFull({ summary, change, resource }),
        location ? `${location.file}:${location.line}` : "",
        commit ? `${commit.sha.slice(0, 7)} ${commit.subject}` : "",
      ];
      return `| ${cells.map(text).join(" | ")} |`;
    });
    lines.push("", `## ${text(stack.name)}`, "");
    if (stack.warning) lines.push(`**Warning:** ${text(stack.warning)}`, "");
    if (rows.length === 0) lines.push(stack.warning ? "No findings in what was read." : "No findings.");
    else
      lines.push(
        "| State | Severity | Resource | Field | Change | Line | Line last changed in |",
        "|---|---|---|---|---|---|---|",
        ...rows,
      );
    const unchecked = uncheckedOf(one).map(
      ({ resource }) => `- ${text(resource.address ?? resource.type)}: ${text(resource.reason ?? "")}`,
    );
    unchecked.push(...(stack.notChecked ?? []).map((note) => `- ${text(note)}`));
    if (unchecked.length > 0) lines.push("", "Not checked:", "", ...unchecked);
    const inPart = comparedInPartOf(one).map(({ resource, gaps }) => `- ${text(addressOf(resource))}: ${text(gaps)}`);
    if (inPart.length > 0) lines.push("", "Compared only in part:", "", ...inPart);
  }
  return `${lines.join("\n")}\n`;
}

function sarif(digest: Digest): string {
  const results = entriesOf(digest).map(({ stack, resource, change, address, severity, state, summary, location }) => ({
    rule: resource.violation?.rule ?? resource.status,
    description: resource.violation?.title ?? `A resource whose status is ${resource.status}`,
    severity,
    state,
    message: `${`${address} ${change?.field ?? ""}`.trim()} in ${stack.name}: ${inFull({ summary, change, resource })}`,
    file: location?.file,
    line: location?.line,
    identity: [stack.name, address, change?.field].filter(Boolean).join("/"),
  }));
  const notChecked = uncheckedOf(digest).map(
    ({ resource }) => `${resource.address ?? resource.type}: ${resource.reason}`,
  );
  const warnings = digest.stacks.flatMap((stack) => caveatsOf(stack).map((caveat) => `${stack.name}: ${caveat}`));
  const inPart = comparedInPartOf(digest).map(({ resource, gaps }) => `${addressOf(resource)}: ${gaps}`);
  return JSON.stringify(sarifLog(results, [...warnings, ...notChecked, ...inPart]), null, 2);
}

const FORMATS: Record<ExportFormat, { contentType: string; write(digest: Digest): string }> = {
  json: { contentType: "application/json", write: (digest) => JSON.stringify(digest, null, 2) },
  csv: { contentType: CSV_TYPE, write: csv },
  md: { contentType: "text/markdown; charset=utf-8", write: markdown },
  sarif: { contentType: "application/sarif+json", write: sarif },
};

export interface Download {
  fileName: string;
  contentType: string;
  body: string;
}

export function exportDigest(digest: Digest, format: ExportFormat): Download {
  const { contentType, write } = FORMATS[format];
  return { fileName: `suture-${digest.createdAt.slice(0, 10)}.${format}`, contentType, body: write(digest) };
}
