/** How to compare values of a type that we know nothing about. */
import { isBlank, isObject, type Json } from "../base/json";
import { items } from "./attributes";
import { canonical, type Rule, RULES } from "./rules";

type Value = Json | undefined;

export interface PlannedRule extends Pick<Rule, "same" | "delta"> {
  /** Like `same`, and null also equals 0 and false: many providers store one for the other. */
  alike(expected: Value, actual: Value): boolean;
}

const isSameEntry = (expected: Value, actual: Value): boolean => (expected ?? null) === (actual ?? null);

/** For a map's entry, where an empty value is not the same as none. */
export const ENTRY_RULE: PlannedRule = { same: isSameEntry, alike: isSameEntry };

/** `unknown` are the dotted names, inside the value's blocks, of what is known only after an apply. */
export function ruleFor(planned: Value, live: Value, unknown: Set<string>): PlannedRule {
  const known = (value: Value): Json => without(value, (name) => unknown.has(name));
  const loose = (value: Value): Json =>
    isZero(value) ? null : without(value, (name, member) => unknown.has(name) || isZero(member));
  const rule = baseRule(loose(planned), loose(live));
  const onlyIn = (these: Value, those: Value): Json[] => {
    const others = new Set(items(those).map((item) => canonical(loose(item))));
    return items(these).filter((item) => !others.has(canonical(loose(item))));
  };
  return {
    same: (expected, actual) => rule.same(known(expected), known(actual)),
    alike: (expected, actual) => rule.same(loose(expected), loose(actual)),
    delta:
      rule === RULES.set
        ? (expected, actual) => ({ added: onlyIn(actual, expected), removed: onlyIn(expected, actual) })
        : rule.delta,
  };
}

function baseRule(planned: Json, live: Json): Rule {
  const values = [planned, live].filter((value) => !isBlank(value));
  // Lists with the same items differ by their order alone.
  if (values.every(Array.isArray)) return RULES.set.same(planned, live) ? RULES.exact : RULES.set;
  if (!values.every((value) => typeof value === "string" && /^\s*[{[]/.test(value))) return RULES.exact;
  return values.every((value) => String(value).includes('"Statement"')) ? RULES.policy : RULES.json;
}

function isZero(value: Value): boolean {
  return value === 0 || value === false;
}

function without(value: Value, isLeftOut: (name: string, member: Json) => boolean, prefix = ""): Json {
  if (Array.isArray(value)) return value.map((item) => without(item, isLeftOut, prefix));
  if (!isObject(value)) return value ?? null;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key, member]) => !isLeftOut(prefix + key, member))
      .map(([key, member]) => [key, without(member, isLeftOut, `${prefix}${key}.`)]),
  );
}
