import { posix } from "node:path";
import { asInteger, asSequence, asText } from "../values/convert";
import { checkLength, checkSize } from "../values/value";
import { computes, fail, type FunctionTable } from "./define";

let segmenter: Intl.Segmenter | undefined;

/** Terraform counts what a reader sees as one character. */
export function graphemes(text: string): string[] {
  if (/^[ -~\n\t]*$/.test(text)) return text.split("");
  return Array.from((segmenter ??= new Intl.Segmenter()).segment(text), ({ segment }) => segment);
}

export function joinTexts(parts: string[], separator: string): string {
  checkLength(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

/** Go maps one code point to one, so `ß` stays as it is. */
function mapCase(text: string, method: "toUpperCase" | "toLowerCase"): string {
  return text.replace(/[ -~]+|./gsu, (run) =>
    run[method]().length === run.length ? run[method]() : run === "İ" ? "i" : run,
  );
}

function trimWhere(text: string, isCut: (character: string) => boolean): string {
  const characters = [...text];
  const keeps = (character: string) => !isCut(character);
  return characters.slice(characters.findIndex(keeps), characters.findLastIndex(keeps) + 1).join("");
}

const ofTexts = (count: number, apply: (a: string, b: string) => string | string[] | boolean) =>
  computes(count, (args) => apply(...(args.map(asText) as [string, string])));

const basename = ofTexts(1, (path) => posix.basename(path) || (path ? "/" : "."));

export const stringFunctions: FunctionTable = {
  lower: ofTexts(1, (text) => mapCase(text, "toLowerCase")),
  upper: ofTexts(1, (text) => mapCase(text, "toUpperCase")),
  title: ofTexts(1, (text) =>
    text.replace(/(?<=^|\s|[^\w\u0080-\u{10FFFF}])\p{L}/gu, (letter) => mapCase(letter, "toUpperCase")),
  ),
  chomp: ofTexts(1, (text) => text.slice(0, text.split("").findLastIndex((last) => !"\r\n".includes(last)) + 1)),
  trim: ofTexts(2, (text, cut) => trimWhere(text, (character) => cut.includes(character))),
  trimspace: ofTexts(1, (text) => trimWhere(text, (character) => /\p{White_Space}/u.test(character))),
  trimprefix: ofTexts(2, (text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimsuffix: ofTexts(2, (text, suffix) => (text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text)),
  startswith: ofTexts(2, (text, prefix) => text.startsWith(prefix)),
  endswith: ofTexts(2, (text, suffix) => text.endsWith(suffix)),
  strcontains: ofTexts(2, (text, part) => text.includes(part)),
  strrev: ofTexts(1, (text) => graphemes(text).reverse().join("")),
  split: ofTexts(2, (separator, text) => {
    const parts = separator ? text.split(separator) : [...text];
    checkSize(parts.length);
    return parts;
  }),
  basename: (args, host) => (args[0]?.kind === "unknown" && args[0].basename) || basename(args, host),
  dirname: ofTexts(1, (path) => posix.normalize(path.slice(0, path.lastIndexOf("/") + 1)).replace(/(.)\/$/, "$1")),
  join: computes([2, Infinity], ([separator, ...lists]) =>
    joinTexts(
      lists.flatMap((list) => asSequence(list).items.map(asText)),
      asText(separator),
    ),
  ),
  indent: computes(2, ([width, text]) => {
    const spaces = asInteger(width);
    if (spaces < 0) fail("the width is negative");
    checkLength(spaces);
    return joinTexts(asText(text).split("\n"), `\n${" ".repeat(spaces)}`);
  }),
  substr: computes(3, ([text, offset, length]) => {
    const rest = graphemes(asText(text)).slice(asInteger(offset));
    return (asInteger(length) < 0 ? rest : rest.slice(0, asInteger(length))).join("");
  }),
};
