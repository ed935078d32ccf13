/** Terraform's values as MessagePack, which is shaped by their schema. */
import { Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import type { AttributePath, BlockSchema, ValueType } from "../types";
import { convertConfig, pathText } from "../values/convert";
import { digitsOf, exactNumber } from "../values/numbers";
import {
  childType,
  type DynamicValue,
  hasDynamic,
  kindOf,
  mapChildren,
  mapNested,
  mapValues,
  type NestedSchema,
  resolveDynamic,
  typeOfBlock,
  typeOfNested,
  withoutTypes,
} from "../values/value-types";

export interface Decoded<Value> {
  /** Null at each of `unknownPaths`. */
  value: Value;
  unknownPaths: AttributePath[];
}

/** The decoder refuses the key `__proto__`, which a tag may have. No UTF-8 text decodes to this stand-in. */
const PROTO_KEY = "\ud800";

const textOf = (bytes: Uint8Array, at = 0, length = bytes.length): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset + at, length).toString();

const encoder = new Encoder({ maxDepth: 1000 });
const decoder = new Decoder({
  useBigInt64: true,
  // Its own decoding drops a byte order mark from the start of a long string.
  rawStrings: true,
  keyDecoder: {
    canBeCached: (length) => length === "__proto__".length,
    decode: (bytes, at, length) => textOf(bytes, at, length).replace("__proto__", PROTO_KEY),
  },
});

export function encodeValue(value: Json, type: ValueType): Uint8Array {
  return encoder.encode(toWire(value, type));
}

export function decodeValue(bytes: Uint8Array, type: ValueType): Decoded<Json> {
  const unknownPaths: AttributePath[] = [];
  return { value: fromWire(decoder.decode(bytes), type, [], unknownPaths), unknownPaths };
}

export function encodeObject(object: JsonObject, schema: BlockSchema): Uint8Array {
  return encodeValue(boxBlocks(schema, object), wireTypeOf(schema));
}

/** The old SDK sends null for "no blocks". Like Terraform, this makes them empty. */
export function decodeObject(bytes: Uint8Array, schema: BlockSchema): Decoded<JsonObject | null> {
  const { value, unknownPaths } = decodeValue(bytes, wireTypeOf(schema));
  const unknown = new Set(unknownPaths.map((path) => JSON.stringify(path)));
  const isUnknown = (path: AttributePath): boolean => unknown.size > 0 && unknown.has(JSON.stringify(path));
  return { value: isObject(value) ? settleBlocks(schema, value, [], isUnknown) : null, unknownPaths };
}

function toWire(value: Json, type: ValueType): unknown {
  if (value === null) return null;
  if (type === "string" || type === "bool") return value;
  // As digits, 0.1 reaches the provider as the decimal that Terraform would send, and not as the nearest double.
  if (type === "number") return Number.isSafeInteger(value) ? value : digitsOf(value as number | string);
  if (type === "dynamic") {
    const inner = value as DynamicValue;
    return [Buffer.from(JSON.stringify(inner.type)), toWire(inner.value, inner.type)];
  }
  if (type[0] === "object") return mapValues(type[1], (of, name) => toWire(childOf(value, name) ?? null, of));
  if (type[0] === "map") return mapValues(value as JsonObject, (item) => toWire(item, type[1]));
  return (value as Json[]).map((item, index) => toWire(item, childType(type, index)!));
}

