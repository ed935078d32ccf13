export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type JsonObject = { [key: string]: Json };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Null, "", [] or {}. `false` and 0 are values. */
export function isBlank(value: unknown): boolean {
  return value == null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
}

/** One step into an object or a list; undefined where there is no such step. */
export function childOf(value: Json | undefined, step: string | number): Json | undefined {
  return typeof value === "object" && value !== null && Object.hasOwn(value, step)
    ? (value as JsonObject)[step]
    : undefined;
}

export function jsonAt(value: Json | undefined, path: readonly (string | number)[]): Json | undefined {
  return path.reduce(childOf, value);
}
