import type { Decimal } from "decimal.js";
import type { HclFunction, Host } from "../expressions/scope";
import { madeOver, marked } from "../values/provenance";
import {
  bool,
  computedFrom,
  EvaluationError,
  number,
  sequence,
  spoiledBy,
  text,
  unknownIn,
  type Value,
} from "../values/value";

export type FunctionTable = Record<string, HclFunction>;

/** The fewest and most arguments, or one number for both. */
type Arity = number | [number, number];
type Args = [Value, Value, Value, ...Value[]];
type Result = Value | string | string[] | number | Decimal | boolean;

export const ONE_OR_MORE: Arity = [1, Infinity];

/** A function that deals with unknown arguments and provenance itself. */
export function raw(arity: Arity, apply: (args: Args, host: Host) => Value): HclFunction {
  const [fewest, most] = typeof arity === "number" ? [arity, arity] : arity;
  return (args, host) => {
    if (args.length < fewest || args.length > most) throw new EvaluationError("the number of arguments is wrong");
    return apply(args as Args, host);
  };
}

/** Computes a new value from every part of its arguments. */
export function computes(arity: Arity, apply: (args: Args, host: Host) => Result): HclFunction {
  return raw(arity, (args, host) =>
    args.some(unknownIn) ? spoiledBy(args) : { ...toValue(apply(args, host)), from: computedFrom(args) },
  );
}

/** Moves elements without looking at them, so they may be unknown and they keep their own provenance. */
export function rearranges(arity: Arity, apply: (args: Args, host: Host) => Value): HclFunction {
  return raw(arity, (args, host) =>
    args.some(({ kind }) => kind === "unknown") ? spoiledBy(args) : over(apply(args, host), args),
  );
}

/** Keeps or orders elements by their values. They keep their provenance, and take on every argument's marks. */
export function selects(arity: Arity, apply: (args: Args) => Value): HclFunction {
  return raw(arity, (args) =>
    args.some(unknownIn) ? spoiledBy(args) : marked(over(apply(args), args), computedFrom(args)),
  );
}

function over(result: Value, args: Value[]): Value {
  return "contents" in result ? { ...result, from: madeOver(result.from, args) } : result;
}

export function fail(problem: string): never {
  throw new EvaluationError(problem);
}

function toValue(result: Result): Value {
  if (typeof result === "string") return text(result);
  if (typeof result === "boolean") return bool(result);
  if (Array.isArray(result))
    return {
      ...sequence(
        "list",
        result.map((item) => text(item)),
      ),
      element: { kind: "string" },
    };
  return typeof result === "object" && "kind" in result ? result : number(result);
}
