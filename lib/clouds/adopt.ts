import { isBlank, isObject, type Json, type JsonObject } from "../base/json";
import { UserError } from "../base/user-error";
import { at, blocks, record, type Attributes } from "../drift/attributes";
import { fieldValue, ruleOf } from "../drift/field-values";
import type { Kind } from "./kind";

export interface Adoption {
  type: string;
  importId: string;
  /** The resource block's arguments, in order. It holds no secret. */
  body: JsonObject;
  /** Names that, at any depth of `body`, are nested blocks (a list of objects, one for each block). */
  blocks: string[];
  /** For `lifecycle { ignore_changes }`: secrets that stay out of the code, and required arguments with no live value. */
  ignoreChanges: string[];
}

/**
 * What to write so that Terraform plans an import and no change. Tags that equal the provider's `default_tags` are
 * left out. Throws a `UserError` when the resource cannot be adopted.
 */
export function planAdoption(
  kind: Kind,
  id: string,
  live: Attributes,
  defaultTags: Record<string, string> = {},
): Adoption {
  const { adopt } = kind;
  if (!adopt) throw cannotWrite(`the code for a ${kind.type}`);
  const rootOf = (name: string) => name.split(".")[0]!;
  const secret = kind.fields.filter((field) => field.sensitive && !isBlank(at(live, field.name)));
  const ignoreChanges = [...new Set(secret.map((field) => rootOf(field.name)))];
  const stated = kind.fields.filter(
    (field) => field.default === undefined || !ruleOf(field, live).same(field.default, fieldValue(field, live)),
  );
  const names = [
    ...adopt.arguments,
    ...stated.filter((field) => field.when?.(live) ?? true).map((field) => rootOf(field.name)),
  ];
  const body: Attributes = Object.fromEntries(
    names.filter((name) => !ignoreChanges.includes(name)).map((name) => [name, live[name]]),
  );
  if (isObject(body.tags)) {
    const own = Object.entries(record(body.tags)).filter(
      ([key, value]) => !key.startsWith("aws:") && defaultTags[key] !== value,
    );
    body.tags = Object.fromEntries(own);
  }
  const { $ignore, ...finished } = adopt.finish?.(body, live) ?? body;
  return {
    type: kind.type,
    importId: kind.importId?.(live, id) ?? id,
    body: pruned(finished, adopt.blocks ?? []),
    blocks: adopt.blocks ?? [],
    ignoreChanges: [...new Set([...ignoreChanges, ...(($ignore as string[] | undefined) ?? [])])],
  };
}

export function cannotWrite(what: string): UserError {
  return new UserError(
    `Suture cannot write ${what}. Add an import block and run "terraform plan -generate-config-out".`,
  );
}

function pruned(body: Attributes, nested: string[]): JsonObject {
  const entries = Object.entries(body).filter(([, value]) => !isBlank(value)) as [string, Json][];
  return Object.fromEntries(
    entries.map(([name, value]) => [
      name,
      nested.includes(name) ? blocks(value).map((item) => pruned(item, nested)) : value,
    ]),
  );
}
