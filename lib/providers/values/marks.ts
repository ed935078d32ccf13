import type { JsonObject } from "../../base/json";
import type { AttributePath, AttributeSchema, BlockSchema } from "../types";
import { mapNested, type NestedSchema, nestedOf } from "./value-types";

/** A copy in which each attribute that `isMarked` is null. `onFound` hears of those that were not. */
function clearMarked(
  schema: BlockSchema,
  object: JsonObject,
  isMarked: (attribute: AttributeSchema) => boolean | undefined,
  onFound?: (path: AttributePath) => void,
  path: AttributePath = [],
): JsonObject {
  const result = { ...object };
  const descend = (nested: NestedSchema | undefined, name: string): void => {
    if (!nested || object[name] == null) return;
    result[name] = mapNested(nested.nesting, object[name], (item, step) =>
      clearMarked(nested, item, isMarked, onFound, step === undefined ? [...path, name] : [...path, name, step]),
    );
  };
  for (const [name, attribute] of Object.entries(schema.attributes)) {
    if (!isMarked(attribute)) descend(nestedOf(attribute), name);
    else if (object[name] != null) {
      result[name] = null;
      onFound?.([...path, name]);
    }
  }
  for (const [name, block] of Object.entries(schema.blocks)) descend(block, name);
  return result;
}

/** Where `object` holds a value, other than null, that the schema calls sensitive or write-only. */
export function sensitivePaths(schema: BlockSchema, object: JsonObject): AttributePath[] {
  const paths: AttributePath[] = [];
  clearMarked(
    schema,
    object,
    ({ sensitive, writeOnly }) => sensitive || writeOnly,
    (path) => paths.push(path),
  );
  return paths;
}

/** Only a configuration may hold a write-only value. */
export function withoutWriteOnly(schema: BlockSchema, object: JsonObject): JsonObject {
  return clearMarked(schema, object, ({ writeOnly }) => writeOnly);
}

/** The attributes that a path passes through or ends at, outermost first. */
export function attributesAlong(schema: BlockSchema, [name, ...rest]: AttributePath): AttributeSchema[] {
  if (typeof name !== "string") return [];
  const attribute = Object.hasOwn(schema.attributes, name) ? schema.attributes[name] : undefined;
  const nested = attribute ? nestedOf(attribute) : Object.hasOwn(schema.blocks, name) && schema.blocks[name];
  const inner = nested ? attributesAlong(nested, /^(single|group)$/.test(nested.nesting) ? rest : rest.slice(1)) : [];
  return attribute ? [attribute, ...inner] : inner;
}

/** Whether the path is, or lies inside, an attribute that the schema calls sensitive or write-only. */
export function isSensitivePath(schema: BlockSchema, path: AttributePath): boolean {
  return attributesAlong(schema, path).some(({ sensitive, writeOnly }) => sensitive || writeOnly);
}
