/**
 * When one item of a set changes, a provider plans them all in the code's spelling, such as `tcp` where the cloud says
 * `6`. Those must not be reported along with the change.
 */
import { isObject, type Json, type JsonObject } from "../../base/json";
import { items } from "../../drift/attributes";
import { RULES } from "../../drift/rules";
import type { BlockSchema } from "../../providers/types";
import { kindOf } from "../../providers/values/value-types";

const MAX_TRIALS = 50;

/** What the provider would make of one argument, if the code gave it this value. */
type Trial = (name: string, value: Json) => Promise<Json | undefined>;

/** `planned`, with the cloud's text wherever the provider plans no change for that text alone. */
export async function respelled(
  schema: BlockSchema,
  planned: JsonObject,
  live: JsonObject,
  trial: Trial,
): Promise<JsonObject> {
  let trials = 0;

  async function respell(name: string, item: JsonObject): Promise<JsonObject> {
    const found = items(live[name]).filter(isObject);
    const shared = (other: JsonObject): number =>
      Object.keys(item).filter((key) => RULES.exact.same(item[key], other[key])).length;
    const [nearest] = found.toSorted((left, right) => shared(right) - shared(left));
    const result = { ...item };
    for (const [key, text] of Object.entries(item)) {
      const theirs = nearest?.[key];
      if (!text || typeof text !== "string" || typeof theirs !== "string" || text === theirs) continue;
      if (++trials > MAX_TRIALS) break;
      const edited = found.map((other) => (other === nearest ? { ...other, [key]: text } : other));
      if (RULES.set.same(await trial(name, edited), found)) result[key] = theirs;
    }
    return result;
  }

  const result = { ...planned };
  for (const [name, value] of Object.entries(planned)) {
    if (!isSet(schema, name) || !Array.isArray(value) || RULES.set.same(value, live[name])) continue;
    result[name] = await Promise.all(value.map((item) => (isObject(item) ? respell(name, item) : item)));
  }
  return result;
}

function isSet({ attributes, blocks }: BlockSchema, name: string): boolean {
  return (attributes[name] ? kindOf(attributes[name].type) : blocks[name]?.nesting) === "set";
}
