/** What each cloud's folder supplies to the session. */
import type { Environment } from "../base/environment";
import type { Attributes } from "../drift/attributes";
import type { Claim } from "../drift/field";
import type { CloudActor } from "../report/types";
import type { Access, Account, AccountConfig, Cloud, Identity } from "./account";
import type { Kind, Place } from "./kind";
import type { ProviderCredentials, ProviderRules } from "./provider-rules";
import type { CloudCall } from "./revert";
import type { ActorQuery } from "./session-types";
import type { Transport } from "./transport";

export interface CloudModule {
  cloud: Cloud;
  /** Of its Terraform types. */
  typePrefix: string;
  kinds: Kind[];
  place(type: string, attributes: Attributes): Place;
  claims?(type: string, attributes: Attributes): Claim[];
  /** The configuration that the vendor's usual variables describe. */
  ambient(places: Place[]): AccountConfig;
  connect(account: Account, access: Access, transport: Transport): Driver;
  provider: ProviderRules;
  /** The variables that may hold its credentials. No other provider gets them. */
  credentialVariables: RegExp;
  /** The account's credentials, for a Terraform that a worker runs. */
  terraformEnvironment(account: Account, access: Access): Promise<Environment>;
}

/** Answers a repeated read from the first one's reply. */
export type Memo = <T>(key: string, load: () => Promise<T>) => Promise<T>;

export interface ReadContext {
  identity: Identity;
  region: string;
  memo: Memo;
  /** Enough resources are wanted that account-wide calls pay. */
  bulk: boolean;
}

export interface Driver {
  /** Where to look for unmanaged resources of regional kinds. */
  regions: string[];
  identity(): Promise<Identity>;
  /** Asked only after `identity`. */
  providerCredentials(): Promise<ProviderCredentials>;
  /** The read-only client that this cloud's kinds are given. */
  api(context: ReadContext): unknown;
  /** Makes one call of a plan, and waits for any operation that it starts. */
  send(call: CloudCall, region: string): Promise<unknown>;
  findActor?(query: ActorQuery, context: ReadContext): Promise<CloudActor | undefined>;
  close(): void;
}
