import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { reportSchema } from "./schema";
import { exitCodeOf } from "./summary";
import { formatText } from "./text";

// Written by the first release. Later ones must go on reading it, so never regenerate it.
const STORED = JSON.parse(readFileSync(new URL("fixtures/report-v1.json", import.meta.url), "utf8"));

test("a report of the first release opens with nothing lost", () => {
  const report = reportSchema.parse(STORED);
  expect(report).toEqual(STORED);
  expect(exitCodeOf(report)).toBe(2);
  const text = formatText(report);
  expect(text).toContain("tags.Team: storefront → growth");
  expect(text).toMatch(/envs\/staging\/terraform\.tfvars:11 \([\da-f]{7}\)/);
  expect(text).toMatch(/envs\/staging: 5 resources, 2 drifted, 1 missing, 1 unmanaged, 1 in sync\.\n$/);
});

test("other people's text cannot drive the terminal", () => {
  const report = JSON.parse(JSON.stringify(STORED).replace("growth", "\\u001b[2J\\u202egrowth"));
  expect(formatText(report)).toContain("\\u001b[2J\\u202egrowth");
});
