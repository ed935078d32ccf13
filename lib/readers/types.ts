/** The contract of every way to read a cloud. Values here are in clear text. */
import type { Kind, Target } from "../clouds";
import type { Evaluation } from "../code/hcl/types";
import type { Attributes } from "../drift/attributes";
import type { ResourcePlan } from "../drift/compare-plan";
import type { Report, ReportDiagnostic } from "../report/types";
import type { Link, Links, Refusal } from "../stack/connections";
import type { StackCode } from "../stack/types";
import type { State, StateInstance } from "../terraform/state";

export interface Reader {
  /** The state to compare against, for a reader that brings its own view of it. Otherwise it is the stored one. */
  state?(stored: State | undefined): State;
  /** The attributes that its reading of an instance should have. Parts outside them are read meanwhile. */
  shows?(instance: StateInstance): string[];
  /** Never writes. What could not be read is a reading too: it rejects only when aborted. */
  read(request: ReadRequest): Promise<ReadResult>;
}

export interface ReadRequest {
  /** The managed instances in scope. */
  instances: StateInstance[];
  state: State;
  code?: StackCode;
  evaluation?: Evaluation;
  links: Links;
  /** `Date.now()` from after the state was read. */
  notBefore: number;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

export interface ReadResult {
  mode: Report["mode"];
  /** One for each instance asked for. */
  reads: Map<StateInstance, InstanceRead>;
  /** What the code declares and the state lacks, when the reader knows that better than our evaluation. */
  unapplied?: { address: string; type: string; isImported: boolean }[];
  /** Secret texts that the state does not show. */
  secrets?: string[];
  diagnostics?: ReportDiagnostic[];
}

export interface InstanceRead {
  reading: InstanceReading;
  /** The account that it was read in. */
  link?: Link;
  /** Set for the types that the sweep knows. */
  located?: { kind: Kind; target: Target };
  /** What an apply does with it, when the reader knows that better than our evaluation. */
  fate?: "kept" | "destroyed" | "forgotten";
  /** Its provider did not run or was denied, so this is at most the sweep's reading. */
  fellBack?: boolean;
}

export type InstanceReading =
  | {
      status: "found";
      live: Attributes;
      /** The reason for each field that must not be compared. */
      unread: Record<string, string>;
      /** What an apply would make of it. Without one, only the fields of its kind are compared. */
      plan?: ResourcePlan;
      /** A fuller read was tried and failed for this reason, so finding no difference proves nothing. */
      failure?: string;
    }
  | { status: "absent" }
  | ({ status: "unread" } & Refusal);

export function unread(refusal: Refusal): InstanceRead {
  return { reading: { status: "unread", ...refusal } };
}

/** For an absence that lacks a part of its proof. */
export function notFoundBut(why: string): Refusal {
  return { reason: `It was not found, but ${why}.`, failed: true };
}
