import { isRounded } from "../../syntax/number";
import { marked, type Provenance } from "./provenance";
import {
  compareText,
  isMapping,
  isSequence,
  sequence,
  sortedKeys,
  spoiledBy,
  Undecidable,
  unknownIn,
  deepMarks,
  type Value,
} from "./value";

/** Terraform's `==` on known values: a list never equals a tuple, nor 1 equal "1". */
export function equals(a: Value, b: Value): boolean {
  if (isSequence(a) && isSequence(b)) {
    if (a.items.length !== b.items.length) return false;
    if (!a.items.every((item, index) => equals(item, b.items[index]!))) return false;
    if (a.loose !== b.loose && (a.kind === "tuple" || b.kind === "tuple")) return false;
  } else if (isMapping(a) && isMapping(b)) {
    if (a.entries.size !== b.entries.size) return false;
    if (![...a.entries].every(([key, entry]) => b.entries.has(key) && equals(entry, b.entries.get(key)!))) return false;
  } else if (a.kind === "number" && b.kind === "number") {
    if ((isRounded(a.value) || isRounded(b.value)) && a.value.minus(b.value).abs().lt("1e-100")) {
      throw new Undecidable("it depends on how Terraform rounds");
    }
    return a.value.eq(b.value);
  } else return a.kind === b.kind && ("value" in a && "value" in b ? a.value === b.value : a.kind === "null");

  if (a.loose || b.loose) throw new Undecidable("the state does not record a collection's type");
  const [left, right] = [a.element?.kind, b.element?.kind];
  return a.kind === b.kind && (!left || !right || left === right);
}

/** The same for known values that are equal, given one type. For sets of objects it also sorts as Terraform does. */
export function fingerprint(value: Value): string {
  if (isSequence(value)) return `[${value.items.map((item) => `${fingerprint(item)};`).join("")}]`;
  if (isMapping(value)) {
    const name = (key: string) => (value.kind === "map" ? `${JSON.stringify(key)}:` : "");
    return `<${sortedKeys(value)
      .map((key) => `${name(key)}${fingerprint(value.entries.get(key)!)};`)
      .join("")}>`;
  }
  if (value.kind === "string") return JSON.stringify(value.value);
  if (value.kind === "bool") return value.value ? "T" : "F";
  return value.kind === "number" ? value.value.toFixed() : "~";
}

export function distinct(items: Value[]): Value[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(fingerprint(item)).size);
}

/** An unknown element spoils the set, since it decides the order and may be a duplicate. */
export function makeSet(items: Value[], from: Provenance): Value {
  const all = sequence("tuple", items, from);
  if (unknownIn(all)) return spoiledBy([all]);
  return marked(sequence("set", distinct(items).sort(setOrder), from), deepMarks(all));
}

function setOrder(a: Value, b: Value): number {
  if (a.kind === "null" || b.kind === "null") return a.kind === "null" ? 1 : -1;
  if (a.kind === "number" && b.kind === "number") return a.value.cmp(b.value);
  if (a.kind === "string" && b.kind === "string") return compareText(a.value, b.value);
  return compareText(fingerprint(a), fingerprint(b));
}
