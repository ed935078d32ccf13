import { UserError } from "../base/user-error";
import type { Operation } from "./access/operation";
import type { Actor } from "./access/roles";
import { describeToPerson, type Failure } from "./failure";
import * as registry from "./registry";

type Registry = typeof registry;
type NamesOf<Kind> = { [Name in keyof Registry]: Registry[Name] extends { kind: Kind } ? Name : never }[keyof Registry];

export type QueryName = NamesOf<"query">;
export type ActionName = NamesOf<"action">;
export type InputOf<Name extends keyof Registry> = Parameters<Registry[Name]>[1];
export type OutputOf<Name extends keyof Registry> = Wire<Awaited<ReturnType<Registry[Name]>>>;

/** A value as it is after JSON. Only dates change, so types without one are left alone. */
export type Wire<T> = T extends Date
  ? string
  : T extends JsonSafe
    ? T
    : T extends object
      ? { [Key in keyof T]: Wire<T[Key]> }
      : T;
type JsonSafe = undefined | null | boolean | number | string | JsonSafe[] | { [key: string]: JsonSafe };

export type Result<Value> = { ok: true; value: Value } | { ok: false; error: Failure };

export async function attempt<Value>(work: () => Promise<Value>): Promise<Result<Value>> {
  try {
    return { ok: true, value: await work() };
  } catch (error) {
    return { ok: false, error: describeToPerson(error) };
  }
}

/** `name` and `input` come straight from a browser. */
export function dispatch(
  kind: Operation["kind"],
  name: string,
  actor: Actor | undefined,
  input: unknown,
): Promise<Result<unknown>> {
  return attempt(async () => {
    const operation = Object.hasOwn(registry, name) ? (registry as Record<string, Operation>)[name] : undefined;
    if (operation?.kind !== kind) throw new UserError("This page is out of date. Reload it.", "not-found");
    return JSON.parse(JSON.stringify((await operation(actor, input as never)) ?? null)) as unknown;
  });
}
