/** Edits JSON that is written as text (in a heredoc, a quoted string or a file of its own), and values in YAML files. */
import { stringify } from "yaml";
import type { Json } from "../../../base/json";
import { stripBom } from "../../../base/text";
import { withWish } from "../apply-wish";
import type { Wish } from "../rewrite";
import { staticString } from "../syntax/nodes";
import { findExpression, replaceExpression, replaceLiteral } from "./attributes";
import { refusal, type Place } from "./splice";

/** Its indentation and line ends stay, and so do a template's interpolations. */
export function editDocumentFile(text: string, range: Place, wish: Wish, isTemplate: boolean): string {
  const body = stripBom(text);
  const printed = reprint(body, range, wish, isTemplate).replaceAll("\n", /\r?\n/.exec(text)?.[0] ?? "\n");
  return text.slice(0, text.length - body.length) + printed + text.slice(text.trimEnd().length);
}

export function editDocumentString(text: string, range: Place, wish: Wish): Promise<string> {
  const constant = staticString(findExpression(text, range).expression);
  if (!text.startsWith("<<", range.start) && constant !== undefined)
    return replaceLiteral(text, range, reprint(constant, range, wish, false));
  return replaceExpression(text, range, (old) => {
    const [opening, ...lines] = old.split("\n");
    const closing = lines.pop();
    const margin = /^[ \t]*/.exec(lines[0] ?? "")![0];
    const body = lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line)).join("\n");
    return [opening, reprint(body, range, wish, true).replace(/^/gm, margin), closing].join("\n");
  });
}

/** Keeps the value's quotes, and adds them where Terraform, which reads YAML 1.1, would take a text for something else. */
export function replaceYamlScalar(text: string, range: Place, value: Json): string {
  const old = text.slice(range.start, range.end);
  if (old.includes("\n") || String(value).includes("\n")) throw refusal(range, "the value has several lines");
  const defaultStringType = old.startsWith('"') ? "QUOTE_DOUBLE" : old.startsWith("'") ? "QUOTE_SINGLE" : "PLAIN";
  const printed = stringify(value, { version: "1.1", lineWidth: 0, defaultStringType }).trimEnd();
  return text.slice(0, range.start) + printed + text.slice(range.end);
}

function reprint(source: string, range: Place, wish: Wish, isTemplate: boolean): string {
  let document: Json;
  try {
    document = JSON.parse(source) as Json;
  } catch {
    throw refusal(range, "the document there is not plain JSON");
  }
  const escaped = JSON.stringify(wish.value).replace(/[$%](?=\{)/g, isTemplate ? "$&$&" : "$&");
  const edited = withWish(document, { ...wish, value: JSON.parse(escaped) as Json });
  return JSON.stringify(edited, null, /^[ \t]+/m.exec(source)?.[0]);
}
