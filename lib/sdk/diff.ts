import { messageOf } from "../base/user-error";
import { MASK } from "../report/types";
import { isSecretName } from "../secrets/secret-names";
import type { BaseBuilder } from "./builder";
import { type Declaration, declarationOf } from "./declaration";
import { type Outcome, readBuiltIn, Sessions } from "./read-built-in";
import { Stack } from "./stack";
import { credentialsOf } from "./stack-classes";
import type { StackDiff } from "./types";

export interface Examined extends Outcome {
  prop: string;
  builder: BaseBuilder;
  declaration: Declaration;
}

const MAX_NESTING = 4;

export async function diffStack(stack: object): Promise<StackDiff> {
  const resources = (await examineStack(stack)).map(({ prop, builder, status, changes, reason }) => ({
    prop,
    resource: builder.name,
    status,
    changes: changes.map(({ field, declared, live }) => ({ field, declared, live })),
    ...(reason && { reason }),
  }));
  return {
    stackName: stack.constructor.name,
    resources,
    hasDrift: resources.some(({ status }) => status === "drift" || status === "missing"),
  };
}

export async function examineStack(stack: object): Promise<Examined[]> {
  const sessions = new Sessions(credentialsOf(stack.constructor));
  try {
    return await Promise.all(
      buildersOf(stack).map(async ([prop, builder]) => {
        const declaration = declarationOf(builder)!;
        return { prop, builder, declaration, ...(await examine(builder, declaration, sessions)) };
      }),
    );
  } finally {
    sessions.close();
  }
}

export function buildersOf(stack: object): [string, BaseBuilder][] {
  const builders = Object.entries(stack).flatMap(([prop, value]) => buildersIn(prop, value, 0));
  return builders.filter(([, builder], index) => builders.findIndex(([, other]) => other === builder) === index);
}

/** A property may also hold a collection of resources, or an object that has some. Another stack has its own credentials. */
function buildersIn(prop: string, value: unknown, depth: number): [string, BaseBuilder][] {
  if (declarationOf(value)) return [[prop, value as BaseBuilder]];
  if (depth >= MAX_NESTING || typeof value !== "object" || value === null) return [];
  if (value instanceof Stack || ArrayBuffer.isView(value)) return [];
  if (Array.isArray(value) || value instanceof Set)
    return [...value].flatMap((item, index) => buildersIn(`${prop}[${index}]`, item, depth + 1));
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return entries.flatMap(([key, item]) => buildersIn(`${prop}.${String(key)}`, item, depth + 1));
}

async function examine(builder: BaseBuilder, declaration: Declaration, sessions: Sessions): Promise<Outcome> {
  if (declaration.adoptedId !== undefined) return { status: "adopted", changes: [] };
  try {
    return await (declaration.builtIn ? readBuiltIn(builder.name, declaration, sessions) : readCustom(builder));
  } catch (error) {
    return { status: "unchecked", changes: [], reason: messageOf(error), failed: true };
  }
}

async function readCustom(builder: BaseBuilder): Promise<Outcome> {
  if (typeof builder.discover !== "function")
    throw new TypeError(`${builder.constructor.name} has no discover() method. Add one.`);
  const existing = await builder.discover();
  if (existing == null) return { status: "missing", changes: [] };
  const changes = ((await builder.getDiff?.(existing)) ?? []).map(({ field, declared, live }) =>
    isSecretName(field) ? { field, declared: MASK, live: MASK, sensitive: true } : { field, declared, live },
  );
  return { status: changes.length > 0 ? "drift" : "in-sync", changes };
}
