import { itemsOf } from "../hcl/access";
import { FUNCTIONS } from "../hcl/functions";
import { elementOf, shapedBy } from "../hcl/provenance";
import type { Host } from "../hcl/scope";
import { isMapping, isSequence, mapping, sequence, spoiledBy, type Value } from "../hcl/value";

/** An included file's value under the including file's. */
export function mergeIncluded(parent: Value, child: Value, isDeep: boolean, host: Host): Value {
  return isDeep ? mergeDeep(parent, child) : FUNCTIONS.get("merge")!([parent, child], host);
}

/** Maps merge and lists concatenate. */
function mergeDeep(parent: Value, child: Value): Value {
  const both = [parent, child];
  if (isSequence(parent) && isSequence(child))
    return sequence("tuple", [...itemsOf(parent), ...itemsOf(child)], shapedBy(both));
  if (parent.kind === "unknown" && (isSequence(child) || isMapping(child))) {
    const scalars = isMapping(child) ? [...child.entries].filter(([, entry]) => "value" in entry) : [];
    return { ...spoiledBy(both), partial: new Map(scalars.map(([key, entry]) => [key, elementOf(child, entry)])) };
  }
  if (child.kind === "unknown") return spoiledBy([child]);
  if (!isMapping(parent) || !isMapping(child)) return child;
  const entries = new Map([...parent.entries].map(([key, entry]) => [key, elementOf(parent, entry)]));
  for (const [key, entry] of child.entries) {
    const [above, own] = [entries.get(key), elementOf(child, entry)];
    entries.set(key, above ? mergeDeep(above, own) : own);
  }
  return mapping("object", entries, shapedBy(both, true));
}
