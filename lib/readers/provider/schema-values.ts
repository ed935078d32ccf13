/** Converts between a provider's values and the plain ones that the code and the comparison use. */
import { isDeepStrictEqual } from "node:util";
import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import type { ValuePath } from "../../code/hcl/types";
import { items } from "../../drift/attributes";
import type { AttributeSchema, BlockSchema, Nesting, ValueType } from "../../providers/types";

/** Gives an attribute's new value, or undefined to leave it out. */
type Visit = (attribute: AttributeSchema, value: Json, path: ValuePath) => Json | undefined;

/** Visits the attributes at every depth. Blocks take the shape of their nesting, and unknown names are dropped. */
function mapAttributes(schema: BlockSchema, object: Json, visit: Visit, path: ValuePath = []): JsonObject {
  const mapped: JsonObject = {};
  for (const [name, value] of Object.entries(isObject(object) ? object : {})) {
    const [attribute, block] = [schema.attributes[name], schema.blocks[name]];
    const at = [...path, name];
    const own = Object.hasOwn(schema.attributes, name) ? visit(attribute!, value, at) : block?.nesting && value;
    if (own === undefined) continue;
    const inner = attribute?.nested ? { ...attribute.nested, blocks: {} } : block;
    mapped[name] = inner && own !== null ? mapNested(inner, own, visit, at) : own;
  }
  return mapped;
}

function mapNested(schema: BlockSchema & { nesting: Nesting }, value: Json, visit: Visit, path: ValuePath): Json {
  const each = (item: Json, ...step: ValuePath): Json => mapAttributes(schema, item, visit, [...path, ...step]);
  if (schema.nesting === "list" || schema.nesting === "set") return items(value).map((item, at) => each(item, at));
  const [object] = items(value);
  if (!isObject(object)) return null;
  if (schema.nesting !== "map") return each(object);
  return Object.fromEntries(Object.entries(object).map(([key, item]) => [key, each(item, key)]));
}

/** Replaces each `dynamic` value inside a value of this type. */
function mapDynamic(type: ValueType, value: Json, path: ValuePath, map: (value: Json, path: ValuePath) => Json): Json {
  if (value === null) return null;
  if (typeof type === "string" || typeof value !== "object") return type === "dynamic" ? map(value, path) : value;
  const inner = (item: Json, step: string | number): Json => {
    const itemType = type[0] === "object" || type[0] === "tuple" ? childOf(type[1] as Json, step) : type[1];
    return mapDynamic((itemType ?? "string") as ValueType, item, [...path, step], map);
  };
  if (Array.isArray(value)) return value.map(inner);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)]));
}

/** Without the type that each `dynamic` value carries. */
export function plainValues(schema: BlockSchema, value: JsonObject): JsonObject {
  return mapAttributes(schema, value, ({ type, nested }, item, path) =>
    nested ? item : mapDynamic(type, item, path, (typed) => childOf(typed, "value") ?? null),
  );
}

/** A plain configuration as the provider takes it. A `dynamic` value that `prior` holds too keeps that one's type. */
export function typedConfig(schema: BlockSchema, config: JsonObject, prior: JsonObject): JsonObject {
  const typed = (value: Json, path: ValuePath): Json => {
    const held = path.reduce<Json | undefined>(childOf, prior);
    return held && isDeepStrictEqual(childOf(held, "value"), value) ? held : { value, type: typeOf(value) };
  };
  return mapAttributes(schema, config, ({ type, nested }, item, path) => (nested ? item : mapDynamic(type, item, path, typed)));
}

function typeOf(value: Json): Json {
  if (Array.isArray(value)) return ["tuple", value.map(typeOf)];
  if (isObject(value)) return ["object", Object.fromEntries(Object.entries(value).map(([key, item]) => [key, typeOf(item)]))];
  return value === null ? "dynamic" : typeof value === "boolean" ? "bool" : typeof value;
}

/** Only what a configuration may set, in the schema's shape. */
export function settableValues(schema: BlockSchema, value: JsonObject): JsonObject {
  return mapAttributes(schema, value, ({ computed, optional }, item) => (computed && !optional ? undefined : item));
}

/** Only what the provider never chooses itself. */
export function uncomputedValues(schema: BlockSchema, value: JsonObject): JsonObject {
  return mapAttributes(schema, value, ({ computed }, item) => (computed ? undefined : item));
}

export function sensitivePathsIn(schema: BlockSchema, values: JsonObject[]): ValuePath[] {
  const paths: ValuePath[] = [];
  for (const value of values) {
    mapAttributes(schema, value, ({ sensitive }, item, path) => {
      if (sensitive && item !== null && item !== "") paths.push(path);
      return item;
    });
  }
  return paths;
}
