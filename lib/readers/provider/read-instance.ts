import { isUserError, messageOf, UserError } from "../../base/user-error";
import { idOf, kindOf, accountRegionOf } from "../../clouds";
import { NO_CODE } from "../../drift/declared";
import type { ProviderObject, ResourceSchema } from "../../providers/types";
import { regionFor } from "../../stack/connections";
import type { StateInstance } from "../../terraform/state";
import type { InstanceRead, InstanceReading } from "../types";
import { declaredOf, type OpenProvider, type ProviderContext } from "./open-provider";
import { planResource } from "./plan-resource";
import { rejectMasked } from "./secrets";
import { withinLimits } from "./service-limits";

/** Upgrades, reads and plans one instance, as `terraform plan` does. Resolves to the error if the provider fails. */
export async function readInstance(
  instance: StateInstance,
  open: OpenProvider,
  context: ProviderContext,
): Promise<InstanceRead | UserError> {
  const { signal } = context;
  try {
    const reading = await withinLimits(open.limitKey, instance.type, () => readAndPlan(instance, open, context), {
      signal,
    });
    return { reading, link: open.link, located: locate(instance, open) };
  } catch (error) {
    signal?.throwIfAborted();
    // Even a fault of ours, on one odd value, must not cost the rest of the scan.
    return isUserError(error) ? error : new UserError(messageOf(error), "unavailable", { cause: error });
  }
}

/** The state's object in the provider's schema, and what the cloud has now, if it has it. */
export async function refresh(
  instance: StateInstance,
  { provider, installed }: OpenProvider,
  signal?: AbortSignal,
): Promise<{ schema: ResourceSchema; stored: ProviderObject; current?: ProviderObject }> {
  const schema = await provider.schema(instance.type);
  if (!schema)
    throw new UserError(`Version ${installed.version} has no ${instance.type}. Commit the stack's lock file.`);
  const stored = await provider.upgrade(instance, signal).catch(rejectMasked(schema, instance.attributes));
  const current = await provider.read(stored, signal).catch(rejectMasked(schema, stored.value));
  return { schema, stored, current };
}

async function readAndPlan(
  instance: StateInstance,
  open: OpenProvider,
  context: ProviderContext,
): Promise<InstanceReading> {
  const { signal, evaluation } = context;
  const { schema, stored, current } = await refresh(instance, open, signal);
  if (!current) return { status: "absent" };
  const presence = evaluation?.find(instance.address);
  // It has no configuration to plan with, and nothing of it is compared.
  if (presence?.status === "absent" || presence?.status === "removed")
    return { status: "found", live: current.value, unread: {} };
  const declared = declaredOf(instance, context) ?? (presence?.status === "unknown" ? presence.reason : NO_CODE);
  const { provider, unknownAttributes } = open;
  const planned = await planResource({ provider, schema, stored, current, declared, unknownAttributes, signal });
  return { status: "found", unread: {}, ...planned };
}

function locate({ type, attributes }: StateInstance, { link }: OpenProvider): InstanceRead["located"] {
  const kind = kindOf(type);
  const id = kind && idOf(kind, attributes);
  const region = id && link && regionFor(kind, accountRegionOf(type, attributes), link);
  return id && typeof region === "string" ? { kind, target: { id, region, state: attributes } } : undefined;
}
