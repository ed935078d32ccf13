import { describeLocation } from "../../backends/location";
import { isUserError } from "../../base/user-error";
import { hashOf } from "../plan/fingerprint";
import type { Plan } from "../plan/schema";
import { enforcePolicy } from "../policy/check";
import type { Stack } from "../../stack/types";
import { executeCloud, restoreStranded } from "./cloud";
import { executeCode } from "./code";
import { EFFECTS, Superseded, outcomeOf, type Journal, type Outcome, type Vault } from "./journal";
import { Halt, stale, type Run, type Success } from "./run";
import { executeState } from "./state";
import { releaseAbandonedLock, releaseLateLock } from "./state-lock";

export interface Execution {
  plan: Plan;
  /** The hash that was approved. */
  hash: string;
  stack: Stack;
  journal: Journal;
  vault: Vault;
  who: string;
  lockTimeoutMs?: number;
  endedLocks?: Run["endedLocks"];
  /** Stops before the next step. What must be restored and unlocked still is. */
  signal?: AbortSignal;
  /** Clears up after an interrupted run, and goes on only if it had begun to change things. */
  settleOnly?: boolean;
  /** Told of an error that is a bug; returns what the outcome may say of it. */
  describeBug(error: unknown): string;
}

/**
 * The one executor. Call it again after a crash, with the same journal, and it settles what was interrupted; call it
 * after it has finished, and it only repeats the outcome. Rejects only if superseded, or if the journal is unwritable.
 */
export async function executePlan(execution: Execution): Promise<Outcome> {
  const { journal, signal } = execution;
  const entries = [...(await journal.entries())];
  const earlier = outcomeOf(entries);
  if (earlier && (!earlier.retryable || execution.settleOnly)) {
    // The outcome stands even when the store cannot be reached.
    await releaseLateLock(execution.stack.source, entries).catch(() => {});
    return earlier;
  }
  const wasInterrupted = !earlier && entries.length > 0;
  const remarks: string[] = [];
  const record: Run["step"] = async (step, label, data) => {
    const entry = { step, label, at: new Date().toISOString(), ...(data !== undefined && { data }) };
    await journal.append(entry);
    entries.push(entry);
  };
  const run: Run = {
    ...execution,
    entries,
    lockTimeoutMs: execution.lockTimeoutMs ?? 60_000,
    step: async (...args) => (signal?.throwIfAborted(), record(...args)),
    cleanupStep: (...args) =>
      record(...args).catch((error: unknown) => {
        if (error instanceof Superseded) throw error;
      }),
    remark: (sentence) => void remarks.push(sentence),
  };

  let outcome: Outcome;
  try {
    outcome = { status: "succeeded", retryable: false, ...(await perform(run, execution, wasInterrupted)) };
  } catch (error) {
    if (error instanceof Superseded) throw error;
    const { operation } = execution.plan;
    if (operation.type === "cloud" && hashOf(execution.plan) === execution.hash) await restoreStranded(run, operation);
    if (error instanceof Halt) outcome = { status: error.status, message: error.message, retryable: error.retryable };
    else {
      const known = isUserError(error) ? error.message : signal?.aborted ? "It was stopped." : undefined;
      outcome = { status: "failed", message: known ?? execution.describeBug(error), retryable: true };
    }
  }
  outcome.message = [outcome.message, ...remarks].join(" ");
  await record("finish", outcome.message, outcome);
  return outcome;
}

async function perform(run: Run, { hash, settleOnly }: Execution, wasInterrupted: boolean): Promise<Success> {
  const { plan, stack } = run;
  if (hashOf(plan) !== hash)
    throw new Halt("failed", "The plan is not the one that was approved, so nothing was run.", false);
  if (describeLocation(plan.location) !== describeLocation(stack.source.location)) {
    await releaseAbandonedLock(run).catch(() =>
      run.remark(`An earlier run may have left ${describeLocation(plan.location)} locked.`),
    );
    throw stale(`the stack's state is now ${describeLocation(stack.source.location)}`);
  }
  if (wasInterrupted) await run.cleanupStep("recover", "Find out how far the interrupted run came");
  // No policy may strand a half-made change. A revert asks it again before each resource that it has not touched.
  const hasBegun = run.entries.some(({ step }) => EFFECTS.includes(step));
  if (!hasBegun || !(wasInterrupted || plan.operation.type === "cloud")) {
    await releaseAbandonedLock(run);
    if (settleOnly) throw new Halt("failed", "It was interrupted before it changed anything.", true);
    await enforcePolicy(run);
  }
  switch (plan.operation.type) {
    case "state":
      return executeState(run, plan.operation);
    case "cloud":
      return executeCloud(run, plan.operation);
    case "code":
      return executeCode(run, plan.operation);
    case "terraform":
      return (await import("../remedies/saved-plan")).executeSavedPlan(run, plan.operation);
  }
}
