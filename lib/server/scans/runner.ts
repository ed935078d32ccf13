import type { Evidence, Report } from "../../report/types";
import type { Rechecker } from "../../scan/recheck";
import type { Snapshot } from "../../stack/types";
import type { Scan, Stack } from "../db/client";
import type { Pace } from "../events/pacing";

export interface ScanContext {
  stack: Stack;
  scan: Scan;
  /** What events had asked to be read again when it began. A reread reads only that. */
  rereads: Pace[];
  /** A short phrase for the page that is watching. */
  progress(text: string): void;
  /** Aborts when the scan is cancelled or must start again. Requests and child processes follow it unasked. */
  signal: AbortSignal;
}

export interface ScanResult {
  report: Report;
  evidence: Evidence;
  /** Kept encrypted for the next scan. */
  memory?: string;
  /** Says how an earlier finding ended. Never stored. */
  recheck?: Rechecker;
  /** Of the state that it read. */
  whyStale?: Snapshot["whyStale"];
}

/** How one kind of stack is scanned. A `UserError` fails the scan with its message. */
export type ScanRunner = (context: ScanContext) => Promise<ScanResult>;
