import { expect, test } from "vitest";
import { withSignal } from "./cancel";
import { poll, retry } from "./retry";

test("the last failure is the one that is thrown, and `when` ends the tries early", async () => {
  const fail = (attempt: number) => Promise.reject(new Error(`try ${attempt}`));
  await expect(retry(fail, { attempts: 3, firstWaitMs: 0 })).rejects.toThrow("try 3");
  await expect(retry(fail, { firstWaitMs: 0, when: (_, attempt) => attempt < 2 })).rejects.toThrow("try 2");
  expect(
    await poll(async (attempt) => (attempt === 3 ? "done" : undefined), { attempts: 2, firstWaitMs: 0 }),
  ).toBeUndefined();
});

test("a cancel ends the wait, but keeps the result of a try that succeeded", async () => {
  const [waiting, working] = [new AbortController(), new AbortController()];
  const advisedWaitMs = () => (setImmediate(() => waiting.abort(new Error("cancelled"))), 3_600_000);
  const failing = () => retry(() => Promise.reject(new Error("busy")), { advisedWaitMs });
  await expect(withSignal(waiting.signal, failing)).rejects.toThrow("cancelled");
  expect(await retry(async () => (working.abort(), "written"), { signal: working.signal })).toBe("written");
});
