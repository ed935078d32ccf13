/** Keeps the `=` signs of neighbouring lines under each other, as `terraform fmt` does. */
import { outlineOf } from "../syntax/outline";
import { isJson, lineStart, startsLine } from "./splice";

interface Assignment {
  /** The line up to its `=`. */
  head: string;
  equals: number;
}

/** Lines that were out of line before the edit are their author's choice, and their group is left alone. */
export function realigned(file: string, before: string, after: string): string {
  if (isJson({ file })) return after;
  const crooked = new Set(crookedGroups(file, before).flatMap((group) => group.map(({ head }) => head)));
  return crookedGroups(file, after)
    .filter((group) => !group.some(({ head }) => crooked.has(head)))
    .flatMap((group) => group.map((line) => ({ ...line, aligned: line.head.trimEnd().padEnd(widthOf(group)) })))
    .sort((left, right) => right.equals - left.equals)
    .reduce(
      (text, { head, equals, aligned }) => text.slice(0, equals - head.length) + aligned + text.slice(equals),
      after,
    );
}

function widthOf(group: Assignment[]): number {
  return Math.max(...group.map(({ head }) => head.trimEnd().length)) + 1;
}

/** A value whose brackets stay open at the end of its line belongs to no group. */
function crookedGroups(file: string, text: string): Assignment[][] {
  const groups: Assignment[][] = [];
  let nextLine = 0;
  for (const { start, value, line, endLine } of outlineOf(file, text).toSorted((a, b) => a.start - b.start)) {
    if (!value || value.start === start || !startsLine(text, start)) continue;
    const equals = start + text.slice(start, value.start).lastIndexOf("=");
    if (equals < start) continue;
    const isClosed = line === endLine || text.startsWith("<<", value.start);
    const assignment = { head: text.slice(lineStart(text, start), equals), equals };
    if (isClosed && line === nextLine) groups.at(-1)!.push(assignment);
    else groups.push([assignment]);
    nextLine = isClosed ? endLine + 1 : 0;
  }
  return groups.filter((group) => group.some(({ head }) => head.length !== widthOf(group)));
}
