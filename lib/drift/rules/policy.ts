/** IAM policy documents, compared by what they grant: order, a lone string for a list, and spacing do not count. */
import { isBlank, isObject, type Json } from "../../base/json";
import { items } from "../attributes";
import { canonical } from "./canonical";
import { setDelta } from "./set";

type Statement = { [key: string]: Json };

const LISTS = ["Action", "NotAction", "Resource", "NotResource"];
const PRINCIPALS = ["Principal", "NotPrincipal"];
const ELEMENTS = ["Sid", "Effect", ...LISTS, ...PRINCIPALS, "Condition"];

const sorted = (values: string[]) => [...new Set(values)].sort();
const mapValues = (object: Json, change: (value: Json, key: string) => Json): Statement =>
  Object.fromEntries(Object.entries(isObject(object) ? object : {}).map(([key, value]) => [key, change(value, key)]));

export function samePolicy(expected: Json | undefined, actual: Json | undefined): boolean {
  const { added, removed } = policyDelta(expected, actual);
  return added.length === 0 && removed.length === 0;
}

/** Statements that differ. Where one list of a statement changed, only the entries that came or went are shown. */
export function policyDelta(expected: Json | undefined, actual: Json | undefined): { added: Json[]; removed: Json[] } {
  if (expected === actual) return { added: [], removed: [] };
  const [left, right] = [statements(expected), statements(actual)];
  if (!left || !right) return setDelta(expected, actual);
  const byKey = (all: Statement[]) => new Map(all.map((statement) => [keyOf(statement), statement]));
  const [before, after] = [byKey(left), byKey(right)];
  const gone = [...before].filter(([key]) => !after.has(key)).map(([, statement]) => statement);
  const come = [...after].filter(([key]) => !before.has(key)).map(([, statement]) => statement);
  const added: Json[] = [];
  const removed: Json[] = [];
  for (const statement of come) {
    const index = gone.findIndex((earlier) => changedList(earlier, statement));
    const [earlier] = index < 0 ? [] : gone.splice(index, 1);
    if (!earlier) {
      added.push(statement);
      continue;
    }
    const element = changedList(earlier, statement)!;
    added.push(...narrowed(statement, earlier, element));
    removed.push(...narrowed(earlier, statement, element));
  }
  return { added, removed: [...removed, ...gone] };
}

function statements(value: Json | undefined): Statement[] | undefined {
  if (isBlank(value)) return [];
  try {
    const parsed: unknown = typeof value === "string" ? JSON.parse(value.trim() || "{}") : value;
    // AWS also takes a trust policy wrapped in a list of one.
    const document: unknown = Array.isArray(parsed) && parsed.length <= 1 ? (parsed[0] ?? {}) : parsed;
    if (!isObject(document)) return undefined;
    // Before 2012-10-17, `${…}` is plain text; otherwise the version changes nothing.
    const old = document.Version !== "2012-10-17" && JSON.stringify(document).includes("${");
    const all = items(document.Statement).filter(isObject).map(normalise);
    return old ? all.map((statement) => ({ ...statement, Version: "2008-10-17" })) : all;
  } catch {
    return undefined;
  }
}

function normalise(statement: Statement): Statement {
  const named = Object.entries(statement).map(([key, value]) => [
    ELEMENTS.find((name) => name.toLowerCase() === key.toLowerCase()) ?? key,
    value,
  ]);
  const normal = mapValues(Object.fromEntries(named), (value, key) => {
    if (LISTS.includes(key)) return sorted(items(value).map(String));
    if (PRINCIPALS.includes(key)) {
      const byType = typeof value === "string" ? { AWS: value } : value;
      return withoutEmpty(mapValues(byType, (names) => sorted(items(names).map(String))));
    }
    if (key !== "Condition") return value;
    return mapValues(value, (tests) => mapValues(tests, (values) => sorted(items(values).map(String))));
  });
  return withoutEmpty(normal);
}

function withoutEmpty(object: Statement): Statement {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => !isBlank(value)));
}

