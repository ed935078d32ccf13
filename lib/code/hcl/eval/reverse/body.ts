/** Follows a change into a block's arguments, nested blocks and dynamic blocks. */
import { isObject, type Json, type JsonObject } from "../../../../base/json";
import type { InstanceKey } from "../../../../terraform/address";
import type { Way, WayOptions, Wish } from "../../rewrite";
import { blocksNamed, type Block, type Expression } from "../../syntax/nodes";
import { unquoted } from "../../syntax/parse";
import { eachOf } from "../expressions/body";
import type { ModuleInstance } from "../module-instance";
import { pairsOf } from "../values/access";
import { isMapping, isSequence, toJson, unknown } from "../values/value";
import { elementBinding, newElement } from "./elements";
import { waysThrough, waysThroughMember } from "./expression";
import { placeOfInstance } from "./names";
import { forOneInstance } from "./overrides";
import { binding, granted, isWhole, located, placeIn, rewriteAt, setTo, under, valueOf, within } from "./place";
import type { Aim, Binding, Place, Step, Ways } from "./place";

const MAX_STEPS = 5000;

/** A block as it is written, or one that a dynamic block makes. */
interface Nested {
  body: Block;
  place: Place;
  remove(aim: Aim): Ways;
}

/** The team's own code comes before a module's. */
export function waysFor(
  { owner, block, key }: { owner: ModuleInstance; block: Block; key?: InstanceKey },
  wish: Wish,
  options: WayOptions = {},
): Way[] {
  const place = placeOfInstance(block, placeIn(owner, { search: { ...options, stepsLeft: MAX_STEPS } }), key);
  const path = wish.path.map((step): Step => (typeof step === "number" ? { index: step } : step));
  const ways = [...inBody(block, place, { ...wish, path, argument: "" })].filter((way): way is Way =>
    way.every((move) => "range" in move),
  );
  const isInModule = (way: Way): number => Number(way.some((one) => one.isInModule));
  return ways.sort((left, right) => isInModule(left) - isInModule(right));
}

/** Of a resource or a module call. `held` is its value while it is not written. */
export function* atArgument(block: Block, name: string, place: Place, aim: Aim, held: Json = null): Ways {
  const written = block.attributes.get(name)?.value;
  const ways = written
    ? [...waysThroughMember(written, place, located(aim, valueOf(written, place)))]
    : aim.value !== null || held !== null
      ? rewriteAt(block, place, aim, { action: "set", name }, granted(aim, held))
      : [];
  yield* ways;
  if (ways.length > 0) yield* forOneInstance(block, name, place, aim, held);
}

function* inBody(body: Block, place: Place, given: Aim): Ways {
  const [name, index] = given.path;
  if (typeof name !== "string") return;
  const aim = { ...within(given), argument: name };
  const written = body.attributes.get(name)?.value;
  const blocks = body.blocks.filter((block) => (block.name === "dynamic" ? block.labels[0] : block.name) === name);
  if (aim.adds === "block" && aim.path.length === 0 && (!written || isEmptyList(written))) {
    for (const block of blocks) if (block.name === "dynamic") yield* newDynamic(block, place, aim);
    const beside = blocks.at(-1) ?? body.attributes.get(name) ?? body;
    return yield* rewriteAt(beside, place, aim, { action: "add-block", name }, aim.value);
  }
  if (blocks.length === 0) {
    // Written as a list, each object must name every attribute.
    const changesShape = aim.adds === "block" || (aim.value === null && aim.path.length === 2);
    if (!(written && aim.isAttributeAsBlocks && changesShape)) yield* atArgument(body, name, place, aim);
    return;
  }
  // The path into a lone block has no index.
  const inner = typeof index === "object" ? within(aim) : aim;
  const nested = blocks.flatMap((block) => instancesOf(block, place))[typeof index === "object" ? index.index : 0];
  if (!nested) return;
  yield* isWhole(inner) && aim.value === null ? nested.remove(aim) : inBody(nested.body, nested.place, inner);
}

function isEmptyList(expression: Expression): boolean {
  return expression.type === "tuple" && expression.items.length === 0;
}

function partsOf(dynamic: Block, place: Place) {
  const [collection, [content]] = [dynamic.attributes.get("for_each")?.value, blocksNamed(dynamic, "content")];
  const iterator = dynamic.attributes.get("iterator")?.value;
  const named = iterator && unquoted(iterator);
  const label = named?.type === "variable" ? named.name : dynamic.labels[0]!;
  const source: Binding = (aim) => (collection ? waysThrough(collection, place, aim) : []);
  return { collection, content, label, source };
}

function instancesOf(block: Block, place: Place): Nested[] {
  if (block.name !== "dynamic") {
    const remove = (aim: Aim): Ways => rewriteAt(block, place, aim, { action: "remove-block", name: block.name });
    return [{ body: block, place, remove }];
  }
  const { collection, content, label, source } = partsOf(block, place);
  const value = collection && valueOf(collection, place);
  if (!content || !value || !(isSequence(value) || isMapping(value))) return [];
  return pairsOf(value).map(([key, element], index) => {
    const step = isMapping(value) ? String(toJson(key)) : { index, was: element };
    const follow: Binding = (aim) => (aim.path[0] === "value" ? source(under([step], within(aim))) : []);
    return {
      body: content,
      place: binding(place, label, eachOf(key, element), follow),
      remove: (aim) => source(under([step], setTo(null, aim))),
    };
  });
}

function newDynamic(dynamic: Block, place: Place, aim: Aim): Ways {
  const { content, label, source } = partsOf(dynamic, place);
  if (!content || !isObject(aim.value)) return [];
  const element = Symbol();
  const inner = binding(place, label, unknown("it is being written"), elementBinding(element));
  return newElement(element, partsFor(content, inner, aim.value), aim, source);
}

/** The ways to each value that the content does not give already. The content itself is never edited. */
function partsFor(content: Block, place: Place, wanted: JsonObject): Ways[] {
  return Object.entries(wanted).flatMap(([argument, value]): Ways[] => {
    const written = content.attributes.get(argument)?.value;
    if (written) {
      const isGiven = JSON.stringify(toJson(valueOf(written, place))) === JSON.stringify(value);
      return isGiven ? [] : [outside(content, waysThrough(written, place, setTo(value, { argument })))];
    }
    const bodies = [value].flat().filter(isObject);
    const [fixed] = blocksNamed(content, argument);
    if (fixed) return bodies.slice(0, 1).flatMap((body) => partsFor(fixed, place, body));
    const dynamics = blocksNamed(content, "dynamic").filter(({ labels }) => labels[0] === argument);
    return bodies.map((body) => {
      const aim: Aim = { path: [], value: body, argument, adds: "block", isOneOfMany: bodies.length > 1 };
      const ways = dynamics.flatMap((block) => [...outside(content, newDynamic(block, place, aim))]);
      // Of several blocks of that name, the one that can say the most.
      const size = (way: (typeof ways)[number]): number =>
        Math.max(0, ...way.map((move) => ("element" in move ? JSON.stringify(move.aim.value).length : 0)));
      return ways.sort((left, right) => size(right) - size(left));
    });
  });
}

function* outside({ file, start, end }: Block, ways: Ways): Ways {
  for (const way of ways) {
    const ranges = way.flatMap((move) => ("range" in move ? [move.range] : []));
    if (!ranges.some((range) => range.file === file.path && start <= range.start && range.end <= end)) yield way;
  }
}
