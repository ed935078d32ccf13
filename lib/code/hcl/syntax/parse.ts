import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { IS_UTF16, isUtf16 } from "../../../base/text";
import { checkFileSize } from "../../../git/source-tree";
import { Cursor } from "./cursor";
import {
  lineAt,
  sourceError,
  staticString,
  type Block,
  type Body,
  type Expression,
  type Node,
  type SourceFile,
} from "./nodes";
import { parseExpression } from "./parse-expression";
import { parseJsonBody } from "./parse-json";
import { parseBareTemplate, parseQuoted } from "./parse-template";

export interface ParsedFile extends Body {
  file: SourceFile;
}

// Sized in characters of source. A tree takes about 25 bytes for each.
const parsed = new LRUCache<string, ParsedFile>({
  maxSize: 8_000_000,
  sizeCalculation: ({ file }) => file.text.length + 1,
});

/** Throws a `UserError` with the file and line. The result is shared, so never change it. */
export function parseFile(
  path: string,
  text: string,
  { outside = false, isJson = path.endsWith(".json") } = {},
): ParsedFile {
  checkFileSize(path, text.length);
  const key = `${path}\0${outside}${isJson}${createHash("sha256").update(text).digest("base64")}`;
  let result = parsed.get(key);
  if (!result) parsed.set(key, (result = parseSource({ path, text, outside, isJson })));
  return result;
}

/** One expression from outside the repository, such as a `-var` value. */
export function parseExpressionText(label: string, text: string): Expression {
  return parseWhole(new Cursor({ path: label, text, outside: true, isJson: false }));
}

export function parseTemplateFile(path: string, text: string, outside: boolean): Expression {
  const cursor = new Cursor({ path, text, outside, isJson: false });
  cursor.at = 0;
  return parseBareTemplate(cursor);
}

/** JSON, and Terraform before 0.12, put types and references in quotes. */
export function unquoted(expression: Expression): Expression {
  const text = staticString(expression);
  return text === undefined ? expression : parseWhole(new Cursor(expression.file, text, expression));
}

function parseWhole(cursor: Cursor): Expression {
  const expression = parseExpression(cursor, true);
  if (cursor.peek(true)) cursor.fail("Expected nothing more after the value.");
  return expression;
}

function parseBody(cursor: Cursor, openedAt?: number): Body {
  const body: Body = { attributes: new Map(), blocks: [] };
  const close = openedAt === undefined ? "" : "}";
  for (let next; (next = cursor.peek(true)) !== close;) {
    if (!next) cursor.fail("This block is never closed. Add }.", openedAt);
    const start = cursor.at;
    const name = cursor.identifier() ?? cursor.fail("Expected the name of an attribute or a block.");
    if (cursor.take("=")) {
      const earlier = body.attributes.get(name);
      if (earlier)
        cursor.fail(`${name} is already set on line ${lineAt(cursor.file, earlier.start)}. Keep one.`, start);
      const value = parseExpression(cursor);
      body.attributes.set(name, { name, value, ...cursor.node(start) });
    } else body.blocks.push(parseBlock(cursor, name, start));
    if (!["\n", "", close].includes(cursor.peek())) cursor.fail("Expected a new line.");
  }
  return body;
}

function parseBlock(cursor: Cursor, name: string, start: number): Block {
  const labels: string[] = [];
  while (!cursor.take("{")) {
    const label = cursor.peek() === '"' ? staticString(parseQuoted(cursor)) : cursor.identifier();
    labels.push(label ?? cursor.fail("Expected = for an attribute, or { for a block."));
  }
  const body = cursor.nested(false, () => parseBody(cursor, start));
  cursor.advance(1);
  return { type: "block", name, labels, ...body, ...cursor.node(start) };
}

/** A file that Terragrunt would write. Whatever points into it points at its generator. */
export function parseGenerated(path: string, text: string, generator: Node): ParsedFile {
  return parseSource({ path, text, outside: true, isJson: path.endsWith(".json"), generator });
}

function parseSource(file: SourceFile): ParsedFile {
  // With no line feed, the first comment would swallow the file.
  if (!file.text.includes("\n") && /\r./.test(file.text))
    throw sourceError({ file, start: 0 }, "Lines end in CR alone. Save it with LF or CRLF.");
  if (isUtf16(file.text)) throw sourceError({ file, start: 0 }, IS_UTF16);
  return {
    file,
    ...(file.isJson ? parseJsonBody(file, /\.(tf|tofu)\.json$/.test(file.path)) : parseBody(new Cursor(file))),
  };
}