/** AWS reads actions and condition keys without regard to case, and rewrites an account id as its root's ARN. */
function entryKey(element: string, entry: Json): string {
  if (element.endsWith("Action")) return String(entry).toLowerCase();
  if (PRINCIPALS.includes(element)) return String(entry).replace(/^arn:[\w-]+:iam::(\d{12}):root$/, "$1");
  return String(entry);
}

function elementKey(statement: Statement, element: string): string {
  const value = statement[element] ?? null;
  const keys = (entries: Json) => sorted(items(entries).map((entry) => entryKey(element, entry)));
  if (LISTS.includes(element)) return canonical(keys(value));
  if (PRINCIPALS.includes(element)) return canonical(mapValues(value, keys));
  if (element === "Effect") return String(value).toLowerCase();
  if (element !== "Condition") return canonical(value);
  const lowered = (tests: Json) =>
    Object.fromEntries(Object.entries(tests as Statement).map(([key, values]) => [key.toLowerCase(), values]));
  return canonical(mapValues(value, lowered));
}

function keyOf(statement: Statement): string {
  return canonical(mapValues(statement, (_, element) => elementKey(statement, element)));
}

/** The one list in which two statements differ, if that is all. */
function changedList(left: Statement, right: Statement): string | undefined {
  const elements = sorted([...Object.keys(left), ...Object.keys(right)]);
  const [element, ...more] = elements.filter((name) => elementKey(left, name) !== elementKey(right, name));
  return element && more.length === 0 && [...LISTS, ...PRINCIPALS].includes(element) ? element : undefined;
}

function narrowed(statement: Statement, other: Statement, element: string): Statement[] {
  const beyond = (mine: Json | undefined, theirs: Json | undefined) => {
    const known = new Set(items(theirs).map((entry) => entryKey(element, entry)));
    return items(mine).filter((entry) => !known.has(entryKey(element, entry)));
  };
  const [mine, theirs] = [statement[element], other[element]];
  const rest = isObject(mine)
    ? Object.fromEntries(
        Object.entries(mine)
          .map(([type, names]) => [type, beyond(names, isObject(theirs) ? theirs[type] : null)] as const)
          .filter(([, names]) => names.length > 0),
      )
    : beyond(mine, theirs);
  return isBlank(rest) ? [] : [{ ...statement, [element]: rest }];
}

export function sameStatement(left: Statement, right: Statement): boolean {
  return keyOf(normalise(left)) === keyOf(normalise(right));
}

/**
 * Pairs each declared statement that the cloud lacks with the live one that it became, if one is like it: of the same
 * Sid, or agreeing in more than its effect. `added` are the live statements that are left over.
 */
export function pairStatements<T extends { json: Statement }>(
  declared: T[],
  live: Json,
): { changed: { statement: T; live?: Statement }[]; added: Statement[] } {
  const all = (statements(live) ?? []).map(({ Version: _, ...statement }) => statement);
  const added = all.filter((other) => !declared.some(({ json }) => sameStatement(json, other)));
  const changed: { statement: T; live?: Statement }[] = declared
    .filter(({ json }) => !all.some((other) => sameStatement(json, other)))
    .map((statement) => ({ statement }));
  const pairs = changed
    .flatMap((entry) =>
      added.map((other) => ({ entry, other, score: likeness(normalise(entry.statement.json), other) })),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  for (const { entry, other } of pairs) {
    if (!entry.live && added.includes(other)) [entry.live] = added.splice(added.indexOf(other), 1);
  }
  return { changed, added };
}

function likeness(left: Statement, right: Statement): number {
  const scores = Object.keys(left).map((element) => {
    if (element === "Effect" || !(element in right)) return 0;
    if (elementKey(left, element) === elementKey(right, element)) return element === "Sid" ? 100 : 2;
    return LISTS.includes(element) && items(left[element]).some((entry) => items(right[element]).includes(entry))
      ? 1
      : 0;
  });
  return scores.reduce((sum: number, score) => sum + score, 0);
}
