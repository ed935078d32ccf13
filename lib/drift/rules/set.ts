import { isBlank, type Json } from "../../base/json";
import { canonical } from "./canonical";

export function setDelta(expected: Json | undefined, actual: Json | undefined): { added: Json[]; removed: Json[] } {
  const [left, right] = [members(expected), members(actual)];
  return { added: only(right, left), removed: only(left, right) };
}

function members(value: Json | undefined): Map<string, Json> {
  const list = Array.isArray(value) ? value : isBlank(value) ? [] : [value ?? null];
  return new Map(list.map((item) => [canonical(item), item]));
}

function only(these: Map<string, Json>, those: Map<string, Json>): Json[] {
  return [...these].filter(([key]) => !those.has(key)).map(([, item]) => item);
}
