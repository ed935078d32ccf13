/** Edits JSON documents. One inside a `jsonencode(…)` changes only where it differs, so that its references stay. */
import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject, type Json } from "../../../base/json";
import { isConstant, lineAt, staticString, type Expression, type ExpressionOf } from "../syntax/nodes";
import { outlineOf } from "../syntax/outline";
import { printName, printValue } from "./print";
import { applyChecked, indentAt, lineAfter, lineStart, refusal, startsLine, type Place, type Splice } from "./splice";

type Span = Pick<Splice, "start" | "end">;

export interface DocumentChange {
  /** What the expression gives now. */
  before: Json;
  after: Json;
  /** Whether two parts mean the same, however they are spelt. */
  same(left: Json | undefined, right: Json | undefined): boolean;
}

/** `range` is the attribute that holds the call, or anything inside the call. */
export async function editEncoded(text: string, range: Place, change: DocumentChange): Promise<string> {
  const entry = outlineOf(range.file, text).find(
    ({ start, end, value }) =>
      start <= range.start && range.end <= end && value?.type === "call" && value.name === "jsonencode",
  );
  const [document] = entry?.value?.type === "call" ? entry.value.args : [];
  if (!entry || !document) throw refusal(range, "the document is not written there with jsonencode");
  const splices = patch(text, document, change).sort((left, right) => left.start - right.start);
  return applyChecked(text, range, entry.names, splices);
}

/** `range` is an attribute, or a part of its value. Items of a list that stay keep their references. */
export async function editValue(text: string, range: Place, change: DocumentChange): Promise<string> {
  const entry = outlineOf(range.file, text).find(
    ({ start, end, value }) => value && start <= range.start && range.end <= end,
  );
  if (!entry?.value) throw refusal(range, "the value is not written there");
  const splices = patch(text, entry.value, change).sort((left, right) => left.start - right.start);
  return applyChecked(text, range, entry.names, splices);
}

/** For a file that holds the document and nothing else. Its indentation and line ends stay. */
export function replaceDocument(text: string, range: Place, { before, after }: DocumentChange): string {
  if (!holdsOnly(text, before)) throw refusal(range, "the document is not the whole of it");
  const printed = JSON.stringify(after, null, /^[ \t]+/m.exec(text)?.[0]);
  return printed.replaceAll("\n", /\r?\n/.exec(text)?.[0] ?? "\n") + text.slice(text.trimEnd().length);
}

function holdsOnly(text: string, document: Json): boolean {
  try {
    return isDeepStrictEqual(JSON.parse(text), document);
  } catch {
    return false;
  }
}

function patch(text: string, old: Expression, change: DocumentChange): Splice[] {
  const { before, after, same } = change;
  if (same(before, after)) return [];
  if (old.type === "object" && isObject(before) && isObject(after)) return patchObject(text, old, change);
  if (old.type === "tuple" && Array.isArray(before) && before.length === old.items.length && before.length > 0)
    return patchTuple(text, old, change);
  const { start, end } = old;
  const print = (value: Json) => printValue(value, indentAt(text, start));
  if (isConstant(old)) return [{ start, end, insert: print(after) }];
  const others = Array.isArray(after) && !Array.isArray(before) ? after.filter((item) => !same(before, item)) : [];
  if (others.length > 0 && others.length < (after as Json[]).length)
    return [{ start, end, insert: `[${[text.slice(start, end), ...others.map(print)].join(", ")}]` }];
  throw computed(old);
}

function patchObject(text: string, old: ExpressionOf<"object">, change: DocumentChange): Splice[] {
  const [before, after] = [change.before as JsonObject, change.after as JsonObject];
  const items = old.items.map(({ key, value }) => {
    const name = staticString(key);
    if (name === undefined) throw computed(key);
    const isDropped = !Object.hasOwn(after, name) && !change.same(before[name], undefined);
    return { name, value, isDropped, start: key.start, end: value.end };
  });
  const inner = items
    .filter(({ name }) => Object.hasOwn(after, name))
    .flatMap(({ name, value }) => patch(text, value, { ...change, before: before[name] ?? null, after: after[name]! }));
  const added = Object.entries(after)
    .filter(([name, value]) => !items.some((item) => item.name === name) && !change.same(undefined, value))
    .map(
      ([name, value]) =>
        (indent: string) =>
          `${printName(name)} = ${printValue(value, indent)}`,
    );
  return [...inner, ...editMembers(text, old, items, added)];
}

function patchTuple(text: string, old: ExpressionOf<"tuple">, change: DocumentChange): Splice[] {
  const before = change.before as Json[];
  const wanted = Array.isArray(change.after) ? [...change.after] : [change.after];
  const take = (index: number) => (index < 0 ? undefined : wanted.splice(index, 1)[0]);
  const kept = before.map((item) => take(wanted.findIndex((other) => change.same(item, other))));
  const agreement = (left: Json, right: Json) =>
    isObject(left) && isObject(right)
      ? Object.keys(left).filter((key) => change.same(left[key], right[key])).length
      : 0;
  const inner: Splice[] = [];
  const items = old.items.map((item, index) => {
    if (kept[index] !== undefined) return { ...item, isDropped: false };
    // A statement that was altered is edited in place, if it still has more in common than its effect.
    const scores = wanted.map((other) => agreement(before[index]!, other));
    const after = take(Math.max(...scores) > 1 ? scores.indexOf(Math.max(...scores)) : -1);
    if (after !== undefined) inner.push(...patch(text, item, { ...change, before: before[index]!, after }));
    return { ...item, isDropped: after === undefined };
  });
  const added = wanted.map((item) => (indent: string) => printValue(item, indent));
  return [...inner, ...editMembers(text, old, items, added)];
}

/** Drops and appends the members of a list or object, following its layout. */
function editMembers(
  text: string,
  container: ExpressionOf<"tuple" | "object">,
  members: (Span & { isDropped: boolean })[],
  added: ((indent: string) => string)[],
): Splice[] {
  const close = container.end - 1;
  const lastKept = members.findLast(({ isDropped }) => !isDropped);
  if (members.length > 0 && startsLine(text, close) && members.every(({ start }) => startsLine(text, start))) {
    const indent = indentAt(text, members[0]!.start);
    const comma = container.type === "tuple" ? "," : "";
    const splices = members
      .filter(({ isDropped }) => isDropped)
      .map(({ start, end }) => ({ start: lineStart(text, start), end: lineAfter(text, end), insert: "" }));
    if (added.length === 0) return splices;
    if (comma && lastKept && !/^\s*,/.test(text.slice(lastKept.end, close)))
      splices.push({ start: lastKept.end, end: lastKept.end, insert: comma });
    const start = lineStart(text, close);
    return [
      ...splices,
      { start, end: start, insert: added.map((print) => `${indent}${print(indent)}${comma}\n`).join("") },
    ];
  }
  const printed = added.map((print) => print(indentAt(text, close)));
  if (!lastKept) return [{ start: container.start + 1, end: close, insert: printed.join(", ") }];
  const leading = members.flatMap(({ start, isDropped }, index) =>
    isDropped && start < lastKept.start ? [{ start, end: members[index + 1]!.start, insert: "" }] : [],
  );
  return [
    ...leading,
    { start: lastKept.end, end: members.at(-1)!.end, insert: printed.map((one) => `, ${one}`).join("") },
  ];
}

function computed({ file, start }: Expression): Error {
  return refusal({ file: file.path }, `the part that changed is computed, at line ${lineAt(file, start)}`);
}
