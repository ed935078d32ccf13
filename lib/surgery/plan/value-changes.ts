/** Where two of a provider's objects differ, and a configuration that holds some of those places as they are. */
import { isBlank, isObject, type Json, jsonAt, type JsonObject } from "../../base/json";
import type { ValuePath } from "../../code/hcl/types";
import { overlapsAny } from "../../drift/compare";
import { fieldName } from "../../drift/compare-plan";
import { ruleFor } from "../../drift/planned-rule";
import { canonical } from "../../drift/rules";
import type { BlockSchema, ValueType } from "../../providers/types";
import { childType, kindOf, mapChildren, typeOfBlock } from "../../providers/values/value-types";

/** In clear text. A map is compared key by key and a single block argument by argument; a longer list is one value. */
export interface ValueChange {
  path: ValuePath;
  from: Json;
  to: Json;
}

/** These hold a resource's own tags or labels together with its provider's. */
export const MERGED: Record<string, string> = {
  tags_all: "tags",
  terraform_labels: "labels",
  effective_labels: "labels",
};

export function isMerged({ path }: ValueChange): boolean {
  return Object.hasOwn(MERGED, path[0]!);
}

/** As a report names it. */
export function fieldOf(change: ValueChange): string {
  const [root, ...rest] = change.path;
  return fieldName([isMerged(change) ? MERGED[root!]! : root!, ...rest]);
}

/** Between null and the 0 or false that providers store for it. An empty text differs from null only in a map. */
export function isFaint({ from, to }: ValueChange): boolean {
  return from !== "" && to !== "" && ruleFor(from, to, new Set()).alike(from, to);
}

export function hasValue(schema: BlockSchema, object: JsonObject, path: ValuePath, value: Json): boolean {
  return changesBetween(schema, object, withValue(object, path, value) as JsonObject).every(isFaint);
}

export function valueAtPath(object: Json, path: ValuePath): Json {
  return jsonAt(object, path) ?? null;
}

/** What is known only after an apply is left out. */
export function changesBetween(
  schema: BlockSchema,
  before: JsonObject,
  after: JsonObject,
  unknownPaths: ValuePath[] = [],
): ValueChange[] {
  function walk(path: ValuePath, type: ValueType, from: Json, to: Json, isInMap: boolean): ValueChange[] {
    const unknown = unknownPaths.filter((mark) => overlapsAny(path, [mark]));
    if (path[0] === "timeouts" || unknown.some((mark) => mark.length <= path.length)) return [];
    const steps = stepsInto(from, to);
    if (steps) {
      const inside = steps.flatMap((step) => {
        const [was, is] = [valueAtPath(from, [step]), valueAtPath(to, [step])];
        return walk([...path, step], childType(type, step) ?? "dynamic", was, is, kindOf(type) === "map");
      });
      // A block with nothing in it, such as `allow {}`, says something by being there.
      const isBare = inside.length === 0 && steps[0] === 0 && isBlank(from) !== isBlank(to);
      return isBare ? [{ path, from, to }] : inside;
    }
    // A tag with no value is a tag all the same.
    if (isInMap && (from === null) !== (to === null)) return [{ path, from, to }];
    const inOrder = (value: Json): Json =>
      kindOf(type) === "set" && Array.isArray(value)
        ? value.toSorted((left, right) => (canonical(left) < canonical(right) ? -1 : 1))
        : value;
    const rule = ruleFor(
      inOrder(to),
      inOrder(from),
      new Set(unknown.map((mark) => fieldName(mark.slice(path.length)))),
    );
    return rule.same(inOrder(to), inOrder(from)) ? [] : [{ path, from, to }];
  }
  return walk([], typeOfBlock(schema), before, after, false);
}

function stepsInto(...values: Json[]): (string | number)[] | undefined {
  const present = values.filter((value) => !isBlank(value));
  if (present.length === 0) return undefined;
  if (present.every(isObject)) return [...new Set(present.flatMap((value) => Object.keys(value)))].sort();
  return present.every((value) => Array.isArray(value) && value.length === 1 && isObject(value[0])) ? [0] : undefined;
}

/** `config`, with the values of `source` where `held` are. A block with nothing `free` inside is held whole. */
export function holding(config: JsonObject, source: Json, held: ValueChange[], free: ValueChange[]): JsonObject {
  const pathsOf = (changes: ValueChange[]): ValuePath[] => changes.map(({ path }) => path);
  return hold(config, source, pathsOf(held), [[], ...pathsOf(free)]) as JsonObject;
}

function hold(config: Json, source: Json, held: ValuePath[], free: ValuePath[]): Json {
  if (free.length === 0 || held.some((path) => path.length === 0)) return source;
  return [...new Set(held.map(([step]) => step!))].reduce((result, step) => {
    const under = (paths: ValuePath[]): ValuePath[] =>
      paths.filter((path) => path[0] === step).map((path) => path.slice(1));
    const [own, theirs] = [valueAtPath(config, [step]), valueAtPath(source, [step])];
    return withValue(result, [step], hold(own, theirs, under(held), under(free)));
  }, config);
}

/** Null removes a key. */
function withValue(object: Json, [step, ...rest]: ValuePath, value: Json): Json {
  if (step === undefined) return value;
  const inner = withValue(valueAtPath(object, [step]), rest, value);
  if (typeof step === "number") return [inner ?? {}];
  const others = Object.entries(isObject(object) ? object : {}).filter(([key]) => key !== step);
  return Object.fromEntries(inner === null ? others : [...others, [step, inner]]);
}

/** A provider reads an unset argument back as a blank, which a configuration may not be allowed to spell out. */
export function withoutBlanks(value: Json, type: ValueType, isDropped: (value: Json) => boolean): Json {
  return mapChildren(value, (child, step) => {
    const inner = withoutBlanks(child, childType(type, step) ?? "dynamic", isDropped);
    return kindOf(type) === "object" && isDropped(inner) ? null : inner;
  });
}