function fromWire(raw: unknown, type: ValueType, path: AttributePath, unknownPaths: AttributePath[]): Json {
  if (raw == null) return null;
  // Every extension is an unknown value. Its refinements only narrow what it may become.
  if (raw instanceof ExtData) return (unknownPaths.push([...path]), null);
  const child = (item: unknown, step: string | number, of: ValueType): Json => {
    path.push(step);
    const value = fromWire(item, of, path, unknownPaths);
    path.pop();
    return value;
  };
  const kind = kindOf(type);
  if (raw instanceof Uint8Array) {
    const value =
      kind === "string" ? textOf(raw).normalize() : kind === "number" ? exactNumber(textOf(raw)) : undefined;
    if (value !== undefined) return value;
  } else if (Array.isArray(raw)) {
    if (kind === "dynamic" && raw[0] instanceof Uint8Array) {
      const inner = JSON.parse(textOf(raw[0])) as ValueType;
      return { value: fromWire(raw[1], inner, path, unknownPaths), type: inner as Json };
    }
    if (kind === "list" || kind === "set" || (kind === "tuple" && raw.length === type[1].length)) {
      return raw.map((item, index) => child(item, index, childType(type, index)!));
    }
  } else if (isObject(raw) && typeof type !== "string") {
    if (type[0] === "object") {
      return mapValues(type[1], (of, name) => child(childOf(raw, name === "__proto__" ? PROTO_KEY : name), name, of));
    }
    if (type[0] === "map") {
      const entries = Object.entries(raw).map(([key, item]) => {
        const name = key === PROTO_KEY ? "__proto__" : key.normalize();
        return [name, child(item, name, type[1])] as const;
      });
      return Object.fromEntries(entries);
    }
  } else if (kind === "bool" && typeof raw === "boolean") return raw;
  else if (kind === "number" && Number.isFinite(raw)) return (raw as number) + 0;
  else if (kind === "number" && typeof raw === "bigint") return exactNumber(String(raw))!;
  throw new UserError(
    `The provider sent a value for ${pathText(path) || "the resource"} that its schema forbids.`,
    "unavailable",
  );
}

/** Blocks in a list or map may differ in type if they hold a `dynamic` value, so they travel as one such value. */
function isBoxed(block: NestedSchema): boolean {
  return (block.nesting === "list" || block.nesting === "map") && hasDynamicMemo(block);
}

const dynamicBlocks = new WeakMap<BlockSchema, boolean>();

function hasDynamicMemo(schema: BlockSchema): boolean {
  if (!dynamicBlocks.has(schema)) dynamicBlocks.set(schema, hasDynamic(typeOfBlock(schema)));
  return dynamicBlocks.get(schema)!;
}

function wireTypeOf(schema: BlockSchema): ValueType {
  if (!hasDynamicMemo(schema)) return typeOfBlock(schema);
  const blocks = mapValues(schema.blocks, (block): ValueType => {
    if (isBoxed(block)) return "dynamic";
    return block.nesting === "single" || block.nesting === "group" ? wireTypeOf(block) : typeOfNested(block);
  });
  return ["object", { ...mapValues(schema.attributes, ({ type }) => type), ...blocks }];
}

function boxBlocks(schema: BlockSchema, object: JsonObject): JsonObject {
  if (!hasDynamicMemo(schema)) return object;
  const blocks = mapValues(schema.blocks, (block, name): Json => {
    const [value, type] = [object[name] ?? null, typeOfNested(block)];
    if (!isBoxed(block)) return mapNested(block.nesting, value, (item) => boxBlocks(block, item));
    return value && { value: withoutTypes(value, type), type: actualType(value, type) as Json };
  });
  return { ...object, ...blocks };
}

function actualType(value: Json, type: ValueType): ValueType {
  if (type === "dynamic") return resolveDynamic(value, type).type;
  if (value === null || !hasDynamic(type)) return type;
  const types = mapChildren(value, (child, step) => actualType(child, childType(type, step)!) as Json);
  return [Array.isArray(value) ? "tuple" : "object", types] as ValueType;
}

/** Moves the types from around a whole box to each `dynamic` value in it. */
function unbox(boxed: Json, boxType: ValueType, declared: ValueType): Json {
  const { value, type } = resolveDynamic(boxed, boxType);
  if (declared === "dynamic") return type === "dynamic" ? null : { value, type: type as Json };
  return mapChildren(value, (child, step) =>
    unbox(child, childType(type, step)!, childType(declared, step) ?? "string"),
  );
}

function settleBlocks(
  schema: BlockSchema,
  object: JsonObject,
  path: AttributePath,
  isUnknown: (path: AttributePath) => boolean,
): JsonObject {
  for (const [name, block] of Object.entries(schema.blocks)) {
    const [value, at] = [object[name] ?? null, [...path, name]];
    if (value === null) {
      if (!isUnknown(at)) object[name] = convertConfig({ attributes: {}, blocks: { block } }, {}).block!;
    } else if (isBoxed(block)) object[name] = unbox(value, "dynamic", typeOfNested(block));
    else
      mapNested(block.nesting, value, (item, step) =>
        settleBlocks(block, item, step === undefined ? at : [...at, step], isUnknown),
      );
  }
  return object;
}
