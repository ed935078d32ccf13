import { randomUUID } from "node:crypto";
import { openStore } from "../../backends/backend";
import type { LockedState, StateStore, StoredState } from "../../backends/contract";
import { describeLocation, hasLocking } from "../../backends/location";
import { StateLocked, type LockInfo } from "../../backends/lock-info";
import { retry } from "../../base/retry";
import { messageOf } from "../../base/user-error";
import { parseState, type State } from "../../terraform/state";
import { openEncryption, type OpenedState } from "../../terraform/state-encryption";
import { isStateError } from "../../terraform/state-error";
import { Superseded } from "./journal";
import { Halt, lastData, stale, type Run } from "./run";

/** How often a surgery asks again for a lock, or repeats a write. */
export const WAITS = { firstWaitMs: 100, longestWaitMs: 2000 };

/** Holds Terraform's own lock. Its id is journalled first, and kept across runs, so that recovery knows its own. */
export async function withStateLock<T>(run: Run, work: (locked: LockedState) => Promise<T>): Promise<T> {
  const { location } = run.stack.source;
  const store = await openStore(run.stack.source);
  const info = lastData<LockInfo>(run, "lock") ?? {
    ID: randomUUID(),
    Operation: `suture ${run.plan.kind}`,
    Info: `Suture surgery ${run.plan.id}`,
    Who: run.who,
    Version: "suture",
    Created: new Date().toISOString(),
    Path: describeLocation(location),
  };
  await run.step("lock", hasLocking(location) ? "Lock the state" : "Open the state, which has no lock", { ...info });
  const locked = await acquire(run, store, info);
  let superseded = false;
  try {
    return await work(locked).finally(() => run.cleanupStep("unlock", "Unlock the state"));
  } catch (error) {
    superseded = error instanceof Superseded;
    throw error;
  } finally {
    // A successor takes over a lock that bears our id, but must wait for one that lives in this process.
    if (!superseded) await release(run, locked, info);
    else if (location.type === "local" || location.type === "pg") await locked.release();
  }
}

/** Frees the lock that an interrupted run may have left. */
export async function releaseAbandonedLock(run: Run): Promise<void> {
  const info = lastData<LockInfo>(run, "lock");
  if (!info) return;
  const { backend, location } = run.stack.source;
  const hasMoved = describeLocation(location) !== info.Path;
  await (await openStore({ backend, location: hasMoved ? run.plan.location : location })).unlockAbandoned(info);
}

async function acquire(run: Run, store: StateStore, info: LockInfo): Promise<LockedState> {
  const lock = (attempt: number) => {
    if (attempt > 1) run.signal?.throwIfAborted();
    return store.lock(info).catch(async (error: unknown) => {
      if (isStateError(error) && error.problem === "absent") throw stale("the state has been deleted");
      if (!(error instanceof StateLocked)) await store.unlockAbandoned(info).catch(() => {});
      throw error;
    });
  };
  const isHeld = async (error: Error, attempt: number) => {
    if (!(error instanceof StateLocked)) return false;
    if (attempt === 1) await run.step("lock", `Wait: ${error.message}`, { ...info });
    return true;
  };
  try {
    return await retry(lock, { ...WAITS, withinMs: run.lockTimeoutMs, when: isHeld });
  } catch (error) {
    if (!(error instanceof StateLocked)) throw error;
    throw new Halt("timed-out", `${error.message} Run the plan again once it is free.`, true, { cause: error });
  }
}

async function release(run: Run, locked: LockedState, info: LockInfo): Promise<void> {
  try {
    await retry(() => locked.release(), { ...WAITS, attempts: 4 });
  } catch (error) {
    return run.remark(`${messageOf(error)} Free it with "terraform force-unlock ${info.ID}".`);
  }
}

export interface CurrentState extends OpenedState {
  stored: StoredState;
  state: State;
}

/** Goes stale unless this is still the state that the plan was made for. */
export async function openCurrent(run: Run, stored: StoredState | undefined): Promise<CurrentState> {
  if (!stored) throw stale("the state has been deleted");
  const { backend, location } = run.stack.source;
  const label = describeLocation(location);
  const opened = await openEncryption(stored.bytes, backend.secrets.passphrase, label);
  const state = parseState(opened.plain, label);
  if (state.lineage !== run.plan.lineage) throw stale("the state has another lineage, so it has been replaced");
  return { ...opened, stored, state };
}
