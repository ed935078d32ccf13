import pLimit, { type LimitFunction } from "p-limit";
import { currentSignal, withSignal } from "../base/cancel";
import { getOrAdd } from "../base/maps";
import { pause, poll, retry } from "../base/retry";
import { Unreachable } from "../base/unreachable";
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
  readonly reply: { code?: string; status?: number; retryAfterMs?: number; transient?: boolean };

  constructor(
    message: string,
    readonly failure: FailureKind,
    { cause, ...reply }: CloudError["reply"] & ErrorOptions = {},
  ) {
    super(message, ERROR_CODES[failure], { cause });
    this.reply = reply;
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
  /** How many of the key's calls may be under way at once. */
  inFlight?: number;
  /** A write is repeated only when throttled, which means that it did not happen. */
  write?: boolean;
}

export interface Transport {
  readonly calls: number;
  /** Sends within the limits, and backs off while `attempt` throws a `CloudError` worth another try. */
  send<T>(options: CallOptions, attempt: () => Promise<T>): Promise<T>;
  /** Repeats `check` until it gives a value. */
  poll<T>(what: string, timeoutSeconds: number, check: () => Promise<T | undefined>): Promise<T>;
}

const THROTTLED_ATTEMPTS = 7;
const TRANSIENT_ATTEMPTS = 3;
const SLOWEST_RATE = 4;
const LONGEST_WAIT_MS = 60_000;

export function createTransport(options: SessionOptions): Transport {
  const { signal = currentSignal(), limiter = localLimiter, backoffMs = 200 } = options;
  // A queue for each key, so that one service's many or throttled calls hold up no other.
  const queues = new Map<string, LimitFunction>();
  const queueOf = ({ key, inFlight = 6 }: CallOptions) => getOrAdd(queues, key, () => pLimit(inFlight));
  // Once a service has outlasted every retry, its queued calls get one try each until one succeeds.
  const exhausted = new Set<string>();
  // Some calls have a far lower limit than their service, which only a throttled reply tells.
  const slowed = new Map<string, number>();
  let calls = 0;

  async function once<T>({ key, perSecond }: CallOptions, attempt: () => Promise<T>): Promise<T> {
    const rate = slowed.get(key) ?? perSecond;
    if (rate) await limiter(key, rate, signal);
    calls++;
    const reply = await attempt().catch((cause: unknown) => {
      // Calls that were throttled together slow the key once.
      if (rate && cause instanceof CloudError && cause.failure === "throttled")
        slowed.set(key, Math.min(slowed.get(key) ?? rate, Math.max(rate / 3, SLOWEST_RATE)));
      if (!(cause instanceof Unreachable)) throw cause;
      throw new CloudError(cause.message, "unreachable", { transient: cause.transient, cause });
    });
    exhausted.delete(key);
    if (slowed.has(key)) slowed.set(key, Math.min(slowed.get(key)! * 1.02, perSecond!));
    return reply;
  }

  function isWorthRepeating({ key, write }: CallOptions, error: Error, tries: number): boolean {
    if (!(error instanceof CloudError)) return false;
    const throttled = error.failure === "throttled";
    if (!throttled && (write || !error.reply.transient)) return false;
    const spent = tries >= (throttled ? THROTTLED_ATTEMPTS : TRANSIENT_ATTEMPTS);
    if (spent || (error.reply.retryAfterMs ?? 0) > LONGEST_WAIT_MS) exhausted.add(key);
    else if (write || !exhausted.has(key)) return true;
    return false;
  }

  // A session may serve several jobs, so its calls follow its own signal and not their caller's.
  return {
    get calls() {
      return calls;
    },
    send: (call, attempt) =>
      queueOf(call)(() =>
        withSignal(signal, () =>
          retry(() => once(call, attempt), {
            firstWaitMs: backoffMs,
            when: (error, tries) => isWorthRepeating(call, error, tries),
            advisedWaitMs: (error) => (error as CloudError).reply.retryAfterMs,
          }),
        ),
      ),
    async poll(what, timeoutSeconds, check) {
      const result = await withSignal(signal, () =>
        poll(check, { firstWaitMs: backoffMs, withinMs: timeoutSeconds * 1000 }),
      );
      if (result !== undefined) return result;
      throw new CloudError(`Gave up after ${timeoutSeconds} s: ${what}. Check it in the cloud's console.`, "error");
    },
  };
}

/** When each key's bucket will be full again. Not by the date, which can be set back. */
const fullAt = new Map<string, number>();

/** A token bucket that holds one second's worth of calls. */
const localLimiter: RateLimiter = async (key, perSecond, signal) => {
  const now = performance.now();
  const next = Math.max(fullAt.get(key) ?? 0, now) + 1000 / perSecond;
  fullAt.set(key, next);
  if (next - now > 1000) await pause(next - now - 1000, signal);
};
