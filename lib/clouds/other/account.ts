/** An account of any provider that has no cloud of its own here. It holds the arguments of that provider's block. */
import { z } from "zod";
import { matching } from "../account-fields";

type Settings = Record<string, z.core.util.JSONType>;

/** `integrations/github`, with a host only for a private registry. */
export const providerSource = matching(
  /^([a-z\d][a-z\d.-]*(:\d+)?\/)?[a-z\d][\w-]*\/[a-z\d][\w-]*$/i,
  "Give the provider's source as required_providers has it, such as integrations/github.",
).overwrite((source) => source.toLowerCase().replace(/^registry\.(terraform\.io|opentofu\.org)\//, ""));

export const providerVersion = matching(/^\d+\.\d+\.\d+(-[\da-z.-]+)?$/i, "Give one version, such as 6.2.0, or none.");

/** A nested block is an object. */
const settingsSchema = z.object(
  { method: z.literal("settings").default("settings"), settings: z.record(z.string(), z.json()).default({}) },
  {
    error: "The provider's settings are lacking. In the form, show them first. In a file, give read: { settings: … }.",
  },
);

export type SecretSettings = { [name: string]: string | SecretSettings | undefined };

/** Shaped like the other settings. */
export const secretSettingsSchema: z.ZodType<SecretSettings, SecretSettings> = z.record(
  z.string(),
  z.lazy(() => z.union([z.string().trim().max(65_536), secretSettingsSchema]).optional()),
);

export const OTHER_ACCOUNT = {
  label: "Another provider",
  secrets: [],
  schema: z.object({
    cloud: z.literal("other"),
    source: providerSource,
    /** Whose schema the settings are checked against. Each stack is read with its own version. */
    version: providerVersion.optional(),
    /** No provider can be asked who it is, so Suture gives the account an id when it is added. */
    id: matching(/^[\w-]+\.[a-z\d-]+$/, "Leave the id out, or write it as github.production.").optional(),
    endpoint: z.never("Give the address under read.settings, by the name that the provider has for it.").optional(),
    // Required, or a form that is sent before it shows them would erase them.
    read: settingsSchema,
    write: settingsSchema.optional(),
  }),
} as const;

const ADDRESS = /(^|_)(host|hostname|server|address|endpoint|url|uri|domain|port)$/;
const AREA = /^(site|region|owner|namespace|database|realm|(organization|org|account|project|tenant)(_id|_name)?)$/;

/** Whether a provider's argument says where its resources are, rather than how to sign in. */
export function isPlaceSetting(name: string): boolean {
  return AREA.test(name) || isAddressSetting(name);
}

export function isAddressSetting(name: string): boolean {
  return ADDRESS.test(name) && !/proxy|token|auth|oidc/.test(name);
}

export function placeIn(settings: Settings): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings)
      .filter(([name, value]) => isPlaceSetting(name) && typeof value !== "object" && value !== "")
      .map(([name, value]) => [name, String(value)]),
  );
}
