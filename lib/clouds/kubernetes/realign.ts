/**
 * The provider fills in what the code leaves out of a list's item from the live item at the same index. After a sidecar
 * is injected at the front, it plans the sidecar's limits and pull policy for the code's own container.
 */
import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import type { ValuePath } from "../../code/hcl/types";
import type { Attributes } from "../../drift/attributes";
import { fieldName } from "../../drift/compare-plan";
import type { ControlledValue } from "../../drift/controlled";

/** What the provider leaves to the cluster when the code does not set it. In a manifest, that is everything. */
const LEFT_TO_CLUSTER =
  /^manifest\.|container\.(image_pull_policy|termination_message_policy|resources(\.(limits|requests))?)$|\.port\.(node|target)_port$/;

/** `planned`, with those values taken from each item's own counterpart. `live` is without the added items. */
export function realigned(
  planned: Attributes,
  live: Attributes,
  controlled: ControlledValue[],
  isSetByCode: (path: ValuePath) => boolean,
): Attributes {
  const lists = controlled.flatMap(({ path, addedAt }) => (addedAt ? `${fieldName(path)}.` : []));

  function walk(path: ValuePath, wanted: Json | undefined, found: Json | undefined): Json | undefined {
    const field = fieldName(path);
    const isInItem = lists.some((list) => field.startsWith(list));
    if (isInItem && LEFT_TO_CLUSTER.test(field) && !isSetByCode(path)) return found;
    const into = (step: string | number) => walk([...path, step], childOf(wanted, step), childOf(found, step));
    if (Array.isArray(wanted)) return wanted.map((item, index) => into(index) ?? item);
    if (!isObject(wanted) || !isObject(found)) return wanted;
    const entries = Object.keys({ ...wanted, ...found }).map((key) => [key, into(key)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
  }

  return lists.length > 0 ? (walk([], planned as Json, live as Json) as Attributes) : planned;
}
