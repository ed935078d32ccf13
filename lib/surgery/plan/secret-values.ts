import { isObject, type Json } from "../../base/json";
import type { Adoption } from "../../clouds";
import type { Attributes } from "../../drift/attributes";
import { looksSecret } from "../../secrets/mask";
import { printKey } from "../../terraform/address";

/** What a scan would mask for its name or its text. A map of tags is judged key by key. */
export function secretLooking(
  type: string,
  attributes: Attributes,
  known: string[],
): { name: string; key?: string; value: Json }[] {
  const parts = Object.entries(attributes).flatMap(
    ([name, value = null]): { name: string; key?: string; value: Json }[] =>
      /^(tags|tags_all|labels)$/.test(name) && isObject(value)
        ? Object.entries(value).map(([key, item]) => ({ name, key, value: item }))
        : [{ name, value }],
  );
  return parts.filter(({ name, key, value }) => {
    const field = key === undefined ? name : `${name}.${key}`;
    const hasText = typeof value === "string" || (typeof value === "object" && value !== null);
    return hasText && looksSecret(type, { field, declared: null, state: null, live: value, cause: "cloud" }, known);
  });
}

/** A kind leaves out what is always secret. This leaves out what someone has put where no secret belongs. */
export function withoutSecrets(adoption: Adoption, known: string[]): Adoption {
  const body = structuredClone(adoption.body);
  const found = secretLooking(adoption.type, body, known).filter(({ name }) => !adoption.ignoreChanges.includes(name));
  for (const { name, key } of found) {
    if (key === undefined) delete body[name];
    else delete (body[name] as Record<string, Json>)[key];
  }
  return {
    ...adoption,
    body,
    ignoreChanges: [...adoption.ignoreChanges, ...found.map(({ name, key }) => name + printKey(key))],
  };
}
