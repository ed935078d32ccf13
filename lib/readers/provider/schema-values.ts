/** Converts between a provider's values and the plain ones that the code and the comparison use. */
import { isDeepStrictEqual } from "node:util";
import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import { asManifest, asManifestPlan } from "../../clouds/kubernetes/manifest";
import { items } from "../../drift/attributes";
import type { AttributeSchema, BlockSchema, ProviderPlan } from "../../providers/types";
import { mapNested, type NestedSchema, nestedOf, typeOfBlock, withoutTypes } from "../../providers/values/value-types";

/** As they are compared: without the type that each `dynamic` value carries, and a manifest as the cluster has it. */
export function plainValues(schema: BlockSchema, value: JsonObject): JsonObject {
  return isManifest(schema) ? asManifest(untyped(schema, value)) : untyped(schema, value);
}

/** `prior` is what it was planned against. */
export function plainPlan(schema: BlockSchema, plan: ProviderPlan, prior: JsonObject): ProviderPlan {
  const plain = { ...plan, planned: untyped(schema, plan.planned) };
  return isManifest(schema) ? asManifestPlan(plain, plainValues(schema, prior)) : plain;
}

/** The provider takes a manifest of another type for a changed one, and our evaluation keeps no types. */
export function typedLike(schema: BlockSchema, config: JsonObject, prior: JsonObject): JsonObject {
  const isUnchanged = isManifest(schema) && isDeepStrictEqual(config.manifest, untyped(schema, prior).manifest);
  return isUnchanged ? { ...config, manifest: prior.manifest! } : config;
}

export function isManifest({ attributes }: BlockSchema): boolean {
  return attributes.manifest?.type === "dynamic" && attributes.object?.type === "dynamic";
}

function untyped(schema: BlockSchema, value: JsonObject): JsonObject {
  return withoutTypes(value, typeOfBlock(schema)) as JsonObject;
}

/** Only what a configuration may set, in the schema's shape. */
export function settableValues(schema: BlockSchema, value: JsonObject): JsonObject {
  return keep(schema, value, ({ computed, optional }) => !computed || !!optional);
}

/** Only what the provider never chooses itself. */
export function uncomputedValues(schema: BlockSchema, value: JsonObject): JsonObject {
  return keep(schema, value, ({ computed }) => !computed);
}

function keep(schema: BlockSchema, object: JsonObject, isKept: (attribute: AttributeSchema) => boolean): JsonObject {
  const within = (nested: NestedSchema | undefined, value: Json): Json =>
    nested && value !== null
      ? mapNested(nested.nesting, shaped(nested, value), (item) => keep(nested, item, isKept))
      : value;
  const attributes = Object.entries(schema.attributes).filter(([, attribute]) => isKept(attribute));
  const nestings = [
    ...attributes.map(([name, attribute]) => [name, nestedOf(attribute)] as const),
    ...Object.entries(schema.blocks),
  ];
  return Object.fromEntries(
    nestings.flatMap(([name, nested]) => {
      const value = childOf(object, name);
      return value === undefined ? [] : [[name, within(nested, value)]];
    }),
  );
}

/** The code gives every block as a list, or in JSON syntax as a bare object, whatever its nesting. */
function shaped({ nesting }: NestedSchema, value: Json): Json {
  if (nesting === "list" || nesting === "set") return items(value);
  return isObject(value) ? value : (items(value)[0] ?? null);
}
