import type { LockInfo } from "../../backends/lock-info";
import type { Json } from "../../base/json";
import { UserError } from "../../base/user-error";
import type { Plan } from "../plan/schema";
import type { Stack } from "../../stack/types";
import type { JournalEntry, Outcome, StepName, Vault } from "./journal";

/** What each kind of operation is given to execute with. */
export interface Run {
  plan: Plan;
  stack: Stack;
  vault: Vault;
  /** Shown to whoever meets the lock. */
  who: string;
  lockTimeoutMs: number;
  /** The locks that the journals of other, ended surgeries name. */
  endedLocks?(): Promise<LockInfo[]>;
  signal?: AbortSignal;
  /** Finish what was begun, and begin nothing. */
  settleOnly?: boolean;
  /** The journal so far, with what earlier runs wrote. */
  entries: readonly JournalEntry[];
  /** Journals a step before it runs. Rejects when cancelled, or when the journal cannot be written. */
  step(name: StepName, label: string, data?: Json): Promise<void>;
  /** For clean-up, which must happen even then. */
  cleanupStep(name: StepName, label: string, data?: Json): Promise<void>;
  /** Adds a sentence to the outcome. */
  remark(sentence: string): void;
}

export type Success = Omit<Outcome, "status" | "retryable">;

/** Ends a run with this outcome. Any other `UserError` is a failure that may be tried again. */
export class Halt extends UserError {
  constructor(
    readonly status: Exclude<Outcome["status"], "succeeded">,
    message: string,
    readonly retryable: boolean,
    options?: ErrorOptions,
  ) {
    super(message, "conflict", options);
  }
}

export function stale(why: string): Halt {
  return new Halt("stale", `The plan is stale: ${why.replace(/\.$/, "")}. Make a new plan.`, false);
}

export function lastData<T>(run: Run, step: StepName): T | undefined {
  return run.entries.findLast((entry) => entry.step === step)?.data as T | undefined;
}
