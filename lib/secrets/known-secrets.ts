/**
 * Hides values that are known to be secret wherever their text turns up. The evaluator's marks cover the fields that a
 * value flows into today; this covers ids, messages, source text and what an earlier version of the code left behind.
 */
import { isObject, type Json } from "../base/json";
import { type FieldChange, MASK, type Report, type ResourceResult } from "../report/types";
import { maskChange, secretTexts } from "./mask";

/** An id is no prose, so a shorter secret can be looked for in it, as a whole word. */
const MIN_WORD_LENGTH = 4;
/** What Suture finds things by. These are shown whatever they hold. */
const IDENTIFIERS = new Set(
  `formatVersion id stackName stack title address addresses target module type kind action status cause mode severity rule
  account region field fields compared notCompared assumed file path commit sha blame language startedAt createdAt at step
  location lineage undoes branch changeRequestUrl`.split(/\s+/),
);
/** Below these, a key is the user's and means nothing to us. */
const VALUES = new Set(["declared", "state", "live", "added", "removed", "from", "to", "input"]);

function anyOf(texts: string[], around = (source: string): string => source): RegExp | undefined {
  const longestFirst = texts.toSorted((left, right) => right.length - left.length);
  const source = longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return source ? new RegExp(around(source), "gi") : undefined;
}

export class KnownSecrets {
  private readonly inText?: RegExp;
  private readonly inIds?: RegExp;

  constructor(values: Json[]) {
    // As it is, and as it stands inside a policy document or a quoted string.
    this.inText = anyOf(secretTexts(values).flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]));
    this.inIds = anyOf(secretTexts(values, MIN_WORD_LENGTH), (source) => `(?<![a-z\\d])(?:${source})(?![a-z\\d])`);
  }

  /** Keeps the number of lines. */
  text(text: string): string {
    return this.inText ? text.replace(this.inText, (secret) => MASK + secret.replace(/[^\n]/g, "")) : text;
  }

  /** A copy of a report, a plan or a part of one, with its identifiers left as they are. */
  hideIn<T>(value: T): T {
    return this.inIds ? (this.walk(value, false) as T) : value;
  }

  report(report: Report): Report {
    if (!this.inIds) return report;
    const resources = report.resources.map((resource): ResourceResult => {
      const { changes, ignored } = resource;
      return {
        ...resource,
        changes: this.changes(resource, changes),
        ...(ignored && { ignored: this.changes(resource, ignored) }),
      };
    });
    return this.hideIn({ ...report, resources });
  }

  /** A field that held a secret in one of its three values may hold its successor in another. */
  changes(resource: ResourceResult, changes: FieldChange[]): FieldChange[] {
    let hiddenKeys = 0;
    return changes.map((change) => {
      const values = [change.declared, change.state, change.live];
      const isSecret = values.some((value) => typeof value === "string" && this.text(value) !== value);
      const [, map, key = ""] = /^(tags|labels)\.(.+)$/s.exec(change.field) ?? [];
      const field = this.text(key) === key ? change.field : `${map}.${MASK}${hiddenKeys++ || ""}`;
      return maskChange(resource, { ...change, field, ...(isSecret && { sensitive: true }) });
    });
  }

  private walk(value: unknown, isValue: boolean): unknown {
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.walk(item, isValue));
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => {
      if (isValue) return [this.text(key), this.walk(item, true)];
      if (key === "crn" && typeof item === "string") return [key, this.crn(item)];
      return [key, IDENTIFIERS.has(key) ? item : this.walk(item, VALUES.has(key))];
    });
    return Object.fromEntries(entries);
  }

  /** Only the cloud's id, after the account, region and type. */
  private crn(crn: string): string {
    const parts = crn.split(":");
    return [...parts.slice(0, 5), this.text(parts.slice(5).join(":")).replace(this.inIds!, MASK)].join(":");
  }
}
