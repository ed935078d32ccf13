/** The named ways to compare two values of a field. All are pure, and take `undefined` as null. */
import { isBlank, type Json } from "../../base/json";
import { canonical } from "./canonical";
import { policyDelta, samePolicy } from "./policy";
import { sameQuantity } from "./quantity";
import { setDelta } from "./set";
import { satisfiesVersion } from "./version";

export { canonical };

type Value = Json | undefined;

export type RuleName =
  "exact" | "set" | "policy" | "json" | "tags" | "map" | "quantity" | "at-least" | "version" | "auto-version";

export interface Rule {
  name: RuleName;
  /** Whether `actual` is what `expected` asks for. Not symmetric for versions: 15 is met by 15.10. */
  same(expected: Value, actual: Value): boolean;
  /** What `actual` has beyond `expected`, and what it lacks. */
  delta?(expected: Value, actual: Value): { added: Json[]; removed: Json[] };
  /** For maps, where each key is a change of its own (`tags.Team`): the entries that count, as strings. */
  entries?(value: Value): Map<string, string>;
}

const sameExactly = (expected: Value, actual: Value): boolean =>
  (isBlank(expected) && isBlank(actual)) || canonical(expected) === canonical(actual);

function keyed(name: RuleName, counts: (key: string) => boolean): Rule {
  const entries = (value: Value) =>
    new Map(
      Object.entries(value && typeof value === "object" ? value : {})
        .filter(([key, item]) => item !== null && counts(key))
        .map(([key, item]) => [key, typeof item === "object" ? JSON.stringify(item) : String(item)]),
    );
  return {
    name,
    entries,
    same(expected, actual) {
      const [left, right] = [entries(expected), entries(actual)];
      return left.size === right.size && [...left].every(([key, item]) => right.get(key) === item);
    },
  };
}

function parsed(value: Value): Value {
  try {
    return typeof value === "string" ? (JSON.parse(value) as Json) : value;
  } catch {
    return value;
  }
}

export const RULES: Record<RuleName, Rule> = {
  /** Order counts. Null, "", [] and {} are one; `false` and 0 are values; 5 equals "5", as Terraform converts. */
  exact: { name: "exact", same: sameExactly },
  set: {
    name: "set",
    delta: setDelta,
    same: (expected, actual) => Object.values(setDelta(expected, actual)).every((side) => side.length === 0),
  },
  policy: { name: "policy", same: samePolicy, delta: policyDelta },
  /** JSON text, whatever its spacing and order of keys. */
  json: { name: "json", same: (expected, actual) => sameExactly(parsed(expected), parsed(actual)) },
  /** Keys that start with `aws:` are the cloud's own. */
  tags: keyed("tags", (key) => !key.startsWith("aws:")),
  map: keyed("map", () => true),
  quantity: {
    name: "quantity",
    same: (expected, actual) => sameExactly(expected, actual) || sameQuantity(expected, actual),
  },
  /** A size that the cloud may grow by itself. */
  "at-least": { name: "at-least", same: (expected, actual) => Number(actual) >= Number(expected) },
  version: { name: "version", same: (expected, actual) => satisfiesVersion(expected, actual, false) },
  /** A version that the cloud may raise within its major version. */
  "auto-version": { name: "auto-version", same: (expected, actual) => satisfiesVersion(expected, actual, true) },
};
