import type { Access, CloudSession, Kind, Target } from "../clouds";
import type { DeclaredResource, Evaluation, Range } from "../code/hcl/types";
import type { Attributes } from "../drift/attributes";
import type { Subject } from "../drift/compare";
import type { ResourcePlan } from "../drift/compare-plan";
import type { Difference } from "../drift/difference";
import type { Evidence, Report, ReportDiagnostic, ResourceResult, Scope } from "../report/types";
import type { Stack } from "../stack/types";
import type { State, StateInstance } from "../terraform/state";
import type { Rechecker } from "./recheck";

/** As much of a stack as a scan uses. A plan made elsewhere needs neither the state nor the cloud. */
export type ScannedStack = Pick<Stack, "name" | "code" | "memory"> &
  Partial<Pick<Stack, "snapshot" | "connect" | "others">>;

export interface ScanOptions {
  /** Whose credentials read the cloud. `read` unless named. */
  access?: Access;
  /** Also asks the audit log who made each change. */
  withActors?: boolean;
  /** An earlier comparison's, of the same code and state. */
  evaluation?: Evaluation;
  /**
   * The reader's plan covers only what a person chose to repair, so no other resource can show where it looked. Its
   * word that one is gone is then taken, unless the stack's account is in doubt.
   */
  isPlanTargeted?: boolean;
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
  /** What was compared; set when it was found. */
  subject?: Subject;
  /** What its provider or Terraform plans for it; absent without a plan. */
  plan?: ResourcePlan;
  /** How it was read; `live` is set when it was found. */
  read?: { session: CloudSession; kind: Kind; target: Target; live?: Attributes };
}

export interface Comparison {
  name: string;
  mode: Report["mode"];
  scope?: Scope;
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
  recheck: Rechecker;
}
