import { getEventListeners } from "node:events";
import pLimit from "p-limit";
import { expect, test, vi } from "vitest";
import { inTurn, unlessAborted } from "./cancel";

const never = new Promise(() => {});

test("all who wait on a signal share one listener, which goes with the last of them", async () => {
  const { signal } = new AbortController();
  const waits = [Promise.resolve(1), Promise.reject(new Error("No.")), Promise.resolve(3)].map((work) =>
    unlessAborted(work, signal).catch((error) => error.message),
  );
  expect(getEventListeners(signal, "abort")).toHaveLength(1);
  expect(await Promise.all(waits)).toEqual([1, "No.", 3]);
  await expect.poll(() => getEventListeners(signal, "abort")).toEqual([]);
});

test("an abort ends the waits that are left, and those that begin after it", async () => {
  const controller = new AbortController();
  const wait = (work = never) => unlessAborted(work, controller.signal).catch((reason) => reason);
  expect(await wait(Promise.resolve("first"))).toBe("first");
  const early = [wait(), wait()];
  expect(await wait(Promise.resolve("done"))).toBe("done");
  controller.abort("cancelled");
  expect(await Promise.all(early)).toEqual(["cancelled", "cancelled"]);
  expect(await wait()).toBe("cancelled");
});

test("cancelled work leaves a queue at once and never runs, but work that has begun is waited for", async () => {
  const [limit, cancel, queued] = [pLimit(1), new AbortController(), vi.fn(async () => {})];
  let finish: ((value: string) => void) | undefined;
  const first = inTurn(limit, () => new Promise<string>((resolve) => (finish = resolve)), cancel.signal);
  const second = inTurn(limit, queued, cancel.signal);
  await expect.poll(() => finish, { interval: 1 }).toBeDefined();
  cancel.abort(new Error("Cancelled."));
  await expect(second).rejects.toThrow("Cancelled.");
  finish!("cleaned up");
  expect(await first).toBe("cleaned up");
  await limit(() => {});
  expect(queued).not.toHaveBeenCalled();
});
