/** What a finding showed at one time, in a form that tells the same change from a different one. */
import type { Json } from "../../base/json";
import { canonical } from "../../drift/rules";
import type { ResourceResult } from "../../report/types";
import { sha256 } from "../../secrets/encryption";
import type { Finding } from "../db/client";

/** Stored with ignore rules and notices, so a mark must come out the same in every release. */
export interface Seen {
  severity: number;
  /** One hash for each entry that a set gained or lost; else one for the values, or for the resource's status. */
  marks: string[];
}

const markOf = (kind: string, value: Json): string => `${kind}${sha256(canonical(value)).slice(0, 16)}`;

/** The state's value and the cause are left out: a refresh moves them, and the change is still the same one. */
function marksOf({ status, violation, changes: [change] }: ResourceResult): string[] {
  if (!change) return [violation?.rule ?? status];
  const { added = [], removed = [], declared, live } = change;
  if (added.length + removed.length === 0) return [markOf("=", [declared, live])];
  return [...added.map((item) => markOf("+", item)), ...removed.map((item) => markOf("-", item))];
}

export function seenIn({ detail, severity }: Pick<Finding, "detail" | "severity">): Seen {
  return { severity, marks: marksOf(JSON.parse(detail) as ResourceResult) };
}

/** Fewer entries than before are no new change. */
export function isNewChange(now: Seen, before: Seen): boolean {
  const known = new Set(before.marks);
  return now.marks.some((mark) => !known.has(mark));
}

export function sharesAChange(one: Seen, other: Seen): boolean {
  return one.marks.some((mark) => other.marks.includes(mark));
}
