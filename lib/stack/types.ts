import type { StateSource } from "../backends/contract";
import type { Json } from "../base/json";
import type { BlockAccount, Access, Cloud, CloudSession, AccountRegion, ProviderUsage } from "../clouds";
import type { Configuration, EvaluateOptions, LoadOptions } from "../code/hcl/types";
import type { Claim } from "../drift/field";
import type { BranchTarget } from "../git/branch";
import type { SourceTree } from "../git/source-tree";
import type { ProviderInstaller } from "../providers/install/types";
import type { ProviderPool } from "../providers/types";
import type { Binary } from "../terraform/run-binary";
import type { State } from "../terraform/state";
import type { Link } from "./connections";
import type { ProviderAccess } from "./provider-access";

/**
 * One root module with its state and accounts. The command line and the server each build it in one place, and scans
 * and surgeries take it. Opening one does not read the state, which may be in need of repair.
 */
export interface Stack {
  name: string;
  source: StateSource;
  /** The deployed code, or the branch that edits go to. Undefined when there is no repository. */
  code(purpose: "deployed" | "editing"): Promise<StackCode | undefined>;
  /** The state as it was at the first call. Takes no lock. */
  snapshot(): Promise<Snapshot>;
  connect(access: Access): Connector;
  /** The last scan's `memory()`. */
  memory?: string;
  /**
   * What the other stacks near this state own, as of now or of any time since the work was requested. `onGap` hears of
   * states that could not be read.
   */
  others(state: State, onGap?: (why: string) => void, asOf?: "now" | "request"): Promise<Ownership>;
  /** What other stacks, and other surgeries than this one, are adopting. `why` is the refusal of a second adoption. */
  adoptions?(planId: string): Promise<((PendingImport | { crn: string }) & { why: string })[]>;
  providers(): Promise<ProviderHosting>;
  /** Its surgeries run no provider. */
  isQuick?: boolean;
  /** How to run the stack's binary. Without `settings` for `init`, the backend is reached with `source`'s access. */
  terraform(access: Access): Promise<Runner & { settings?: Record<string, Json> }>;
  /** Stacks of the same repository with inputs of their own. Every other root is considered with its defaults. */
  neighbours(): Promise<Neighbour[]>;
  /** Where a branch goes. */
  branchTarget(): Promise<BranchTarget>;
  /** The server's surgery policies, which add to the repository's. With them, only they can allow an unlocked write. */
  policies?: { allowUnlocked: boolean; documents: { label: string; text: string }[] };
  close(): void;
}

/** An import block that no apply has carried out. */
export interface PendingImport extends AccountRegion {
  type: string;
  /** Without the region that it may end in. */
  id: string;
}

/** How much a scan reads: our own bulk calls, the stack's providers, or `terraform plan`. */
export type Depth = "quick" | "full" | "deep";

/** Where a stack's providers come from, where they run, and what they are given. */
export interface ProviderHosting {
  installer: ProviderInstaller;
  pool: ProviderPool;
  access: ProviderAccess;
  /** Every provider needs an account here. One that has none is not even installed. */
  needsAccounts?: boolean;
  /** Also reads the types whose read returns a secret. */
  readSecrets: boolean;
}

/** Another stack in the same repository. */
export interface Neighbour extends LoadOptions {
  name: string;
  dir: string;
  workspace?: string;
  /** Where it is a registered stack, with a policy of its own. */
  open?(): Promise<Stack>;
}

/** How and where the binary runs. */
export interface Runner {
  /** Without it, the one that the state's provider host suggests. A Terragrunt unit hands it to `terragrunt`. */
  binary?: Exclude<Binary, "terragrunt">;
  /** The child's environment, besides the stack's variables. Without `HOME`, it gets an empty one. */
  env: Record<string, string | undefined>;
  /** Providers are kept here between runs. */
  cacheDir: string;
  timeoutMs?: number;
  handed?: HandedSettings;
}

/** What the providers that take no credentials from the environment get from their accounts. */
export interface HandedSettings {
  /** By name in the root module's folder. */
  files: Record<string, string>;
  secrets: string[];
  /** A sentence for each provider that got none. A failed run ends with them. */
  withheld: string[];
}

/** A state as it was at one moment. */
export interface Snapshot {
  state: State;
  /** The store's own, which differs after any write. */
  version?: string;
  /** `Date.now()` from after the read. */
  readAt: number;
  /** Says what has happened to the state since, if it has changed or is locked. Nothing is `missing` then. */
  whyStale(): Promise<string | undefined>;
  /** Reads the state again, as it is stored. */
  stored(): Promise<Buffer>;
}

export interface StackCode extends Omit<EvaluateOptions, "state"> {
  configuration: Configuration;
  /** For loading the same folder at earlier commits. */
  fetchModule?: LoadOptions["fetchModule"];
  /** Set for a request's branch. `base` chooses its providers, and `load` keeps an edited copy under the same limits. */
  untrusted?: { base: Configuration; load(tree: SourceTree): Promise<StackCode> };
}

/** One provider configuration of a stack, with the place that its resources' ARNs and its block suggest. */
export interface ProviderUse extends BlockAccount {
  /** `aws`, `aws.east`, `module.dns.aws`. Stored in choices. */
  key: string;
  cloud: Cloud;
  resources: number;
  /** For a cloud that `isRecognized`: its own, then the stack's others. A function, so that it is never stored. */
  usages?(): ProviderUsage[];
  /** For the cloud `other`: `integrations/github`. */
  source?: string;
  /** For the cloud `other`: what its block says of where its resources are. Null is unknown. It may hold secrets. */
  place?: Record<string, string | null>;
}

export type Connection =
  /** `chosen` says that a person vouches for the account. `region` serves resources that name none. */
  | { session: CloudSession; chosen?: boolean; region?: string; revision?: Link["revision"] }
  /** Left out on purpose, which is no failure. */
  | { skipped: string };

/** A rejection makes that provider's resources `unchecked`, with its message as the reason. */
export type Connector = (use: ProviderUse) => Promise<Connection>;

/** The resources (field `*`) and parts of resources that a state manages. It holds no secret. */
export type Ownership = (Claim &
  AccountRegion & {
    /** The resource is an instance of that state, and not merely made by one. */
    isManager?: boolean;
    /** The attributes that may name it, for a type that no kind lists. */
    keys?: Record<string, string>;
    /** Which other state it is from, where whoever reads the report may know that. */
    stack?: string;
  })[];
