import { expect, onTestFinished, test, vi } from "vitest";
import { stepProgress } from "./step-progress";

test("a step that is quiet for long says that it goes on, until the end", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines: string[] = [];
  const { say, end } = stepProgress((line) => lines.push(line));
  say("Starting");
  vi.advanceTimersByTime(10_000);
  say("Applying");
  vi.advanceTimersByTime(16_000);
  end();
  vi.advanceTimersByTime(40_000);
  say("Done");
  expect(lines).toEqual(["0:00  Starting", "0:10  Applying", "0:25    still working", "1:06  Done"]);
});
