import type { Cursor } from "./cursor";
import { SPLAT_ITEM, type BinaryOperator, type Expression, type ExpressionOf, type ObjectItem } from "./nodes";
import { parseNumber } from "./number";
import { parseHeredoc, parseQuoted } from "./parse-template";

const OPERATOR = /\|\||&&|[=!]=|[<>]=?|[-+*/%]/y;
const PRECEDENCE: Record<string, number> = Object.fromEntries(
  ["||", "&&", "== !=", "< <= > >=", "+ -", "* / %"].flatMap((row, level) => row.split(" ").map((op) => [op, level])),
);
const NUMBER = /\d+(\.\d+)?([eE][+-]?\d+)?/y;
const KEYWORDS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);
const MAX_CHAIN = 1000;

export function parseExpression(cursor: Cursor, multiline?: boolean): Expression {
  return cursor.nested(multiline, () => {
    const condition = parseBinary(cursor, 0);
    if (!cursor.take("?")) return condition;
    const then = parseExpression(cursor);
    cursor.expect(":", "between the two results of a conditional");
    const otherwise = parseExpression(cursor);
    return { type: "conditional", condition, then, otherwise, ...cursor.node(condition.start) };
  });
}

function parseBinary(cursor: Cursor, lowest: number): Expression {
  let left = parseUnary(cursor);
  for (let length = 0; ; length++) {
    cursor.peek();
    const operator = cursor.look(OPERATOR)?.[0] as BinaryOperator | undefined;
    if (!operator || PRECEDENCE[operator]! < lowest) return left;
    checkChain(cursor, length);
    cursor.advance(operator.length);
    const right = parseBinary(cursor, PRECEDENCE[operator]! + 1);
    left = { type: "binary", operator, left, right, ...cursor.node(left.start) };
  }
}

function parseUnary(cursor: Cursor): Expression {
  const operator = cursor.peek();
  if (operator !== "-" && operator !== "!") return parsePostfix(cursor, parseTerm(cursor));
  const start = cursor.at;
  cursor.advance(1);
  const operand = cursor.nested(undefined, () => parseUnary(cursor));
  if (operator === "-" && operand.type === "literal" && operand.value && typeof operand.value === "object") {
    return literal(cursor, start, operand.value.neg());
  }
  return { type: "unary", operator, operand, ...cursor.node(start) };
}

/** After the older splat, `.*`, only attributes belong to the splat: an index applies to its result. */
function parsePostfix(cursor: Cursor, target: Expression, attributesOnly = false): Expression {
  const { start } = target;
  const splat = (legacy: boolean): Expression => {
    const item: Expression = { type: "variable", name: SPLAT_ITEM, ...cursor.node(start) };
    const each = cursor.nested(undefined, () => parsePostfix(cursor, item, legacy));
    return { type: "splat", target, each, ...cursor.node(start) };
  };
  for (let length = 0; ; length++) {
    checkChain(cursor, length);
    const next = cursor.peek();
    if (next === "." && !cursor.text.startsWith("...", cursor.at)) {
      cursor.advance(1);
      const keyStart = cursor.mark();
      const digits = cursor.match(/\d+/y);
      if (digits) {
        const key = { ...literal(cursor, keyStart, parseNumber(digits)!), piece: true };
        target = { type: "index", target, key, ...cursor.node(start) };
      } else if (cursor.take("*")) target = splat(true);
      else {
        const name = cursor.identifier() ?? cursor.fail("Expected an attribute name after the dot.");
        target = { type: "attribute", target, name, ...cursor.node(start) };
      }
    } else if (next === "[" && !attributesOnly) {
      cursor.advance(1);
      const key = cursor.nested(true, () => {
        const inner = cursor.take("*") ? undefined : parseExpression(cursor);
        cursor.expect("]", "to close the index");
        return inner;
      });
      target = key ? { type: "index", target, key, ...cursor.node(start) } : splat(false);
    } else return target;
  }
}

