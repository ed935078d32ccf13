import type { Decimal } from "decimal.js";
import { isRounded, parseNumber } from "../../syntax/number";
import { makeSet } from "./equality";
import { inPlaceOf, keyOf } from "./provenance";
import {
  bool,
  EvaluationError,
  isMapping,
  isSequence,
  mapping,
  nothing,
  number,
  sequence,
  text,
  Undecidable,
  type Mapping,
  type Sequence,
  type Type,
  type Value,
} from "./value";

export const ANY: Type = { kind: "any" };
export const STRING: Type = { kind: "string" };
export const NUMBER: Type = { kind: "number" };
export const BOOL: Type = { kind: "bool" };

export function typeOf(value: Value): Type {
  switch (value.kind) {
    case "null":
    case "unknown":
      return value.type ?? ANY;
    case "tuple":
      return { kind: "tuple", items: value.items.map(typeOf) };
    case "object":
      return { kind: "object", attributes: new Map([...value.entries].map(([key, entry]) => [key, typeOf(entry)])) };
    case "list":
    case "set":
    case "map": {
      const elements = isSequence(value) ? value.items : [...value.entries.values()];
      return { kind: value.kind, element: value.element ?? unify(elements.map(typeOf)) ?? ANY };
    }
    default:
      return { kind: value.kind };
  }
}

/** The one type that all of these convert to, as for the two results of a conditional. */
export function unify(all: Type[]): Type | undefined {
  const types = all.filter((type) => type.kind !== "any");
  const [first] = types;
  if (!first) return ANY;
  if (types.length === 1) return first;
  const kinds = new Set(types.map((type) => type.kind));
  const within = (...allowed: string[]) => [...kinds].every((kind) => allowed.includes(kind));
  if (within("string", "number", "bool")) return kinds.size === 1 ? first : kinds.has("string") ? STRING : undefined;

  const members = types.map(membersOf);
  if (kinds.size === 1 && (first.kind === "tuple" || first.kind === "object")) {
    const keys = [...members[0]!.keys()];
    if (members.every((member) => member.size === keys.length && keys.every((key) => member.has(key)))) {
      const unified = keys.map((key) => unify(members.map((member) => member.get(key)!)));
      if (!unified.every((type) => !!type)) return undefined;
      if (first.kind === "tuple") return { kind: "tuple", items: unified };
      return { kind: "object", attributes: new Map(keys.map((key, index) => [key, unified[index]!])) };
    }
  }
  const isSet = kinds.has("set") && !kinds.has("list");
  const kind = within("object", "map") ? "map" : !within("tuple", "list", "set") ? undefined : isSet ? "set" : "list";
  const element = kind && unify(members.flatMap((member) => [...member.values()]));
  return kind && element && { kind, element };
}

function membersOf(type: Type): Map<string, Type> {
  if (type.kind === "object") return type.attributes;
  if (type.kind === "tuple") return new Map(type.items.map((item, index) => [`${index}`, item]));
  return new Map("element" in type ? [["", type.element]] : []);
}

/** Keeps provenance: a literal is still the value's origin after it is converted. */
export function convert(value: Value, type: Type): Value {
  if (type.kind === "any") return value;
  if (value.kind === "null") return nothing(value.from, type);
  if (value.kind === "unknown") return { ...value, type, partial: convertPartial(value.partial, type) };
  switch (type.kind) {
    case "string":
      return value.kind === "string" ? value : text(asText(value), value.from);
    case "number":
      return number(asNumber(value), value.from);
    case "bool":
      return bool(asBool(value), value.from);
    case "list":
    case "set": {
      const [items, element] = convertElements(asSequence(value), type.element);
      const result = type.kind === "set" ? makeSet(items, value.from) : sequence("list", items, value.from);
      return isSequence(result) ? { ...result, element } : result;
    }
    case "map": {
      const { entries } = asMapping(value);
      const [items, element] = convertElements(asMapping(value), type.element);
      return {
        ...mapping(
          "map",
          [...entries.keys()].map((key, index) => [key, items[index]!]),
          value.from,
        ),
        element,
      };
    }
    case "tuple": {
      const { items } = asSequence(value);
      if (items.length !== type.items.length) throw new EvaluationError(`a tuple of ${type.items.length} is required`);
      return sequence(
        "tuple",
        items.map((item, index) => convert(item, type.items[index]!)),
        value.from,
      );
    }
    case "object":
      return convertObject(asMapping(value), type);
  }
}

