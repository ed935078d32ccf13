import type { Claim, Cloud, CloudSession, Kind, Place, Target } from "../clouds";
import type { Attributes } from "../clouds/kind";
import type { Difference } from "../drift/difference";
import type { Configuration, DeclaredResource, EvaluateOptions, Evaluation, LoadOptions, Range } from "../hcl/types";
import type { Evidence, Report, ReportDiagnostic, ResourceResult } from "../report/types";
import type { State, StateInstance } from "../terraform/state";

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

export interface ScanRequest {
  name: string;
  snapshot: Snapshot;
  /** Without it, the state stands in for every declared value. */
  code?: StackCode;
  connect: Connector;
  /** The last scan's `memory()`. */
  memory?: string;
  /** What other stacks own. Called at most once, and only when a difference could be theirs. */
  others?: (onDoubt?: (why: string) => void) => Promise<Ownership>;
  /** Compares just these addresses. */
  only?: string[];
  /** Also asks the audit log who made each change. */
  withActors?: boolean;
  onProgress?: (message: string) => void;
  signal?: AbortSignal;
}

/** One resource with its values in clear text. Never store or log it. */
export interface ComparedResource {
  result: Omit<ResourceResult, "changes" | "ignored" | "source">;
  differences: Difference[];
  ignored: Difference[];
  instance?: StateInstance;
  declared?: DeclaredResource;
  /** Its block in the code. */
  block?: Range;
  /** How it was read; `live` is set when it was found. */
  read?: { session: CloudSession; kind: Kind; target: Target; live?: Attributes };
}

export interface Comparison {
  name: string;
  mode: Report["mode"];
  startedAt: Date;
  state?: State;
  evaluation?: Evaluation;
  resources: ComparedResource[];
  diagnostics: ReportDiagnostic[];
  /** What this and earlier scans saw applied: opaque, versioned and free of secrets. Hand it to the next scan. */
  memory(): string;
}

export interface ScanResult extends Pick<Comparison, "memory"> {
  report: Report;
  /** Reads and redacts the source text that the report points into. */
  evidence(): Promise<Evidence>;
}
