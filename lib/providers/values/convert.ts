import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import type { AttributePath, BlockSchema, ValueType } from "../types";
import { distinctValues } from "./equal";
import { digitsOf, exactNumber } from "./numbers";
import { type DynamicValue, isDynamicValue, kindOf, mapValues, type NestedSchema, typeOfBlock } from "./value-types";

const BOOLS = new Map<Json, boolean>([
  [true, true],
  ["true", true],
  ["1", true],
  [false, false],
  ["false", false],
  ["0", false],
]);

export function pathText(path: AttributePath): string {
  return path.map((step, at) => (typeof step === "number" ? `[${step}]` : at ? `.${step}` : step)).join("");
}

/** It names no value, since the value may be a secret. */
function mismatch(path: AttributePath, wanted: string): UserError {
  return new UserError(`The provider needs ${pathText(path) || "this value"} to be ${wanted}.`);
}

/**
 * Converts as Terraform does, and throws a `UserError` where it would refuse. Unlike Terraform, it makes an object's
 * missing attributes null, since many may be written as blocks.
 */
export function convertValue(value: Json, type: ValueType, path: AttributePath = []): Json {
  if (value === null) return null;
  if (type === "dynamic") {
    const typed: DynamicValue = isDynamicValue(value) ? value : { value, type: typeOfLiteral(value) };
    if (typed.type === "dynamic") return convertValue(typed.value, "dynamic", path);
    return { value: convertValue(typed.value, typed.type, path), type: typed.type as Json };
  }
  const converted = typeof type === "string" ? convertPrimitive(value, type) : convertCollection(value, type, path);
  if (converted === undefined) throw mismatch(path, `of type ${kindOf(type)}`);
  return converted;
}

function convertPrimitive(value: Json, type: "string" | "number" | "bool"): Json | undefined {
  if (typeof value === "object") return undefined;
  if (type === "bool") return BOOLS.get(value);
  if (type === "string") return typeof value === "number" ? digitsOf(value) : String(value).normalize();
  return typeof value === "number" ? value + 0 : exactNumber(String(value));
}

function convertCollection(value: Json, type: Exclude<ValueType, string>, path: AttributePath): Json | undefined {
  const child = (step: string | number, wanted: ValueType): Json =>
    convertValue(childOf(value, step) ?? null, wanted, [...path, step]);
  if (type[0] === "object") return isObject(value) ? mapValues(type[1], (of, name) => child(name, of)) : undefined;
  if (type[0] === "map") {
    if (!isObject(value)) return undefined;
    return Object.fromEntries(Object.keys(value).map((key) => [key.normalize(), child(key, type[1])]));
  }
  if (!Array.isArray(value)) return undefined;
  if (type[0] === "tuple") return value.length === type[1].length ? type[1].map((of, at) => child(at, of)) : undefined;
  const items = value.map((_, index) => child(index, type[1]));
  return type[0] === "set" ? distinctValues(items, type[1]) : items;
}

/** The type that Terraform gives to the same value written in code. */
function typeOfLiteral(value: Json): ValueType {
  if (value === null) return "dynamic";
  if (Array.isArray(value)) return ["tuple", value.map(typeOfLiteral)];
  if (isObject(value)) return ["object", mapValues(value, typeOfLiteral)];
  return typeof value === "boolean" ? "bool" : typeof value === "number" ? "number" : "string";
}

/** A configuration with every attribute and block of the schema, each of its type. */
export function convertConfig(
  schema: BlockSchema,
  config: JsonObject,
  unknownNames: "refuse" | "drop" = "refuse",
  path: AttributePath = [],
): JsonObject {
  const isKnown = (name: string): boolean =>
    Object.hasOwn(schema.attributes, name) || Object.hasOwn(schema.blocks, name);
  const stray =
    unknownNames === "refuse" && Object.keys(config).find((name) => config[name] !== null && !isKnown(name));
  if (stray) throw new UserError(`This version of the provider has no argument ${pathText([...path, stray])}.`);
  const given = (name: string): Json => childOf(config, name) ?? null;
  return {
    ...mapValues(schema.attributes, ({ type }, name) => convertValue(given(name), type, [...path, name])),
    ...mapValues(schema.blocks, (block, name) => convertBlocks(block, given(name), unknownNames, [...path, name])),
  };
}

function convertBlocks(schema: NestedSchema, given: Json, unknownNames: "refuse" | "drop", path: AttributePath): Json {
  const convert = (block: Json, ...steps: AttributePath): JsonObject => {
    if (!isObject(block)) throw mismatch([...path, ...steps], "a block");
    return convertConfig(schema, block, unknownNames, [...path, ...steps]);
  };
  const blocks = Array.isArray(given) ? given : given === null ? [] : [given];
  switch (schema.nesting) {
    case "list":
      return blocks.map((block, index) => convert(block, index));
    case "set":
      return distinctValues(
        blocks.map((block, index) => convert(block, index)),
        typeOfBlock(schema),
      );
    case "map":
      if (!blocks.every(isObject)) throw mismatch(path, "blocks with labels");
      return mapValues(Object.fromEntries(blocks.flatMap((labelled) => Object.entries(labelled))), convert);
    default:
      if (blocks.length > 1) throw mismatch(path, "a single block");
      return blocks.length === 0 && schema.nesting === "single" ? null : convert(blocks[0] ?? {});
  }
}
