import type { AttributeSchema, BlockSchema, Nesting, ResourceSchema, ValueType } from "../types";
import { typeOfNested } from "../values/value-types";
import { decodeMessage, type Protocol, type WireAttribute, type WireBlock } from "./messages";

const NESTINGS: Record<number, Nesting> = { 1: "single", 2: "list", 3: "set", 4: "map", 5: "group" };

/** Descriptions take most of a schema's memory, so they are kept only where `isDescribed`. */
export function decodeSchema(protocol: Protocol, bytes: Uint8Array, isDescribed = false): ResourceSchema {
  const { version = 0, block } = decodeMessage<{ version?: number; block?: WireBlock }>(protocol, "Schema", bytes);
  return { version, ...blockOf(block, isDescribed) };
}

function blockOf(wire: WireBlock | undefined, isDescribed: boolean): BlockSchema {
  const { attributes = [], blocks = [], description } = wire ?? {};
  const nested = blocks.map(({ name, block, nesting, ...limits }) => {
    return [name, { ...blockOf(block, isDescribed), nesting: NESTINGS[nesting]!, ...limits }] as const;
  });
  return {
    attributes: attributesOf(attributes, isDescribed),
    blocks: Object.fromEntries(nested),
    ...(isDescribed && description && { description }),
  };
}

function attributesOf(attributes: WireAttribute[], isDescribed: boolean): Record<string, AttributeSchema> {
  const entries = attributes.map(({ name, type, nested: wire, description, ...rest }): [string, AttributeSchema] => {
    const flags = isDescribed && description ? { ...rest, description } : rest;
    if (!wire) return [name, { type: JSON.parse(Buffer.from(type!).toString()) as ValueType, ...flags }];
    const nested = { nesting: NESTINGS[wire.nesting]!, attributes: attributesOf(wire.attributes, isDescribed) };
    return [name, { type: typeOfNested({ ...nested, blocks: {} }), nested, ...flags }];
  });
  return Object.fromEntries(entries);
}
