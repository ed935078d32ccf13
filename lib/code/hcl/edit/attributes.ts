/** Edits splice a range and leave every other byte alone. Each returns the new text, or throws a `UserError`. */
import { childrenOf, isConstant, type Expression } from "../syntax/nodes";
import { parseNumber } from "../syntax/number";
import { outlineOf, type OutlineEntry } from "../syntax/outline";
import { OutlineIndex } from "../syntax/outline-index";
import { printName, printValue, type Printable } from "./print";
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

export async function replaceLiteral(text: string, range: Place, value: Printable): Promise<string> {
  const { entry, expression } = findExpression(text, range);
  if (!expression || !isConstant(expression)) throw refusal(range, "the value there is computed");
  const spelt = inTypeOf(expression, value);
  const insert = isJson(range) ? printJson(range, spelt) : printLike(text, expression, spelt);
  return applyChecked(text, range, entry.names, [{ start: range.start, end: range.end, insert }]);
}

/** `print` is given the expression's text, and the indentation of its line. */
export async function replaceExpression(
  text: string,
  range: Place,
  print: (old: string, indent: string) => string,
): Promise<string> {
  const { entry, expression } = findExpression(text, range);
  if (!expression || isJson(range)) throw refusal(range, "the value there is computed");
  const insert = print(text.slice(range.start, range.end).replaceAll("\r\n", "\n"), indentAt(text, range.start));
  return applyChecked(text, range, entry.names, [{ start: range.start, end: range.end, insert }]);
}

/** Adds to the block or object literal at `range`, or with an empty range to the end of the file. */
export async function addAttribute(text: string, range: Place, name: string, value: Printable): Promise<string> {
  if (range.end === 0) {
    const insert = `${/(^\uFEFF?|\n)$/.test(text) ? "" : "\n"}${/\}\s*$/.test(text) ? "\n" : ""}${name} = ${printValue(value)}\n`;
    return applyChecked(text, range, [name], [{ start: text.length, end: text.length, insert }]);
  }
  const { entry, expression } = findExpression(text, range);
  const isBlock = entry.isBlock && entry.start === range.start;
  if (!isBlock && expression?.type !== "object") throw refusal(range, "there is no block or object to add to");
  const print = (indent: string) =>
    isJson(range)
      ? `${JSON.stringify(name)}: ${printJson(range, value)}`
      : `${isBlock ? name : printName(name)} = ${printValue(value, indent)}`;
  const members = outlineOf(range.file, text).filter((other) => other.start > range.start && other.end < range.end);
  // An empty entry of a map of objects stays on its line.
  const isShort = !isBlock && !isJson(range) && range.end - range.start === 2 && isInObject(text, entry);
  if (isShort && !print("").includes("\n"))
    return applyChecked(text, range, [...entry.names, name], [{ ...range, insert: `{ ${print("")} }` }]);
  return applyChecked(text, range, [...entry.names, name], insertion(text, range, members, isBlock, print));
}

