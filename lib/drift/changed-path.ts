/** Finds, in a value as the code writes it, the part that the cloud changed. */
import { isBlank, isObject, type Json } from "../base/json";
import type { ValuePath } from "../code/hcl/types";
import { items } from "./attributes";

type Value = Json | undefined;

/**
 * `before` and `after` are in the compared form, which may order, split and fill in items differently from `written`.
 * So items are matched by what they hold. The path ends at the collection when it only gained something.
 */
export function changedPath(written: Value, before: Value, after: Value): ValuePath {
  if (Array.isArray(written)) {
    const [gone] = onlyIn(before, after);
    const index = gone === undefined ? -1 : mostAlike(written, gone);
    if (index < 0) return [];
    const come = onlyIn(after, before);
    return [index, ...changedPath(written[index], gone, come[mostAlike(come, gone, 0.5)])];
  }
  const [was, is] = [items(before)[0], items(after)[0]];
  if (!isObject(written) || !isObject(was)) return [];
  if (!isObject(is)) {
    // One block may stand for several items, as a rule does for each of its ranges.
    const list = Object.keys(was).find(
      (key) => Array.isArray(written[key]) && written[key].length > items(was[key]).length,
    );
    return list === undefined ? [] : [list, ...changedPath(written[list], was[list], undefined)];
  }
  const changed = Object.keys({ ...was, ...is }).filter((key) => !isSame(was[key], is[key]));
  const key = changed.find((name) => !isBlank(written[name])) ?? changed[0];
  return key === undefined ? [] : [key, ...changedPath(written[key], was[key], is[key])];
}

/** Each plain value with the keys that lead to it. Order, a list of one and a provider's zero values do not count. */
function leavesOf(value: Value, keys = ""): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, keys));
  if (isObject(value)) return Object.entries(value).flatMap(([key, member]) => leavesOf(member, `${keys}.${key}`));
  return value || keys === "" ? [`${keys}=${String(value ?? "")}`] : [];
}

const signature = (value: Value): string => JSON.stringify(leavesOf(value).sort());

function isSame(left: Value, right: Value): boolean {
  return signature({ it: left ?? null }) === signature({ it: right ?? null });
}

function onlyIn(these: Value, those: Value): Json[] {
  const others = new Set(items(those).map(signature));
  return items(these).filter((item) => !others.has(signature(item)));
}

/** The index of the candidate that holds most of `sought`, and at least that share of it; -1 when none does. */
function mostAlike(candidates: Json[], sought: Value, share = 0): number {
  const wanted = new Set(leavesOf(sought));
  const scores = candidates.map((candidate) => new Set(leavesOf(candidate).filter((leaf) => wanted.has(leaf))).size);
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  return best > 0 && best >= wanted.size * share ? scores.indexOf(best) : -1;
}
