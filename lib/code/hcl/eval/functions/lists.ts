import { itemsOf } from "../values/access";
import {
  ANY,
  asBool,
  asInteger,
  asNumber,
  asSequence,
  asText,
  convert,
  STRING,
  typeOf,
  unify,
} from "../values/convert";
import { distinct, equals, fingerprint, makeSet } from "../values/equality";
import { derived, joinMarks, marked, NO_MARKS, shapedBy } from "../values/provenance";
import {
  bool,
  checkSize,
  compareText,
  computedFrom,
  isMapping,
  isSequence,
  nothing,
  number,
  sequence,
  spoiledBy,
  unknownIn,
  type Sequence,
  type Type,
  type Value,
} from "../values/value";
import { fail, ONE_OR_MORE, raw, rearranges, selects, type FunctionTable } from "./define";
import { graphemes } from "./strings";

function asOrdered(value: Value): Sequence {
  return value.kind === "set" ? fail("a list is required, not a set") : asSequence(value);
}

function asList(value: Value, element: Type = ANY): Sequence {
  return asSequence(convert(asSequence(value), { kind: "list", element }));
}

/** The marks of `inputs` go to the result's shape. Its elements carry their own origins. */
function build(kind: Sequence["kind"], items: Value[], inputs: Value[], element?: Type): Sequence {
  return { ...sequence(kind, items, derived([], shapedBy(inputs))), element };
}

/** Other elements, or fewer, of the type that `list` holds. */
function like(list: Sequence, items: Value[], inputs: Value[] = []): Sequence {
  return list.kind === "tuple" ? build("tuple", items, inputs) : build("list", items, inputs, elementType(list));
}

function elementType(list: Sequence): Type {
  const type = typeOf(list);
  return "element" in type ? type.element : ANY;
}

function commonType(values: Value[]): Type {
  return unify(values.map(typeOf)) ?? fail("the arguments must have one type");
}

const ofSets = (
  arity: Parameters<typeof selects>[0],
  combine: (a: Value[], b: Value[], inB: (item: Value) => boolean) => Value[],
) =>
  selects(arity, (args) => {
    const lists = args.map((value) => asList(value));
    const type = unify(lists.map(elementType)) ?? fail("the sets must have one type");
    const members = lists.map((list) => itemsOf(list).map((item) => convert(item, type)));
    const items = members.reduce((a, b) => {
      const keys = new Set(b.map(fingerprint));
      return combine(a, b, (item) => keys.has(fingerprint(item)));
    });
    return convert(build("tuple", items, []), { kind: "set", element: type });
  });

/** One known element that `decides` gives `result`, whatever the unknown ones are. */
const searches = (arity: number, result: boolean, decides: (item: Value, sought?: Value) => boolean) =>
  rearranges(arity, (args) => {
    const [list, ...sought] = args;
    if (sought.some(unknownIn)) return spoiledBy(args);
    const known = asSequence(list).items.filter((item) => !unknownIn(item));
    if (known.filter((item) => decides(item, sought[0])).length > 0) return bool(result, computedFrom(args));
    return unknownIn(list) ? spoiledBy(args) : bool(!result, computedFrom(args));
  });

function flatten(list: Sequence): Value {
  let marks = joinMarks(NO_MARKS, list.from);
  const visit = (item: Value): Value[] => {
    if (!isSequence(item)) return [item];
    marks = joinMarks(marks, item.from);
    return itemsOf(item).flatMap(visit);
  };
  const items = visit(list);
  const mightBeList = items.some(
    (item) => item.kind === "unknown" && !/^(string|number|bool|map|object)$/.test(item.type?.kind ?? ""),
  );
  return mightBeList ? spoiledBy([list]) : sequence("tuple", items, derived([], marks));
}

