import type { Decimal } from "decimal.js";
import type { Json } from "../../../../base/json";
import { Exact, numberToJson } from "../../syntax/number";
import type { ValuePath } from "../../types";
import { derived, joinMarks, NO_MARKS, NOWHERE, type Marks, type Provenance } from "./provenance";

export type Type =
  | { kind: "any" | "string" | "number" | "bool" }
  | { kind: "list" | "set" | "map"; element: Type }
  | { kind: "tuple"; items: Type[] }
  /** An optional attribute maps to its default, or to undefined. */
  | { kind: "object"; attributes: Map<string, Type>; optional?: Map<string, Value | undefined> };

interface Base {
  from: Provenance;
}

/** What lies anywhere inside a collection, gathered once when it is built. */
interface Contents extends Marks {
  size: number;
  unknown?: Unknown;
}

interface Collection extends Base {
  contents: Contents;
  /** Kept from a conversion, since an empty collection cannot show it. */
  element?: Type;
  /** From a state, whose JSON does not tell a list from a set, or a map from an object. */
  loose?: boolean;
}

export interface Unknown extends Base {
  kind: "unknown";
  reason: string;
  /** The root variables that would help. */
  wanted?: readonly string[];
  /** Attributes that are known although the whole is not. */
  partial?: Map<string, Value>;
  type?: Type;
  /** Of a path that is unknown but for its last name. */
  basename?: Value;
}

export interface Sequence extends Collection {
  kind: "tuple" | "list" | "set";
  items: Value[];
}

export interface Mapping extends Collection {
  kind: "object" | "map";
  entries: Map<string, Value>;
  /** Set on a resource: why an attribute that it lacks is unknown rather than an error. */
  lacking?: string;
  /** A block's body, in which null means unset. */
  isBody?: boolean;
  /** Of a dynamic block's body: the item that it was made for. */
  madeFor?: Provenance;
}

export type Value =
  | Unknown
  | Sequence
  | Mapping
  | (Base & { kind: "null"; type?: Type })
  | (Base & { kind: "string"; value: string })
  | (Base & { kind: "number"; value: Decimal })
  | (Base & { kind: "bool"; value: boolean });

/** Terraform would fail too, so `try` and `can` catch it. Its message holds no value. */
export class EvaluationError extends Error {}

/** We cannot tell what Terraform would give. Nothing in the code catches it: the value becomes unknown. */
export class Undecidable extends Error {}

/** Like `Undecidable`, and reported as a diagnostic. */
export class LimitError extends Error {}

const MAX_VALUE_SIZE = 2_000_000;
const MAX_STRING_LENGTH = 16 * 1024 * 1024;

export function checkSize(elements: number): void {
  if (elements > MAX_VALUE_SIZE) throw new LimitError("a value grows past the limit of 2,000,000 elements");
}

export function checkLength(characters: number): void {
  if (characters > MAX_STRING_LENGTH) throw new LimitError("a string grows past the limit of 16 MB");
}

export function text(value: string, from: Provenance = NOWHERE): Value {
  checkLength(value.length);
  return { kind: "string", value: value.normalize("NFC"), from };
}

export function number(value: Decimal | number, from: Provenance = NOWHERE): Value {
  const exact = typeof value === "number" ? new Exact(value) : value;
  if (!exact.isFinite()) throw new Undecidable("a number is not finite");
  return { kind: "number", value: exact, from };
}

export function bool(value: boolean, from: Provenance = NOWHERE): Value {
  return { kind: "bool", value, from };
}

export function nothing(from: Provenance = NOWHERE, type?: Type): Value {
  return { kind: "null", type, from };
}

export function unknown(reason: string, from: Provenance = NOWHERE, wanted?: readonly string[]): Unknown {
  return { kind: "unknown", reason, wanted, from };
}

const OUTDATED = "has changed since Terraform last read it";

/** The answer of a data source that the code now asks another question. `subject` names the argument. */
export function outdated(subject: string, answer: Value): Unknown {
  return unknown(`${subject} ${OUTDATED}`, derived([], deepMarks(answer)));
}

/** Whether an unknown value is likely to differ from the state's, which is then no value to go back to. */
export function isOutdated(reason: string | undefined): boolean {
  return !!reason?.endsWith(OUTDATED);
}

const UNCREATED = "is not in the state until an apply creates it";

/** A managed resource that the state lacks. */
export function uncreated(address: string): Unknown {
  return unknown(`${address} ${UNCREATED}`);
}

export function isUncreated(reason: string | undefined): boolean {
  return !!reason?.endsWith(UNCREATED);
}

