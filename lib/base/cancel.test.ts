import { getEventListeners } from "node:events";
import { expect, test } from "vitest";
import { unlessAborted } from "./cancel";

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
