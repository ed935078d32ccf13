/**
 * Finds byte ranges in JSON without building values. `JSON.parse` rounds big numbers and reorders numeric keys, so a
 * state is never parsed and printed again: it is edited by range.
 */

export interface Span {
  start: number;
  end: number;
}

/** An array's element, or an object's value with its key. `from` is where the key starts. */
export interface Member extends Span {
  from: number;
  key?: string;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;

const opens = (byte: number | undefined): boolean => byte === 0x7b || byte === 0x5b;
const closes = (byte: number | undefined): boolean => byte === 0x7d || byte === 0x5d;
const isSpace = (byte: number | undefined): boolean => byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
const isDigit = (byte: number | undefined): boolean => byte !== undefined && byte >= 0x30 && byte <= 0x39;

export interface Survey {
  /** Every bracket and string that opens is closed. */
  complete: boolean;
  tooDeep: boolean;
  /** Objects and arrays, which are what costs memory when parsed. */
  containers: number;
  /** Numbers that a double may not hold. */
  longNumbers: Span[];
}

/** One pass over text that is not yet known to be JSON. */
export function survey(bytes: Buffer, maxDepth: number): Survey {
  const longNumbers: Span[] = [];
  let depth = 0;
  let containers = 0;
  let at = 0;
  while (at < bytes.length && depth <= maxDepth) {
    const byte = bytes[at];
    if (byte === QUOTE) at = endOfString(bytes, at);
    else if (isDigit(byte) || byte === 0x2d) {
      const start = at;
      at = endOfScalar(bytes, at);
      const exponent = at - start > 4 && isLetterE(bytes[at - 4], bytes[at - 5]);
      if (at - start > 15 || exponent) longNumbers.push({ start, end: at });
    } else {
      if (opens(byte)) {
        depth++;
        containers++;
      } else if (closes(byte)) depth--;
      at++;
    }
  }
  return { complete: depth <= 0 && at <= bytes.length, tooDeep: depth > maxDepth, containers, longNumbers };
}

function isLetterE(...bytes: (number | undefined)[]): boolean {
  return bytes.some((byte) => byte === 0x65 || byte === 0x45);
}

/** The members of the object or array that opens at `start`. The text must be valid JSON. */
export function members(bytes: Buffer, start: number): Member[] {
  const keyed = bytes[start] === 0x7b;
  const found: Member[] = [];
  let at = skipSpace(bytes, start + 1);
  while (at < bytes.length && !closes(bytes[at])) {
    const from = at;
    let key: string | undefined;
    if (keyed) {
      const keyEnd = endOfString(bytes, at);
      key = JSON.parse(bytes.toString("utf8", at, keyEnd)) as string;
      at = skipSpace(bytes, skipSpace(bytes, keyEnd) + 1);
    }
    const end = endOfValue(bytes, at);
    found.push({ from, key, start: at, end });
    at = skipSpace(bytes, end);
    if (bytes[at] === COMMA) at = skipSpace(bytes, at + 1);
  }
  return found;
}

export function skipSpace(bytes: Buffer, start: number): number {
  let at = start;
  while (isSpace(bytes[at])) at++;
  return at;
}

/** Past the closing quote; beyond the end of the text when there is none. */
function endOfString(bytes: Buffer, start: number): number {
  let at = start + 1;
  while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at + 1;
}

function endOfScalar(bytes: Buffer, start: number): number {
  let at = start + 1;
  while (at < bytes.length && bytes[at] !== COMMA && !closes(bytes[at]) && !isSpace(bytes[at])) at++;
  return at;
}

function endOfValue(bytes: Buffer, start: number): number {
  if (bytes[start] === QUOTE) return endOfString(bytes, start);
  if (!opens(bytes[start])) return endOfScalar(bytes, start);
  let depth = 0;
  let at = start;
  do {
    const byte = bytes[at];
    if (byte === QUOTE) at = endOfString(bytes, at);
    else {
      if (opens(byte)) depth++;
      else if (closes(byte)) depth--;
      at++;
    }
  } while (depth > 0 && at < bytes.length);
  return at;
}
