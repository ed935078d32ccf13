/** What each cloud's folder supplies to the session. */
import type { Json } from "../base/json";
import type { Environment } from "../base/environment";
import type { DeclaredBody } from "../code/hcl/types";
import type { Attributes } from "../drift/attributes";
import type { ControlledValue } from "../drift/controlled";
import type { Claim } from "../drift/field";
import type { CloudActor } from "../report/types";
import type { Access, Account, AccountConfig, Cloud, Identity } from "./account";
import type { IndexListing, IndexRules } from "./cloud-index";
import type { EventsModule } from "./events";
import type { ImportRule } from "./import-rule";
import type { Kind, AccountRegion } from "./kind";
import type { ListingRules, Survey } from "./listing";
import type { Parent } from "./part";
import type { ProviderCredentials, ProviderRules } from "./provider-rules";
import type { CloudCall } from "./revert";
import type { ActorQuery } from "./session-types";
import type { Transport } from "./transport";

/** What a provider block says of the account that it works in. */
export interface BlockAccount extends AccountRegion {
  /** How the block signs in, where the command line can do the same. */
  signIn?: AccountConfig["read"];
  /** In place of the cloud's `ambient`, where the block has a say in it. The result may hold the block's secrets. */
  ambient?(places: AccountRegion[]): Account;
}

/** A resource that its provider did not find. */
export interface Absence {
  type: string;
  attributes: Attributes;
  /** The account that was asked, where that is known. */
  account?: string;
  isVouched?: boolean;
  /** What the state has of those that the same provider configuration did find. */
  found: Attributes[];
}

/** One provider configuration of a stack, with its resources and data sources. */
export interface ProviderUsage {
  key: string;
  block?: DeclaredBody;
  instances: { type: string; attributes: Attributes }[];
}

/** Whether an account is the one that a state was applied to. `why` is a clause. */
export type Recognition = { verdict: "same" } | { verdict: "unknown" } | { verdict: "other" | "doubtful"; why: string };

/** What a cloud says of a resource beyond its provider's attributes. */
export interface Inspection {
  exists: boolean;
  uid?: string;
  /** The places where `live` differs from `planned` because a controller wrote there. */
  controlled?(planned: Attributes, live: Attributes): ControlledValue[];
}

export interface CloudModule {
  cloud: Cloud;
  /** Of its Terraform types. Absent where it has none of its own. */
  typePrefix?: string | string[];
  kinds: Kind[];
  accountRegion(type: string, attributes: Attributes): AccountRegion;
  /** The id in a CRN, for a type that has neither a kind nor an `id`. */
  identify?(type: string, attributes: Attributes): string | undefined;
  /** It ignores the case of an id, and spells the same one in several ways. Its CRNs are in lower case. */
  hasCaselessIds?: boolean;
  /** No state names its accounts. Its driver has `recognize`, and nothing else vouches for one. */
  isRecognized?: boolean;
  /** Types whose provider is not safe to allow. Their kinds read them, so a full scan gives no warning without it. */
  readWithoutProvider?: string[];
  /** Set where unmanaged resources are not looked for: the sentence that says so. */
  whyUnlisted?: string;
  /** What the command line takes from a provider block to sign in. It may hold secrets. */
  localSettings?(block: DeclaredBody | undefined): object;
  importRules?: Record<string, ImportRule>;
  /** Its table of parts. */
  parents?: Parent[];
  /** Set where its provider can list resources. Its driver then has `survey`. */
  listing?: ListingRules;
  /** Set where the cloud keeps a list of all that an account holds. Its driver then has `readIndex`. */
  index?: IndexRules;
  claims?(type: string, attributes: Attributes): Claim[];
  hasClaims?(type: string): boolean;
  /** The resources that hold a state at `location`, if they are this cloud's. */
  backendClaims?(location: { type: string; bucket?: string; dynamodbTable?: string; storageAccount?: string }): Claim[];
  blockAccount?(block: DeclaredBody): BlockAccount;
  /** The account that a data source's instance says the provider signed in to. */
  callerAccount?(type: string, attributes: Attributes): string | undefined;
  /** Set where a resource cannot be found without its region: the variable that supplies one. */
  regionVariable?: string;
  /** Whether an id from a listing of the whole account is in a region. Absent where listings are by region. */
  isIdInRegion?(id: string, region: string): boolean;
  /**
   * Set where one set of credentials reaches many accounts, and a resource's name says which it is in. `containers`
   * matches what stands as the account of a resource that is in none, such as an organisation.
   */
  spansAccounts?: { containers: RegExp };
  /** Types whose names all accounts share, so that any account is told truly that one does not exist. */
  globallyNamedTypes?: RegExp;
  /** A provider that works in no one account. Accounts with the same `placeOf` serve it alike. */
  aboveAccounts?: { provider: string; placeOf(config: AccountConfig): string | undefined };
  /** Why "not found" does not prove that it is gone, as a clause. */
  doubtAbsence?(absence: Absence): string | undefined;
  /** What an import names a resource by, where the id in its CRN has lost some of that. */
  findImportId?(api: never, id: string): Promise<string | undefined>;
  /** Data sources whose result does not change, and those that are computed from their own block alone. */
  dataSources?: { constant?: RegExp; computed?: string[] };
  /** Its driver has `findActor`, for the types that have a kind or for all. */
  auditLog?: "kinds" | "all";
  /** Set where the cloud announces its changes. */
  events?: EventsModule;
  /** People commonly hold credentials of several accounts, so having some does not show that they are the stack's. */
  ambientNeedsProof?: boolean;
  /** The configuration that the vendor's usual variables describe. */
  ambient(places: AccountRegion[]): AccountConfig;
  connect(account: Account, access: Access, transport: Transport): Driver;
  provider: ProviderRules;
  /** The variables that may hold its credentials. No other provider gets them. */
  credentialVariables: RegExp;
  /** The account's credentials, for a Terraform that a worker runs. */
  terraformEnvironment(account: Account, access: Access): Promise<Environment>;
  /** Keeps its providers from writing as Terraform starts them: variables, and settings to take out of their blocks. */
  everyRun?: { env: Environment; unset: string[] };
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
  /** Why a wait that has read this value will never end. */
  whyHopeless?(wait: CloudCall, value: Json): string | undefined;
  survey?(context: ReadContext): Promise<Survey>;
  readIndex?(context: ReadContext): Promise<IndexListing>;
  /** Asked only after `identity`, as is `inspect`. The first usage is the one in question. */
  recognize?(usages: ProviderUsage[]): Promise<Recognition>;
  inspect?(type: string, attributes: Attributes): Promise<Inspection | undefined>;
  findActor?(query: ActorQuery, context: ReadContext): Promise<CloudActor | undefined>;
}
