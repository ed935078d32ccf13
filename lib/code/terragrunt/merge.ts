import type { Host } from "../hcl/eval/expressions/scope";
import { FUNCTIONS } from "../hcl/eval/functions";
import { itemsOf } from "../hcl/eval/values/access";
import { elementOf, shapedBy } from "../hcl/eval/values/provenance";
import { isMapping, isSequence, mapping, sequence, spoiledBy, type Value } from "../hcl/eval/values/value";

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
