/** Follows a change back through a function. */
import { isUserError } from "../../../../base/user-error";
import type { Expression, ExpressionOf } from "../../syntax/nodes";
import { isMapping, isSequence, sortedKeys, toJson, Undecidable } from "../values/value";
import { waysThrough } from "./expression";
import { throughLiterals } from "./literals";
import { indexesOf, isWhole, located, memberAt, rewriteAt, under, valueOf, wishOf, within } from "./place";
import type { Aim, Place, Ways } from "./place";

/** What one of the arguments holds comes out as it went in, or nearly so. */
const PASSES_ON = new Set([
  ...["try", "coalesce", "coalescelist", "sensitive", "nonsensitive", "compact", "distinct", "sort", "reverse"],
  ...["tostring", "tonumber", "tobool", "tolist", "toset", "tomap", "lower", "upper", "title", "trimspace", "chomp"],
]);
const JOINS = new Set(["merge", "concat", "setunion"]);

export function* throughCall(call: ExpressionOf<"call">, place: Place, aim: Aim): Ways {
  const { name, args, expand } = call;
  const [first, second, third] = args;
  if (!first || expand) return yield* throughLiterals(valueOf(call, place), place, aim);
  if (PASSES_ON.has(name)) {
    for (const argument of args) yield* waysThrough(argument, place, aim);
  } else if (JOINS.has(name)) {
    const holds = (argument: Expression): number =>
      Number(aim.path[0] !== undefined && !!memberAt(valueOf(argument, place), aim.path[0]));
    const ordered = isWhole(aim) ? [] : args.toReversed().sort((left, right) => holds(right) - holds(left));
    for (const argument of ordered) yield* waysThrough(argument, place, aim);
  } else if (name === "flatten") {
    yield* throughFlatten(first, place, aim);
  } else if (name === "lookup" && second) {
    yield* waysThrough(first, place, under([String(toJson(valueOf(second, place)))], aim));
    if (third) yield* waysThrough(third, place, aim);
  } else if ((name === "element" && second) || name === "one") {
    const index = Number(second ? toJson(valueOf(second, place)) : 0);
    yield* waysThrough(first, place, under([{ index, was: valueOf(call, place) }], aim));
  } else if (name === "values") {
    yield* throughValues(first, place, aim);
  } else if (name === "jsonencode") {
    if (!isWhole(aim)) yield* waysThrough(first, place, located(aim, valueOf(first, place)));
  } else if (name === "templatefile") {
    if (!isWhole(aim)) yield* inTemplate(first, place, aim);
  } else {
    yield* throughLiterals(valueOf(call, place), place, aim);
  }
}

/** Modules write `flatten([var.x])` to take one object or a list of them. */
function* throughFlatten(list: Expression, place: Place, aim: Aim): Ways {
  const items = list.type === "tuple" ? list.items : [];
  const isList = (item: Expression): boolean => isSequence(valueOf(item, place));
  const isAbsent = (item: Expression): boolean => ["null", "unknown"].includes(valueOf(item, place).kind);
  for (const item of items.toReversed())
    if (isList(item) || (aim.isOneOfMany && isAbsent(item))) yield* waysThrough(item, place, aim);
  if (items.length !== 1 || !isList(items[0]!)) yield* waysThrough(list, place, aim);
  if (items.length === 0) yield* throughLiterals(valueOf(list, place), place, aim);
}

function* throughValues(map: Expression, place: Place, aim: Aim): Ways {
  const [value, step] = [valueOf(map, place), aim.path[0]];
  if (typeof step !== "object" || !isMapping(value)) return yield* aim.adds ? waysThrough(map, place, aim) : [];
  const keys = sortedKeys(value);
  for (const at of indexesOf(
    keys.map((key) => value.entries.get(key)!),
    step,
  ))
    yield* waysThrough(map, place, under([keys[at]!], within(aim)));
}

function inTemplate(path: Expression, place: Place, aim: Aim): Ways {
  try {
    const found = place.scope.host.readFile(String(toJson(valueOf(path, place))));
    if (!found) return [];
    const file = { path: found.path, text: found.bytes.toString(), outside: found.outside, isJson: false };
    const action = { action: "document", wish: wishOf(aim), isFile: true, isTemplate: true } as const;
    return rewriteAt({ file, start: 0, end: file.text.length }, place, aim, action);
  } catch (error) {
    if (error instanceof Undecidable || isUserError(error)) return [];
    throw error;
  }
}
