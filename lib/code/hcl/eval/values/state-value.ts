import { type Json, jsonAt } from "../../../../base/json";
import type { StateObject, ValuePath } from "../../types";
import { marked } from "./provenance";
import { fromJson, isMapping, isSequence, mapping, sequence, unknown, type Value } from "./value";

/** A resource's attributes as a value that expressions can read. */
export function stateValue(
  { address, attributes, sensitivePaths = [], withheld = [] }: StateObject,
  isSecret: (name: string) => boolean,
): Value {
  const whole = fromJson(attributes, true);
  if (!isMapping(whole)) return whole;
  const hidden = withheld.map((name): [string, Value] => [name, unknown(`${address}.${name} may hold a secret`)]);
  const plain = hidden.length > 0 ? { ...mapping(whole.kind, [...whole.entries, ...hidden]), loose: true } : whole;
  const secrets = [...sensitivePaths, ...[...plain.entries.keys()].filter(isSecret).map((name) => [name])];
  return { ...secrets.reduce(markPath, plain), lacking: `the state of ${address} lacks that attribute` } as Value;
}

const DYNAMIC_TYPES = /(^|\.)(terraform_data|terraform_remote_state|tfe_outputs)\./;

/** An attribute of no fixed type, such as a remote state's `outputs`, is stored as `{ value, type }`. */
export function withPlainValues(object: StateObject): StateObject {
  const { address, attributes } = object;
  const isWrapped = (json: Json) => {
    const type = jsonAt(json, ["type"]);
    if (!type || jsonAt(json, ["value"]) === undefined || Object.keys(json!).length !== 2) return false;
    return Array.isArray(type) || DYNAMIC_TYPES.test(address);
  };
  const entries = Object.entries(attributes ?? {});
  if (!entries.some(([, json]) => isWrapped(json))) return object;
  const plain = entries.map(([name, json]) => [name, isWrapped(json) ? jsonAt(json, ["value"]) : json]);
  return { ...object, attributes: Object.fromEntries(plain) };
}

/** Where the path does not lead on, as into a set, all that is there is marked. */
function markPath(value: Value, [step, ...rest]: ValuePath): Value {
  if (isMapping(value) && step !== undefined) {
    const entries = [...value.entries].map(([key, entry]): [string, Value] => [
      key,
      key === step ? markPath(entry, rest) : entry,
    ]);
    return { ...mapping(value.kind, entries, value.from), loose: true };
  }
  if (isSequence(value) && typeof step === "number") {
    const items = value.items.map((item, index) => (index === step ? markPath(item, rest) : item));
    return { ...sequence(value.kind, items, value.from), loose: true };
  }
  return marked(value, { sensitive: true });
}
