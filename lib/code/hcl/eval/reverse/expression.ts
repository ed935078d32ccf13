/** Follows a change back through an expression, to each place where it could be written. */
import type { Json } from "../../../../base/json";
import { isConstant, type Expression, type ExpressionOf } from "../../syntax/nodes";
import { pairsOf } from "../values/access";
import { isMapping, isSequence, toJson, unknown, type Value } from "../values/value";
import { throughCall } from "./calls";
import { elementBinding, newElement } from "./elements";
import { throughName } from "./names";
import { overriding } from "./overrides";
import {
  binding,
  granted,
  indexesOf,
  isWhole,
  keyFor,
  memberAt,
  rewriteAt,
  setTo,
  under,
  valueOf,
  within,
  wishOf,
  type Aim,
  type Place,
  type Ways,
} from "./place";

export function* waysThrough(expression: Expression, place: Place, aim: Aim): Ways {
  if (place.search.stepsLeft-- <= 0) return;
  switch (expression.type) {
    case "group":
      return yield* waysThrough(expression.inner, place, aim);
    case "literal":
    case "template":
      return yield* atText(expression, place, aim);
    case "tuple":
    case "object":
      if (isWhole(aim)) return yield* rewriteAt(expression, place, aim, { action: "replace" }, aim.value);
      return yield* expression.type === "tuple" ? atTuple(expression, place, aim) : atObject(expression, place, aim);
    case "variable":
    case "attribute":
    case "index": {
      const ways = [...throughTraversal(expression, place, aim), ...throughChoice(expression, place, aim)];
      yield* ways;
      return yield* overriding(expression, place, aim, ways.length > 0);
    }
    case "call":
      return yield* throughCall(expression, place, aim);
    case "conditional":
      return yield* throughConditional(expression, place, aim);
    case "for":
      return yield* throughFor(expression, place, aim);
    case "unary":
      if (typeof aim.value === "boolean") yield* waysThrough(expression.operand, place, setTo(!aim.value, aim));
      return;
    case "binary":
      if (expression.operator !== "&&" && expression.operator !== "||") return;
      for (const side of [expression.right, expression.left]) yield* waysThrough(side, place, aim);
  }
}

/** An attribute, key or item that is to go is removed where it is written out, and otherwise unset at its source. */
export function* waysThroughMember(value: Expression, place: Place, aim: Aim): Ways {
  const removal = isWhole(aim) && aim.value === null ? rewriteAt(value, place, aim, { action: "remove" }) : [];
  const isPassedOn = /^(var|local|each)\b/.test(value.file.text.slice(value.start, value.end));
  if (!isPassedOn) yield* removal;
  for (const way of waysThrough(value, place, aim)) {
    const [first] = way;
    if (removal.length === 0 || !isPassedOn || !first || !("range" in first) || !first.overrides) yield way;
  }
  if (isPassedOn) yield* removal;
}

function atText(expression: Expression, place: Place, aim: Aim): Ways {
  const isNull = expression.type === "literal" && expression.value === null;
  if (isWhole(aim) || isNull)
    return isConstant(expression) ? rewriteAt(expression, place, aim, { action: "replace" }, granted(aim)) : [];
  const action = { action: "document", wish: wishOf(aim), isFile: false, isTemplate: true } as const;
  return valueOf(expression, place).kind === "string" ? rewriteAt(expression, place, aim, action) : [];
}

function* atTuple(tuple: ExpressionOf<"tuple">, place: Place, aim: Aim): Ways {
  const [step] = aim.path;
  if (typeof step === "string") return;
  const values = tuple.items.map((item) => valueOf(item, place));
  if (step) {
    for (const at of indexesOf(values, step)) {
      const item = tuple.items[at]!;
      // In a module, `[var.x]` makes one block of an input, which is the thing to unset.
      if (isWhole(within(aim)) && aim.value === null) yield* rewriteAt(item, place, aim, { action: "remove" });
      yield* waysThrough(item, place, within(aim));
    }
    return;
  }
  const [only, second] = tuple.items;
  const isWrapper = only && !second && !isConstant(only) && ["null", "unknown"].includes(values[0]!.kind);
  if (isWrapper) yield* waysThrough(only, place, setTo(aim.value, aim));
  else yield* rewriteAt(tuple, place, aim, { action: "append" }, aim.value);
}

function* atObject(object: ExpressionOf<"object">, place: Place, aim: Aim): Ways {
  const keys = object.items.map(({ key }) => String(toJson(valueOf(key, place))));
  const [name = keyFor(aim, keys)] = aim.path;
  if (typeof name !== "string") return;
  const inner = aim.path.length > 0 ? within(aim) : setTo(aim.value, aim);
  const item = object.items[keys.lastIndexOf(name)];
  if (item) yield* waysThroughMember(item.value, place, inner);
  // A null overrides an `optional()` default's absence, or an earlier argument of `merge`.
  else if (aim.value !== null) yield* rewriteAt(object, place, aim, { action: "set", name }, granted(inner));
}

