import { childOf, isObject, type Json } from "../../base/json";
import type { ValueType } from "../types";
import { childType, kindOf, resolveDynamic } from "./value-types";

/** A text that two values of a type share exactly when they are equal. Both must already be of that type. */
export function valueKey(wrapped: Json, declared: ValueType): string {
  const { value, type } = resolveDynamic(wrapped, declared);
  if (value === null) return "null";
  const tag = declared === "dynamic" ? kindOf(type) : "";
  const keyAt = (step: string | number): string =>
    valueKey(childOf(value, step) ?? null, childType(type, step) ?? "dynamic");
  if (Array.isArray(value)) {
    const items = value.map((_, index) => keyAt(index));
    return `${tag}[${(kindOf(type) === "set" ? [...new Set(items)].sort() : items).join()}]`;
  }
  if (!isObject(value)) return tag + JSON.stringify(value);
  // An object's absent attribute is null, whereas a map's null item is an item.
  const names = Object.keys(value).filter((name) => kindOf(type) !== "object" || value[name] !== null);
  return `${tag}{${names
    .sort()
    .map((name) => `${JSON.stringify(name)}:${keyAt(name)}`)
    .join()}}`;
}

/** As in Terraform: a set has no order, and null differs from empty. */
export function equalValues(left: Json, right: Json, type: ValueType): boolean {
  if (left === right) return true;
  if (typeof left !== "object" && typeof right !== "object") return false;
  return valueKey(left, type) === valueKey(right, type);
}

export function distinctValues(items: Json[], type: ValueType): Json[] {
  return items.length < 2 ? items : [...new Map(items.map((item) => [valueKey(item, type), item])).values()];
}
