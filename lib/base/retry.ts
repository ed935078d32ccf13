import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { currentSignal } from "./cancel";

export interface RetryOptions {
  /** Counting the first. Without it, only `when` and `withinMs` end the tries. */
  attempts?: number;
  withinMs?: number;
  /** Each wait is about twice the one before, and spread at random. */
  firstWaitMs?: number;
  longestWaitMs?: number;
  /** Whether this failure is worth another try. Without it, every failure is. */
  when?(error: Error, attempt: number): boolean | Promise<boolean>;
  /** The wait that the other side asked for, which replaces ours. */
  advisedWaitMs?(error: Error): number | undefined;
  signal?: AbortSignal;
}

/** Rejects with the last failure, or with the signal's reason. `attempt` counts from 1. */
export function retry<T>(work: (attempt: number) => Promise<T>, options: RetryOptions = {}): Promise<T> {
  const { attempts = Infinity, firstWaitMs = 200, longestWaitMs = 10_000, when, advisedWaitMs } = options;
  const signal = currentSignal(options.signal);
  // p-retry is not given the signal: it would throw away the result of a write that finished as the signal aborted.
  return pRetry((attempt) => (signal?.throwIfAborted(), work(attempt)), {
    retries: attempts - 1,
    maxRetryTime: options.withinMs,
    minTimeout: 0,
    async shouldRetry({ error, attemptNumber }) {
      signal?.throwIfAborted();
      if (when && !(await when(error, attemptNumber))) return false;
      const ours = Math.min(firstWaitMs * 2 ** (attemptNumber - 1), longestWaitMs) * (0.5 + Math.random() / 2);
      await pause(advisedWaitMs?.(error) ?? ours, signal);
      return true;
    },
  });
}

class NotYet extends Error {}

/** Repeats `check` until it gives a value; undefined once the tries are spent. A failure ends it at once. */
export async function poll<T>(
  check: (attempt: number) => Promise<T | undefined>,
  options: Omit<RetryOptions, "when" | "advisedWaitMs"> = {},
): Promise<T | undefined> {
  const once = async (attempt: number): Promise<T> => {
    const value = await check(attempt);
    if (value === undefined) throw new NotYet();
    return value;
  };
  try {
    return await retry(once, { ...options, when: (error) => error instanceof NotYet });
  } catch (error) {
    if (error instanceof NotYet) return undefined;
    throw error;
  }
}

/** Rejects with the signal's reason. */
export function pause(ms: number, signal = currentSignal()): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