function parseTerm(cursor: Cursor): Expression {
  const next = cursor.peek();
  const start = cursor.at;
  if (next === '"') return parseQuoted(cursor);
  if (cursor.text.startsWith("<<", start)) return parseHeredoc(cursor);
  if (cursor.take("(")) {
    return cursor.nested(true, () => {
      const inner = parseExpression(cursor);
      cursor.expect(")", "to close the parenthesis");
      return { type: "group", inner, ...cursor.node(start) };
    });
  }
  if (cursor.take("[")) {
    return cursor.nested(true, () => {
      if (cursor.keyword("for")) return parseFor(cursor, start, "]");
      return { type: "tuple", items: parseList(cursor, "]").items, ...cursor.node(start) };
    });
  }
  if (cursor.take("{")) {
    cursor.peek(true);
    if (cursor.keyword("for")) return cursor.nested(true, () => parseFor(cursor, start, "}"));
    return cursor.nested(false, () => parseObject(cursor, start));
  }
  const digits = cursor.match(NUMBER);
  if (digits) return literal(cursor, start, parseNumber(digits) ?? cursor.fail("This number is out of range."));

  let name = cursor.identifier();
  if (!name)
    cursor.fail(/['“”‘’]/.test(next) ? 'Write a string between plain double quotes (").' : "Expected a value.");
  while (cursor.take("::")) name += `::${cursor.identifier() ?? cursor.fail("Expected a function's name after ::.")}`;
  if (cursor.take("(")) {
    const { items: args, expand } = cursor.nested(true, () => parseList(cursor, ")"));
    return { type: "call", name, args, expand, ...cursor.node(start) };
  }
  const keyword = KEYWORDS.get(name);
  return keyword === undefined ? { type: "variable", name, ...cursor.node(start) } : literal(cursor, start, keyword);
}

function parseList(cursor: Cursor, close: "]" | ")"): { items: Expression[]; expand: boolean } {
  const items: Expression[] = [];
  while (!cursor.take(close)) {
    items.push(parseExpression(cursor));
    if (cursor.take(",")) continue;
    const expand = close === ")" && cursor.take("...");
    cursor.expect(close, "or a comma");
    return { items, expand };
  }
  return { items, expand: false };
}

function parseObject(cursor: Cursor, start: number): Expression {
  const items: ObjectItem[] = [];
  while (cursor.peek(true) !== "}") {
    if (!cursor.peek()) cursor.fail("This object is never closed. Add }.", start);
    let key = parseExpression(cursor);
    const bare = cursor.text.slice(key.start, key.end);
    if (key.type === "variable") key = { ...key, type: "literal", value: key.name };
    else if (key.type === "literal" && KEYWORDS.has(bare)) key = { ...key, value: bare };
    if (!cursor.take("=") && !cursor.take(":")) cursor.fail("Expected = after the key.");
    items.push({ key, value: parseExpression(cursor) });
    if (!cursor.take(",") && !"\n}".includes(cursor.peek())) cursor.fail("Expected a comma or a new line.");
  }
  cursor.advance(1);
  return { type: "object", items, ...cursor.node(start) };
}

function parseFor(cursor: Cursor, start: number, close: "]" | "}"): Expression {
  const head = parseForHead(cursor);
  cursor.expect(":", "after the collection");
  const key = close === "}" ? parseExpression(cursor) : undefined;
  if (key) cursor.expect("=>", "between the key and the value");
  const value = parseExpression(cursor);
  const grouped = !!key && cursor.take("...");
  const condition = cursor.keyword("if") ? parseExpression(cursor) : undefined;
  cursor.expect(close, "to close the for expression");
  return { type: "for", ...head, key, value, condition, grouped, ...cursor.node(start) };
}

export type ForHead = Pick<ExpressionOf<"for">, "keyName" | "valueName" | "collection">;

export function parseForHead(cursor: Cursor): ForHead {
  const name = () => cursor.identifier() ?? cursor.fail("Expected a variable's name after for.");
  const first = name();
  const second = cursor.take(",") ? name() : undefined;
  if (!cursor.keyword("in")) cursor.fail("Expected in after the variable's name.");
  return { keyName: second && first, valueName: second ?? first, collection: parseExpression(cursor) };
}

function literal(cursor: Cursor, start: number, value: ExpressionOf<"literal">["value"]): ExpressionOf<"literal"> {
  return { type: "literal", value, piece: !!cursor.within, ...cursor.node(start) };
}

/** A chain nests its tree as deeply as it is long. */
function checkChain(cursor: Cursor, length: number): void {
  if (length > MAX_CHAIN) cursor.fail(`This chain is longer than the limit of ${MAX_CHAIN} operations. Split it.`);
}
