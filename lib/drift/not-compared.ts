import type { DeclaredResource, ValuePath } from "../code/hcl/types";
import type { Subject } from "./compare";
import { attributesOf } from "./field-values";

/**
 * The arguments that the code sets and a scan did not compare. It leaves out what `ignore_changes` covers, and the
 * argument that holds `id`, by which the resource was found.
 */
export function argumentsNotCompared(
  declared: DeclaredResource,
  { kind, state }: Pick<Subject, "kind" | "state">,
  compared: string[],
  id: string | undefined,
): string[] {
  const fields = kind.fields.filter(({ name, take }) => take && compared.includes(name));
  const covered = new Set([...compared, ...fields.flatMap((field) => attributesOf(field).slice(1)), "timeouts"]);

  function under(path: ValuePath, prefix: string): string[] {
    return declared.keys(path).keys.flatMap((key) => {
      const [name, inner] = [prefix + key, [...path, key]];
      if (covered.has(name) || declared.ignores(inner)) return [];
      const value = declared.get(inner);
      if (value.status === "unset" || (id !== undefined && state[name] === id)) return [];
      if (value.status === "known" && Array.isArray(value.value) && value.value.length === 0) return [];
      const isPartlyCompared = compared.some((field) => field.startsWith(`${name}.`));
      if (!isPartlyCompared) return [name];
      return under(declared.keys(inner).keys[0] === 0 ? [...inner, 0] : inner, `${name}.`);
    });
  }
  return under([], "");
}
