import type { AttributeSchema, BlockSchema, Nesting, ResourceSchema, ValueType } from "../types";
import { typeOfNested } from "../values/value-types";
import { decodeMessage, type Protocol, type WireAttribute, type WireBlock } from "./messages";

const NESTINGS: Record<number, Nesting> = { 1: "single", 2: "list", 3: "set", 4: "map", 5: "group" };

export function decodeSchema(protocol: Protocol, bytes: Uint8Array): ResourceSchema {
  const { version = 0, block } = decodeMessage<{ version?: number; block?: WireBlock }>(protocol, "Schema", bytes);
  return { version, ...blockOf(block) };
}

function blockOf({ attributes, blocks }: WireBlock = { attributes: [], blocks: [] }): BlockSchema {
  const nested = blocks.map(({ name, block, nesting, ...limits }) => {
    return [name, { ...blockOf(block), nesting: NESTINGS[nesting]!, ...limits }] as const;
  });
  return { attributes: attributesOf(attributes), blocks: Object.fromEntries(nested) };
}

function attributesOf(attributes: WireAttribute[]): Record<string, AttributeSchema> {
  const entries = attributes.map(({ name, type, nested: wire, ...flags }): [string, AttributeSchema] => {
    if (!wire) return [name, { type: JSON.parse(Buffer.from(type!).toString()) as ValueType, ...flags }];
    const nested = { nesting: NESTINGS[wire.nesting]!, attributes: attributesOf(wire.attributes) };
    return [name, { type: typeOfNested({ ...nested, blocks: {} }), nested, ...flags }];
  });
  return Object.fromEntries(entries);
}
