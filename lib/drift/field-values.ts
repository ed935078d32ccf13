/** Pure helpers that read a kind's fields from Terraform-shaped attributes. */
import { type Json, isObject } from "../base/json";
import type { DeclaredResource } from "../code/hcl/types";
import { at, items, type Attributes } from "./attributes";
import type { Claim, Field, FieldSet } from "./field";
import { RULES, canonical, type Rule } from "./rules";

/** `undefined` means unset: absent or null. Unset tags are those of `tags_all`, else `tags`. */
export function fieldValue(field: Field, attributes: Attributes): Json | undefined {
  const value = at(attributes, field.name);
  return (field.take ? field.take(value, attributes) : value) ?? undefined;
}

/** The top-level attributes that a field's value comes from, its own first. */
export function attributesOf(field: Field): string[] {
  return [field.name.split(".")[0]!, ...(field.alsoReads ?? [])];
}

export function ruleOf(field: Field, expected: Attributes): Rule {
  return RULES[typeof field.rule === "function" ? field.rule(expected) : (field.rule ?? "exact")];
}

/** Leaves out fields that do not apply, and those that the provider which wrote this state does not have. */
export function comparedFields(kind: FieldSet, state: Attributes, declared?: DeclaredResource): Field[] {
  return kind.fields.filter(
    (field) => attributesOf(field).some((name) => name in state) && (field.when?.(state, declared) ?? true),
  );
}

/** Finds the field behind a report's name for a change: `tags.Team` is the key `Team` of `tags`. */
export function findField(kind: FieldSet, name: string): { field: Field; key?: string } | undefined {
  const exact = kind.fields.find((field) => field.name === name);
  if (exact) return { field: exact };
  const field = kind.fields.find((candidate) => name.startsWith(`${candidate.name}.`));
  return field && { field, key: name.slice(field.name.length + 1) };
}

export function isWhollyClaimed(field: Field, claims: Claim[]): boolean {
  return claims.some((claim) => claim.field === field.name && !claim.items);
}

/** Takes out of a state or live value what other resources own, except what `declared` holds too. */
export function withoutClaimed(
  field: Field,
  value: Json | undefined,
  claims: Claim[],
  declared?: Json,
): Json | undefined {
  const claimed = claims.flatMap((claim) => (claim.field === field.name ? (claim.items ?? []) : []));
  if (claimed.length === 0) return value;
  if (isObject(value)) {
    const isOwn = (key: string) => !claimed.includes(key) || (isObject(declared) && Object.hasOwn(declared, key));
    return Object.fromEntries(Object.entries(value).filter(([key]) => isOwn(key)));
  }
  if (!Array.isArray(value)) return value;
  const keyOf = field.itemKey ?? canonical;
  const theirs = new Set(claimed.map(keyOf));
  for (const item of items(declared)) theirs.delete(keyOf(item));
  return value.filter((item) => !theirs.has(keyOf(item)));
}
