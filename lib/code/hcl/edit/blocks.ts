/** Adds and removes nested blocks, such as a security group's rules. */
import { outlineOf, SEPARATOR, type OutlineEntry } from "../syntax/outline";
import { insertion } from "./attributes";
import { printBlock, type Arguments } from "./print";
import { applyChecked, indentAt, isJson, lineAfter, lineStart, refusal, startsLine, type Place } from "./splice";

/** `range` is the block that lacks any of that name, or where it declares them: a block, or `name = []`. */
export async function addBlock(text: string, range: Place, name: string, body: Arguments): Promise<string> {
  const { entry, siblings } = entryAround(text, range, name);
  const print = (indent: string) => printBlock(name, [], body, [], indent);
  if (siblings.length === 0) {
    const members = outlineOf(range.file, text).filter(({ start, end }) => start > entry.start && end < entry.end);
    const splices = insertion(text, range, members, true, (indent) => print(indent).trim());
    return applyChecked(text, range, [...entry.names, name], splices);
  }
  const last = siblings.at(-1)!;
  const names = [...last.names.slice(0, last.names.at(-2) === "dynamic" ? -2 : -1), name];
  const printed = print(indentAt(text, last.start));
  if (last.isBlock) {
    const start = lineAfter(text, last.end);
    return applyChecked(text, range, names, [{ start, end: start, insert: `\n${printed}` }]);
  }
  if (last.value?.type !== "tuple" || last.value.items.length > 0)
    throw refusal(range, `its ${name} is written as a list, not as blocks`);
  return applyChecked(text, range, names, [{ start: last.start, end: last.end, insert: printed.trim() }]);
}

/** With `leavesEmptyList`, the last rule leaves `name = []`: with no mention, the provider would stop managing them. */
export async function removeBlock(text: string, range: Place, name: string, leavesEmptyList: boolean): Promise<string> {
  const { entry, siblings } = entryAround(text, range, name);
  if (entry.names.includes("dynamic")) throw refusal(range, `that ${name} comes from a dynamic block`);
  if (!entry.isBlock || entry.names.at(-1) !== name) throw refusal(range, `that ${name} is not a block of its own`);
  if (siblings.length === 1 && leavesEmptyList)
    return applyChecked(text, range, entry.names, [{ start: entry.start, end: entry.end, insert: `${name} = []` }]);
  let [start, end] = [lineStart(text, entry.start), lineAfter(text, entry.end)];
  // One of the blank lines around it goes too, unless its comment would then head the next block.
  const [above, below] = [lineStart(text, start - 1), lineAfter(text, end)];
  if (!text.slice(end, below).trim() && !/^\s*(#|\/\/)/.test(text.slice(above, start))) end = below;
  else if (!text.slice(above, start).trim()) start = above;
  return applyChecked(text, range, entry.names, [{ start, end, insert: "" }]);
}

/** The entry at `range`, and those beside it that declare `name`, if it is one of them. */
function entryAround(text: string, range: Place, name: string): { entry: OutlineEntry; siblings: OutlineEntry[] } {
  if (isJson(range)) throw refusal(range, "blocks are not added to or removed from JSON");
  const entries = outlineOf(range.file, text);
  const entry = entries.find(({ start }) => start === range.start);
  if (!entry || !startsLine(text, entry.start)) throw refusal(range, `its ${name} is not written as plain blocks`);
  const parentOf = ({ path }: OutlineEntry) => path.slice(0, path.lastIndexOf(SEPARATOR));
  const isNested = parentOf(entry) !== "";
  const declares = (other: OutlineEntry) => other.names.at(-1) === name && parentOf(other) === parentOf(entry);
  return { entry, siblings: isNested ? entries.filter(declares) : [] };
}
