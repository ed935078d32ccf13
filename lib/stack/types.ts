import type { Cloud, CloudSession, Place } from "../clouds";
import type { Configuration, EvaluateOptions, LoadOptions } from "../code/hcl/types";
import type { Claim } from "../drift/field";
import type { State } from "../terraform/state";

/** A state as it was at one moment. */
export interface Snapshot {
  state: State;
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
}

/** One provider configuration of a stack, with the place that its resources' ARNs and its block suggest. */
export interface ProviderUse extends Place {
  /** `aws`, `aws.east`, `module.dns.aws`. Stored in choices. */
  key: string;
  cloud: Cloud;
  resources: number;
  /** From its block, where the code is at hand. */
  profile?: string;
  roleArn?: string;
  externalId?: string;
}

export type Connection =
  /** `chosen` says that a person vouches for the account. `region` serves resources that name none. */
  | { session: CloudSession; chosen?: boolean; region?: string }
  /** Left out on purpose, which is no failure. */
  | { skipped: string };

/** A rejection makes that provider's resources `unchecked`, with its message as the reason. */
export type Connector = (use: ProviderUse) => Promise<Connection>;

/** The resources (field `*`) and parts of resources that a state manages. Plain JSON, with no secret. */
export type Ownership = (Claim & Place)[];

