/** Works out the element that a `for` or a dynamic block must be given, so that it makes a new row or block. */
import { isObject, type Json } from "../../../../base/json";
import { granted, under, type Aim, type Binding, type Filling, type Moves, type Ways } from "./place";

const MAX_WAYS_A_PART = 20;

export function elementBinding(element: symbol, ...steps: ("key" | "value")[]): Binding {
  return (aim) => [[{ element, aim: under(steps, aim) }]];
}

/** `parts` are the ways to give each value of the new row. `source` follows a change to the collection. */
export function* newElement(element: symbol, parts: Ways[], aim: Aim, source: Binding): Ways {
  const isOurs = (move: Moves[number]): move is Filling => "element" in move && move.element === element;
  const isKey = (move: Moves[number]): boolean => isOurs(move) && move.aim.path[0] === "key";
  const chosen = parts.flatMap((ways) => {
    const all = [...ways].slice(0, MAX_WAYS_A_PART);
    return all.find((way) => way.some(isKey)) ?? all.find((way) => way.some(isOurs)) ?? all[0] ?? [];
  });
  const others = chosen.filter((move) => !isOurs(move));
  const made = chosen.filter(isOurs).reduce<Json>((value, move) => granted(move.aim, value), {});
  const { key, value = null } = isObject(made) ? made : {};
  // With no part in the element, the block comes with its inputs, or with a switch.
  if (value === null && key === undefined && others.length > 0) yield others;
  const added: Aim[] = [
    ...(typeof key === "string" ? [{ ...aim, path: [key], value: value ?? {}, adds: undefined }] : []),
    { ...aim, path: [], value: value ?? {}, adds: "item" },
  ];
  for (const one of added) for (const way of source(one)) yield [...way, ...others];
}
