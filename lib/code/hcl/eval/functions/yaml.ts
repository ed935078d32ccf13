import { isAlias, isMap, isScalar, isSeq, parseDocument, type Scalar } from "yaml";
import type { SourceFile } from "../../syntax/nodes";
import { parseNumber } from "../../syntax/number";
import { asMapping, asText } from "../values/convert";
import { pieceAt, type Provenance } from "../values/provenance";
import {
  bool,
  isMapping,
  isSequence,
  mapping,
  nothing,
  number,
  sequence,
  sortedKeys,
  text,
  Undecidable,
  unknown,
  type Unknown,
  type Value,
} from "../values/value";
import { decodes } from "./decoder";
import { computes, fail, type FunctionTable } from "./define";

const LINE_WIDTH = 80;
const MAX_KEY_BYTES = 120;
const TEXT_TAG = "tag:yaml.org,2002:str";
const AMBIGUOUS = /^(\d{4}-\d\d?-\d\d?([Tt ].*)?|[+-]?(0[box][\da-fA-F_]+|\d+_[\d_.]*|\.(inf|Inf|INF|nan|NaN|NAN)))$/;

function decode(file: SourceFile): Value {
  const document = parseDocument(file.text, { schema: "failsafe", uniqueKeys: false });
  if (document.errors.length > 0) fail("the text is not one valid YAML document");
  if (!document.contents) throw new Undecidable("the YAML document is empty");
  const anchors = new Map<string, Value>();

  function read(node: unknown): Value {
    if (isAlias(node)) return anchors.get(node.source) ?? fail("an alias has no anchor before it");
    if (!isScalar(node) && !isSeq(node) && !isMap(node)) return nothing();
    const from = pieceAt({ file, start: node.range![0], end: node.range![1] });
    const plain = isScalar(node)
      ? scalar(node, from)
      : isSeq(node)
        ? sequence("tuple", node.items.map(read), from)
        : readPairs(node.items, from);
    const value = node.tag && node.tag !== TEXT_TAG ? unknown("Suture does not evaluate YAML tags", from) : plain;
    if (node.anchor) anchors.set(node.anchor, value);
    return value;
  }

  function readPairs(pairs: { key: unknown; value: unknown }[], from: Provenance): Value {
    const entries = new Map<string, Value>();
    let doubt: Unknown | undefined;
    for (const pair of pairs) {
      const [key, value] = [read(pair.key), read(pair.value)];
      if (key.kind === "unknown") doubt = key;
      else if (asText(key) !== "<<") entries.set(asText(key), value);
      else if (value.kind === "unknown" || isSequence(value)) {
        // What is merged in could override any key before it. Only newer versions merge a list.
        doubt = value.kind === "unknown" ? value : unknown("a YAML list is merged into a map");
        entries.clear();
      } else for (const entry of asMapping(value).entries) entries.set(...entry);
    }
    return doubt ? { ...unknown(doubt.reason, from), partial: entries } : mapping("object", entries, from);
  }
  return read(document.contents);
}

/** Terraform keeps YAML 1.1's booleans, and has its own rules for dates and other bases. */
function scalar(node: Scalar, from: Provenance): Value {
  const source = String(node.value ?? "");
  if (node.type !== "PLAIN" || node.tag === TEXT_TAG) return text(source, from);
  if (/^(|~|null|Null|NULL)$/.test(source)) return nothing(from);
  if (/^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/.test(source)) return bool(true, from);
  if (/^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/.test(source)) return bool(false, from);
  if (/^\d{4}-\d\d-\d\d$/.test(source)) return text(`${source}T00:00:00Z`, from);
  if (AMBIGUOUS.test(source)) return unknown("a YAML value could be read in several ways", from);
  const exact = parseNumber(source);
  return exact ? number(exact, from) : text(source, from);
}

/** `prefix` is what the first line starts with; `indent` what the others do. */
function encode(value: Value, prefix: string, indent: string): string[] {
  const lead = (index: number) => (index === 0 ? prefix : indent);
  if (isSequence(value) && value.items.length > 0) {
    return value.items.flatMap((item, index) => encode(item, `${lead(index)}- `, `${indent}  `));
  }
  if (isMapping(value) && value.entries.size > 0) {
    return sortedKeys(value).flatMap((key, index) => {
      const entry = value.entries.get(key)!;
      if (Buffer.byteLength(key) > MAX_KEY_BYTES) throw unusualText();
      const head = `${lead(index)}${quote(key)}:`;
      if (isSequence(entry) && entry.items.length > 0) return [head, ...encode(entry, indent, indent)];
      if (isMapping(entry) && entry.entries.size > 0) return [head, ...encode(entry, `${indent}  `, `${indent}  `)];
      return encode(entry, `${head} `, `${indent}  `);
    });
  }
  if (value.kind === "string") return encodeText(value.value, prefix, indent || "  ");
  return [
    prefix + (isSequence(value) ? "[]" : isMapping(value) ? "{}" : value.kind === "null" ? "null" : asText(value)),
  ];
}

/** Text of several lines becomes a literal block, and other text is quoted. */
function encodeText(content: string, prefix: string, indent: string): string[] {
  if (!content.includes("\n")) return fold(quote(content), prefix, indent);
  // These need an indentation or chomping sign, or go back to quotes.
  if (/^\s| \n| $|\n\n$/.test(content)) throw unusualText();
  const lines = content.replace(/\n$/, "").split("\n");
  lines.forEach(quote);
  return [`${prefix}|${content.endsWith("\n") ? "" : "-"}`, ...lines.map((line) => line && indent + line)];
}

/** A line breaks at its first space past the width. A backslash keeps a second space, which would be lost. */
function fold(quoted: string, prefix: string, indent: string): string[] {
  const lines = [prefix];
  for (const [at, character] of [...quoted].entries()) {
    const mayBreak = character === " " && quoted[at - 1] !== " " && at > 1 && at < quoted.length - 2;
    if (mayBreak && lines.at(-1)!.length > LINE_WIDTH) lines.push(indent + (quoted[at + 1] === " " ? "\\" : ""));
    else lines[lines.length - 1] += character;
  }
  return lines;
}

function quote(content: string): string {
  if (!/^[ -~\u00A1-\u07FF]*$/.test(content)) throw unusualText();
  return JSON.stringify(content);
}

function unusualText(): Error {
  return new Undecidable("Suture does not write such text as yamlencode() does");
}

export const yamlFunctions: FunctionTable = {
  yamldecode: decodes((file) => decode({ ...file, isYaml: true })),
  yamlencode: computes(1, ([value]) => {
    const isPlain = ["null", "bool", "number"].includes(value.kind);
    return `${encode(value, "", "").join("\n")}\n${isPlain ? "...\n" : ""}`;
  }),
};
