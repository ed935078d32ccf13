import { expect, test } from "vitest";
import { cronSchema, nextRun } from "./cron";

const now = new Date("2026-03-01T11:30:00Z");

test("stacks with one schedule are spread over ten minutes, each keeping its own rhythm", () => {
  const runs = Array.from({ length: 100 }, (_, index) => nextRun("0 * * * *", `stack${index}`, now));
  expect(new Set(runs.map((run) => run.toISOString().slice(11, 15)))).toEqual(new Set(["12:0"]));
  expect(new Set(runs.map((run) => run.getUTCMinutes())).size).toBe(10);
  expect(nextRun("0 * * * *", "stack0", runs[0]).getTime() - runs[0]!.getTime()).toBe(3_600_000);
});

test.each(["hourly", "* * * * * *", "61 * * * *", "0 0 31 2 *", "2030-01-01T00:00:00"])(
  "%s is refused",
  (expression) => {
    expect(cronSchema.safeParse(expression).success).toBe(false);
  },
);
