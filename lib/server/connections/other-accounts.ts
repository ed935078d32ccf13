/** Accounts of any other provider. Only the provider's own schema says which settings exist, and which are secret. */
import { z } from "zod";
import { isObject, type JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import { type Access, type Account, CLOUD_LABELS, type ConfigOf, moduleOfProvider } from "../../clouds";
import { providerSource, providerVersion, type SecretSettings } from "../../clouds/other/account";
import { parseAddress } from "../../providers/install/address";
import { isAllowed } from "../../providers/install/allowed";
import type { BlockSchema, InstalledProvider } from "../../providers/types";
import { accountSettings, SettingError } from "../../stack/other-account";
import { secretPathsIn, type SettingField, settingFields } from "../../stack/other-account-fields";
import { hasNoCloud } from "../../stack/other-provider-pairing";
import { accountAccess } from "../../stack/provider-access";
import type { ProviderHosting } from "../../stack/types";
import { PUBLIC_REGISTRIES } from "../../terraform/provider-source";
import { action } from "../access/operation";
import { checkField, fieldError } from "../access/refusal";
import { db } from "../runtime";
import { readAllowedProviders } from "../settings/store";
import { refuseOutsideSandbox } from "./sandbox-guard";

type Config = ConfigOf<"other">;

export interface LoadedProvider {
  hosting: ProviderHosting;
  installed: InstalledProvider;
  schema: BlockSchema;
  fields: SettingField[];
}

function addressOf(source: string): string {
  return source.split("/").length > 2 ? source : `${PUBLIC_REGISTRIES[0]}/${source}`;
}

function refuseUnlessOther(source: string): void {
  // Any of its settings could be an address.
  refuseOutsideSandbox(undefined);
  const label = moduleOfProvider(source) && CLOUD_LABELS[moduleOfProvider(source)!.cloud];
  if (label) throw new UserError(`${source} is read through an account of ${label}. Add one of those.`);
  if (hasNoCloud(source)) throw new UserError(`${source} needs no account: its resources exist only in the state.`);
}

/** Installs it if need be. `allowed` adds to the server's list. */
export async function loadProvider(
  { source, version }: Pick<Config, "source" | "version">,
  allowed: string[] = [],
): Promise<LoadedProvider> {
  refuseUnlessOther(source);
  const hosting = await (await import("../stacks/provider-hosting")).providerHosting(false, undefined, allowed);
  const constraints = version ? [version] : [];
  const installed = await hosting.installer.install({ source: addressOf(source), constraints, types: {} });
  const schema = await hosting.pool.settingsSchema(installed);
  return { hosting, installed, schema, fields: settingFields(source, schema) };
}

/** What the form asks for. Undefined for a provider that is not allowed to run. */
export const describeProvider = action(
  "administer",
  z.object({ source: providerSource, version: providerVersion.optional() }),
  async (_actor, input): Promise<{ source: string; provider?: { version: string; fields: SettingField[] } }> => {
    const { source } = input;
    refuseUnlessOther(source);
    if (!isAllowed(parseAddress(addressOf(source)), await readAllowedProviders())) return { source };
    const { installed, fields } = await loadProvider(input);
    return { source, provider: { version: installed.version, fields } };
  },
);

/** `postgresql.orders`. It outlasts a change of name, since grants and findings hold it. */
export function newAccountId(source: string, name: string, taken: (string | undefined)[]): string {
  const words = name
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ["account"];
  const base = `${source.replace(/.*\//, "")}.${words.join("-")}`;
  let id = base;
  for (let copy = 2; taken.includes(id); copy++) id = `${base}-${copy}`;
  return id;
}

export async function takenAccountIds(): Promise<(string | undefined)[]> {
  const rows = await db().account.findMany({ where: { cloud: "other" } });
  return rows.map(({ config }) => (config as Partial<Config>).id);
}

/** Makes a form's account fit to store: it gets its id, each secret goes among the secrets, and all are checked. */
export async function settleOtherAccount(
  given: Account,
  stored: Account | undefined,
  name: string,
): Promise<{ account: Account; provider: LoadedProvider }> {
  const config = structuredClone(given.config as Config);
  if (stored && (stored.config.cloud !== "other" || stored.config.source !== config.source))
    throw fieldError("config.source", "An account keeps its provider. Add another account for this one.");
  config.id = (stored?.config as Config | undefined)?.id ?? newAccountId(config.source, name, await takenAccountIds());
  const provider = await checkField("config.source", () => loadProvider(config));
  const secrets: Account["secrets"] = {};
  for (const access of accessesOf(config)) {
    const { settings } = config[access]!;
    const kept = notIn(settings, given.secrets?.[access]?.settings);
    for (const path of secretPathsIn(provider.fields, settings)) moveSetting(path, settings, kept);
    secrets[access] = { settings: kept };
  }
  const account = { config, secrets };
  checkSettings(account, provider, (path, message) => fieldError(path.join("."), message));
  return { account, provider };
}

export function accessesOf({ write }: Config): Access[] {
  return write ? ["read", "write"] : ["read"];
}

/** `refusal` gets a path from the account, such as `secrets.read.settings.token`. */
export function checkSettings(
  account: Account,
  { installed, schema }: LoadedProvider,
  refusal: (path: string[], message: string) => Error,
): void {
  for (const access of accessesOf(account.config as Config)) {
    try {
      accountSettings(account, access, installed.version, schema);
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      throw refusal([error.isSecret ? "secrets" : "config", access, "settings", ...error.path], error.message);
    }
  }
}

/** The secrets that no plain setting has replaced. A block that they leave empty goes too. */
function notIn(settings: JsonObject, secrets: SecretSettings = {}): SecretSettings {
  const entries = Object.entries(secrets).flatMap(([name, value]): [string, SecretSettings[string]][] => {
    const plain = settings[name];
    if (typeof value !== "object") return value && plain == null ? [[name, value]] : [];
    const inner = notIn(isObject(plain) ? plain : {}, value);
    return Object.keys(inner).length > 0 ? [[name, inner]] : [];
  });
  return Object.fromEntries(entries);
}

function moveSetting([name, ...rest]: string[], from: JsonObject, to: SecretSettings): void {
  const value = from[name!]!;
  if (rest.length > 0) {
    if (typeof to[name!] !== "object") to[name!] = {};
    moveSetting(rest, value as JsonObject, to[name!] as SecretSettings);
    if (Object.keys(value).length > 0) return;
  } else to[name!] = typeof value === "string" ? value : JSON.stringify(value);
  delete from[name!];
}

/** Many providers connect only at their first read, so this shows no more than that the provider takes the settings. */
export async function configureOnce(
  account: Account,
  access: Access,
  { hosting, installed, schema }: LoadedProvider,
): Promise<void> {
  const granted = accountAccess(account, access, installed.version, schema);
  // A writable process is never one that is warm from earlier, and it ends on release. Nothing is applied with it.
  (await hosting.pool.acquire({ ...granted, provider: installed, writable: true })).release();
}
