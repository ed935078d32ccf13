/** Values that a controller in the cloud keeps, and that are therefore no drift. */
import { childOf, isObject, type Json } from "../base/json";
import type { ValuePath } from "../code/hcl/types";
import { type Attributes, items } from "./attributes";

export interface ControlledValue {
  /** Into the planned values. For a new item, the last step is its place in the live list. */
  path: ValuePath;
  value: Json;
  /** The controller's name. */
  by: string;
  isNewItem?: boolean;
}

/** A plan or a configuration that leaves those values as they are. */
export function withControlled<Values extends Attributes>(values: Values, controlled: ControlledValue[] = []): Values {
  // New items go in last and from the inside out, because they move the indexes of the others.
  const rank = ({ isNewItem, path }: ControlledValue): number => (isNewItem ? 1 / path.length : 0);
  return controlled
    .toSorted((left, right) => rank(left) - rank(right))
    .reduce((result, one) => put(result, one.path, one), values as Json) as Values;
}

function put(holder: Json | undefined, [step, ...rest]: ValuePath, controlled: ControlledValue): Json {
  if (step === undefined) return controlled.value;
  const inner = put(childOf(holder, step), rest, controlled);
  if (typeof step === "string") return { ...(isObject(holder) && holder), [step]: inner };
  return items(holder).toSpliced(step, controlled.isNewItem && rest.length === 0 ? 0 : 1, inner);
}
