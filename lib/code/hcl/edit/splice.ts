/** What every edit shares: replacing ranges of a file's text, and proving that nothing else changed. */
import { bomLength, NOT_UTF8 } from "../../../base/text";
import { UserError } from "../../../base/user-error";
import { parseFile } from "../syntax/parse";
import type { Range } from "../types";
import { checkConfined } from "./cross-check";

export type Place = Pick<Range, "file" | "start" | "end">;

export interface Splice {
  start: number;
  end: number;
  insert: string;
}

/** `splices` are in order and do not overlap. Only what `names` leads to may change. */
export async function applyChecked(text: string, range: Place, names: string[], splices: Splice[]): Promise<string> {
  const misread = text.indexOf("\uFFFD");
  if (misread >= 0) throw new UserError(`${range.file}:${text.slice(0, misread).split("\n").length}: ${NOT_UTF8}`);
  const newline = /\r?\n/.exec(text.slice(Math.max(0, lineStart(text, range.start) - 2)))?.[0] ?? "\n";
  const edited = splices.reduceRight(
    (result, { start, end, insert }) => result.slice(0, start) + insert.replaceAll("\n", newline) + result.slice(end),
    text,
  );
  parseFile(range.file, edited);
  await checkConfined(text, edited, names, isJson(range));
  return edited;
}

export function isJson({ file }: Pick<Place, "file">): boolean {
  return file.endsWith(".json");
}

export function lineStart(text: string, offset: number): number {
  return text.lastIndexOf("\n", offset - 1) + 1 || bomLength(text);
}

export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))![0];
}

export function refusal({ file }: Pick<Place, "file">, why: string): UserError {
  return new UserError(`${file} cannot be edited: ${why}.`);
}

export function startsLine(text: string, offset: number): boolean {
  return !text.slice(lineStart(text, offset), offset).trim();
}

/** The offset of the next line. */
export function lineAfter(text: string, offset: number): number {
  return text.indexOf("\n", offset) + 1 || text.length;
}
