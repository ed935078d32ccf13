import type { Json } from "../../base/json";
import type { Kind, WantedChange } from "../../clouds";
import type { Attributes } from "../../drift/attributes";
import { fieldValue, findField, ruleOf } from "../../drift/field-values";

/** The value of a field as a report names it, such as `tags.Team`. */
export function liveValue(kind: Kind, live: Attributes, name: string): Json {
  const { field, key } = findField(kind, name)!;
  const value = fieldValue(field, live);
  return (key === undefined ? value : ruleOf(field, live).entries?.(value).get(key)) ?? null;
}

/** Whether the cloud has what the change wants. Of a set, only the items that the change names count. */
export function holds(kind: Kind, live: Attributes, { field: name, value, added, removed }: WantedChange): boolean {
  const { field, key } = findField(kind, name)!;
  const rule = ruleOf(field, live);
  const actual = liveValue(kind, live, name);
  if (key !== undefined) return actual === (value === null ? null : String(value));
  if (rule.name !== "set" || !(added || removed))
    return rule.same(value, actual) || rule.same(value, actual ?? field.default);
  const lacking = (items: Json[] = []) => rule.delta!(items, actual).removed.length;
  return lacking(added) === (added?.length ?? 0) && lacking(removed) === 0;
}

/** The change that leads back to `from`. */
export function reversed<Move extends WantedChange & { from: Json }>(move: Move): Move {
  return { ...move, value: move.from, added: move.removed, removed: move.added };
}
