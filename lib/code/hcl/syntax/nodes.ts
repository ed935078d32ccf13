import type { Decimal } from "decimal.js";
import { UserError, type ErrorCode } from "../../../base/user-error";
import type { Range } from "../types";

export interface SourceFile {
  path: string;
  text: string;
  /** Not in the repository: part of a remote module, or pasted. Nothing may point into it. */
  outside: boolean;
  isJson: boolean;
  /** Read by `yamldecode`. */
  isYaml?: boolean;
  /** The Terragrunt block that generates this file. */
  generator?: Node;
  lineStarts?: number[];
}

export interface Node {
  file: SourceFile;
  start: number;
  end: number;
}

export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";

export interface ObjectItem {
  key: Expression;
  value: Expression;
}

export type Expression = Node &
  (
    | { type: "literal"; value: string | Decimal | boolean | null; /** Only part of a string. */ piece?: boolean }
    | { type: "template"; parts: Expression[] }
    /** Concatenates a tuple: a template's `for` directive. */
    | { type: "join"; tuple: Expression }
    /** Parentheses, or a template that is one interpolation. */
    | { type: "group"; inner: Expression }
    | { type: "tuple"; items: Expression[] }
    | { type: "object"; items: ObjectItem[] }
    | { type: "variable"; name: string }
    | { type: "attribute"; target: Expression; name: string }
    | { type: "index"; target: Expression; key: Expression }
    /** `each` is applied to every element, which it sees as the variable `SPLAT_ITEM`. */
    | { type: "splat"; target: Expression; each: Expression }
    | { type: "call"; name: string; args: Expression[]; expand: boolean }
    | { type: "unary"; operator: "!" | "-"; operand: Expression }
    | { type: "binary"; operator: BinaryOperator; left: Expression; right: Expression }
    | { type: "conditional"; condition: Expression; then: Expression; otherwise: Expression }
    | {
        type: "for";
        keyName?: string;
        valueName: string;
        collection: Expression;
        key?: Expression;
        value: Expression;
        condition?: Expression;
        grouped: boolean;
      }
  );

export type ExpressionOf<T extends Expression["type"]> = Extract<Expression, { type: T }>;

export const SPLAT_ITEM = "*";

export interface Attribute extends Node {
  name: string;
  value: Expression;
}

export interface Body {
  attributes: Map<string, Attribute>;
  blocks: Block[];
}

export interface Block extends Node, Body {
  type: "block";
  name: string;
  labels: string[];
}

export function lineAt(file: SourceFile, offset: number): number {
  const starts = (file.lineStarts ??= [0, ...Array.from(file.text.matchAll(/\n/g), (match) => match.index + 1)]);
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (starts[middle]! <= offset) low = middle;
    else high = middle;
  }
  return low + 1;
}

export function rangeOf({ file, start, end }: Node): Range {
  return { file: file.path, start, end, line: lineAt(file, start), endLine: lineAt(file, Math.max(start, end - 1)) };
}

/** The message never quotes the source, which may be a secret. */
export function sourceError(at: Pick<Node, "file" | "start">, problem: string, code?: ErrorCode): UserError {
  return new UserError(`${at.file.path}:${lineAt(at.file, at.start)}: ${problem}`, code);
}

export function blocksNamed(body: Body, name: string): Block[] {
  return body.blocks.filter((block) => block.name === name);
}

export function staticString(expression: Expression | undefined): string | undefined {
  return expression?.type === "literal" && typeof expression.value === "string" ? expression.value : undefined;
}

export function stringSetting(body: Body, name: string): string | undefined {
  return staticString(body.attributes.get(name)?.value);
}

/** Terraform also takes `"true"` and `"false"`. */
export function flagSetting(body: Body | undefined, name: string): boolean | undefined {
  const expression = body?.attributes.get(name)?.value;
  return expression?.type === "literal" ? String(expression.value) === "true" : undefined;
}

export function childrenOf(expression: Expression): Expression[] {
  switch (expression.type) {
    case "literal":
    case "variable":
      return [];
    case "template":
      return expression.parts;
    case "join":
      return [expression.tuple];
    case "group":
      return [expression.inner];
    case "tuple":
      return expression.items;
    case "object":
      return expression.items.flatMap(({ key, value }) => [key, value]);
    case "attribute":
      return [expression.target];
    case "index":
      return [expression.target, expression.key];
    case "splat":
      return [expression.target, expression.each];
    case "call":
      return expression.args;
    case "unary":
      return [expression.operand];
    case "binary":
      return [expression.left, expression.right];
    case "conditional":
      return [expression.condition, expression.then, expression.otherwise];
    case "for":
      return [expression.collection, expression.key, expression.value, expression.condition].filter((part) => !!part);
  }
}

/** Made of literals alone, so that replacing it loses no reference. */
export function isConstant(expression: Expression): boolean {
  if (expression.type === "literal") return !expression.piece;
  return (expression.type === "tuple" || expression.type === "object") && childrenOf(expression).every(isConstant);
}
