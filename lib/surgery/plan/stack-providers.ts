import { isUserError, UserError } from "../../base/user-error";
import type { JsonObject } from "../../base/json";
import { takingOwnership } from "../../clouds/kubernetes/manifest";
import { at, record } from "../../drift/attributes";
import type { ProviderObject, ProviderPlan, ResourceSchema } from "../../providers/types";
import { explainDenial } from "../../readers/provider/denials";
import { declaredSecrets, shownMessage } from "../../readers/provider/secrets";
import {
  declaredOf,
  groupOf,
  type OpenProvider,
  openProvider,
  type ProviderContext,
} from "../../readers/provider/open-provider";
import { refresh } from "../../readers/provider/read-instance";
import { isManifest, plainPlan, plainValues, typedLike } from "../../readers/provider/schema-values";
import { Links } from "../../stack/connections";
import { evaluateCode } from "../../stack/evaluate";
import { providerUses } from "../../stack/provider-uses";
import { providerName } from "../../terraform/provider-source";
import type { StateInstance } from "../../terraform/state";
import { secretsOf } from "../../terraform/state-secrets";
import type { Planning } from "./planning";
import { changesBetween, type ValueChange } from "./value-changes";

/** One resource as its provider has just read it. Its values are in clear text. */
export interface LiveResource {
  instance: StateInstance;
  open: OpenProvider;
  schema: ResourceSchema;
  stored: ProviderObject;
  current: ProviderObject;
  live: JsonObject;
}

export interface PlannedUpdate {
  plan: ProviderPlan;
  changes: ValueChange[];
}

export interface StackProviders {
  /** From the state's id, as Terraform will. Undefined when it is gone. Rejects with `unavailable` or `forbidden`. */
  read(instance: StateInstance, withoutDefaultTags?: string[]): Promise<LiveResource | undefined>;
  /** A provider's message, with no secret that it may quote, and with the permission that it lacked. */
  explain(error: UserError, instance: StateInstance, secrets?: string[]): string;
}

/** A provider's message as sentences, led by the permission that it lacked, and with none of `secrets`. */
export function explainMessage(message: string, secrets: string[]): string {
  return [explainDenial(message), shownMessage(message, secrets).replace(/[^.…]$/, "$&.")].filter(Boolean).join(" ");
}

/** Starts each of the stack's providers when it is first needed. */
export async function withProviders<T>(
  { stack, state, access }: Planning,
  { writable }: { writable: boolean },
  use: (providers: StackProviders) => Promise<T>,
): Promise<T> {
  const opened = new Map<string, ReturnType<typeof openProvider>>();
  let context: ProviderContext | undefined;

  async function start(instance: StateInstance, tags: string[]): ReturnType<typeof openProvider> {
    const { provider } = instance;
    const [hosting, code] = await Promise.all([stack.providers(), stack.code("deployed")]);
    const evaluation = context?.evaluation ?? (code && (await evaluateCode(code, state)));
    context ??= { state, code, evaluation, links: new Links(providerUses(state, evaluation), stack.connect(access)) };
    const users = [...state.instances.values()].filter((it) => it.mode === "managed" && it.provider.id === provider.id);
    const acquire: typeof hosting.pool.acquire = (setup, signal) =>
      hosting.pool.acquire({ ...setup, settings: withoutTags(setup.settings, tags), writable }, signal);
    return openProvider({ ...hosting, pool: { ...hosting.pool, acquire } }, [instance, ...users], context);
  }

  const explain: StackProviders["explain"] = ({ message }, instance, secrets = []) => {
    const known = [...secrets, ...secretsOf(state), ...declaredSecrets(context && declaredOf(instance, context))];
    return explainMessage(message, known);
  };

  async function read(instance: StateInstance, withoutDefaultTags: string[] = []): Promise<LiveResource | undefined> {
    const { source } = instance.provider;
    const id = JSON.stringify([groupOf(instance), withoutDefaultTags]);
    if (!opened.has(id)) opened.set(id, start(instance, withoutDefaultTags));
    const open = await opened.get(id)!;
    try {
      if ("reason" in open) throw new UserError(open.reason);
      const { current, ...rest } = await refresh(instance, open);
      return current && { instance, open, current, live: plainValues(rest.schema, current.value), ...rest };
    } catch (cause) {
      if (!isUserError(cause)) throw cause;
      const message = `The provider ${providerName(source)} could not read ${instance.address}. ${explain(cause, instance)}`;
      throw new UserError(message, "unavailable", { cause });
    }
  }

  try {
    return await use({ read, explain });
  } finally {
    for (const each of await Promise.allSettled(opened.values()))
      if (each.status === "fulfilled" && "provider" in each.value) each.value.provider.release();
  }
}

/** No resource's configuration can keep a provider from adding its default tags. */
function withoutTags(settings: JsonObject, keys: string[]): JsonObject {
  if (keys.length === 0) return settings;
  const kept = Object.entries(record(at(settings, "default_tags.tags"))).filter(([key]) => !keys.includes(key));
  return { ...settings, default_tags: [{ tags: Object.fromEntries(kept) }] };
}

export async function planUpdate(
  { open, schema, current, live }: LiveResource,
  config: JsonObject,
): Promise<PlannedUpdate> {
  const typed = typedLike(schema, config, current.value);
  const plan = await open.provider.plan(current, isManifest(schema) ? takingOwnership(typed) : typed);
  const { planned, unknownPaths } = plainPlan(schema, plan, current.value);
  // It says how to apply, and is no part of the object.
  if (isManifest(schema)) planned.field_manager = live.field_manager ?? null;
  return { plan, changes: changesBetween(schema, live, planned, unknownPaths) };
}
