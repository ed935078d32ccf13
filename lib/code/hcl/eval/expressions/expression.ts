import { getOrAdd } from "../../../../base/maps";
import { childrenOf, SPLAT_ITEM, type Expression, type ExpressionOf } from "../../syntax/nodes";
import { getAttribute, getIndex, itemsOf, MissingKeyError, pairsOf } from "../values/access";
import { asBool, asSequence, asText } from "../values/convert";
import { applyBinary, applyLogic, applyUnary, chooseBranch } from "../values/operators";
import {
  derived,
  fallenBack,
  joinMarks,
  literalAt,
  madeOver,
  marked,
  NO_MARKS,
  shapedBy,
  type Marks,
  type Provenance,
} from "../values/provenance";
import {
  bool,
  checkLength,
  computedFrom,
  deepMarks,
  EvaluationError,
  fromJson,
  isSequence,
  mapping,
  number,
  sequence,
  spoiledBy,
  text,
  Undecidable,
  unknown,
  unknownIn,
  type Value,
} from "../values/value";
import { bind, type Scope } from "./scope";

const literals = new WeakMap<Expression, Value>();
/** These do not go through their collection. */
const LOOKUPS = new Set(["lookup", "element", "length"]);

/** Outside `try`, a part that fails is unknown, so that it spoils only what depends on it. */
export function evaluate(expression: Expression, scope: Scope): Value {
  scope.host.run.spend(1);
  try {
    return dispatch(expression, scope);
  } catch (error) {
    const { run } = scope.host;
    if (error instanceof EvaluationError && !run.isTrying) return run.failure("An expression", expression, error);
    if (!(error instanceof Undecidable)) throw error;
    // Whatever it was computed from may be secret.
    return unknown(error.message, derived([], { sensitive: true }));
  }
}

function dispatch(expression: Expression, scope: Scope): Value {
  const of = (inner: Expression) => evaluate(inner, scope);
  switch (expression.type) {
    case "literal":
      return literals.get(expression) ?? evaluateLiteral(expression);
    case "group":
      return of(expression.inner);
    case "template":
      return concatenate(expression.parts.map(of));
    case "join": {
      const tuple = of(expression.tuple);
      return isSequence(tuple) ? marked(concatenate(tuple.items), tuple.from) : tuple;
    }
    case "tuple":
      return sequence("tuple", expression.items.map(of), literalAt(expression));
    case "object":
      return evaluateObject(expression, scope);
    case "variable":
    case "attribute":
    case "index":
      return traverse(expression, scope);
    case "splat":
      return evaluateSplat(expression, scope);
    case "call":
      return evaluateCall(expression, scope);
    case "unary":
      return applyUnary(expression.operator, of(expression.operand));
    case "binary": {
      const { operator, left, right } = expression;
      if (operator === "&&" || operator === "||")
        return applyLogic(operator, [attempt(left, scope), attempt(right, scope)]);
      return applyBinary(operator, of(left), of(right));
    }
    case "conditional":
      return evaluateConditional(expression, scope);
    case "for":
      return evaluateFor(expression, scope);
  }
}

function evaluateLiteral(expression: ExpressionOf<"literal">): Value {
  const { value } = expression;
  const plain = value && typeof value === "object" ? number(value) : fromJson(value);
  return literals.set(expression, { ...plain, from: literalAt(expression) }).get(expression)!;
}

export function attempt(expression: Expression, scope: Scope): Value | EvaluationError {
  const { run } = scope.host;
  const { isTrying } = run;
  run.isTrying = true;
  try {
    return evaluate(expression, scope);
  } catch (error) {
    if (error instanceof EvaluationError) return error;
    throw error;
  } finally {
    run.isTrying = isTrying;
  }
}

function concatenate(parts: Value[]): Value {
  if (parts.some(unknownIn)) return spoiledBy(parts);
  const texts = parts.map(asText);
  checkLength(texts.reduce((length, part) => length + part.length, 0));
  return text(texts.join(""), computedFrom(parts));
}

function evaluateObject(expression: ExpressionOf<"object">, scope: Scope): Value {
  const keys = expression.items.map(({ key }) => evaluate(key, scope));
  const values = expression.items.map(({ value }) => evaluate(value, scope));
  const lastUnknown = keys.findLastIndex(unknownIn);
  if (lastUnknown >= 0) {
    // An unknown key could override any key before it, but none after it.
    const later = keys.flatMap((key, at): [string, Value][] => (at > lastUnknown ? [[asText(key), values[at]!]] : []));
    return { ...spoiledBy([...keys, ...values]), partial: new Map(later) };
  }
  const object = mapping(
    "object",
    keys.map((key, index) => [asText(key), values[index]!]),
    literalAt(expression),
  );
  return marked(object, shapedBy(keys));
}

function traverse(expression: Expression, scope: Scope): Value {
  const steps: (string | Value)[] = [];
  let root = expression;
  for (; root.type === "attribute" || root.type === "index"; root = root.target) {
    steps.unshift(root.type === "attribute" ? root.name : evaluate(root.key, scope));
  }
  const start = root.type === "variable" ? scope.resolve(root.name, steps) : evaluate(root, scope);
  return steps.reduce<Value>((value, step) => {
    try {
      return typeof step === "string" ? getAttribute(value, step) : getIndex(value, step);
    } catch (error) {
      scope.host.run.noteCause(joinMarks(value.from, typeof step === "string" ? NO_MARKS : step.from));
      throw error;
    }
  }, start);
}

