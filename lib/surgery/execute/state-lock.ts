import { randomUUID } from "node:crypto";
import { openStore } from "../../backends/backend";
import type { LockedState, StateSource, StateStore, StoredState } from "../../backends/contract";
import { describeLocation, hasLocking, type StateLocation } from "../../backends/location";
import { StateLocked, type LockInfo } from "../../backends/lock-info";
import { retry } from "../../base/retry";
import { Unreachable } from "../../base/unreachable";
import { isUserError, messageOf } from "../../base/user-error";
import { parseState, type State } from "../../terraform/state";
import { openEncryption, type OpenedState } from "../../terraform/state-encryption";
import { isStateError } from "../../terraform/state-error";
import { outcomeOf, Superseded, type JournalEntry } from "./journal";
import { Halt, lastData, stale, type Run } from "./run";

/** How often a surgery asks again for a lock, or repeats a write. */
export const WAITS = { firstWaitMs: 100, longestWaitMs: 2000 };

function isPassing(error: unknown): boolean {
  return error instanceof Unreachable ? error.transient : isUserError(error) && error.code === "unavailable";
}

/** Tries again after a fault in the network. Only for what is safe to repeat. */
export function patiently<T>(work: () => Promise<T>): Promise<T> {
  return retry(work, { ...WAITS, attempts: 3, when: isPassing });
}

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
    const steady: LockedState = { ...locked, read: () => patiently(() => locked.read()) };
    return await work(steady).finally(() => run.cleanupStep("unlock", "Unlock the state"));
  } catch (error) {
    superseded = error instanceof Superseded;
    throw error;
  } finally {
    // A successor takes over a lock that bears our id, but must wait for one that lives in this process.
    if (!superseded) await release(run, locked, info);
    else if (diesWithHolder(location)) await locked.release();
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

/** A lock request that was cut off may reach the store after its surgery has ended. Frees the lock that it took. */
export async function releaseLateLock(source: StateSource, entries: readonly JournalEntry[]): Promise<void> {
  const info = endedLockOf(entries);
  if (info?.Path !== describeLocation(source.location) || diesWithHolder(source.location)) return;
  const store = await openStore(source);
  // The http backend cannot say whether it is locked.
  if (source.location.type === "http" || (await store.status()).locked) await store.unlockAbandoned(info);
}

/** The lock that a journal's surgery asked for, once nothing runs under it. */
export function endedLockOf(entries: readonly JournalEntry[]): LockInfo | undefined {
  return outcomeOf(entries) && (entries.findLast(({ step }) => step === "lock")?.data as LockInfo | undefined);
}

function diesWithHolder({ type }: StateLocation): boolean {
  return type === "local" || type === "pg";
}

async function acquire(run: Run, store: StateStore, info: LockInfo): Promise<LockedState> {
  const { location } = run.stack.source;
  const once = () =>
    store.lock(info).catch(async (error: unknown) => {
      if (isStateError(error) && error.problem === "absent") throw stale("the state has been deleted");
      if (!(error instanceof StateLocked)) await store.unlockAbandoned(info).catch(() => {});
      throw error;
    });
  const met = new Set<string>();
  const lock = async (attempt: number): Promise<LockedState> => {
    if (attempt > 1) run.signal?.throwIfAborted();
    try {
      return await patiently(once);
    } catch (error) {
      if (!(error instanceof StateLocked) || met.has(error.message)) throw error;
      met.add(error.message);
      const ours = (await run.endedLocks?.())?.find((each) => each.Path === info.Path && error.isHeldBy(each));
      if (!ours) throw error;
      await run.step("lock", "Free the lock that an earlier surgery left", { ...info });
      await patiently(() => store.unlockAbandoned(ours));
      return lock(attempt);
    }
  };
  const isHeld = async (error: Error, attempt: number) => {
    if (!(error instanceof StateLocked)) return false;
    if (attempt === 1) await run.step("lock", `Wait: ${error.message}`, { ...info });
    return true;
  };
  try {
    return await retry(lock, { ...WAITS, withinMs: run.lockTimeoutMs, when: isHeld });
  } catch (error) {
    if (isPassing(error) && hasLocking(location) && !diesWithHolder(location)) {
      run.remark(
        "Nothing was changed. If the request still takes the lock, this plan or the next frees it when it runs.",
      );
    }
    if (!(error instanceof StateLocked)) throw error;
    const command = forceUnlock(location, error.holder.ID);
    const way = command ? ` If its holder is no longer running, free it with "${command}".` : "";
    throw new Halt("timed-out", `${error.message} Run the plan again once it is free.${way}`, true, { cause: error });
  }
}

function forceUnlock(location: StateLocation, lockId = ""): string | undefined {
  const id = location.type === "hcp" ? `${location.organization}/${location.name}` : lockId;
  // Whoever took the lock chose its id, and a person will paste this into a shell.
  return !diesWithHolder(location) && /^\w[\w./-]{0,200}$/.test(id) ? `terraform force-unlock ${id}` : undefined;
}

async function release(run: Run, locked: LockedState, info: LockInfo): Promise<void> {
  try {
    await retry(() => locked.release(), { ...WAITS, attempts: 4 });
  } catch (error) {
    const command = forceUnlock(run.stack.source.location, info.ID);
    run.remark(command ? `${messageOf(error)} Free it with "${command}".` : messageOf(error));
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
