/** Values that a controller in the cloud keeps, and that are therefore no drift. */
import { isDeepStrictEqual } from "node:util";
import { childOf, isObject, type Json, jsonAt } from "../base/json";
import type { ValuePath } from "../code/hcl/types";
import { type Attributes, items } from "./attributes";

export interface ControlledValue {
  /** Into the planned values. For a new item, the last step is its place in the live list. */
  path: ValuePath;
  value: Json;
  /** The controller's name. */
  by: string;
  /** Set for an item that it added to a list: where that is in the live values. */
  addedAt?: ValuePath;
}

/** A plan or a configuration that leaves those values as they are. */
export function withControlled<Values extends Attributes>(values: Values, controlled: ControlledValue[] = []): Values {
  // New items go in last and from the inside out, because they move the indexes of the others.
  const rank = ({ addedAt, path }: ControlledValue): number => (addedAt ? 1 / path.length : 0);
  return controlled
    .toSorted((left, right) => rank(left) - rank(right))
    .reduce((result, one) => put(result, one.path, one), values as Json) as Values;
}

/** Live or stored values without the items that controllers added, so that the rest line up with the code's. */
export function withoutAddedItems<Values extends Attributes>(values: Values, controlled: ControlledValue[]): Values {
  const result = structuredClone(values);
  const places = controlled.flatMap(({ addedAt, value }) => {
    const list = addedAt && jsonAt(result as Json, addedAt.slice(0, -1));
    const item = addedAt && childOf(list, addedAt.at(-1)!);
    return Array.isArray(list) && isDeepStrictEqual(item, value) ? [{ list, item: item! }] : [];
  });
  for (const { list, item } of places) list.splice(list.indexOf(item), 1);
  return result;
}

function put(holder: Json | undefined, [step, ...rest]: ValuePath, controlled: ControlledValue): Json {
  if (step === undefined) return controlled.value;
  const inner = put(childOf(holder, step), rest, controlled);
  if (typeof step === "string") return { ...(isObject(holder) && holder), [step]: inner };
  return items(holder).toSpliced(step, controlled.addedAt && rest.length === 0 ? 0 : 1, inner);
}
