import { expect, test } from "vitest";
import { presetsAt } from "./period";

test.each([
  [new Date(2026, 0, 1), "2025-10-01", "2025-12-31"],
  [new Date(2026, 5, 30, 23, 59), "2026-01-01", "2026-03-31"],
  [new Date(2026, 11, 26), "2026-07-01", "2026-09-30"],
])("on %s, last quarter is from %s to %s", (now, from, to) => {
  expect(presetsAt(now)).toContainEqual({ label: "Last quarter", from, to });
});
