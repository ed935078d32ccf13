/** A provider in memory, which plans what Terraform proposes to it. */
import type { JsonObject } from "../../lib/base/json";
import type { HostedProvider, ResourceSchema } from "../../lib/providers/types";
import { convertConfig } from "../../lib/providers/values/convert";
import { proposedState } from "../../lib/providers/values/proposed-state";
import type { ProviderHosting } from "../../lib/stack/types";

/** Every type has `schema`. `live` is by id, and holds what differs from the state: an error is thrown by its read. */
export function fakeProvider(
  schema: ResourceSchema,
  live: Record<string, JsonObject | Error | null> = {},
): HostedProvider {
  const whole = (value: JsonObject): JsonObject => convertConfig(schema, value, "drop");
  const none = new Uint8Array();
  return {
    schema: async () => schema,
    upgrade: async ({ type, attributes }) => ({ type, value: whole(attributes) }),
    import: async (type, key) => ({ type, value: whole("id" in key ? key : key.identity) }),
    async read({ type, value }) {
      const found = live[String(value.id)];
      if (found instanceof Error) throw found;
      return found === null ? undefined : { type, value: whole({ ...value, ...found }) };
    },
    plan: async (prior, config) => ({
      planned: proposedState(schema, prior.value, convertConfig(schema, config)),
      unknownPaths: [],
      replacePaths: [],
      legacyTypeSystem: false,
      raw: { prior: none, config: none, planned: none },
    }),
    listableTypes: async () => ({}),
    list: async () => ({ items: [] }),
    planNew: async (_, config) => ({ planned: convertConfig(schema, config), unknownPaths: [] }),
    validate: async () => {},
    apply: () => Promise.reject(new Error("A scan applied a plan.")),
    release() {},
  };
}

export function hostingOf(provider: HostedProvider): ProviderHosting {
  const granted = { settings: {}, credentialsKey: "fake", unknownAttributes: [] };
  return {
    installer: { install: async ({ source }) => ({ source, version: "1.0.0", binary: "", hash: "fake" }) },
    pool: {
      acquire: async () => provider,
      schema: (_, type) => provider.schema(type),
      settingNames: async () => [],
      settingsSchema: async () => ({ attributes: {}, blocks: {} }),
      close: async () => {},
    },
    access: async () => ({ ...granted, credentials: async () => ({ env: {} }) }),
    readSecrets: false,
  } as ProviderHosting;
}
