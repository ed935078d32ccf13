/** Building blocks of AWS revert plans. */
import type { Json, JsonObject } from "../../base/json";
import type { Attributes } from "../../drift/attributes";
import type { Field } from "../../drift/field";
import type { CloudCall, RevertRequest } from "../revert";
import type { Input, Service } from "./services";

/** The SDK's parameter names, with values that come from attributes. */
type Parameters<S extends Service, A extends string> = { [Name in keyof Input<S, A>]?: unknown };

export function step<S extends Service, A extends string>(
  service: S,
  action: A,
  input: Parameters<S, A>,
  summary: string,
  tolerate?: string[],
): CloudCall {
  return { service, action, input: input as JsonObject, summary, tolerate };
}

export function until(read: CloudCall, path: string, oneOf: Json[], timeoutSeconds = 900): CloudCall {
  return { ...read, until: { path, oneOf, timeoutSeconds } };
}

/** The changing fields' wanted values under their API names; `undefined` when none of them is changing. */
export function changedParameters(fields: Field[], request: RevertRequest): Attributes | undefined {
  const changing = fields.filter((field) => field.api && request.changes(field.name));
  if (changing.length === 0) return undefined;
  return Object.fromEntries(changing.map((field) => [field.api, request.value(field.name)]));
}

/** For APIs that replace the whole object: every field's value, changed or not. */
export function allParameters(fields: Field[], request: RevertRequest): Attributes {
  const values = fields.filter((field) => field.api).map((field) => [field.api, request.value(field.name)] as const);
  return Object.fromEntries(values.filter(([, value]) => value != null && value !== ""));
}

/** "Set timeout and memory_size". */
export function setting(request: RevertRequest): string {
  const names = Object.keys(request.want).filter((name) => name !== "tags");
  return `Set ${new Intl.ListFormat("en").format(names)}`;
}
