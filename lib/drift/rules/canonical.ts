import { isBlank, type Json } from "../../base/json";

/** Text that is equal for equal values: keys sorted, empty members dropped, numbers and booleans as strings. */
export function canonical(value: Json | undefined): string {
  if (value == null) return "null";
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (typeof value !== "object") return JSON.stringify(String(value));
  const members = Object.keys(value)
    .filter((key) => !isBlank(value[key]))
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${members.join(",")}}`;
}
