/** A resource's configuration as the code gives it, with the state standing in wherever a value is unknown. */
import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import type { DeclaredBody, ValuePath } from "../../code/hcl/types";
import { items } from "../../drift/attributes";
import type { OwnPlan } from "../../drift/compare-plan";
import { fits } from "../../drift/planned-origin";

export interface DeclaredConfig extends Pick<OwnPlan, "standIns"> {
  config: JsonObject;
}

/** `stored` must hold only what a configuration may set. */
export function declaredConfig(body: DeclaredBody, stored: JsonObject): DeclaredConfig {
  const standIns: OwnPlan["standIns"] = [];

  function valueAt(path: ValuePath, held: Json | undefined): Json {
    const declared = body.get(path);
    if (declared.status !== "unknown") return declared.status === "known" ? declared.value : null;
    const standIn = (at: ValuePath, value: Json = null): Json => {
      standIns.push({ path: at, reason: declared.reason });
      return value;
    };
    const { keys, complete } = body.keys(path);
    if (keys.length === 0) return standIn(path, held);
    if (typeof keys[0] === "number") {
      // The code gives every block as a list, but the path into a lone block has no index.
      if (isObject(held) && keys.length === 1) return objectAt(path, body.keys([...path, 0]).keys, held);
      const counterparts = pairItems(body, path, keys.length, items(held));
      return keys.map((key, index) => valueAt([...path, key], counterparts[index])).filter((item) => item !== null);
    }
    const others = complete || !isObject(held) ? [] : Object.keys(held).filter((key) => !keys.includes(key));
    return {
      ...objectAt(path, keys, held),
      ...Object.fromEntries(others.map((key) => [key, standIn([...path, key], childOf(held, key))])),
    };
  }

  function objectAt(path: ValuePath, keys: ValuePath, held: Json | undefined): JsonObject {
    return Object.fromEntries(keys.map((key) => [key, valueAt([...path, key], childOf(held, key))]));
  }

  const config = valueAt([], stored);
  return { config: isObject(config) ? config : {}, standIns };
}

/** The state keeps a set in its own order, so each declared item takes the stored one that is most like it. */
function pairItems(body: DeclaredBody, path: ValuePath, count: number, stored: Json[]): (Json | undefined)[] {
  const pairs = Array.from({ length: count }, (_, index) =>
    stored.map((item, at) => ({ index, at, score: likeness(body, [...path, index], item) + (index === at ? 0.5 : 0) })),
  );
  const counterparts = new Map<number, Json>();
  const taken = new Set<number>();
  for (const { index, at } of pairs.flat().sort((left, right) => right.score - left.score)) {
    if (counterparts.has(index) || taken.has(at)) continue;
    counterparts.set(index, stored[at]!);
    taken.add(at);
  }
  return pairs.map((_, index) => counterparts.get(index));
}

/** The known values that the stored item shares, less those that it does not. */
function likeness(body: DeclaredBody, path: ValuePath, stored: Json | undefined): number {
  const declared = body.get(path);
  if (declared.status === "unset") return 0;
  if (declared.status === "known" && !isObject(declared.value)) return fits(declared.value, stored) ? 1 : -1;
  return body
    .keys(path)
    .keys.reduce<number>((sum, key) => sum + likeness(body, [...path, key], childOf(stored, key)), 0);
}
