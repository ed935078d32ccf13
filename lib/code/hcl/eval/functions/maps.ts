import type { HclFunction } from "../expressions/scope";
import { findAttribute, itemsOf, pairsOf } from "../values/access";
import { ANY, asMapping, asSequence, asText, BOOL, convert, NUMBER, STRING, typeOf } from "../values/convert";
import { derived, elementOf, fallenBack, keyOf, marked, shapedBy } from "../values/provenance";
import { isMapping, mapping, sequence, spoiledBy, unknownIn, type Type, type Value } from "../values/value";
import { fail, raw, rearranges, selects, type FunctionTable } from "./define";

/** An unknown argument could override any key before it, but none after it. */
function merge(args: Value[]): Value {
  let entries = new Map<string, Value>();
  for (const source of args) {
    if (source.kind === "null") continue;
    if (source.kind === "unknown") entries = new Map();
    const own = source.kind === "unknown" ? (source.partial ?? []) : asMapping(source).entries;
    // An earlier entry stands only because this argument lacks its key.
    if (source.from.defaults) {
      const marks = { sensitive: false, defaults: source.from.defaults };
      for (const [key, entry] of entries) entries.set(key, marked(entry, marks));
    }
    for (const [key, entry] of own) entries.set(key, elementOf(source, entry));
  }
  const from = shapedBy(args, true);
  const unknowns = args.filter(({ kind }) => kind === "unknown");
  if (unknowns.length > 0) return { ...spoiledBy(unknowns), from, partial: entries };
  const types = new Set(args.map((source) => (source.kind === "map" ? JSON.stringify(typeOf(source)) : "")));
  const loose = args.some((source) => isMapping(source) && source.loose);
  return { ...mapping(types.size === 1 && !types.has("") ? "map" : "object", entries, from), loose };
}

const convertsTo = (type: Type): HclFunction => raw(1, ([value]) => convert(value, type));

export const mapFunctions: FunctionTable = {
  merge: raw([0, Infinity], merge),
  lookup: raw([2, 3], ([map, key, fallback]) => {
    if (key.kind === "unknown") return spoiledBy([key, map]);
    const found = findAttribute(map, asText(key));
    if (found) return marked(found, key.from);
    const type = map.kind === "map" ? typeOf(map) : ANY;
    const value = fallenBack(keyOf(map, asText(key), "omitted"), fallback ?? fail("the map has no such key"));
    return marked(type.kind === "map" ? convert(value, type.element) : value, shapedBy([map, key]));
  }),
  keys: rearranges(1, ([map]) => column(map, 0)),
  values: rearranges(1, ([map]) => column(map, 1)),
  zipmap: rearranges(2, ([keys, values]) => {
    if (unknownIn(keys)) return spoiledBy([keys, values]);
    const [names, items] = [asSequence(keys).items, itemsOf(asSequence(values))];
    if (names.length !== items.length || values.kind === "set") fail("two lists of one length are required");
    const entries = names.map((name, index): [string, Value] => [asText(name), items[index]!]);
    return mapping(values.kind === "list" ? "map" : "object", entries, derived([], shapedBy([keys, values, ...names])));
  }),
  transpose: selects(1, ([map]) => {
    const groups = new Map<string, Value[]>();
    for (const [key, list] of pairsOf(asMapping(map))) {
      for (const name of asSequence(list).items.map(asText)) groups.set(name, [...(groups.get(name) ?? []), key]);
    }
    return mapping(
      "map",
      [...groups].map(([name, keys]) => [name, sequence("list", keys)]),
      shapedBy([map]),
    );
  }),
  tostring: convertsTo(STRING),
  tonumber: convertsTo(NUMBER),
  tobool: convertsTo(BOOL),
  tolist: convertsTo({ kind: "list", element: ANY }),
  toset: convertsTo({ kind: "set", element: ANY }),
  tomap: convertsTo({ kind: "map", element: ANY }),
  sensitive: raw(1, ([value], { run }) => {
    run.secrets.push(value);
    return marked(value, { sensitive: true });
  }),
  // The mark stays: it only hides a value from people, and hiding too much is the safe mistake.
  nonsensitive: raw(1, ([value]) => value),
};

function column(map: Value, index: 0 | 1): Value {
  const items = pairsOf(asMapping(map)).map((pair) => pair[index]);
  const type = typeOf(map);
  if (type.kind !== "map") return sequence("tuple", items, derived([], map.from));
  return { ...sequence("list", items, derived([], map.from)), element: index === 0 ? STRING : type.element };
}