function evaluateSplat({ target, each }: ExpressionOf<"splat">, scope: Scope): Value {
  const source = evaluate(target, scope);
  if (source.kind === "unknown") return spoiledBy([source]);
  const items = isSequence(source) ? itemsOf(source) : source.kind === "null" ? [] : [source];
  const results = items.map((item) => evaluate(each, bind(scope, SPLAT_ITEM, item)));
  return sequence(
    source.kind === "list" || source.kind === "set" ? "list" : "tuple",
    results,
    derived([], source.from),
  );
}

function evaluateConditional({ condition, then, otherwise }: ExpressionOf<"conditional">, scope: Scope): Value {
  const test = evaluate(condition, scope);
  const valueOf = (branch: Expression) => {
    const value = attempt(branch, scope);
    return value instanceof EvaluationError ? undefined : value;
  };
  if (test.kind === "unknown")
    return spoiledBy([test, ...[then, otherwise].flatMap((branch) => valueOf(branch) ?? [])]);
  const [chosen, other] = asBool(test) ? [then, otherwise] : [otherwise, then];
  scope.host.run.noteCause(test.from);
  return chooseBranch(test, evaluate(chosen, scope), valueOf(other));
}

function evaluateFor(expression: ExpressionOf<"for">, scope: Scope): Value {
  const collection = evaluate(expression.collection, scope);
  if (collection.kind === "unknown") return spoiledBy([collection]);
  let marks: Marks = collection.from;
  const rows: [string, Value][] = [];
  for (const [key, element] of pairsOf(collection)) {
    scope.host.run.spend(3);
    const inner = bind(
      expression.keyName ? bind(scope, expression.keyName, key) : scope,
      expression.valueName,
      element,
    );
    const keep = expression.condition && evaluate(expression.condition, inner);
    if (keep?.kind === "unknown") return spoiledBy([keep, collection]);
    if (keep) marks = joinMarks(marks, keep.from);
    if (keep && !asBool(keep)) continue;
    const name = expression.key && evaluate(expression.key, inner);
    if (name?.kind === "unknown") return spoiledBy([name, collection]);
    if (name) marks = joinMarks(marks, name.from);
    rows.push([name ? asText(name) : "", evaluate(expression.value, inner)]);
  }
  const from = madeOver(derived([], marks), [collection]);
  if (!expression.key)
    return sequence(
      "tuple",
      rows.map(([, value]) => value),
      from,
    );

  const groups = new Map<string, Value[]>();
  for (const [name, value] of rows) getOrAdd(groups, name, () => []).push(value);
  if (expression.grouped)
    return mapping(
      "object",
      [...groups].map(([name, items]) => [name, sequence("tuple", items)]),
      from,
    );
  if (groups.size < rows.length) throw new EvaluationError("two elements have the same key");
  return mapping("object", rows, from);
}

function evaluateCall({ name, args, expand }: ExpressionOf<"call">, scope: Scope): Value {
  if (name === "try" || name === "can") return evaluateTry(args, scope, name === "can");
  const values = args.map((argument) => evaluate(argument, scope));
  if (expand) {
    const last = values.pop()!;
    if (last.kind === "unknown") return spoiledBy([...values, last]);
    const all = values.concat(itemsOf(asSequence(last)));
    return marked(call(name, all, scope), last.from);
  }
  return call(name, values, scope);
}

function call(name: string, args: Value[], { host }: Scope): Value {
  const implementation = host.functions.get(name.replace(/^core::/, ""));
  if (!implementation) return unknown(`Suture does not evaluate ${name}()`, computedFrom(args));
  try {
    const result = implementation(args, host);
    const sizes = [...args, result].map((value) => ("contents" in value ? value.contents.size : 0));
    if (!LOOKUPS.has(name)) host.run.spend(Math.max(...sizes) >> 5);
    return result;
  } catch (error) {
    host.run.noteCause(computedFrom(args));
    if (error instanceof Undecidable)
      return args.some(unknownIn) ? spoiledBy(args) : unknown(error.message, computedFrom(args));
    throw error instanceof EvaluationError
      ? new EvaluationError(`in ${name}(), ${error.message}`, { cause: error })
      : error;
  }
}

/** That an option failed is itself a result of its inputs, so the option that succeeds takes on their marks. */
function evaluateTry(options: Expression[], scope: Scope, onlyWhether: boolean): Value {
  let marks = NO_MARKS;
  let omitted: Provenance | undefined;
  for (const option of options) {
    const [result, seen] = scope.host.run.watchCauses(() => attempt(option, scope));
    if (result instanceof MissingKeyError) omitted ??= result.omitted;
    if (result instanceof EvaluationError) marks = joinMarks(marks, { sensitive: false, defaults: seen.defaults });
    // A computed part that we do not know might have failed.
    else if (result.kind === "unknown" || (unknownIn(result) && !isReference(option))) {
      return marked(spoiledBy([result]), marks);
    } else return onlyWhether ? bool(true, derived([], deepMarks(result))) : marked(fallenBack(omitted, result), marks);
  }
  if (onlyWhether) return bool(false, derived([], marks));
  throw new EvaluationError("no argument of try() succeeds");
}

function isReference(expression: Expression): boolean {
  return (
    ["variable", "attribute", "index", "literal"].includes(expression.type) && childrenOf(expression).every(isReference)
  );
}