function throughTraversal(expression: Expression, place: Place, aim: Aim): Ways {
  if (expression.type === "variable") return throughName(expression.name, place, aim);
  if (expression.type === "attribute") return throughTraversal(expression.target, place, under([expression.name], aim));
  if (expression.type !== "index") return waysThrough(expression, place, aim);
  const key = toJson(valueOf(expression.key, place));
  if (key === null) return [];
  const step = typeof key === "number" ? { index: key, was: valueOf(expression, place) } : String(key);
  return throughTraversal(expression.target, place, under([step], aim));
}

/** In `aws_lb_target_group.this[var.key].arn`, another key may give the value. */
function* throughChoice(expression: Expression, place: Place, aim: Aim): Ways {
  if (expression.type !== "attribute" || expression.target.type !== "index" || !isWhole(aim)) return;
  const { target, key } = expression.target;
  const root = target.type === "attribute" && target.target.type === "variable" ? target.target.name : "var";
  const instances = /^(var|local|each)$/.test(root) || isConstant(key) ? undefined : valueOf(target, place);
  if (!instances || !(isSequence(instances) || isMapping(instances))) return;
  for (const [name, instance] of pairsOf(instances)) {
    const held = memberAt(instance, expression.name);
    if (held && toJson(held) === aim.value) yield* waysThrough(key, place, setTo(toJson(name), aim));
  }
}

function* throughConditional(
  { condition, then, otherwise }: ExpressionOf<"conditional">,
  place: Place,
  aim: Aim,
): Ways {
  const test = toJson(valueOf(condition, place));
  const branches = [[true, then] as const, [false, otherwise] as const];
  if (test === false) branches.reverse();
  const flips = branches.flatMap(([outcome, branch]) =>
    outcome !== test && grants(valueOf(branch, place), aim)
      ? [...waysThrough(condition, place, setTo(outcome, aim))]
      : [],
  );
  // A switch is how a block comes and goes. For a plain value, it may mean more than this, as `var.is_production` does.
  if (!isWhole(aim)) yield* flips;
  for (const [outcome, branch] of branches) {
    // The other branch is taken once its value is set, as in `var.x != null ? var.x : []`, or with a switch.
    const ways = outcome !== test && test !== null && isConstant(branch) ? [] : [...waysThrough(branch, place, aim)];
    yield* ways;
    if (outcome === test || test === null) continue;
    const [flip] = waysThrough(condition, place, setTo(outcome, aim));
    if (flip) yield* ways.map((way) => [...flip, ...way]);
  }
  if (isWhole(aim)) yield* flips;
}

/** Whether a branch already is what is sought. */
function grants(value: Value, { path, adds, value: wanted }: Aim): boolean {
  const size = isSequence(value) ? value.items.length : isMapping(value) ? value.entries.size : undefined;
  if (path.length > 0) return path.length === 1 && wanted === null && !size && value.kind !== "unknown";
  if (adds) return !!size;
  const same = (left: Json, right: Json): boolean => JSON.stringify(left) === JSON.stringify(right);
  return value.kind !== "unknown" && same(toJson(value), wanted);
}

function* throughFor(loop: ExpressionOf<"for">, place: Place, aim: Aim): Ways {
  const collection = valueOf(loop.collection, place);
  const source = (inner: Aim): Ways => waysThrough(loop.collection, place, inner);
  const rows = (isSequence(collection) || isMapping(collection) ? pairsOf(collection) : []).map(
    ([key, element], index) => {
      const step = isMapping(collection) ? String(toJson(key)) : { index, was: element };
      const keyed = loop.keyName ? binding(place, loop.keyName, key, () => []) : place;
      return { step, inner: binding(keyed, loop.valueName, element, (one) => source(under([step], one))) };
    },
  );
  const [step] = aim.path;
  const found =
    typeof step === "string"
      ? rows.filter(({ inner }) => loop.key && toJson(valueOf(loop.key, inner)) === step)
      : step
        ? indexesOf(
            rows.map(({ inner }) => valueOf(loop.value, inner)),
            step,
          ).map((at) => rows[at]!)
        : [];
  for (const row of found) {
    const isRemoval = isWhole(within(aim)) && aim.value === null;
    yield* isRemoval ? source({ ...aim, path: [row.step] }) : waysThrough(loop.value, row.inner, within(aim));
  }
  if (found.length > 0 || aim.value === null || typeof step === "object" || isWhole(aim)) return;

  const element = Symbol();
  const blank = unknown("it is being written");
  const keyed = loop.keyName ? binding(place, loop.keyName, blank, elementBinding(element, "key")) : place;
  const inner = binding(keyed, loop.valueName, blank, elementBinding(element, "value"));
  const parts = [waysThrough(loop.value, inner, step === undefined ? setTo(aim.value, aim) : within(aim))];
  if (step !== undefined && loop.key) parts.push(waysThrough(loop.key, inner, setTo(step, aim)));
  yield* newElement(element, parts, aim, source);
}
