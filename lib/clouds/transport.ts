import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { UserError, isUserError, messageOf, type ErrorCode } from "../base/user-error";
import type { Failure, FailureKind } from "./kind";
import type { RateLimiter, SessionOptions } from "./session-types";

const ERROR_CODES: Record<FailureKind, ErrorCode> = {
  denied: "forbidden",
  credentials: "invalid",
  throttled: "limit",
  unreachable: "unavailable",
  error: "unavailable",
};

/** A call that failed, in words fit for the user. */
export class CloudError extends UserError {
  constructor(
    message: string,
    readonly failure: FailureKind,
    readonly reply: { code?: string; status?: number; retryAfterMs?: number; transient?: boolean } = {},
  ) {
    super(message, ERROR_CODES[failure]);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof CloudError) return { failure: error.failure, reason: error.message };
  const reason = isUserError(error) ? error.message : `The cloud's reply could not be read: ${messageOf(error)}`;
  return { failure: "error", reason };
}

export interface CallOptions {
  /** Calls with one key share one rate limit. */
  key: string;
  perSecond?: number;
  /** A write is repeated only when throttled, which means that it did not happen. */
  write?: boolean;
}

export interface Transport {
  signal?: AbortSignal;
  readonly calls: number;
  /** Sends within the limits, and backs off while `attempt` throws a `CloudError` worth another try. */
  send<T>(options: CallOptions, attempt: () => Promise<T>): Promise<T>;
  /** Repeats `check` until it gives a value. */
  poll<T>(what: string, timeoutSeconds: number, check: () => Promise<T | undefined>): Promise<T>;
}

const THROTTLED_ATTEMPTS = 7;
const TRANSIENT_ATTEMPTS = 3;
const LONGEST_WAIT_MS = 60_000;

export function createTransport(options: SessionOptions): Transport {
  const { signal, limiter = localLimiter, concurrency = 6, backoffMs = 200 } = options;
  // A queue for each key, so that one service's many or throttled calls hold up no other.
  const queues = new Map<string, LimitFunction>();
  const inFlight = (key: string) => queues.get(key) ?? queues.set(key, pLimit(concurrency)).get(key)!;
  const pause = (ms: number) => sleep(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
  // Once a service has outlasted every retry, its queued calls get one try each until one succeeds.
  const exhausted = new Set<string>();
  let calls = 0;

  return {
    signal,
    get calls() {
      return calls;
    },
    send: ({ key, perSecond, write }, attempt) =>
      inFlight(key)(async () => {
        for (let tries = 1; ; tries++) {
          signal?.throwIfAborted();
          if (perSecond) await limiter(key, perSecond, signal);
          try {
            calls++;
            const reply = await attempt();
            exhausted.delete(key);
            return reply;
          } catch (error) {
            signal?.throwIfAborted();
            if (!(error instanceof CloudError)) throw error;
            const throttled = error.failure === "throttled";
            if (!throttled && (write || !error.reply.transient)) throw error;
            const wait = error.reply.retryAfterMs ?? backoffMs * 2 ** (tries - 1) * (0.5 + Math.random() / 2);
            const spent = tries >= (throttled ? THROTTLED_ATTEMPTS : TRANSIENT_ATTEMPTS) || wait > LONGEST_WAIT_MS;
            if (spent || (exhausted.has(key) && !write)) {
              exhausted.add(key);
              throw error;
            }
            await pause(wait);
          }
        }
      }),
    async poll(what, timeoutSeconds, check) {
      const deadline = Date.now() + timeoutSeconds * 1000;
      for (let wait = backoffMs; ; wait = Math.min(wait * 1.5, 10_000)) {
        const result = await check();
        if (result !== undefined) return result;
        if (Date.now() > deadline) {
          throw new CloudError(`Gave up after ${timeoutSeconds} s: ${what}. Check it in the cloud's console.`, "error");
        }
        await pause(wait);
      }
    },
  };
}

/** When each key's bucket will be full again. */
const fullAt = new Map<string, number>();

/** A token bucket that holds one second's worth of calls. */
const localLimiter: RateLimiter = async (key, perSecond, signal) => {
  const now = Date.now();
  const next = Math.max(fullAt.get(key) ?? 0, now) + 1000 / perSecond;
  fullAt.set(key, next);
  if (next - now > 1000) await sleep(next - now - 1000, undefined, { signal }).catch(() => signal?.throwIfAborted());
};
