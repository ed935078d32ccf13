/** Ways to give one resource its own value, where the value's source feeds others too. */
import type { Json } from "../../../../base/json";
import { printValue } from "../../edit/print";
import { isIdentifier } from "../../syntax/cursor";
import type { Block, Expression } from "../../syntax/nodes";
import { isMapping, isSequence, type Value } from "../values/value";
import {
  granted,
  isWhole,
  memberAt,
  rewriteAt,
  setTo,
  under,
  valueOf,
  type Aim,
  type Moves,
  type Place,
  type Ways,
} from "./place";

/** How a value is laid over an expression. `neutral` in its place changes nothing. */
interface Overlay {
  value: Json;
  neutral(old: string): string;
  around(value: string, old: string): string;
}

function overlayFor(aim: Aim, current: Value): Overlay | undefined {
  const [key, deeper] = aim.path;
  if (isWhole(aim)) return { value: aim.value, neutral: (old) => old, around: (value) => value };
  if (key === undefined && isSequence(current)) {
    const name = current.kind === "set" ? "setunion" : "concat";
    return { value: [aim.value], neutral: () => "[]", around: (value, old) => `${name}(${old}, ${value})` };
  }
  if (typeof key !== "string" || deeper !== undefined || aim.adds || !isMapping(current)) return undefined;
  if (aim.value !== null)
    return { value: { [key]: aim.value }, neutral: () => "{}", around: (value, old) => `merge(${old}, ${value})` };
  return {
    value: key,
    neutral: () => "null",
    around: (value, old) => `{ for k, v in ${old} : k => v if k != ${value} }`,
  };
}

/** A module's code is never made to differ for one caller. */
function isOwnCode({ owner, isConstant }: Place, { file }: Pick<Block, "file">): boolean {
  return !owner.call && !owner.world.unit && !isConstant && !file.isJson;
}

/** `hasSource` says that the reference leads to something that could be edited instead. */
export function overriding(reference: Expression, place: Place, aim: Aim, hasSource: boolean): Ways {
  const text = reference.file.text.slice(reference.start, reference.end);
  const [root] = /^[\w-]+(?=[.[])/.exec(text) ?? [];
  // What a data source or a function looks up is meant to change, and is never pinned.
  if (
    !root ||
    reference.file.isJson ||
    place.isConstant ||
    place.names.has(root) ||
    /^(data|count|path|terraform)$/.test(root)
  )
    return [];
  const current = valueOf(reference, place);
  const overlay = overlayFor(aim, current);
  const isNamed = root === "var" || root === "local";
  const onlyAdds = !isWhole(aim) && (aim.path[0] === undefined || !memberAt(current, aim.path[0]));
  if (!overlay || (isNamed && !(isOwnCode(place, reference) && (hasSource || onlyAdds)))) return [];
  const ways = rewriteAt(reference, place, aim, { action: "replace", around: overlay.around }, overlay.value);
  return ways.map((way) => way.map((one) => (isNamed && isWhole(aim) ? { ...one, overrides: text } : one)));
}

/** For one instance of a block with `for_each` or `count`. `held` is the value of an argument that is not written. */
export function* forOneInstance(block: Block, name: string, place: Place, aim: Aim, held: Json): Ways {
  if (place.key === undefined || !isOwnCode(place, block)) return;
  const written = block.attributes.get(name)?.value;
  const overlay = written ? overlayFor(aim, valueOf(written, place)) : undefined;
  if (written && !overlay) return;
  const value = overlay ? overlay.value : granted(aim, held);
  const choosing = (choose: (value: string, otherwise: string) => string): Moves[] => {
    if (!written || !overlay) {
      const around = (printed: string): string => choose(printed, printValue(held, "  "));
      return rewriteAt(block, place, aim, { action: "set", name, around }, value);
    }
    const around = (printed: string, old: string): string => overlay.around(choose(printed, overlay.neutral(old)), old);
    return rewriteAt(written, place, aim, { action: "replace", around }, value);
  };
  const entry = typeof place.key === "string" && memberAt(place.scope.resolve("each", []), "value");
  if (entry && isMapping(entry) && !entry.entries.has(name) && isIdentifier(name) && aim.value !== null) {
    const [reading] = choosing((_, otherwise) => `try(each.value.${name}, ${otherwise})`);
    const [setting] = place.names.get("each")!(under(["value", name], setTo(value, aim)));
    if (reading && setting) yield [...reading, ...setting];
  }
  const test = `${typeof place.key === "string" ? "each.key" : "count.index"} == ${printValue(place.key)}`;
  yield* choosing((printed, otherwise) => {
    const choice = `${test} ? ${printed} : ${otherwise}`;
    return aim.value === null && !isWhole(aim) ? `(${choice})` : choice;
  });
}
