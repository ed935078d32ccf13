/** Holds the parts of a resource to what the code declares. The state is no baseline: a refresh copies strays into it. */
import { isObject, type Json } from "../base/json";
import type { DeclaredResource, Evaluation } from "../code/hcl/types";
import type { Attributes } from "./attributes";
import { type Dispute, type FieldComparison, overlapsAny, type Subject } from "./compare";
import { declaredField, pathOf } from "./declared";
import type { Difference } from "./difference";
import type { Part } from "./field";
import { fieldValue, ruleOf, withoutClaimed } from "./field-values";
import { openParts } from "./open-parts";
import { canonical } from "./rules";
import { sameStatement } from "./rules/policy";

export function attributeOf(part: Part): string {
  return part.name.split(".")[0]!;
}

/** A set's members, a policy's statements, or the one value that is not the default. */
function itemsOf(part: Part, value: Json | undefined): Json[] {
  const rule = ruleOf(part, {});
  if (rule.delta) return rule.delta(null, value).added;
  return value === undefined || rule.same(part.default, value) ? [] : [value];
}

/** What `attributes` hold of the part that no resource owns, and the cloud did not make. */
export function unownedItems(part: Part, attributes: Attributes, subject: Subject): Json[] {
  const parent = { ...subject.state, ...subject.live };
  const unclaimed = withoutClaimed(part, fieldValue(part, attributes), subject.claims);
  return itemsOf(part, unclaimed).filter((item) => !part.isBuiltIn?.(item, parent));
}

/** Adds the parts to a comparison of the resource's other fields. */
export function withParts(outcome: FieldComparison, subject: Subject): FieldComparison {
  const { parts = [], live, unread } = subject;
  const open = openParts(parts, subject);
  for (const difference of outcome.differences) {
    const isItems = parts.some(({ name, rule }) => name === difference.field && rule === "set");
    if (isItems && difference.added?.length) difference.stray = true;
  }
  for (const part of open) {
    if (attributeOf(part) in live && !(part.name in unread)) comparePart(part, subject, outcome);
  }
  return { ...outcome, compared: [...new Set(outcome.compared)] };
}

function comparePart(part: Part, subject: Subject, outcome: FieldComparison): void {
  const resource = typeof subject.declared === "string" ? undefined : subject.declared;
  const [stored, found] = [subject.state, subject.live].map((it) => unownedItems(part, it, subject)) as [
    Json[],
    Json[],
  ];
  outcome.compared.push(part.name);
  if (!resource && stored.length > 0) outcome.assumed = [...(outcome.assumed ?? []), part.name];
  if (resource && stored.length + found.length === 0)
    outcome.applied.push({ field: part.name, value: declaredMarkOf(part, subject), sensitive: false });

  const difference = resource ? strayIn(part, subject, stored, found) : changeIn(part, subject, stored, found);
  if (!difference) return;
  const path = pathOf(part, subject.state);
  if (overlapsAny(path, subject.sensitivePaths)) difference.sensitive = true;
  if (resource) difference.trace = () => resource.trace(path);
  if (resource?.ignores(path)) return void outcome.ignored.push(difference);

  // Where the provider plans the same attribute, one finding is enough.
  const names = [attributeOf(part), ...(part.heldBy ?? [])];
  const isOther = ({ field }: Difference): boolean => !names.includes(field.split(".")[0]!);
  outcome.differences = [...outcome.differences.filter(isOther), difference];
  outcome.disputes = outcome.disputes.filter((dispute) => isOther(dispute.difference));
  if (difference.cause === "undetermined") outcome.disputes.push(disputeOf(part, subject, difference, found));
}

function strayIn(part: Part, subject: Subject, stored: Json[], found: Json[]): Difference | undefined {
  if (found.length === 0) return undefined;
  const listed = subject.claims.flatMap((claim) => (claim.field === part.name ? (claim.listed ?? []) : []));
  const unseen = without(part, found, [...stored, ...listed]);
  return {
    field: part.name,
    declared: expectedOf(part, subject),
    state: shown(part, subject.state, [...stored, ...without(part, found, [...unseen, ...stored])]),
    live: shown(part, subject.live, found),
    cause: unseen.length === 0 ? "undetermined" : "cloud",
    ...(ruleOf(part, {}).delta && { added: found, removed: [] }),
    unset: true,
    stray: true,
  };
}

/** With no code, what the state holds may have been declared inline, so only what came since is a stray. */
function changeIn(part: Part, subject: Subject, stored: Json[], found: Json[]): Difference | undefined {
  const added = without(part, found, stored);
  const removed = part.isUsuallyInline ? without(part, stored, found) : [];
  if (added.length + removed.length === 0) return undefined;
  const state = shown(part, subject.state, stored);
  return {
    field: part.name,
    declared: stored.length > 0 ? state : expectedOf(part, subject),
    state,
    live: shown(part, subject.live, found),
    cause: "cloud",
    ...(ruleOf(part, {}).delta && { added, removed }),
    declaredUnknown: String(subject.declared),
    ...(added.length > 0 && { stray: true }),
  };
}

function shown(part: Part, attributes: Attributes, items: Json[]): Json {
  return part.rule === "set" ? items : (fieldValue(part, attributes) ?? part.default ?? null);
}

/** The value without its strays. Of a policy, that is what the cloud put there. */
function expectedOf(part: Part, { state, live }: Subject): Json {
  if (part.rule === "set") return [];
  if (part.rule !== "policy") return part.default ?? null;
  const parent = { ...state, ...live };
  const builtIn = itemsOf(part, fieldValue(part, live)).filter((item) => part.isBuiltIn?.(item, parent));
  const Statement = builtIn.length > 0 ? builtIn : part.initialStatements?.(parent);
  return Statement ? JSON.stringify({ Version: "2012-10-17", Statement }) : null;
}

/** The strays are in the state. Either a refresh put them there, or the code has just stopped declaring them. */
function disputeOf(part: Part, subject: Subject, difference: Difference, found: Json[]): Dispute {
  const asksForState = (earlier: DeclaredResource, evaluation: Evaluation): boolean | undefined => {
    const inline = declaredField(part, subject.state, earlier);
    const declared = [
      ...(inline.status === "known" ? itemsOf(part, inline.value) : []),
      ...subject.claims.flatMap((claim) => (claim.field === part.name ? (claim.itemsAt?.(evaluation) ?? []) : [])),
    ];
    if (without(part, found, declared).length === 0) return true;
    return inline.status === "unknown" ? undefined : false;
  };
  return { difference, asksForState, declaredMark: declaredMarkOf(part, subject) };
}

/** The list of an exclusive resource is part of what the code says of the field. */
function declaredMarkOf(part: Part, subject: Subject): Json {
  const lists = subject.claims.filter(({ field, listed }) => field === part.name && listed);
  return lists.length > 0 ? lists.flatMap(({ items = [] }) => items) : expectedOf(part, subject);
}

function without(part: Part, items: Json[], others: Json[]): Json[] {
  const known = new Set(others.map(canonical));
  const isSame = (left: Json, right: Json): boolean =>
    part.rule === "policy"
      ? isObject(left) && isObject(right) && sameStatement(left, right)
      : part.rule !== "set" && ruleOf(part, {}).same(left, right);
  return items.filter((item) => !known.has(canonical(item)) && !others.some((other) => isSame(item, other)));
}
