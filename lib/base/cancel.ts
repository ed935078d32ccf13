import { AsyncLocalStorage } from "node:async_hooks";
import { addAbortListener, setMaxListeners } from "node:events";
import type { LimitFunction } from "p-limit";
import { getOrAdd } from "./maps";

const ambient = new AsyncLocalStorage<AbortSignal | undefined>();

/**
 * Every request, wait and child process that `work` starts ends when `signal` aborts, however deep the call.
 * It replaces the signal around it. Pass `undefined` for work that must finish, such as releasing a lock.
 */
export function withSignal<T>(signal: AbortSignal | undefined, work: () => T): T {
  return ambient.run(signal, work);
}

/** Aborts when the signal of `withSignal` does, or any of `others`. */
export function currentSignal(...others: (AbortSignal | undefined)[]): AbortSignal | undefined {
  const signals = [...new Set([ambient.getStore(), ...others])].filter((signal) => signal !== undefined);
  const signal = signals.length > 1 ? AbortSignal.any(signals) : signals[0];
  // Hundreds of requests may listen to one job's signal, which Node would report as a leak.
  if (signal) setMaxListeners(Infinity, signal);
  return signal;
}

type Reject = (reason: unknown) => void;

// One listener serves all who wait on a signal. Node searches a signal's listeners for each one that it adds.
const waiters = new WeakMap<AbortSignal, { rejects: Set<Reject>; listener: Disposable }>();

/** Stops waiting when the signal aborts, and rejects with its reason. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal = currentSignal()): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    const { rejects, listener } = getOrAdd(waiters, signal, () => {
      const rejects = new Set<Reject>();
      return { rejects, listener: addAbortListener(signal, () => rejects.forEach((each) => each(signal.reason))) };
    });
    rejects.add(reject);
    void work.then(resolve, reject).then(() => {
      rejects.delete(reject);
      if (rejects.size > 0) return;
      listener[Symbol.dispose]();
      waiters.delete(signal);
    });
  });
}

/** Cancels `work` after `ms`, and rejects with `tooLate()` at once, whether or not the work has noticed. */
export async function withDeadline<T>(ms: number, tooLate: () => Error, work: () => Promise<T>): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(tooLate()), ms);
  const signal = currentSignal(deadline.signal);
  try {
    return await unlessAborted(withSignal(signal, work), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Work that several callers wait for. One who cancels stops waiting; the work ends when the last has cancelled. */
export class SharedWork<T> {
  private readonly abandoned = new AbortController();
  private readonly result: Promise<T>;
  private waiting = 0;

  constructor(work: () => Promise<T>) {
    this.result = withSignal(this.abandoned.signal, work);
  }

  /** Too late to join. */
  get isAbandoned(): boolean {
    return this.abandoned.signal.aborted;
  }

  join(): Promise<T> {
    this.waiting++;
    return unlessAborted(this.result).finally(() => --this.waiting === 0 && this.abandoned.abort());
  }
}

/** Runs `work` when `limit` lets it. Cancelled in the queue, it leaves at once; later, it waits for `work` to stop. */
export function inTurn<T>(limit: LimitFunction, work: () => Promise<T>, signal = currentSignal()): Promise<T> {
  let hasBegun = false;
  const turn = limit(() => {
    signal?.throwIfAborted();
    hasBegun = true;
    return work();
  });
  return unlessAborted(turn, signal).catch((error: unknown) => (hasBegun ? turn : Promise.reject(error)));
}
