/** The blocks that a group's rules, or a table's routes, should be. Items that other resources own stay out. */
import { isObject, type Json, type JsonObject } from "../../../../base/json";
import { items } from "../../../../drift/attributes";
import type { Difference } from "../../../../drift/difference";
import type { Field } from "../../../../drift/field";
import { fieldValue } from "../../../../drift/field-values";
import { canonical } from "../../../../drift/rules";

export function wantedBlocks(
  field: Field,
  declared: Json[],
  { added = [], removed = [] }: Difference,
  id: Json,
): Json[] {
  const [come, gone] = [new Set(added.map(canonical)), new Set(removed.map(canonical))];
  const itemsOf = (block: Json): string[] => items(fieldValue(field, { id, [field.name]: [block] })).map(canonical);
  const newBlocks = field.asBlocks!(added);

  function edited(block: JsonObject): JsonObject {
    const own = itemsOf(block);
    const leavesOnlyWithGone = (rest: JsonObject): boolean => {
      const lost = own.filter((item) => !itemsOf({ ...block, ...rest }).includes(item));
      return lost.length > 0 && lost.every((item) => gone.has(item));
    };
    const entries = Object.entries(block).map(([key, list]): [string, Json] => {
      if (!Array.isArray(list)) return [key, list === true && leavesOnlyWithGone({ [key]: false }) ? null : list];
      const kept = list.filter((entry) => !leavesOnlyWithGone({ [key]: list.filter((other) => other !== entry) }));
      // A refresh gathers what is left of a block with what has joined it, and Terraform would plan to split them.
      const joined = newBlocks
        .flatMap((other) => items(other[key]))
        .filter((entry) => itemsOf({ ...block, [key]: [entry] }).some((item) => come.has(item)));
      return [key, kept.length === list.length ? list : [...kept, ...new Set(joined)]];
    });
    return Object.fromEntries(entries);
  }

  const kept = declared
    .filter((block) => itemsOf(block).some((item) => !gone.has(item)) || itemsOf(block).length === 0)
    .map((block) => (isObject(block) ? edited(block) : block));
  const present = new Set(kept.flatMap(itemsOf));
  return [...kept, ...field.asBlocks!(added.filter((item) => !present.has(canonical(item))))];
}
