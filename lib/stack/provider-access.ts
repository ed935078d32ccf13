/** What a hosted provider is configured with. A repository never chooses where credentials go. */
import { createHmac, randomBytes } from "node:crypto";
import { type Environment, PROXY_VARIABLES, variablesMatching } from "../base/environment";
import { isObject, type JsonObject } from "../base/json";
import { isUserError, UserError } from "../base/user-error";
import { type Access, type Account, type Cloud, CLOUD_LABELS, type HarmlessSetting, moduleOfProvider } from "../clouds";
import type { ProviderRequest } from "../clouds/provider-rules";
import type { DeclaredProvider } from "../code/hcl/types";
import type { BlockSchema, ProviderSetup } from "../providers/types";
import { providerName } from "../terraform/provider-source";
import type { Link, Refusal } from "./connections";
import { accountSettings } from "./other-account";
import { configureOtherProvider, NO_AWS_IDENTITY, NO_HOME, type OtherConfiguration } from "./other-providers";

export interface ProviderContext {
  /** `registry.terraform.io/hashicorp/aws` */
  source: string;
  version: string;
  block?: DeclaredProvider;
  /** Its account's session. The command line has none for another provider. */
  link?: Link;
  /** Where the resources are. Defaults to the link's region. */
  region?: string;
  followed?: ProviderRequest["followed"];
  /** The arguments in the provider's own schema. Needed, and asked, only for a Google account with an endpoint. */
  settingNames?(): Promise<string[]>;
  /** Needed for an account of another provider. */
  settingsSchema?(): Promise<BlockSchema>;
}

export interface GrantedAccess extends Omit<ProviderSetup, "provider"> {
  /** Attributes, at any depth, that depend on a setting that is unknown, such as `default_tags`. They are not compared. */
  unknownAttributes: string[];
}

export type ProviderAccess = (context: ProviderContext) => Promise<GrantedAccess | Refusal>;

/** Undefined unless it is the cloud's own provider: `someone/aws` is not. */
export function cloudOfProvider(source: string): Cloud | undefined {
  return moduleOfProvider(source)?.cloud;
}

/** For the command line, where the variables are the user's own. */
export function ambientProviderAccess(env: Environment = process.env): ProviderAccess {
  return async (context) => {
    const module = moduleOfProvider(context.source);
    if (!module) return otherAccess(context, env);
    const { userVariables } = module.provider;
    return cloudAccess(context, {
      ...networkVariables(env),
      ...(userVariables && variablesMatching(userVariables, env)),
    });
  };
}

/** For the server, where credentials and endpoints come from Connections alone. */
export const connectedProviderAccess: ProviderAccess = async (context) => {
  const { source, version, link, settingsSchema } = context;
  if (cloudOfProvider(source)) return cloudAccess(context, networkVariables(process.env));
  const config = link?.session.account.config;
  if (!link || !settingsSchema || config?.cloud !== "other" || config.source !== providerName(source))
    return { reason: `Suture has no account for the provider ${source}.` };
  return accountAccess(link.session.account, link.session.access, version, await settingsSchema());
};

/** For an account of another provider. Throws a `UserError` for a setting that this version would not take. */
export function accountAccess(account: Account, access: Access, version: string, schema: BlockSchema): GrantedAccess {
  const env = { ...NO_HOME, ...NO_AWS_IDENTITY };
  return grantOther({ ...accountSettings(account, access, version, schema), env }, process.env);
}

function networkVariables(env: Environment): Environment {
  return {
    // Go adds this file to the system's certificates, as Node does.
    ...(env.NODE_EXTRA_CA_CERTS && { SSL_CERT_FILE: env.NODE_EXTRA_CA_CERTS }),
    ...variablesMatching(/^SSL_CERT_(FILE|DIR)$/, env),
    ...variablesMatching(PROXY_VARIABLES, env),
  };
}

async function cloudAccess(context: ProviderContext, inherited: Environment): Promise<GrantedAccess | Refusal> {
  const { source, block, link, settingNames } = context;
  const { cloud, provider: rules } = moduleOfProvider(source)!;
  if (link?.session.cloud !== cloud)
    return { reason: `The provider ${source} is not connected to an account of ${CLOUD_LABELS[cloud]}.`, failed: true };
  const { session } = link;
  try {
    const { declared, unknown } = harmlessSettings(block, rules.harmless);
    const identity = await session.identity();
    const { settings, env } = await rules.configure({
      name: providerName(source),
      config: session.account.config,
      identity,
      region: context.region || link.region,
      declared,
      followed: context.followed,
      env: inherited,
      settingNames,
    });
    const fixed = { ...inherited, ...env };
    const first = await session.providerCredentials();
    return {
      settings: { ...declared, ...settings },
      // Credentials that expire are renewed for the same identity, so they are no part of the key.
      credentialsKey: fingerprint(session.account, session.access, identity, fixed, first.expiresAt ? null : first.env),
      async credentials() {
        const current = await session.providerCredentials();
        return { env: { ...fixed, ...current.env }, expiresAt: current.expiresAt };
      },
      unknownAttributes: [...new Set(unknown.flatMap(({ feeds }) => feeds ?? []))],
    };
  } catch (error) {
    if (!isUserError(error)) throw error;
    return { reason: error.message, failed: true };
  }
}

function harmlessSettings(
  block: DeclaredProvider | undefined,
  allowed: HarmlessSetting[],
): { declared: JsonObject; unknown: HarmlessSetting[] } {
  const declared: JsonObject = {};
  const unknown: HarmlessSetting[] = [];
  for (const setting of allowed) {
    const found = block?.get(setting.path);
    if (found?.status === "unknown" && setting.feeds) unknown.push(setting);
    if (found?.status !== "known" || found.value === "") continue;
    const [name, , inner] = setting.path;
    if (setting.pattern && (typeof found.value === "object" || !setting.pattern.test(String(found.value))))
      throw new UserError(`The provider block's ${name} is not a valid name. Correct it in the code.`);
    const [siblings] = [declared[name]].flat();
    declared[name] = inner ? [{ ...(isObject(siblings) && siblings), [inner]: found.value }] : found.value;
  }
  return { declared, unknown };
}

function otherAccess({ source, version, block }: ProviderContext, userEnv: Environment): GrantedAccess | Refusal {
  const configured = configureOtherProvider({ source, version, block, env: userEnv });
  return "reason" in configured ? configured : grantOther(configured, userEnv);
}

function grantOther({ settings, secretSettings, env: own }: OtherConfiguration, inherited: Environment): GrantedAccess {
  const env = { ...networkVariables(inherited), ...own };
  return {
    settings,
    credentialsKey: fingerprint(env, secretSettings),
    credentials: async () => ({ env, settings: secretSettings }),
    unknownAttributes: [],
  };
}

const FINGERPRINT_KEY = randomBytes(32);

/** Keyed for this process alone, so that a weak password cannot be guessed from it. */
function fingerprint(...parts: unknown[]): string {
  return createHmac("sha256", FINGERPRINT_KEY).update(JSON.stringify(parts)).digest("hex");
}
