/** Lenient accessors: code, states of many provider versions and APIs spell "nothing" in different ways. */
import { isBlank, isObject, type Json, type JsonObject } from "../base/json";

/**
 * A resource as Terraform's state spells it: snake case, and each nested block a list of objects. Declared, state
 * and live values all take this shape, so that one `fieldValue` reads all three.
 */
export type Attributes = Record<string, Json | undefined>;

/** Follows a dotted path, through the first of each list of blocks. */
export function at(attributes: Attributes | Json | undefined, path: string): Json | undefined {
  let value: unknown = attributes;
  for (const step of path.split(".")) {
    if (Array.isArray(value)) value = value[0];
    if (!isObject(value)) return undefined;
    value = value[step];
  }
  return value as Json | undefined;
}

export function items(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : value == null ? [] : [value];
}

export function blocks(value: Json | undefined): JsonObject[] {
  return items(value).filter(isObject);
}

export function strings(value: Json | undefined): string[] {
  return items(value).map(text).filter(Boolean);
}

export function text(value: Json | undefined): string {
  return value == null || typeof value === "object" ? "" : String(value);
}

export function record(value: Json | undefined): Record<string, string> {
  const entries = Object.entries(isObject(value) ? value : {}).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, text(item)]));
}

export function isTrue(value: Json | undefined): boolean {
  return value === true || value === "true";
}

/** Drops what is null, empty or undefined, at the top level only. */
export function compact(object: Attributes): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => !isBlank(value))) as JsonObject;
}

/** A nested block that is there only when the API returned its source. */
export function block<T>(source: T | null | undefined, shape: (source: T) => Attributes): JsonObject[] {
  return source == null ? [] : [compact(shape(source))];
}

export function blockEach<T>(sources: T[] | undefined, shape: (source: T) => Attributes): JsonObject[] {
  return (sources ?? []).flatMap((source) => block(source, shape));
}

export function lastSegment(value: Json | undefined): string {
  return text(value).split("/").at(-1) ?? "";
}
