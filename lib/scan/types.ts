import type { CloudSession, Kind, Target } from "../clouds";
import type { DeclaredResource, Evaluation, Range } from "../code/hcl/types";
import type { Attributes } from "../drift/attributes";
import type { Difference } from "../drift/difference";
import type { Evidence, Report, ReportDiagnostic, ResourceResult } from "../report/types";
import type { Connector, Ownership, Snapshot, StackCode } from "../stack/types";
import type { State, StateInstance } from "../terraform/state";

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
