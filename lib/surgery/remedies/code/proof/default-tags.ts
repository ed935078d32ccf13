import type { JsonObject } from "../../../../base/json";
import { record } from "../../../../drift/attributes";
import { unlessRefused } from "../../../../providers/host/errors";
import type { HostedProvider, ProviderObject } from "../../../../providers/types";
import { MERGED } from "../../../plan/value-changes";

/**
 * The imported object once its provider has added the default tags or labels that it lacks. No code can prevent that, so a plan
 * against this shows whether anything else changes.
 */
export async function withDefaultTags(
  provider: HostedProvider,
  object: ProviderObject,
  config: JsonObject,
): Promise<ProviderObject> {
  const merged = Object.entries(MERGED).filter(([name]) => name in object.value);
  const plan = merged.length > 0 ? await unlessRefused(provider.plan(object, config)) : undefined;
  const value = { ...object.value };
  for (const [name, own] of merged) {
    const present = record(value[name]);
    const gained = Object.entries(record(plan?.planned[name])).filter(
      ([key]) => !(key in present) && !(key in record(config[own])),
    );
    if (gained.length > 0) value[name] = { ...present, ...Object.fromEntries(gained) };
  }
  return { ...object, value };
}
