/**
 * Much of a pipeline is only known when it runs. Such a value is kept as a named marker inside an ordinary string, so
 * that `plan-${{ github.sha }}` equals itself in another job, may equal `plan-abc`, and cannot equal `tfplan`.
 */
import { sha256 } from "../secrets/encryption";

/** Undefined when only a run can tell. */
export type Truth = boolean | undefined;

const MARKER = /\uE000[^\uE001]*\uE001/g;
const MAX_LABEL = 100;
const MAX_TEXT = 200_000;

/** The marker holds no character that a shell, a path or a glob gives a meaning to. */
export function unknown(label: string): string {
  const safe = label.replace(/[\uE000\uE001]/g, "").replace(/[^\w.-]/gu, (it) => `%${it.codePointAt(0)!.toString(16)}`);
  if (safe.length <= MAX_LABEL) return `\uE000${safe}\uE001`;
  return `\uE000${safe.slice(0, MAX_LABEL - 20)}${sha256(safe).slice(0, 20)}\uE001`;
}

export function isKnown(text: string): boolean {
  return !text.includes("\uE000");
}

export function isWhollyUnknown(text: string): boolean {
  return !isKnown(text) && text.replace(MARKER, "") === "";
}

/** A value that doubles at each step would otherwise fill the memory. */
export function bounded(text: string): string {
  return text.length > MAX_TEXT ? unknown("long-text") : text;
}

export function show(text: string): string {
  return text.replace(MARKER, (marker) => (marker.includes("%") ? "<computed>" : `<${marker.slice(1, -1)}>`));
}

export function knownParts(text: string): string[] {
  return text.split(MARKER);
}

export function same(left: string, right: string): Truth {
  if (left === right) return true;
  if (isKnown(left) && isKnown(right)) return false;
  if (isKnown(left)) return fits(left, knownParts(right)) && undefined;
  if (isKnown(right)) return fits(right, knownParts(left)) && undefined;
  const [a, b] = [knownParts(left), knownParts(right)];
  const headsAgree = a[0]!.startsWith(b[0]!) || b[0]!.startsWith(a[0]!);
  const tailsAgree = a.at(-1)!.endsWith(b.at(-1)!) || b.at(-1)!.endsWith(a.at(-1)!);
  return headsAgree && tailsAgree && undefined;
}

/** `*` stands for any text, slashes included. */
export function matches(pattern: string, text: string): Truth {
  if (!pattern.includes("*")) return same(pattern, text);
  if (fits(text, pattern.replaceAll("**/", "*").split("*"))) return true;
  return !(isKnown(pattern) && isKnown(text)) && same(pattern.replaceAll("*", unknown("any")), text);
}

function fits(text: string, [head = "", ...rest]: string[]): boolean {
  const tail = rest.pop() ?? "";
  if (!text.startsWith(head)) return false;
  let at = head.length;
  for (const part of rest) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.length - at >= tail.length && text.endsWith(tail);
}

export function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

export function some(truths: Truth[]): Truth {
  return truths.includes(true) || (truths.includes(undefined) ? undefined : false);
}

export function every(truths: Truth[]): Truth {
  return not(some(truths.map(not)));
}
