/** Bounds the reads in flight, for all the scans of this process together, and slows a service that throttles. */
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { retry } from "../../base/retry";
import { messageOf } from "../../base/user-error";

const PER_ACCOUNT = 64;
const PER_SERVICE = 32;
const ATTEMPTS = 4;
const THROTTLED =
  /Throttling(Exception)?\b|Throttled|rate ?(limit ?)?exceeded|too ?many ?requests|RequestLimitExceeded|SlowDown|(StatusCode:|Error) 429\b/i;

const limits = new LRUCache<string, LimitFunction>({ max: 2000 });

function limitOf(key: string, concurrency: number): LimitFunction {
  if (!limits.has(key)) limits.set(key, pLimit(concurrency));
  return limits.get(key)!;
}

/** `account` names the credentials and the region. A type's second word stands for its service: `aws_iam_role`. */
export function withinLimits<T>(
  account: string,
  type: string,
  read: () => Promise<T>,
  options: { signal?: AbortSignal; firstWaitMs?: number } = {},
): Promise<T> {
  const service = limitOf(`${account} ${type.split("_", 2).join("_")}`, PER_SERVICE);
  const attempt = async (): Promise<T> => {
    options.signal?.throwIfAborted();
    const startedWith = service.concurrency;
    try {
      const result = await read();
      // One more for each full round that succeeds.
      if (Math.random() < 1 / service.concurrency) service.concurrency = Math.min(service.concurrency + 1, PER_SERVICE);
      return result;
    } catch (error) {
      // Reads that were throttled together halve the limit once.
      if (isThrottled(error)) service.concurrency = Math.min(service.concurrency, Math.ceil(startedWith / 2));
      throw error;
    }
  };
  const inTurn = (): Promise<T> => service(() => limitOf(account, PER_ACCOUNT)(attempt));
  return retry(inTurn, { attempts: ATTEMPTS, firstWaitMs: 1000, when: isThrottled, ...options });
}

export function isThrottled(error: unknown): boolean {
  return THROTTLED.test(messageOf(error));
}
