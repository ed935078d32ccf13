import type { JsonObject } from "../../../../base/json";
import { record } from "../../../../drift/attributes";
import { unlessRefused } from "../../../../providers/host/errors";
import type { HostedProvider, ProviderObject } from "../../../../providers/types";

/**
 * The imported object once its provider has added the default tags that it lacks. No code can prevent that, so a plan
 * against this shows whether anything else changes.
 */
export async function withDefaultTags(
  provider: HostedProvider,
  object: ProviderObject,
  config: JsonObject,
): Promise<ProviderObject> {
  if (!("tags_all" in object.value)) return object;
  const plan = await unlessRefused(provider.plan(object, config));
  const present = record(object.value.tags_all);
  const gained = Object.entries(record(plan?.planned.tags_all)).filter(
    ([key]) => !(key in present) && !(key in record(config.tags)),
  );
  if (gained.length === 0) return object;
  return { ...object, value: { ...object.value, tags_all: { ...present, ...Object.fromEntries(gained) } } };
}
