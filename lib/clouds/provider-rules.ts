/** What a cloud says of the Terraform providers that Suture hosts for it. */
import type { Environment } from "../base/environment";
import type { JsonObject } from "../base/json";
import type { AccountConfig, Identity } from "./account";

/** A session's credentials as its provider takes them: resolved, so the provider never has the means to get others. */
export interface ProviderCredentials {
  env: Environment;
  expiresAt?: Date;
}

/** An argument of the provider block that cannot change where credentials go. */
export interface HarmlessSetting {
  /** Into the block, as `["default_tags", 0, "tags"]`. */
  path: [name: string] | [block: string, index: 0, name: string];
  /** Required of any text that the provider puts into an address. */
  pattern?: RegExp;
  /** The names of the resource attributes, at any depth, whose plan depends on it. */
  feeds?: string[];
}

export interface ProviderRequest {
  /** `hashicorp/google-beta` */
  name: string;
  config: AccountConfig;
  identity: Identity;
  /** Where the resources are. It may come from a state, so it is not yet validated. */
  region?: string;
  /** The harmless settings that the block has. */
  declared: JsonObject;
  /** An argument's value in the state of a resource whose code leaves it to the provider. It is not validated either. */
  followed?(name: string): string | undefined;
  /** What the child inherits. */
  env: Environment;
  /** The arguments in the provider's own schema. */
  settingNames?(): Promise<string[]>;
}

export interface ProviderRules {
  /** `namespace/name` in the public registries, in lower case. */
  names: string[];
  harmless: HarmlessSetting[];
  /** The caller's variables that pass on the command line. Credentials come from the session instead. */
  userVariables?: RegExp;
  /** Laid over the block's settings and the inherited variables. Rejects with a `UserError` that says why it cannot. */
  configure(request: ProviderRequest): Promise<{ settings: JsonObject; env?: Environment }>;
}