/** Removes the attribute or object item whose value is at `range`. */
export async function removeAttribute(text: string, range: Place): Promise<string> {
  const { entry } = findExpression(text, range);
  if (entry.value?.start !== range.start || entry.value.end !== range.end || entry.start === range.start) {
    throw refusal(range, "the value there is only part of an attribute");
  }
  const before = text.slice(lineStart(text, entry.start), entry.start);
  const [rest = "", comma, lineEnd] =
    /^[ \t]*(,?)[ \t]*((?:(?:#|\/\/)[^\n]*)?\r?(?:\n|$))?/.exec(text.slice(entry.end)) ?? [];
  const isAlone = !before.trim() && lineEnd !== undefined;
  let start = isAlone ? entry.start - before.length : entry.start;
  let end = entry.end + (isAlone ? rest.length : comma ? rest.length - (lineEnd?.length ?? 0) : 0);
  const lead = text.slice(0, entry.start).trimEnd();
  if (!comma && lead.endsWith(",") && (isJson(range) || !isAlone)) [start, end] = [lead.length - 1, entry.end];
  return applyChecked(text, range, entry.names, [{ start, end, insert: "" }]);
}

export function insertion(
  text: string,
  range: Place,
  members: OutlineEntry[],
  isBlock: boolean,
  print: (indent: string) => string,
): Splice[] {
  const close = range.end - 1;
  const outer = indentAt(text, range.start);
  const [first] = members;
  const lastEnd = Math.max(0, ...members.map(({ end }) => end));
  const isSpread = startsLine(text, close);
  const indent =
    first && isSpread && lineStart(text, first.start) > range.start ? indentAt(text, first.start) : `${outer}  `;
  const at = (offset: number, insert: string, end = offset): Splice => ({ start: offset, end, insert });

  if (first && (isJson(range) || (!isSpread && !isBlock)))
    return [at(lastEnd, `,${isSpread ? `\n${indent}` : " "}${print(indent)}`)];
  if (isSpread) {
    const printed = indent + print(indent);
    const isAttribute = !/^\s*\S+ \{/.test(printed);
    const last = isAttribute && isBlock ? lastArgument(text, members) : undefined;
    const offset = last ? lineAfter(text, last.end) : lineStart(text, close);
    // With a paragraph of its own, a long name moves no other line's `=`.
    const column = (line: string): number => line.indexOf(" = ");
    const isLonger =
      last && last.line === last.endLine && column(printed) > column(text.slice(lineStart(text, last.start)));
    const isApart = isBlock && first && (!last || isLonger || printed.includes("\n"));
    return [at(offset, `${isApart ? "\n" : ""}${printed}\n`)];
  }
  // A block on one line may hold only one attribute, so it is opened out.
  const contentEnd = text.slice(0, close).trimEnd().length;
  const tail = at(contentEnd, `\n${indent}${print(indent)}\n${outer}`, close);
  return first ? [at(text.slice(0, first.start).trimEnd().length, `\n${indent}`, first.start), tail] : [tail];
}

function isInObject(text: string, { file, start, end }: OutlineEntry): boolean {
  return outlineOf(file, text).some(({ value }) => value && value.start < start && end < value.end);
}

/** A new argument joins those at the top, ahead of any nested block and of a closing paragraph of tags. */
function lastArgument(text: string, members: OutlineEntry[]): OutlineEntry | undefined {
  const own = members.filter(({ start }) => !members.some((outer) => outer.start < start && start < outer.end));
  const firstBlock = Math.min(...own.filter(({ isBlock }) => isBlock).map(({ start }) => start));
  const leading = own.filter(({ end }) => end < firstBlock);
  const closing = leading.findIndex(
    ({ name, start }, at) => at > 0 && /^(tags|depends_on)$/.test(name) && /\n\s*\n\s*$/.test(text.slice(0, start)),
  );
  return leading.at(closing > 0 ? closing - 1 : -1);
}

export function findExpression(text: string, range: Place): { entry: OutlineEntry; expression?: Expression } {
  const entry = new OutlineIndex(outlineOf(range.file, text)).entryAt({ line: 0, start: range.start });
  if (!entry) throw refusal(range, "it has changed since it was read");
  const search = (candidate: Expression): Expression | undefined =>
    candidate.start === range.start && candidate.end === range.end
      ? candidate
      : childrenOf(candidate).map(search).find(Boolean);
  return { entry, expression: entry.value && search(entry.value) };
}

/** Terraform converts between `30` and `"30"`, so the author's choice stays. */
function inTypeOf(old: Expression, value: Printable): Printable {
  if (old.type !== "literal" || old.value === null || typeof value === "object") return value;
  if (typeof old.value === "string") return String(value);
  if (typeof old.value === "boolean") return value === "true" || value === "false" ? value === "true" : value;
  return parseNumber(String(value)) && String(Number(value)) === value ? Number(value) : value;
}

/** Keeps a heredoc a heredoc, and a list of one item a line as it is. */
function printLike(text: string, old: Expression, value: Printable): string {
  const indent = indentAt(text, old.start);
  const source = text.slice(old.start, old.end);
  const [, opening, marker = ""] = /^(<<-?([\w-]+))/.exec(source) ?? [];
  if (
    opening &&
    typeof value === "string" &&
    /^\S[^]*\n$/.test(value) &&
    !/[$%]{2}\{|\r/.test(value) &&
    !value.includes(marker)
  ) {
    const margin = opening.startsWith("<<-") ? `${indent}  ` : "";
    const body = value.replace(/[$%](?=\{)/g, "$&$&").replace(/^(?=[^\n]*\S)/gm, margin);
    return `${opening}\n${body}${source.slice(source.lastIndexOf("\n") + 1)}`;
  }
  if (old.type !== "tuple" || !source.includes("\n") || !Array.isArray(value) || value.length === 0)
    return printValue(value, indent);
  // An item that stays keeps its line, with its comment.
  const lineOf = (item: Expression) => text.slice(lineStart(text, item.start), text.indexOf("\n", item.end)).trimEnd();
  const kept = new Map(old.items.map((item) => [text.slice(item.start, item.end), lineOf(item)]));
  const lines = value.map((item) => {
    const printed = printValue(item, `${indent}  `);
    const line = kept.get(printed);
    const standsAlone =
      line?.trimStart().startsWith(printed) && /^,\s*(#|\/\/|$)/.test(line.trimStart().slice(printed.length));
    return standsAlone ? line : `${indent}  ${printed},`;
  });
  return `[\n${lines.join("\n")}\n${indent}]`;
}

/** A string in a module's JSON is a template, and one in a variable file or a default is not. */
export function printJson({ file }: Place, value: Printable): string {
  const printed = JSON.stringify(value);
  return /\.(tf|tofu)\.json$/.test(file) ? printed.replace(/([$%])\{/g, "$1$1{") : printed;
}
