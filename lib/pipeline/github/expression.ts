/** GitHub's `${{ }}` language, over values that may be unknown. Its own library parses and runs the functions. */
import { data, type Expr, Lexer, Parser, wellKnownFunctions } from "@actions/expressions";
import * as ast from "@actions/expressions/ast";
import { LRUCache } from "lru-cache";
import { bounded, isKnown, isWhollyUnknown, matches, not, same, some, type Truth, unknown } from "../symbolic";

export type Value = null | boolean | number | string | Value[] | Context;
export interface Context {
  [key: string]: Value;
}

const LABEL = "\0label";
const CONTEXTS = [
  "github",
  "env",
  "vars",
  "job",
  "jobs",
  "steps",
  "runner",
  "secrets",
  "strategy",
  "matrix",
  "needs",
  "inputs",
];
const STATUS_FUNCTIONS = ["success", "failure", "always", "cancelled"];
const FUNCTIONS = [...STATUS_FUNCTIONS, "hashFiles"].map((name) => ({ name, minArgs: 0, maxArgs: 255 }));
const TEMPLATE = /\$\{\{((?:'[^']*'|[^'$])*?)\}\}/g;

/** The contexts, and what `success()` and `failure()` say: by default, that all is well. */
export type Scope = Context & { status?: "skipped" | "failure" };

/** A context of which we know only some keys; the others are unknown rather than null. */
export function open(label: string, known: Context = {}): Context {
  return { ...known, [LABEL]: label };
}

const parsed = new LRUCache<string, { expression?: Expr }>({ max: 5000 });

function parse(source: string): Expr | undefined {
  if (!parsed.has(source)) {
    try {
      parsed.set(source, { expression: new Parser(new Lexer(source).lex().tokens, CONTEXTS, FUNCTIONS).parse() });
    } catch {
      parsed.set(source, {});
    }
  }
  return parsed.get(source)!.expression;
}

export function textOf(value: Value): string {
  return value === null ? "" : typeof value === "object" ? unknown(JSON.stringify(value)) : String(value);
}

export function interpolate(template: string, scope: Scope): string {
  return template.replace(TEMPLATE, (_, source: string) => textOf(evaluateSource(source, scope)));
}

/** A template that is one expression keeps that expression's type. */
export function evaluateTemplate(template: string, scope: Scope): Value {
  const source = soleExpression(template);
  return source === undefined ? bounded(interpolate(template, scope)) : evaluateSource(source, scope);
}

function soleExpression(template: string): string | undefined {
  const [first] = template.trim().matchAll(TEMPLATE);
  return first?.[0] === template.trim() ? first[1] : undefined;
}

function evaluateSource(source: string, scope: Scope): Value {
  const expression = parse(source);
  return expression ? evaluate(expression, scope) : unknown(source.trim());
}