export const listFunctions: FunctionTable = {
  length: rearranges(1, ([value]) => {
    if (value.kind === "string") return number(graphemes(value.value).length, shapedBy([value]));
    return number(isMapping(value) ? value.entries.size : asSequence(value).items.length, shapedBy([value]));
  }),
  element: rearranges(2, ([list, index]) => {
    const { items } = asOrdered(list);
    asInteger(index);
    const item = items.at(asNumber(index).mod(items.length).toNumber() || 0) ?? fail("the list is empty");
    return marked(itemsOf({ ...asOrdered(list), items: [item] })[0]!, index.from);
  }),
  slice: rearranges(3, ([list, from, to]) => {
    const [source, start, end] = [asOrdered(list), asInteger(from), asInteger(to)];
    if (start < 0 || start > end || end > source.items.length) fail("the indexes are out of range");
    return like(source, itemsOf(source).slice(start, end), [list, from, to]);
  }),
  concat: rearranges(ONE_OR_MORE, (args) => {
    const items = args.flatMap((list) => itemsOf(asOrdered(list)));
    const type = args.every(({ kind }) => kind === "list") && unify(args.map(typeOf));
    const joined = build("tuple", items, args);
    return type ? convert(joined, type) : joined;
  }),
  flatten: rearranges(1, ([list]) => flatten(asSequence(list))),
  reverse: rearranges(1, ([list]) => like(asSequence(list), itemsOf(asSequence(list)).reverse(), [list])),
  one: rearranges(1, ([list]) => {
    const [item, extra] = itemsOf(asSequence(list));
    return extra ? fail("the list has more than one element") : (item ?? nothing(derived([], list.from)));
  }),
  chunklist: rearranges(2, ([list, width]) => {
    const items = itemsOf(asList(list));
    const size = asInteger(width) < 0 ? fail("the size is negative") : asInteger(width) || items.length;
    const chunk = (_: unknown, index: number) => sequence("list", items.slice(index * size, (index + 1) * size));
    return build("list", Array.from({ length: items.length && Math.ceil(items.length / size) }, chunk), [list, width]);
  }),
  coalesce: raw(ONE_OR_MORE, (args) => {
    const type = commonType(args);
    const at = args.findIndex((value) => value.kind !== "null" && !(value.kind === "string" && value.value === ""));
    const chosen = args[at] ?? fail("every argument is null or empty");
    return chosen.kind === "unknown" ? spoiledBy(args) : marked(convert(chosen, type), shapedBy(args.slice(0, at)));
  }),
  coalescelist: raw(ONE_OR_MORE, (args) => {
    args.filter(({ kind }) => kind !== "unknown" && kind !== "null").forEach(asOrdered);
    const at = args.findIndex(
      (value) => value.kind === "unknown" || (value.kind !== "null" && asOrdered(value).items.length > 0),
    );
    const chosen = args[at] ?? fail("every list is empty");
    return chosen.kind === "unknown" ? spoiledBy(args) : marked(chosen, shapedBy(args.slice(0, at)));
  }),
  compact: selects(1, ([list]) =>
    build(
      "list",
      itemsOf(asList(list, STRING)).filter((item) => item.kind === "string" && item.value),
      [],
      STRING,
    ),
  ),
  distinct: selects(1, ([list]) => like(asList(list), distinct(itemsOf(asList(list))))),
  sort: selects(1, ([list]) => {
    const items = itemsOf(asList(list, STRING));
    items.forEach(asText);
    return build(
      "list",
      items.sort((a, b) => compareText(asText(a), asText(b))),
      [],
      STRING,
    );
  }),
  matchkeys: selects(3, ([values, keys, wanted]) => {
    const [items, names, sought] = [itemsOf(asList(values)), asList(keys).items, asList(wanted).items];
    if (items.length !== names.length) fail("the values and keys differ in length");
    const type = commonType([...names, ...sought]);
    const search = new Set(sought.map((item) => fingerprint(convert(item, type))));
    return build(
      "list",
      items.filter((_, index) => search.has(fingerprint(convert(names[index]!, type)))),
      [],
    );
  }),
  contains: searches(2, true, (item, value) => equals(item, value!)),
  index: rearranges(2, ([list, value]) => {
    const { items } = asOrdered(list);
    const at = items.findIndex((item) => unknownIn(item) || unknownIn(value) || equals(item, value));
    if (at < 0 || value.kind === "null") fail("the item is not in the list");
    return unknownIn(items[at]!) || unknownIn(value)
      ? spoiledBy([list, value])
      : number(at, computedFrom([list, value]));
  }),
  alltrue: searches(1, false, (item) => !isTrue(item)),
  anytrue: searches(1, true, isTrue),
  setunion: ofSets(ONE_OR_MORE, (a, b) => [...a, ...b]),
  setintersection: ofSets(ONE_OR_MORE, (a, _, inB) => a.filter(inB)),
  setsubtract: ofSets(2, (a, _, inB) => a.filter((item) => !inB(item))),
  setproduct: rearranges([2, Infinity], (args) => {
    const lists = args.map((list) => itemsOf(asList(list)));
    checkSize(lists.reduce((size, list) => size * list.length, args.length));
    const rows = lists.reduce<Value[][]>(
      (heads, list) => heads.flatMap((head) => list.map((item) => [...head, item])),
      [[]],
    );
    const product = build(
      "list",
      rows.map((row) => sequence("tuple", row)),
      args,
    );
    return args.some(({ kind }) => kind === "set") ? makeSet(product.items, product.from) : product;
  }),
};

function isTrue(item: Value): boolean {
  return item.kind !== "null" && asBool(item);
}
