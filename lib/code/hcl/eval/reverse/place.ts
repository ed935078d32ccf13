/** What reverse evaluation carries along: the change that is sought, and where in the code it has come to. */
import { isObject, type Json } from "../../../../base/json";
import type { InstanceKey } from "../../../../terraform/address";
import { withWish } from "../../apply-wish";
import type { Action, Rewrite, WayOptions, Wish } from "../../rewrite";
import { rangeOf, type Expression, type Node } from "../../syntax/nodes";
import { attempt } from "../expressions/expression";
import { bind, type Scope } from "../expressions/scope";
import type { ModuleInstance } from "../module-instance";
import { EvaluationError, isMapping, isSequence, nothing, toJson, type Value } from "../values/value";

/** Sets, `concat` and `flatten` move items, so an item is known by what it holds. */
export type Step = string | { index: number; was?: Value };

export interface Aim extends Omit<Wish, "path"> {
  path: Step[];
  argument: string;
  /** Other items are added beside this one. */
  isOneOfMany?: boolean;
}

/** A change to the element that a new row of a `for` or a new dynamic block will be made from. */
export interface Filling {
  element: symbol;
  aim: Aim;
}

export type Moves = (Rewrite | Filling)[];
export type Ways = Iterable<Moves>;
/** Follows a change to a name that `for`, `dynamic` or `for_each` binds. */
export type Binding = (aim: Aim) => Ways;

export interface Place {
  owner: ModuleInstance;
  scope: Scope;
  names: ReadonlyMap<string, Binding>;
  /** Inside a block with `count` or `for_each`. */
  key?: InstanceKey;
  /** In a variable file or a default. */
  isConstant?: boolean;
  defaultOf?: string;
  /** Shared by the whole search. */
  search: WayOptions & { stepsLeft: number };
}

export function placeIn(owner: ModuleInstance, { search }: Pick<Place, "search">): Place {
  return { owner, scope: owner, names: new Map(), search };
}

export function binding(place: Place, name: string, value: Value, follow: Binding): Place {
  return { ...place, scope: bind(place.scope, name, value), names: new Map(place.names).set(name, follow) };
}

/** Null where it fails, as for a key that is absent. */
export function valueOf(expression: Expression, { scope }: Place): Value {
  return scope.host.run.guard("An expression", expression, () => {
    const value = attempt(expression, scope);
    return value instanceof EvaluationError ? nothing() : value;
  });
}

export function under(steps: Step[], aim: Aim): Aim {
  return { ...aim, path: [...steps, ...aim.path] };
}

export function within(aim: Aim): Aim {
  return { ...aim, path: aim.path.slice(1) };
}

export function setTo(value: Json, { argument }: Pick<Aim, "argument">): Aim {
  return { path: [], value, argument };
}

export function isWhole({ path, adds }: Aim): boolean {
  return path.length === 0 && !adds;
}

export function wishOf({ path, value, adds }: Aim): Wish {
  return { path: path.map((step) => (typeof step === "string" ? step : step.index)), value, adds };
}

/** What to write where there was nothing, or only `current`. */
export function granted(aim: Aim, current: Json = null): Json {
  return withWish(current, wishOf(aim));
}

/** Notes what each item on the path holds. */
export function located(aim: Aim, value: Value | undefined): Aim {
  const path = aim.path.map((step) => {
    value = value && memberAt(value, step);
    return typeof step === "string" ? step : { ...step, was: step.was ?? value };
  });
  return { ...aim, path };
}

export function memberAt(value: Value, step: Step): Value | undefined {
  if (typeof step === "string") return isMapping(value) ? value.entries.get(step) : undefined;
  return isSequence(value) ? value.items[indexesOf(value.items, step)[0] ?? -1] : undefined;
}

/** Of the items that the step may mean, the one at its own index first. */
export function indexesOf(items: Value[], { index, was }: Exclude<Step, string>): number[] {
  const all = [...items.keys()].sort((left, right) => Number(right === index) - Number(left === index));
  if (!was) return all.filter((at) => at === index);
  const alike = (isWithin: (item: Json, other: Json) => boolean): number[] =>
    all.filter((at) => isWithin(toJson(items[at]!), toJson(was)));
  return [...new Set([...alike((item, other) => isPartOf(item, other) && isPartOf(other, item)), ...alike(isPartOf)])];
}

/** A variable's type converts what was written, and fills in what was left out. */
function isPartOf(written: Json, converted: Json | undefined): boolean {
  if (Array.isArray(written))
    return Array.isArray(converted) && written.every((item) => converted.some((other) => isPartOf(item, other)));
  if (!isObject(written)) return typeof converted !== "object" && String(written) === String(converted);
  return (
    isObject(converted) &&
    Object.entries(written).every(
      ([key, item]) => item === null || !(key in converted) || isPartOf(item, converted[key]),
    )
  );
}

/** A key for a new entry of a map whose keys mean nothing to the cloud. */
export function keyFor({ value, argument }: Aim, taken: Iterable<string>): string {
  const named = isObject(value) ? (value.sid ?? value.name ?? value.id) : undefined;
  const stem = (typeof named === "string" && named) || argument;
  const keys = new Set(taken);
  let key = stem;
  for (let count = 2; keys.has(key); count++) key = `${stem}_${count}`;
  return key;
}

/** No way at all where the node is not the repository's to edit. */
export function rewriteAt(
  node: Node,
  place: Place,
  { argument }: Aim,
  action: Action,
  value: Json = null,
): Rewrite[][] {
  const { owner, isConstant, defaultOf } = place;
  if (node.file.outside || owner.world.tree.pinnedTree?.(node.file.path)) return [];
  const isCode = /\.(tf|tofu)(\.json)?$/.test(node.file.path);
  const isInModule =
    isCode &&
    (!!owner.world.unit || !rootOf(owner).loaded.module.files.some(({ file }) => file.path === node.file.path));
  const scope = isConstant || node.file.isJson ? undefined : owner.address;
  return [[{ ...action, range: rangeOf(node), value, argument, scope, isInModule, defaultOf }]];
}

function rootOf(owner: ModuleInstance): ModuleInstance {
  return owner.call ? rootOf(owner.call.parent) : owner;
}
