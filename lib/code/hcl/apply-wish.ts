import { childOf, isObject, type Json } from "../../base/json";
import type { Wish } from "./rewrite";

/** The value with the wish granted. What the path lacks is made. */
export function withWish(current: Json | undefined, wish: Wish): Json {
  const [step, ...path] = wish.path;
  const list = Array.isArray(current) ? current : [];
  if (step === undefined) return wish.adds ? [...list, wish.value] : wish.value;
  const inner = withWish(childOf(current, step), { ...wish, path });
  if (typeof step === "number") return inner === null ? list.toSpliced(step, 1) : list.toSpliced(step, 1, inner);
  const entries = Object.entries({ ...(isObject(current) ? current : {}), [step]: inner });
  return Object.fromEntries(entries.filter(([key]) => key !== step || inner !== null));
}
