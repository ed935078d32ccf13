import { type Json, isObject, type JsonObject } from "../base/json";
import { isTrue, items, type Attributes } from "../drift/attributes";
import type { Field } from "../drift/field";
import { fieldValue, findField, ruleOf } from "../drift/field-values";
import { canonical } from "../drift/rules";
import type { Kind, Target } from "./kind";

/** One API call, as plain JSON. For clouds other than AWS, `action` is `METHOD path` and `input` the body. */
export interface CloudCall {
  service: string;
  action: string;
  /** Where a secret belongs it holds `{ "$secret": name }`. */
  input: JsonObject;
  /** For the preview and the journal: "Stop the instance". */
  summary: string;
  /** Makes this a wait: the call is a read, repeated until the value at the dotted path is one of these. */
  until?: { path: string; oneOf: Json[]; timeoutSeconds: number };
  /** Error codes which mean that the work is already done, so that a step can run twice after a crash. */
  tolerate?: string[];
}

export interface RevertPlan {
  version: 1;
  region: string;
  steps: CloudCall[];
  /** Run after `steps` whether they succeeded or not: they restore the power state. */
  always: CloudCall[];
  /** What these very calls cost, beyond what `costsOf` says of the change. */
  costs: string[];
}

/** A change as a report names it, unmasked. */
export interface WantedChange {
  /** `instance_type`, `tags.Team`. */
  field: string;
  /** The value to restore; null removes a key. */
  value: Json;
  /** For a set, the report's `added` and `removed`. With them, items that others own are left alone. */
  added?: Json[];
  removed?: Json[];
}

export type RevertOffer =
  /** `secrets` must not be stored: plan again before running, and hand the fresh ones to `session.run`. */
  { offered: true; plan: RevertPlan; secrets: Record<string, Json> } | { offered: false; reason: string };

export interface RevertRequest {
  id: string;
  live: Attributes;
  state: Attributes;
  /** In an undo, what was live before the revert. */
  earlier: Attributes;
  /** The whole value that each changing field should have. */
  want: Attributes;
  /** The wanted value of a field if it is changing, else its live one. */
  value(field: string): Json | undefined;
  changes(...fields: string[]): boolean;
  /** For a set: what to take out of the cloud, and what to put back. */
  delta(field: string): { extra: Json[]; lacking: Json[] };
  /** A placeholder for a value that must stay out of the plan. */
  secret(name: string, value: Json): Json;
  refuse(reason: string): never;
  /** For a change that our own call would get wrong. `why` is a sentence. */
  leaveToProvider(why: string): never;
}

export type Revert = Pick<RevertPlan, "steps" | "always" | "costs">;

class Refusal extends Error {}

/** Pure and deterministic. Undo is the same call with the earlier live values, `added` and `removed` swapped. */
export function planRevert(
  kind: Kind,
  target: Target,
  live: Attributes,
  changes: WantedChange[],
  earlier: Attributes = {},
): RevertOffer {
  const secrets: Record<string, Json> = {};
  const revert: Revert = { steps: [], always: [], costs: [] };
  const want: Attributes = {};
  const refuse = (reason: string): never => {
    throw new Refusal(reason);
  };
  const fieldNamed = (name: string) => findField(kind, name) ?? refuse(`Suture does not compare ${name}.`);
  const current = (name: string) => fieldValue(fieldNamed(name).field, live);
  const value = (name: string) => (name in want ? want[name] : current(name));
  try {
    for (const change of changes) {
      const { field, key } = fieldNamed(change.field);
      if (field.fixed) refuse(`${field.name} cannot be reverted: ${field.fixed}.`);
      want[field.name] = changed(field, value(field.name), key, change, live);
    }
    const request: RevertRequest = {
      id: target.id,
      live,
      state: target.state ?? {},
      earlier,
      want,
      value,
      refuse,
      leaveToProvider: (why) =>
        refuse(
          `${why} Revert it through its provider, at full depth, or with a saved plan (--deep on the command line).`,
        ),
      changes: (...names) => names.some((name) => name in want),
      delta: (name) => ({ extra: minus(current(name), value(name)), lacking: minus(value(name), current(name)) }),
      secret(name, secret) {
        secrets[name] = secret;
        return { $secret: name };
      },
    };
    if (!kind.revert) refuse(`Suture cannot change a ${kind.type}. Apply the stack with Terraform.`);
    kind.revert?.(request, revert);
    if (revert.steps.length === 0) refuse("The cloud already has the declared value.");
  } catch (error) {
    if (error instanceof Refusal) return { offered: false, reason: error.message };
    throw error;
  }
  // Through JSON, so that the plan equals the copy that comes back from storage.
  const plan = JSON.parse(JSON.stringify({ version: 1, region: target.region, ...revert })) as RevertPlan;
  return { offered: true, plan, secrets };
}

function changed(field: Field, now: Json | undefined, key: string | undefined, change: WantedChange, live: Attributes) {
  if (key !== undefined) {
    const others = Object.entries(isObject(now) ? now : {}).filter(([name]) => name !== key);
    return Object.fromEntries(change.value === null ? others : [...others, [key, change.value]]);
  }
  if (ruleOf(field, live).name !== "set" || !(change.added || change.removed)) {
    return typedLike(now ?? field.default, change.value ?? field.default ?? null);
  }
  const kept = minus(now, change.added);
  return [...kept, ...minus(change.removed, kept)];
}

/** Terraform converts `"512"` to the attribute's type; an API does not. */
function typedLike(model: Json | undefined, value: Json): Json {
  if (value === null || value === "" || typeof value === "object") return value;
  if (typeof model === "number") return Number.isFinite(Number(value)) ? Number(value) : value;
  if (typeof model === "boolean") return isTrue(value);
  return typeof model === "string" ? String(value) : value;
}

function minus(left: Json | undefined, right: Json | undefined): Json[] {
  const known = new Set(items(right).map(canonical));
  return items(left).filter((item) => !known.has(canonical(item)));
}
