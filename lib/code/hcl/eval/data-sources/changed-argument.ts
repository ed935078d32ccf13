/** The state keeps a data source's arguments beside its answer, which shows whether the answer is to today's question. */
import { isDeepStrictEqual } from "node:util";
import { isObject, type Json, jsonAt } from "../../../../base/json";
import { parseNumber } from "../../syntax/number";
import { elementOf } from "../values/provenance";
import { isMapping, isOutdated, isSequence, nothing, unknownIn, type Mapping, type Value } from "../values/value";

/** Providers store the long form of a name that was given short. */
const LONG_NAME = /^(https:|arn:|\/hostedzone\/|\/subscriptions\/|(projects|organizations|folders|billingAccounts)\/)/;

/** Whether the provider may have put a stored value there itself, when the code leaves that argument out. */
export type IsFilledIn = (name: string, stored: Json) => boolean;

/** The first argument that surely differs from the stored one. What is unknown proves nothing. */
export function changedArgument(
  body: Mapping,
  stored: Json,
  isFilledIn: IsFilledIn = (name) => name !== "filter",
): { name: string; part: Value } | undefined {
  for (const [name, value] of body.entries) {
    const part = changedPart(value, jsonAt(stored, [name]), isFilledIn);
    if (part) return { name, part };
  }
  const name = droppedArgument(body, stored, isFilledIn);
  return name === undefined ? undefined : { name, part: body.entries.get(name) ?? nothing() };
}

function droppedArgument(body: Mapping, stored: Json | undefined, isFilledIn: IsFilledIn): string | undefined {
  return Object.entries(isObject(stored) ? stored : {}).find(([name, kept]) => {
    const value = body.entries.get(name);
    const isUnset = !value || value.kind === "null" || (isSequence(value) && value.items.length === 0);
    return isUnset && [kept].flat().some(Boolean) && !isFilledIn(name, kept);
  })?.[0];
}

function changedPart(value: Value, stored: Json | undefined, isFilledIn: IsFilledIn): Value | undefined {
  const spoiled = unknownIn(value);
  if (spoiled && isOutdated(spoiled.reason)) return spoiled;
  if (stored === undefined || value.kind === "null") return undefined;
  if (isMapping(value) || value.kind === "unknown") {
    // A provider adds to a map what it finds, such as the other tags of a VPC.
    const object = Array.isArray(stored) ? stored[0] : stored;
    const absent = isMapping(value) && value.isBody && isObject(object) ? undefined : null;
    for (const [key, entry] of isMapping(value) ? value.entries : (value.partial ?? [])) {
      const other = jsonAt(object, [key]);
      const part = changedPart(elementOf(value, entry), other === undefined ? absent : other, isFilledIn);
      if (part) return part;
    }
    return isMapping(value) && value.isBody && droppedArgument(value, object, isFilledIn) ? value : undefined;
  }
  if (!isSequence(value)) return isSameScalar(String(value.value), stored) ? undefined : value;

  // The state may hold a set, in another order and without repeats.
  const [items, others] = [value.items.filter(({ kind }) => kind !== "null"), [stored ?? []].flat()];
  const matches = (item: Value, other: Json) => !changedPart(item, other, isFilledIn);
  const isSet = (item: Value) => item.kind !== "unknown" && (item.kind !== "string" || item.value !== "");
  const stray = items.find((item) => isSet(item) && !others.some((other) => matches(item, other)));
  if (stray) return elementOf(value, (others.length === 1 && changedPart(stray, others[0], isFilledIn)) || stray);
  const hasLost =
    others.length > value.items.length || others.some((other) => other && !items.some((item) => matches(item, other)));
  return items.length > 0 && hasLost ? value : undefined;
}

function isSameScalar(declared: string, stored: Json): boolean {
  if (stored === null || stored === "") return ["", "false", "0"].includes(declared);
  if (declared === "" || typeof stored === "object") return true;
  if (typeof stored === "number") return !!parseNumber(declared)?.eq(stored);
  const [given, kept] = [declared, String(stored)].map((name) => name.replace(/\r|\.$/g, "")) as [string, string];
  const isShortFor = (short: string, long: string) =>
    LONG_NAME.test(long) && (long.endsWith(`/${short}`) || long.endsWith(`:${short}`));
  return (
    given === kept ||
    given.toLowerCase().replaceAll(" ", "") === kept ||
    isShortFor(given, kept) ||
    isShortFor(kept, given) ||
    isSameJson(given, kept)
  );
}

export function isSameJson(left: string, right: string): boolean {
  try {
    return isDeepStrictEqual(JSON.parse(left), JSON.parse(right));
  } catch {
    return false;
  }
}