/** False when an `if` cannot hold; otherwise those of its conjuncts that only a run can decide. */
export function guardsOf(condition: string | undefined, scope: Scope): string[] | false {
  const source = soleExpression(condition ?? "") ?? condition ?? "";
  if (scope.status && !/\b(success|failure|always|cancelled)\s*\(/i.test(source)) return false;
  // Text around `${{ }}` makes the whole a string that is not empty, and so true.
  if (!source.trim() || source.includes("${{")) return [];
  const expression = parse(source);
  if (!expression) return [unknown(source)];
  const values = conjunctsOf(expression).map((conjunct) => evaluate(conjunct, scope));
  return values.every((value) => truthOf(value) !== false) && values.filter((value) => !truthOf(value)).map(textOf);
}

function conjunctsOf(expression: Expr): Expr[] {
  if (expression instanceof ast.Grouping) return conjunctsOf(expression.group);
  return expression instanceof ast.Logical && expression.operator.lexeme === "&&"
    ? expression.args.flatMap(conjunctsOf)
    : [expression];
}

export function truthOf(value: Value): Truth {
  return typeof value === "string" && isWhollyUnknown(value) ? undefined : Boolean(value);
}

function evaluate(expression: Expr, scope: Scope): Value {
  if (expression instanceof ast.Literal) return fromData(expression.literal);
  if (expression instanceof ast.Grouping) return evaluate(expression.group, scope);
  if (expression instanceof ast.ContextAccess) return member(open("context", scope), expression.name.lexeme);
  if (expression instanceof ast.IndexAccess) {
    const key = expression.index instanceof ast.Star ? unknown("all") : textOf(evaluate(expression.index, scope));
    return member(evaluate(expression.expr, scope), key);
  }
  if (expression instanceof ast.Unary) {
    const value = evaluate(expression.expr, scope);
    return not(truthOf(value)) ?? undecided("not", [value]);
  }
  if (expression instanceof ast.Binary) {
    const [left, right] = [evaluate(expression.left, scope), evaluate(expression.right, scope)];
    const operator = expression.operator.lexeme;
    const truth = operator === "==" ? equal(left, right) : operator === "!=" ? not(equal(left, right)) : undefined;
    return truth ?? undecided(operator, [left, right]);
  }
  if (expression instanceof ast.Logical) {
    const decisive = expression.operator.lexeme === "||";
    const values = expression.args.map((arg) => evaluate(arg, scope));
    const found = values.findIndex((value) => truthOf(value) === decisive);
    const last = found < 0 ? values.length - 1 : found;
    const pending = values.slice(0, last).filter((value) => truthOf(value) === undefined);
    if (pending.length === 0 || (found >= 0 && (!decisive || values[last] === true))) return values[last]!;
    return values[last] === !decisive && pending.length === 1
      ? pending[0]!
      : undecided(expression.operator.lexeme, [...pending, values[last]!]);
  }
  const { functionName, args } = expression as ast.FunctionCall;
  return call(
    functionName.lexeme.toLowerCase(),
    args.map((arg) => evaluate(arg, scope)),
    scope,
  );
}

function undecided(operator: string, operands: Value[]): string {
  return unknown(`${operands.map(textOf).join(" ")} ${operator}`);
}

function member(target: Value, key: string): Value {
  if (typeof target === "string" && !isKnown(target)) return unknown(`${target}.${key}`);
  if (target === null || typeof target !== "object") return null;
  const record = target as Context;
  const name = Object.hasOwn(record, key)
    ? key
    : Object.keys(record).find((it) => it.toLowerCase() === key.toLowerCase());
  if (name !== undefined) return record[name] ?? null;
  return record[LABEL] || !isKnown(key) ? unknown(`${record[LABEL] ?? "item"}.${key}`) : null;
}

function equal(left: Value, right: Value): Truth {
  if (typeof left === "string" && typeof right === "string") return same(left.toLowerCase(), right.toLowerCase());
  return isKnown(textOf(left) + textOf(right)) ? Number(left) === Number(right) : undefined;
}

function call(name: string, args: Value[], scope: Scope): Value {
  if (STATUS_FUNCTIONS.includes(name)) return name === "always" || name === (scope.status ?? "success");
  const [first = null, second = null] = args;
  const [subject, part] = [textOf(first).toLowerCase(), textOf(second).toLowerCase()];
  const pattern = { startswith: `${part}*`, endswith: `*${part}`, contains: `*${part}*` }[name];
  if (name === "contains" && Array.isArray(first))
    return some(first.map((item) => equal(item, second))) ?? undecided(name, args);
  if (name === "contains" && subject.includes("needs.all.result")) return part === (scope.status ?? "success");
  if (pattern && !part.includes("*")) return matches(pattern, subject) ?? undecided(name, args);
  const run = wellKnownFunctions[name];
  const takesUnknown = name === "format" || (name === "fromjson" && /^\s*[[{]/.test(subject));
  if (
    !run ||
    !(takesUnknown || args.every((arg) => isKnown(JSON.stringify(arg)) && !JSON.stringify(arg).includes("\\u0000")))
  ) {
    return name === "fromjson" ? textOf(first) : undecided(name, args);
  }
  try {
    const result = fromData(
      run.call(...args.map((arg) => JSON.parse(JSON.stringify(arg), data.reviver) as data.ExpressionData)),
    );
    return typeof result === "string" ? bounded(result) : result;
  } catch {
    return undecided(name, args);
  }
}

function fromData(value: data.ExpressionData): Value {
  return JSON.parse(JSON.stringify(value, data.replacer)) as Value;
}
