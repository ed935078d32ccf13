import { afterEach, expect, test, vi } from "vitest";
import { memoryTree } from "../code/hcl/fixtures/memory-tree";
import { assembleReport } from "../report/assemble";
import { markIgnored } from "../report/ignore-rules";
import { exitCodeOf } from "../report/summary";
import { formatText } from "../report/text";
import type { ResourceResult } from "../report/types";
import { readPolicyFiles } from "../surgery/policy/file";
import { readIgnoreRules } from "./ignore-file";

afterEach(() => void vi.useRealTimers());

const SCALING = `surgery:
  protected: ["aws_db_instance.*"]
ignore:
  - address: aws_autoscaling_group.*
    field: desired_capacity
    reason: Scaled for the café
    expires: 2027-01-31
`;
const read = (text: string) => readIgnoreRules(memoryTree({ ".suture.yml": text }), "envs/prod");
const drifted = (address: string, field: string, more = {}): ResourceResult => ({
  address,
  type: address.split(".")[0]!,
  status: "drift",
  changes: [{ field, declared: 1, state: 1, live: 2, cause: "cloud", ...more }],
});
const reportOf = (text: string, ...resources: ResourceResult[]) =>
  markIgnored(
    assembleReport({ stackName: "app", mode: "full", startedAt: "", resources, ignoreRules: read(text).rules }),
  );
const scaled = drifted("aws_autoscaling_group.web", "desired_capacity");
const critical = drifted("aws_security_group.web", "ingress", { rating: { severity: "critical", rule: "Open" } });

test("a rule holds through its last day, and then warns", () => {
  vi.useFakeTimers({ now: new Date("2027-01-31T23:00:00Z") });
  const report = reportOf(SCALING, scaled);
  expect([exitCodeOf(report), report.hasDrift]).toEqual([0, true]);
  expect(formatText(report)).toContain("ignored by .suture.yml:4 until 2027-01-31: Scaled for the café");
  expect(exitCodeOf(reportOf(SCALING, scaled, drifted("aws_autoscaling_group.web", "max_size")))).toBe(2);

  vi.setSystemTime("2027-02-01T00:00:00Z");
  expect(exitCodeOf(reportOf(SCALING, scaled))).toBe(2);
  expect(read(SCALING).diagnostics).toMatchObject([
    { line: 4, message: expect.stringContaining("ended on 2027-01-31") },
  ]);
});

test("a rule covers what is critical only when it says so, and never a failed read", () => {
  const all = "ignore: [{ address: '*', reason: Legacy }]";
  const gone: ResourceResult = { ...scaled, status: "orphaned", changes: [] };
  expect(exitCodeOf(reportOf(all, gone))).toBe(0);
  expect(exitCodeOf(reportOf(all, critical))).toBe(2);
  expect(exitCodeOf(reportOf(all.replace("Legacy", "Legacy, critical: true"), critical))).toBe(0);
  expect(exitCodeOf(reportOf(all, { ...gone, status: "unchecked", failed: true }))).toBe(1);
});

test("only findings at or above the severity fail a run", () => {
  expect(exitCodeOf(reportOf("", scaled), "critical")).toBe(0);
  expect(exitCodeOf(reportOf("", scaled, critical), "critical")).toBe(2);
});

test("a stack takes the rules of the folders over it, and not its neighbour's", () => {
  const rule = (name: string) => `ignore: [{ address: ${name}, reason: Known }]`;
  const files = { ".suture.yml": rule("a"), "envs/prod/.suture.yaml": rule("b"), "envs/dev/.suture.yml": rule("c") };
  expect(readIgnoreRules(memoryTree(files), "envs/prod").rules.map(({ address }) => address)).toEqual(["a", "b"]);
});

test("a BOM and CRLF change nothing, and the policy beside the rules still holds", () => {
  expect(read(`\uFEFF${SCALING.replaceAll("\n", "\r\n")}`).rules).toEqual(read(SCALING).rules);
  expect(readPolicyFiles(memoryTree({ ".suture.yml": SCALING }), ".")[0]!.rules.protected).toEqual([
    "aws_db_instance.*",
  ]);
});

test.each([
  ["no reason", SCALING.replace(/ +reason.*\n/, ""), /:4: ignore.0.reason: Say why/],
  ["a misspelt key", SCALING.replace("expires", "until"), /:7: .*"until".*The keys are/],
  ["a day that does not exist", SCALING.replace("01-31", "02-30"), /:7: .*such as 2027-01-31/],
  ["a bare star", SCALING.replace("aws_autoscaling_group.*", "*"), /\.suture\.yml:\d/],
  ["too many rules", `ignore:\n${"- { address: a, reason: b }\n".repeat(501)}`, /may have 500/],
])("a file with %s ignores nothing, and says why", (_, text, message) => {
  expect(read(text)).toMatchObject({ rules: [], diagnostics: [{ message: expect.stringMatching(message) }] });
});
