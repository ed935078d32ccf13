import { asInteger, asText } from "./convert";
import { derived, elementOf, keyOf, marked, type Provenance } from "./provenance";
import { compareText, EvaluationError, isMapping, isSequence, number, sortedKeys, spoiledBy, text } from "./value";
import { unknown, type Sequence, type Value } from "./value";

export class MissingKeyError extends EvaluationError {
  readonly omitted: Provenance;

  constructor(message: string, target: Value, key: string) {
    super(message);
    this.omitted = keyOf(target, key, "omitted");
  }
}

/** Undefined when a known map or object lacks the key. */
export function findAttribute(target: Value, name: string): Value | undefined {
  if (target.kind === "unknown") {
    const known = target.partial?.get(name);
    return known ? elementOf(target, known) : { ...target, partial: undefined, type: undefined };
  }
  if (!isMapping(target)) throw new EvaluationError(`${describe(target)} has no attributes`);
  const entry = target.entries.get(name);
  if (entry) return elementOf(target, entry);
  return target.lacking ? unknown(target.lacking, keyOf(target, name)) : undefined;
}

export function getAttribute(target: Value, name: string): Value {
  const found = findAttribute(target, name);
  if (!found) throw new MissingKeyError(`there is no attribute ${name}`, target, name);
  return found;
}

export function getIndex(target: Value, key: Value): Value {
  if (key.kind === "unknown") return spoiledBy([key, target]);
  if (target.kind === "set") throw new EvaluationError("a set has no indexes");
  const item = isSequence(target) && target.items[asInteger(key)];
  const found = isSequence(target) ? item && elementOf(target, item) : findAttribute(target, asText(key));
  if (!found) throw new MissingKeyError("the collection has no such key", target, asText(key));
  return marked(found, key.from);
}

export function itemsOf(collection: Sequence): Value[] {
  return collection.items.map((item) => elementOf(collection, item));
}

/** Keys and values, in Terraform's order. */
export function pairsOf(collection: Value): [Value, Value][] {
  if (isMapping(collection)) {
    return sortedKeys(collection).map((key) => [text(key, keyOf(collection, key)), getAttribute(collection, key)]);
  }
  if (!isSequence(collection)) throw new EvaluationError(`${describe(collection)} has no elements to go through`);
  const from = derived([], collection.from);
  const inDoubt = mightBeSet(collection) && unknown("the state does not say whether this is a list or a set", from);
  return itemsOf(collection).map((item, index) => [
    collection.kind === "set" ? item : inDoubt || number(index, from),
    item,
  ]);
}

/** A set's key is its element, and a list's is its position. Strings out of order prove a list. */
function mightBeSet({ loose, items }: Sequence): boolean {
  return (
    !!loose &&
    items.every((item, index) => {
      const next = items[index + 1];
      return item.kind !== "string" || next?.kind !== "string" || compareText(item.value, next.value) < 0;
    })
  );
}

function describe(value: Value): string {
  return value.kind === "null" ? "null" : `a ${value.kind}`;
}