/** Of two reasons for an unknown result, the one that speaks most against the state's value is passed on. */
function graver(first: Unknown | undefined, next: Unknown | undefined): Unknown | undefined {
  if (!first || !next) return first ?? next;
  const weight = ({ reason }: Unknown): number => (isOutdated(reason) ? 2 : isUncreated(reason) ? 1 : 0);
  return weight(next) > weight(first) ? next : first;
}

export function sequence(kind: Sequence["kind"], items: Value[], from: Provenance = NOWHERE): Sequence {
  return { kind, items, contents: gather(items), from };
}

export function mapping(
  kind: Mapping["kind"],
  entries: Iterable<[string, Value]>,
  from: Provenance = NOWHERE,
): Mapping {
  const map = new Map(entries);
  return { kind, entries: map, contents: gather(map.values()), from };
}

function gather(values: Iterable<Value>): Contents {
  let marks = NO_MARKS;
  let size = 1;
  let firstUnknown: Unknown | undefined;
  for (const value of values) {
    marks = joinMarks(marks, deepMarks(value));
    size += "contents" in value ? value.contents.size : value.kind === "string" ? 1 + (value.value.length >> 5) : 1;
    firstUnknown = graver(firstUnknown, unknownIn(value));
  }
  checkSize(size);
  return { sensitive: marks.sensitive, defaults: marks.defaults, size, unknown: firstUnknown };
}

export function isSequence(value: Value): value is Sequence {
  return "items" in value;
}

export function isMapping(value: Value): value is Mapping {
  return "entries" in value;
}

export function unknownIn(value: Value): Unknown | undefined {
  return value.kind === "unknown" ? value : "contents" in value ? value.contents.unknown : undefined;
}

export function deepMarks(value: Value): Marks {
  if (value.kind === "unknown" && value.partial)
    return [...value.partial.values()].map(deepMarks).reduce(joinMarks, value.from);
  return "contents" in value ? joinMarks(value.from, value.contents) : value.from;
}

/** Of a value computed from everything in these. */
export function computedFrom(inputs: Value[]): Provenance {
  return derived(inputs, inputs.map(deepMarks).reduce(joinMarks, NO_MARKS));
}

/** The unknown result of an operation on these, of which at least one holds an unknown. */
export function spoiledBy(inputs: Value[]): Unknown {
  const unknowns = inputs.flatMap((input) => unknownIn(input) ?? []);
  const wanted = [...new Set(unknowns.flatMap((value) => value.wanted ?? []))];
  const cause = unknowns.reduce(graver, undefined);
  return unknown(cause?.reason ?? "it cannot be evaluated", computedFrom(inputs), wanted);
}

/** Go orders strings by their bytes, which is by code point; JavaScript orders by UTF-16 unit. */
export function compareText(a: string, b: string): number {
  if (/[\uD800-\uDFFF]/.test(a + b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : a > b ? 1 : 0;
}

export function sortedKeys({ entries }: Mapping): string[] {
  return [...entries.keys()].sort(compareText);
}

/** Visits a value and everything in it. */
export function visitValues(value: Value, path: ValuePath, visit: (value: Value, path: ValuePath) => void): void {
  visit(value, path);
  const entries = isMapping(value) ? value.entries : value.kind === "unknown" ? value.partial : undefined;
  for (const [step, member] of isSequence(value) ? value.items.entries() : (entries ?? []))
    visitValues(member, [...path, step], visit);
}

/** An unknown part becomes null, so check `unknownIn` first. */
export function toJson(value: Value): Json {
  if (isSequence(value)) return value.items.map(toJson);
  if (isMapping(value)) {
    const entries = [...value.entries].filter(([, entry]) => !value.isBody || entry.kind !== "null");
    return Object.fromEntries(entries.map(([key, entry]) => [key, toJson(entry)]));
  }
  if (value.kind === "number") return numberToJson(value.value);
  return value.kind === "null" || value.kind === "unknown" ? null : value.value;
}

export function fromJson(json: Json | undefined, loose = false): Value {
  if (json === null || json === undefined) return nothing();
  if (typeof json === "string") return text(json);
  if (typeof json === "number") return number(json);
  if (typeof json === "boolean") return bool(json);
  if (Array.isArray(json))
    return {
      ...sequence(
        loose ? "list" : "tuple",
        json.map((item) => fromJson(item, loose)),
      ),
      loose,
    };
  return {
    ...mapping(
      "object",
      Object.entries(json).map(([key, entry]) => [key, fromJson(entry, loose)]),
    ),
    loose,
  };
}
