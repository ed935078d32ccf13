import { NOT_UTF8 } from "../../../base/text";
import type { Cursor } from "./cursor";
import type { Expression } from "./nodes";
import { parseExpression, parseForHead, type ForHead } from "./parse-expression";

type Token = { start: number; end: number } & (
  | { kind: "text"; text: string }
  | { kind: "value" | "if"; expression: Expression }
  | { kind: "for"; head: ForHead }
  | { kind: "else" | "endif" | "endfor" }
);

const HEREDOC_START = /<<(-?)([\p{ID_Start}_][\p{ID_Continue}-]*)[ \t]*\r?\n/uy;
const QUOTED_TEXT = /[^"\\$%\n]+/y;
const LINE_TEXT = /[^$%\n]+/y;
const LINE = /[^\n]*/y;
const ESCAPE = /\\(?:([nrt"\\])|u([\da-fA-F]{4})|U([\da-fA-F]{8}))/y;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };

export function parseQuoted(cursor: Cursor): Expression {
  const start = cursor.at;
  cursor.advance(1);
  const tokens = scan(cursor, true, () => {
    const next = cursor.text.charAt(cursor.at);
    if (next === "" || next === "\n") cursor.fail('This string is not closed on its line. Add ".', start);
    return next === '"';
  });
  cursor.advance(1);
  return assemble(cursor, tokens, start);
}

export function parseHeredoc(cursor: Cursor): Expression {
  const start = cursor.at;
  const [opening, flush, marker] =
    cursor.look(HEREDOC_START) ?? cursor.fail("Expected a name and a new line after <<.");
  cursor.advance(opening.length);
  const tokens = scan(cursor, false, () => {
    if (cursor.at >= cursor.text.length) cursor.fail("This heredoc is never closed. Repeat its name on a line.", start);
    return cursor.text[cursor.at - 1] === "\n" && cursor.look(LINE)![0].trim() === marker;
  });
  cursor.advance(cursor.look(LINE)![0].trimEnd().length);
  if (flush) removeIndent(tokens);
  return assemble(cursor, tokens, start);
}

/** All that is left of the text, as in a `templatefile` or a JSON string. */
export function parseBareTemplate(cursor: Cursor): Expression {
  const tokens = scan(cursor, false, () => cursor.at >= cursor.text.length, true);
  return assemble(cursor, tokens, 0);
}

/** Text comes a line to a token, because `~` strips no further than one. */
function scan(cursor: Cursor, quoted: boolean, isDone: () => boolean, keepReturns = false): Token[] {
  const tokens: Token[] = [];
  let stripNext = false;
  while (!isDone()) {
    const start = cursor.at;
    if (!opensSequence(cursor)) {
      let text = scanText(cursor, quoted);
      if (!quoted && !keepReturns) text = text.replace(/\r\n$/, "\n");
      if (cursor.text.slice(start, cursor.at).includes("\uFFFD")) cursor.fail(NOT_UTF8, start);
      tokens.push({ kind: "text", text: stripNext ? text.trimStart() : text, start, end: cursor.at });
      stripNext = false;
      continue;
    }
    const isDirective = cursor.text[start] === "%";
    const strips = cursor.text[start + 2] === "~";
    const previous = tokens.at(-1);
    if (strips && previous?.kind === "text") previous.text = previous.text.trimEnd();
    cursor.advance(strips ? 3 : 2);
    cursor.nested(true, () => {
      const content = isDirective
        ? scanDirective(cursor)
        : { kind: "value" as const, expression: parseExpression(cursor) };
      stripNext = cursor.take("~");
      cursor.expect("}", "to close the interpolation");
      tokens.push({ ...content, start, end: cursor.at });
    });
  }
  return tokens;
}

function opensSequence({ text, at }: Cursor): boolean {
  return text[at + 1] === "{" && (text[at] === "$" || text[at] === "%");
}

function scanText(cursor: Cursor, quoted: boolean): string {
  let text = "";
  while (cursor.at < cursor.text.length && !opensSequence(cursor)) {
    const next = cursor.text[cursor.at]!;
    if (quoted && (next === '"' || next === "\n")) break;
    if (quoted && next === "\\") {
      const [escape, letter, short, long] = cursor.look(ESCAPE) ?? [];
      const code = parseInt(short ?? long ?? "0", 16);
      if (!escape || code > 0x10ffff) cursor.fail("This is not a valid escape. Write a backslash as \\\\.");
      text += letter ? ESCAPES[letter] : String.fromCodePoint(code);
      cursor.advance(escape.length);
    } else if ((next === "$" || next === "%") && cursor.text.startsWith(`${next}{`, cursor.at + 1)) {
      text += `${next}{`;
      cursor.advance(3);
    } else {
      const run = cursor.look(quoted ? QUOTED_TEXT : LINE_TEXT)?.[0] ?? next;
      text += run;
      cursor.advance(run.length);
      if (next === "\n") break;
    }
  }
  return text;
}

function scanDirective(cursor: Cursor) {
  const kind = cursor.identifier();
  if (kind === "if") return { kind, expression: parseExpression(cursor) } as const;
  if (kind === "for") return { kind, head: parseForHead(cursor) } as const;
  if (kind === "else" || kind === "endif" || kind === "endfor") return { kind } as const;
  return cursor.fail("Expected if, else, endif, for or endfor. Write a literal %{ as %%{.");
}

function removeIndent(tokens: Token[]): void {
  const lineStarts = tokens.filter((_, index) => {
    const previous = tokens[index - 1];
    return !previous || (previous.kind === "text" && previous.text.endsWith("\n"));
  });
  const filled = lineStarts.filter((token) => token.kind !== "text" || !/^\s*\n$/.test(token.text));
  const widthOf = (token: Token) => (token.kind === "text" ? token.text.length - token.text.trimStart().length : 0);
  const indent = filled.reduce((least, token) => Math.min(least, widthOf(token)), Infinity);
  for (const token of filled) if (token.kind === "text") token.text = token.text.slice(indent);
}

function assemble(cursor: Cursor, tokens: Token[], start: number): Expression {
  const whole = cursor.node(start);
  const texts = tokens.filter((token) => token.kind === "text");
  if (texts.length === tokens.length) {
    return { type: "literal", value: texts.map(({ text }) => text).join(""), piece: !!cursor.within, ...whole };
  }
  if (tokens.length === 1 && tokens[0]!.kind === "value")
    return { type: "group", inner: tokens[0]!.expression, ...whole };

  let at = 0;
  const close = (kind: Token["kind"], opening: Token) => {
    if (tokens[at++]?.kind !== kind) cursor.fail(`This directive is never closed. Add %{ ${kind} }.`, opening.start);
  };
  const sequence = (): Expression =>
    cursor.nested(undefined, () => {
      const parts: Expression[] = [];
      for (let token; (token = tokens[at]) && !["else", "endif", "endfor"].includes(token.kind);) {
        at++;
        const node = cursor.node(token.start, token.end);
        if (token.kind === "text") parts.push({ type: "literal", value: token.text, piece: true, ...node });
        else if (token.kind === "value") parts.push(token.expression);
        else if (token.kind === "if") {
          const then = sequence();
          const otherwise: Expression =
            tokens[at]?.kind === "else" && ++at ? sequence() : { type: "template", parts: [], ...node };
          close("endif", token);
          parts.push({ type: "conditional", condition: token.expression, then, otherwise, ...node });
        } else if (token.kind === "for") {
          const tuple: Expression = { type: "for", ...token.head, value: sequence(), grouped: false, ...node };
          close("endfor", token);
          parts.push({ type: "join", tuple, ...node });
        }
      }
      return { type: "template", parts, ...whole };
    });
  const template = sequence();
  if (at < tokens.length) cursor.fail("This directive closes nothing. Remove it.", tokens[at]!.start);
  return template;
}
