import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import type { AttributeSchema, BlockSchema } from "../types";
import { distinctValues, equalValues, valueKey } from "./equal";
import { withoutWriteOnly } from "./marks";
import { kindOf, mapNested, mapValues, type NestedSchema, nestedOf, typeOfBlock, typeOfNested } from "./value-types";

/**
 * What Terraform asks a provider to plan from: the configuration, with the prior value wherever it leaves a computed
 * attribute null. `config` comes from `convertConfig`.
 */
export function proposedState(schema: BlockSchema, prior: JsonObject, config: JsonObject): JsonObject {
  return withoutWriteOnly(schema, mergeObject(schema, prior, config));
}

function mergeObject(schema: BlockSchema, prior: Json | undefined, config: JsonObject): JsonObject {
  if (!isObject(prior)) return config;
  return {
    ...mapValues(schema.attributes, (of, name) => mergeAttribute(of, prior[name] ?? null, config[name] ?? null)),
    ...mapValues(schema.blocks, (of, name) => mergeNested(of, prior[name] ?? null, config[name] ?? null)),
  };
}

function mergeAttribute(attribute: AttributeSchema, prior: Json, config: Json): Json {
  const nested = nestedOf(attribute);
  if (config !== null) return nested ? mergeNested(nested, prior, config) : config;
  const wasRemovedFromCode = attribute.optional && nested && holdsConfiguredValue(nested, prior);
  return attribute.computed && !wasRemovedFromCode ? prior : null;
}

function mergeNested(schema: NestedSchema, prior: Json, config: Json): Json {
  if (schema.nesting !== "set" || !Array.isArray(config)) {
    return mapNested(schema.nesting, config, (item, step) =>
      mergeObject(schema, step === undefined ? prior : childOf(prior, step), item),
    );
  }
  const partners = matchSetItems(schema, itemsOf(schema, prior), itemsOf(schema, config));
  const merged = config.map((item) => (isObject(item) ? mergeObject(schema, partners.get(item), item) : item));
  return distinctValues(merged, typeOfBlock(schema));
}

/** The prior item for each configured one that has one and differs from it. */
function matchSetItems(schema: BlockSchema, prior: JsonObject[], config: JsonObject[]): Map<JsonObject, JsonObject> {
  const keyOf = (item: JsonObject): string => valueKey(item, typeOfBlock(schema));
  const unused = new Map(prior.map((item) => [keyOf(item), item]));
  const inexact = config.filter((item) => !unused.delete(keyOf(item)));
  const partners = new Map<JsonObject, JsonObject>();
  // An item that sets more goes first, or a vaguer one could take the only prior item that fits it.
  for (const item of inexact.sort((left, right) => countValues(right) - countValues(left))) {
    for (const [key, candidate] of unused) {
      if (!couldComeFrom(schema, candidate, item)) continue;
      partners.set(item, candidate);
      unused.delete(key);
      break;
    }
  }
  return partners;
}

function countValues(value: Json): number {
  if (value === null) return 0;
  return typeof value === "object" ? Object.values(value).reduce<number>((sum, item) => sum + countValues(item), 1) : 1;
}

function itemsOf({ nesting }: NestedSchema, value: Json): JsonObject[] {
  const items: JsonObject[] = [];
  mapNested(nesting, value, (item) => items.push(item));
  return items;
}

/** Whether the value holds something that the provider cannot have computed. */
function holdsConfiguredValue(schema: NestedSchema, value: Json): boolean {
  return itemsOf(schema, value).some((item) =>
    Object.entries(schema.attributes).some(([name, attribute]) => {
      const nested = nestedOf(attribute);
      return item[name] != null && (!attribute.computed || (nested && holdsConfiguredValue(nested, item[name])));
    }),
  );
}

/** Whether `prior` is `config` with only computed values added. Terraform does not look inside a set for this. */
function couldComeFrom(schema: BlockSchema, prior: JsonObject, config: JsonObject): boolean {
  const attributeFits = ([name, attribute]: [string, AttributeSchema]): boolean => {
    const [before, wanted, nested] = [prior[name] ?? null, config[name] ?? null, nestedOf(attribute)];
    if (nested) return nestedFits(nested, before, wanted);
    const isLeftOpen = attribute.computed && wanted === null && kindOf(attribute.type) !== "set";
    return isLeftOpen || equalValues(before, wanted, attribute.type);
  };
  return (
    Object.entries(schema.attributes).every(attributeFits) &&
    Object.entries(schema.blocks).every(([name, block]) => nestedFits(block, prior[name] ?? null, config[name] ?? null))
  );
}

function nestedFits(schema: NestedSchema, prior: Json, config: Json): boolean {
  if (schema.nesting === "set") return equalValues(prior, config, typeOfNested(schema));
  let fits = true;
  mapNested(schema.nesting, prior, (item, step) => {
    const wanted = step === undefined ? config : childOf(config, step);
    return (fits &&= isObject(wanted) && couldComeFrom(schema, item, wanted));
  });
  return fits;
}
