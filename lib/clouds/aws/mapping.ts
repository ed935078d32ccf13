/** Between the API's replies and Terraform's attributes. */
import { isBlank, isObject, type Json, type JsonObject } from "../../base/json";
import { text, type Attributes } from "../../drift/attributes";
import type { Field } from "../../drift/field";

/** A field that is one member of the API's reply, under the same name as in the call that changes it. */
export type MappedField<Raw> = Field & { api?: keyof Raw & string };

/** The mapped fields' values. A member that the API leaves out has the provider's default. */
export function mapped<Raw>(fields: MappedField<Raw>[], raw: Raw): Attributes {
  const attributes: JsonObject = {};
  for (const field of fields) {
    if (!field.api) continue;
    const value = (raw[field.api] as Json | undefined) ?? field.default;
    if (value !== undefined) put(attributes, field.name.split("."), typed(value, field.default));
  }
  return attributes;
}

/** SQS, SNS and load balancers give every attribute as a string. */
function typed(value: Json, model: Json | undefined): Json {
  if (typeof value !== "string") return value;
  return typeof model === "number" ? Number(value) : typeof model === "boolean" ? value === "true" : value;
}

function put(target: JsonObject, [name, ...rest]: string[], value: Json) {
  if (rest.length === 0) target[name!] = value;
  else put(((target[name!] ??= [{}]) as JsonObject[])[0]!, rest, value);
}

/** For attributes that are optional and computed, where the provider reads an empty or zero value as unset. */
export function unsetIfEmpty(value: Json | undefined): Json | undefined {
  return isBlank(value) || value === 0 ? undefined : value;
}

/** For a number that a call need not name when it is the API's default. */
export function unlessDefault(value: Json | undefined, byDefault: number): number | undefined {
  return Number(value) && Number(value) !== byDefault ? Number(value) : undefined;
}

export function lowerCase(value: Json | undefined): Json | undefined {
  return text(value).toLowerCase() || undefined;
}

export function upperCase(value: Json | undefined): Json | undefined {
  return text(value).toUpperCase() || undefined;
}

/** A policy or another JSON document, as the text that an API takes. */
export function documentText(value: Json | undefined): string {
  return isObject(value) ? JSON.stringify(value) : text(value);
}

/** IPv6 ranges have many spellings, and AWS answers in the shortest. */
export function cidr(value: Json | undefined): string {
  const [address = "", bits] = text(value).split("/");
  const url = `http://[${address}]`;
  return bits && URL.canParse(url) ? `${new URL(url).hostname.slice(1, -1)}/${bits}` : text(value);
}

/** An API reply kept for calls that replace the whole object. */
export function plain(raw: object): JsonObject {
  return JSON.parse(JSON.stringify(raw)) as JsonObject;
}

export const REPLACES = "changing it replaces the resource";
