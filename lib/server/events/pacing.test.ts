import fc from "fast-check";
import { expect, test } from "vitest";
import { afterEvents, afterRead, type Pace } from "./pacing";

const START = Date.UTC(2026, 0, 1);

/** The times of the reads that events at these times cause. */
function readsAfter(times: number[], shows: boolean[]): number[] {
  const reads: number[] = [];
  let row: Pace | undefined;
  for (const time of [...times, Infinity]) {
    while (row?.dueAt && row.dueAt.getTime() <= time) {
      const now = row.dueAt.getTime();
      row = afterRead(row, row.asked, shows[reads.push(now) - 1] ? "changed" : "unchanged", now);
    }
    if (time < Infinity) row = afterEvents(row, { target: "a.b", first: time, last: time, isApply: false }, time);
  }
  expect(row).toMatchObject({ since: null, dueAt: null });
  return reads;
}

test("a burst of up to two minutes is read at once, after its last event, and at most four times", () => {
  const gaps = fc.array(fc.integer({ min: 0, max: 4000 }), { maxLength: 200, size: "max" });
  fc.assert(
    fc.property(gaps, fc.array(fc.boolean(), { minLength: 5 }), (waits, shows) => {
      let time = START;
      const times = [START, ...waits.map((wait) => (time += wait))].filter((one) => one <= START + 120_000);
      const reads = readsAfter(times, shows);
      expect(reads[0]).toBe(START);
      expect(reads.at(-1)).toBeGreaterThanOrEqual(times.at(-1)!);
      expect(reads.length).toBeLessThanOrEqual(4);
    }),
    { seed: 20, numRuns: 300 },
  );
});

test("changes a minute apart are each read at once", () => {
  const times = Array.from({ length: 10 }, (_, minute) => START + minute * 60_000);
  expect(readsAfter(times, Array<boolean>(10).fill(true))).toEqual(times);
});
