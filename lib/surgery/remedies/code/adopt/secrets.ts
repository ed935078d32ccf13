/** Takes the secrets out of an imported resource's values. Terraform then has to ignore those arguments. */
import { isBlank, isObject, type Json, type JsonObject } from "../../../../base/json";
import type { ValuePath } from "../../../../code/hcl/types";
import { blocks, text } from "../../../../drift/attributes";
import type { BlockSchema } from "../../../../providers/types";
import { isSensitivePath } from "../../../../providers/values/marks";
import { looksSecret } from "../../../../secrets/mask";
import { isSecretName } from "../../../../secrets/secret-names";
import { blockSchemaOf, parseDocument } from "../write/live-value";

/** Stands where the provider insists on a value that cannot be written. */
export const STAND_IN = "kept-outside-terraform";

/** `hidden` has a top-level argument, or one key of the tags, for each secret. */
export function withoutSecretValues(
  type: string,
  resource: BlockSchema,
  values: JsonObject,
  known: string[],
): { values: JsonObject; hidden: ValuePath[] } {
  const hidden = new Map<string, ValuePath>();
  const hide = (path: ValuePath): [] => (hidden.set(path.join(), path), []);
  const looks = (field: string, live: Json): boolean =>
    looksSecret(type, { field, declared: null, state: null, live, cause: "cloud" }, known);

  function isSecret(path: (string | number)[], value: Json, siblings: JsonObject): boolean {
    if (isBlank(value) || typeof value === "boolean" || typeof value === "number") return false;
    if (isSensitivePath(resource, path)) return true;
    // As in a header, whose name and value are two arguments.
    if (path.length > 1 && path.at(-1) === "value" && isSecretName(text(siblings.name))) return true;
    if (path.includes("custom_header") && path.at(-1) === "value") return true;
    if (path[0] !== "container_definitions") return looks(path.join("."), value);
    return blocks(parseDocument(value)).some((container) => !isBlank(container.environment) || looks("", container));
  }

  function clean(schema: BlockSchema, object: JsonObject, outer: (string | number)[]): JsonObject {
    const entries = Object.entries(object).flatMap(([name, value]): [string, Json][] => {
      const [path, inner] = [[...outer, name], blockSchemaOf(schema, name)];
      if (inner && !schema.attributes[name]?.sensitive) {
        const each = (item: Json, ...step: number[]): Json =>
          isObject(item) ? clean(inner, item, [...path, ...step]) : item;
        return [[name, Array.isArray(value) ? value.map((item, index) => each(item, index)) : each(value)]];
      }
      if (outer.length === 0 && /^(tags|labels)$/.test(name) && isObject(value)) {
        const kept = Object.entries(value).flatMap((tag) =>
          looks(`${name}.${tag[0]}`, tag[1]) ? hide([name, tag[0]]) : [tag],
        );
        return [[name, Object.fromEntries(kept)]];
      }
      if (!isSecret(path, value, object)) return [[name, value]];
      hide([path[0]!]);
      return schema.attributes[name]?.required ? [[name, STAND_IN]] : [];
    });
    return Object.fromEntries(entries);
  }

  return { values: clean(resource, values, []), hidden: [...hidden.values()] };
}
