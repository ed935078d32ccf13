/** The one place where values are masked. Nothing reaches a report but through `maskChange`. */
import { childOf, type Json } from "../base/json";
import { SEVERITIES, severityOf } from "../report/severity";
import { type FieldChange, MASK, type ResourceResult } from "../report/types";
import { isSecretAttribute, isSecretName } from "./secret-names";

/** Shorter secrets would match ordinary words. */
const MIN_SECRET_LENGTH = 8;
const URL_WITH_PASSWORD = /\b[a-z][a-z0-9+.-]{0,30}:\/\/[^\s/:@]{0,256}:[^\s/@]{1,256}@/i;

/** Keeps the severity, so that a port opened to the world is critical even beside a secret range. */
export function maskChange(resource: ResourceResult, change: FieldChange): FieldChange {
  if (!change.sensitive) return change;
  const { added: _added, removed: _removed, ...rest } = change;
  const mask = (value: Json): Json => (value === null ? null : MASK);
  const masked = { ...rest, declared: mask(change.declared), state: mask(change.state), live: mask(change.live) };
  const [rating, apparent] = [severityOf(resource, change), severityOf(resource, masked)];
  return SEVERITIES.indexOf(rating.severity) > SEVERITIES.indexOf(apparent.severity) ? { ...masked, rating } : masked;
}

/** For a result that comes from outside, which may have been masked by an older release or not at all. */
export function maskAgain(resource: ResourceResult): ResourceResult {
  const again = (change: FieldChange): FieldChange =>
    maskChange(resource, looksSecret(resource.type, change, []) ? { ...change, sensitive: true } : change);
  const { changes, ignored } = resource;
  return { ...resource, changes: changes.map(again), ...(ignored && { ignored: ignored.map(again) }) };
}

/** The strings within secret values that are long enough to be looked for elsewhere. */
export function secretTexts(values: Json[], minLength = MIN_SECRET_LENGTH): string[] {
  return [...new Set(leaves(values))].filter((text) => text.length >= minLength);
}

/** Terraform's marks are incomplete, so a field's name and a value's text count as well. */
export function looksSecret(type: string, difference: FieldChange, secrets: string[]): boolean {
  const path = difference.field.split(/[.[\]]+/).filter(Boolean);
  if (
    isSecretAttribute(
      type,
      path.map((step) => (/^\d+$/.test(step) ? Number(step) : step)),
    )
  )
    return true;
  const values = [difference.declared, difference.state, difference.live];
  const texts = values.flatMap(leaves);
  if (texts.length > 0 && isSecretName(path.at(-1) ?? "")) return true;
  return (
    values.some(hasSecretKey) ||
    (type.startsWith("kubernetes_") && values.some((value) => hasVariables(value, path.at(-1)))) ||
    texts.some((text) => URL_WITH_PASSWORD.test(text) || secrets.some((secret) => text.includes(secret)))
  );
}

/** For messages that come from other programs. */
export function maskText(text: string, secrets: string[]): string {
  const longestFirst = secrets.toSorted((left, right) => right.length - left.length);
  return longestFirst.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

function hasSecretKey(value: Json): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(
    ([key, item]) => (typeof item === "string" && item !== "" && isSecretName(key)) || hasSecretKey(item),
  );
}

/** A container's variable is masked as a field of its own, so it must be inside a longer list too. */
function hasVariables(value: Json, name?: string): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (name === "env" && Array.isArray(value)) return value.some((item) => childOf(item, "value"));
  return Object.entries(value).some(([key, item]) => hasVariables(item, key));
}

function leaves(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leaves) : [];
}
