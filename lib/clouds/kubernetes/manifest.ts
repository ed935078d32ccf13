/**
 * A `kubernetes_manifest` is declared in `manifest`, and read and planned in `object`. Compared under the name that the
 * code uses, a difference has its line, and Accept and Revert work as for any argument.
 */
import { isObject, type Json, jsonAt, type JsonObject } from "../../base/json";
import type { ValuePath } from "../../code/hcl/types";
import { at, type Attributes, blocks } from "../../drift/attributes";

export const MANIFEST = "kubernetes_manifest";

export function asManifest<Values extends Attributes>(values: Values): Values {
  return isObject(values.object) ? { ...values, manifest: withoutNulls(values.object), object: null } : values;
}

export function asManifestPath(path: ValuePath): ValuePath {
  return path[0] === "object" ? ["manifest", ...path.slice(1)] : path;
}

interface Planned {
  planned: Attributes;
  unknownPaths: ValuePath[];
  replacePaths: ValuePath[];
}

/** `live` is already a manifest. The provider leaves changed labels unknown, though the code says what they will be. */
export function asManifestPlan<Plan extends Planned>(plan: Plan, live: Attributes): Plan {
  const valueAt = (values: Attributes, path: ValuePath) => jsonAt(values as Json, path);
  const planned = structuredClone(asManifest(plan.planned));
  const unknownPaths = plan.unknownPaths.map(asManifestPath).filter((path) => {
    const [declared, holder] = [valueAt(plan.planned, path), valueAt(planned, path.slice(0, -1))];
    if (path[1] !== "metadata" || !isObject(declared) || !isObject(holder)) return true;
    holder[path.at(-1)!] = { ...blocks(valueAt(live, path))[0], ...declared };
    return false;
  });
  return { ...plan, planned, unknownPaths, replacePaths: plan.replacePaths.map(asManifestPath) };
}

/** The provider marks nothing in a manifest as sensitive. */
export function secretPathsOf(values: Attributes): ValuePath[] {
  const paths = [["data"], ["stringData"], ["metadata", "annotations"]];
  return at(values, "manifest.kind") === "Secret" ? paths.map((path) => ["manifest", ...path]) : [];
}

/** Whoever changed a field now owns it, and the API server gives it back only to an apply that insists. */
export function takingOwnership(config: JsonObject): JsonObject {
  return { ...config, field_manager: [{ ...blocks(config.field_manager)[0], force_conflicts: true }] };
}

/** The provider spells out every field of the kind's schema. */
function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const kept = withoutNulls(item);
    const wasEmptied = isObject(item) && Object.keys(item).length > 0 && Object.keys(kept!).length === 0;
    return kept === null || wasEmptied ? [] : [[key, kept] as const];
  });
  return Object.fromEntries(entries);
}
