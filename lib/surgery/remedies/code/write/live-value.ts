/** The one way to write a live value as HCL. `printValue` and `printBlock` lay the result out. */
import { isBlank, isObject, type Json, type JsonObject } from "../../../../base/json";
import { Blocks, encoded, prefixed, reference, type Arguments, type Printable } from "../../../../code/hcl/edit/print";
import { items } from "../../../../drift/attributes";
import type { BlockSchema, ValueType } from "../../../../providers/types";
import { mapValues } from "../../../../providers/values/value-types";
import type { References } from "./references";

const FREE_TEXT = /^(tags|labels|description|name)$/;

/** With references, and `jsonencode` for a document. A variable file can hold neither. */
export function written(value: Json, argument: string, references?: References): Printable {
  if (FREE_TEXT.test(argument)) return value;
  const document = parseDocument(value);
  return document ? encoded(withReferences(document, "", references)) : nested(value, argument, references, written);
}

/** For a part of a document, where a text that holds JSON must stay as it is spelt. */
export function withReferences(value: Json, argument: string, references?: References): Printable {
  return nested(value, argument, references, (item, _, found) => withReferences(item, "", found));
}

function nested(value: Json, argument: string, references: References | undefined, write: typeof written): Printable {
  if (Array.isArray(value)) return value.map((item) => write(item, argument, references));
  if (isObject(value)) return mapValues(value, (item, key) => write(item, key, references));
  if (typeof value !== "string" || !references) return value;
  const whole = references(value, argument);
  if (whole) return reference(whole);
  // As in a bucket's `arn/*`, or a log group's `arn:*`.
  const cuts = value.startsWith("arn:") ? [...value.matchAll(/[/:]/g)].slice(5).reverse() : [];
  for (const { index } of cuts) {
    const start = references(value.slice(0, index), argument);
    if (start) return prefixed(start, value.slice(index));
  }
  return value;
}

/**
 * The body of a resource or a nested block. It leaves out what cannot be set and what is empty, but keeps `false` and
 * `0`: a schema does not say what the defaults are.
 */
export function writtenBody(schema: BlockSchema, values: JsonObject, references?: References): Arguments {
  const bodies = (inner: BlockSchema, value: Json): Blocks =>
    new Blocks(items(value).flatMap((item) => (isObject(item) ? [writtenBody(inner, item, references)] : [])));
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]): [string, Printable][] => {
      const inner = blockSchemaOf(schema, name);
      if (inner) return items(value).length > 0 ? [[name, bodies(inner, value)]] : [];
      const attribute = schema.attributes[name];
      if (!attribute || (attribute.computed && !attribute.optional)) return [];
      return value === null || (isBlank(value) && !attribute.required)
        ? []
        : [[name, written(value, name, references)]];
    }),
  );
}

/** Terraform also takes blocks for a list or set of objects, such as a route table's routes. */
export function blockSchemaOf({ attributes, blocks }: BlockSchema, name: string): BlockSchema | undefined {
  const attribute = attributes[name];
  if (!attribute) return blocks[name];
  const [kind, item] = Array.isArray(attribute.type) && !attribute.nested ? attribute.type : [];
  const [itemKind, types] = kind === "list" || kind === "set" ? [item].flat() : [];
  if (itemKind !== "object" || (attribute.computed && !attribute.optional)) return undefined;
  return {
    attributes: mapValues(types as Record<string, ValueType>, (type) => ({ type, optional: true })),
    blocks: {},
  };
}

export function parseDocument(value: Json): JsonObject | Json[] | undefined {
  try {
    const parsed: unknown = typeof value === "string" && JSON.parse(value);
    return isObject(parsed) || (Array.isArray(parsed) && parsed.some(isObject)) ? parsed : undefined;
  } catch {
    return undefined;
  }
}
