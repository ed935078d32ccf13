/** Adds and removes the items of a list that is written out, following its layout. */
import type { ExpressionOf } from "../syntax/nodes";
import { outlineOf } from "../syntax/outline";
import { findExpression, printJson } from "./attributes";
import { printValue, type Printable } from "./print";
import {
  applyChecked,
  indentAt,
  isJson,
  lineAfter,
  lineStart,
  refusal,
  startsLine,
  type Place,
  type Splice,
} from "./splice";

type List = ExpressionOf<"tuple">;

function isSpread(text: string, { items, end }: List): boolean {
  return items.length > 0 && startsLine(text, end - 1) && items.every(({ start }) => startsLine(text, start));
}

export async function appendItem(text: string, range: Place, value: Printable): Promise<string> {
  const { entry, expression: list } = findExpression(text, range);
  if (list?.type !== "tuple") throw refusal(range, "there is no list to add to");
  const print = (indent: string): string => (isJson(range) ? printJson(range, value) : printValue(value, indent));
  const at = (start: number, insert: string): Splice => ({ start, end: start, insert });
  const [last, close] = [list.items.at(-1), list.end - 1];
  const indent = indentAt(text, last?.start ?? list.start);
  const splices = (): Splice[] => {
    if (!last)
      return [
        startsLine(text, close) && !isJson(range)
          ? at(lineStart(text, close), `${indent}  ${print(`${indent}  `)},\n`)
          : at(close, print(indent)),
      ];
    if (!isSpread(text, list)) return [at(last.end, `, ${print(indent)}`)];
    if (isJson(range)) return [at(last.end, `,\n${indent}${print(indent)}`)];
    const line = at(lineStart(text, close), `${indent}${print(indent)},\n`);
    return /^\s*,/.test(text.slice(last.end, close)) ? [line] : [at(last.end, ","), line];
  };
  return applyChecked(text, range, entry.names, splices());
}

/** Undefined when `range` is not an item of a list. */
export function removeItem(text: string, range: Place): Promise<string> | undefined {
  const isIt = ({ start, end }: Pick<Place, "start" | "end">): boolean => start === range.start && end === range.end;
  const entries = outlineOf(range.file, text);
  const entry = entries.find((one) => isIt(one) && one.value && isIt(one.value));
  if (!entry) return undefined;
  const parent = entry.path.slice(0, -entry.name.length);
  const [previous, next] = [-1, 1].map((step) =>
    entries.find(({ path }) => path === parent + (Number(entry.name) + step)),
  );
  const [rest] = /^[ \t]*,?[ \t]*((#|\/\/)[^\n]*)?\r?\n/.exec(text.slice(range.end)) ?? [];
  const hasOwnLines = startsLine(text, range.start) && rest !== undefined && (next || !isJson(range));
  const [start, end] = hasOwnLines
    ? [lineStart(text, range.start), lineAfter(text, range.end)]
    : next
      ? [range.start, next.start]
      : [previous?.end ?? range.start, range.end + (previous ? 0 : /^(\s*,)?/.exec(text.slice(range.end))![0].length)];
  return applyChecked(text, range, entry.names, [{ start, end, insert: "" }]);
}
