import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import type { AttributeSchema, BlockSchema, Nesting, ValueType } from "../types";

export type DynamicValue = { value: Json; type: ValueType };

/** A block, or an attribute that has attributes of its own. */
export type NestedSchema = BlockSchema & { nesting: Nesting };

export function mapValues<From, To>(
  object: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  // This runs for every object of every resource. Copying is quick, and keeps a key named `__proto__` a plain one.
  const changed: Record<string, unknown> = { ...object };
  for (const key of Object.keys(object)) changed[key] = change(object[key]!, key);
  return changed as Record<string, To>;
}

export function kindOf(type: ValueType): string {
  return typeof type === "string" ? type : type[0];
}

const blockTypes = new WeakMap<BlockSchema, ValueType>();

/** The object type of a resource, or of one block. */
export function typeOfBlock(schema: BlockSchema): ValueType {
  let type = blockTypes.get(schema);
  if (!type) {
    const attributes = mapValues(schema.attributes, (attribute) => attribute.type);
    type = ["object", { ...attributes, ...mapValues(schema.blocks, typeOfNested) }];
    blockTypes.set(schema, type);
  }
  return type;
}

/** The type of all the blocks of one name together. */
export function typeOfNested(schema: NestedSchema): ValueType {
  const { nesting } = schema;
  return nesting === "single" || nesting === "group" ? typeOfBlock(schema) : [nesting, typeOfBlock(schema)];
}

export function nestedOf({ nested }: AttributeSchema): NestedSchema | undefined {
  return nested && { ...nested, blocks: {} };
}

/** Undefined where the type has no such step. */
export function childType(type: ValueType, step: string | number): ValueType | undefined {
  if (typeof type === "string") return undefined;
  if (type[0] === "tuple") return type[1][Number(step)];
  if (type[0] === "object") return Object.hasOwn(type[1], step) ? type[1][step] : undefined;
  return type[1];
}

export function hasDynamic(type: ValueType): boolean {
  if (typeof type === "string") return type === "dynamic";
  return type[0] === "tuple" || type[0] === "object" ? Object.values(type[1]).some(hasDynamic) : hasDynamic(type[1]);
}

export function isDynamicValue(value: Json): value is JsonObject & DynamicValue {
  if (!isObject(value) || Object.keys(value).length !== 2 || !("value" in value)) return false;
  const { type } = value;
  return Array.isArray(type)
    ? /^(list|set|map|tuple|object)$/.test(String(type[0])) && type.length > 1
    : /^(string|number|bool|dynamic)$/.test(String(type));
}

/** A value with the type that it really has: the inside of a `dynamic` value, and any other as it is. */
export function resolveDynamic(value: Json, type: ValueType): DynamicValue {
  return type === "dynamic" && isDynamicValue(value) ? value : { value, type };
}

/** Changes each item of a list or an object. */
export function mapChildren(value: Json, change: (child: Json, step: string | number) => Json): Json {
  if (Array.isArray(value)) return value.map(change);
  return isObject(value) ? mapValues(value, change) : value;
}

/** Changes each block, or nested object, in the value that holds them all. */
export function mapNested(
  nesting: Nesting,
  value: Json,
  change: (item: JsonObject, step?: string | number) => Json,
): Json {
  const visit = (item: Json, step?: string | number): Json => (isObject(item) ? change(item, step) : item);
  return nesting === "single" || nesting === "group" ? visit(value) : mapChildren(value, visit);
}

/** Plain JSON, without the `{ value, type }` around any `dynamic` value. An `AttributePath` leads through it. */
export function withoutTypes(wrapped: Json, declared: ValueType): Json {
  if (!hasDynamic(declared)) return wrapped;
  const { value, type } = resolveDynamic(wrapped, declared);
  return mapChildren(value, (child, step) => withoutTypes(child, childType(type, step) ?? "string"));
}

/** Undefined where the path leads nowhere. */
export function valueAt(value: Json, type: ValueType, path: (string | number)[]): DynamicValue | undefined {
  let at = resolveDynamic(value, type);
  for (const step of path) {
    const [child, declared] = [childOf(at.value, step), childType(at.type, step)];
    if (child === undefined || !declared) return undefined;
    at = resolveDynamic(child, declared);
  }
  return at;
}