function convertPartial(partial: Map<string, Value> | undefined, type: Type): Map<string, Value> | undefined {
  if (!partial) return undefined;
  const converted = [...partial].flatMap(([key, entry]): [string, Value][] => {
    const wanted = type.kind === "map" ? type.element : type.kind === "object" && type.attributes.get(key);
    // In an object, a null may stand for an `optional()` default.
    return wanted && (type.kind === "map" || entry.kind !== "null") ? [[key, convert(entry, wanted)]] : [];
  });
  return new Map(converted);
}

function convertElements(collection: Sequence | Mapping, type: Type): [Value[], Type | undefined] {
  const values = isSequence(collection) ? collection.items : [...collection.entries.values()];
  if (values.length === 0 && type.kind === "any") return [[], collection.element];
  const items = values.map((item) => convert(item, type));
  if (!holdsAny(type) || items.length === 0) return [items, type];
  const element = unify(items.map(typeOf));
  if (element) return [items.map((item) => convert(item, element)), element];
  if (items.some((item) => "loose" in item && item.loose)) return [items, undefined];
  throw new EvaluationError("all elements of a collection must have one type");
}

function holdsAny(type: Type): boolean {
  return type.kind === "any" || [...membersOf(type).values()].some(holdsAny);
}

function convertObject(value: Mapping, { attributes, optional }: Extract<Type, { kind: "object" }>): Value {
  const entries = [...attributes].map(([name, type]): [string, Value] => {
    const given = value.entries.get(name);
    if (!given && value.lacking) throw new Undecidable(value.lacking);
    if (!given && !optional?.has(name)) throw new EvaluationError(`the attribute ${name} is required`);
    const fallback = !given || given.kind === "null" ? optional?.get(name) : undefined;
    if (given) return [name, convert(fallback ?? given, type)];
    const omitted = keyOf(value, name, "omitted");
    return [name, convert(fallback ? inPlaceOf(omitted, fallback) : nothing(omitted), type)];
  });
  return mapping("object", entries, value.from);
}

export function asText(value: Value): string {
  if (value.kind === "string" || value.kind === "bool") return String(value.value);
  if (value.kind !== "number") throw mismatch("a string", value);
  if (isRounded(value.value) || (value.value.isZero() && value.value.isNegative()))
    throw new Undecidable("it depends on how Terraform rounds");
  return value.value.toFixed();
}

export function asNumber(value: Value): Decimal {
  const result = value.kind === "number" ? value.value : value.kind === "string" ? parseNumber(value.value) : undefined;
  if (!result) throw mismatch("a number", value);
  return result;
}

export function asInteger(value: Value): number {
  const result = asNumber(value);
  if (!result.isInteger()) throw new EvaluationError("a whole number is required");
  return result.toNumber();
}

export function asBool(value: Value): boolean {
  if (value.kind === "bool") return value.value;
  if (value.kind === "string" && /^(true|false|1|0)$/.test(value.value)) return /true|1/.test(value.value);
  throw mismatch("true or false", value);
}

export function asSequence(value: Value): Sequence {
  if (!isSequence(value)) throw mismatch("a list", value);
  return value;
}

export function asMapping(value: Value): Mapping {
  if (!isMapping(value)) throw mismatch("a map", value);
  return value;
}

function mismatch(wanted: string, value: Value): Error {
  if (value.kind === "unknown") return new Undecidable(value.reason);
  return new EvaluationError(`${wanted} is required, not ${value.kind === "null" ? "null" : `this ${value.kind}`}`);
}
