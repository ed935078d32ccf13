import { expect, test } from "vitest";
import { parsePolicy } from "./file";
import { covers, frozenUntil } from "./rules";

test.each([
  ["aws_db_instance.main", "aws_db_instance.main[0]", true],
  ["aws_db_instance.main", "aws_db_instance.main_replica", false],
  ["aws_db_instance.*", "aws_db_instance.main", true],
  ["module.db", 'module.db["eu"].aws_db_instance.this', true],
  ["module.db", "module.dbx.aws_db_instance.this", false],
  ["*.aws_kms_key.*", "module.a.aws_kms_key.this", true],
  ["*.main", "a_b.mainly", false],
  ["crn:aws:*:prod-*", "crn:aws:1::aws_s3_bucket:prod-logs", true],
])("%s covering %s is %s", (pattern, address, expected) => {
  expect(covers(pattern, address)).toBe(expected);
});

test("freeze windows hold from their start until their end, in their own time zone", () => {
  const weekend = { cron: "0 18 * * FRI", hours: 62, timezone: "Europe/Paris" };
  const until = (window, now) => frozenUntil(window, new Date(now))?.toISOString();
  expect(until(weekend, "2027-01-08T16:59:00Z")).toBeUndefined();
  expect(until(weekend, "2027-01-08T17:00:00Z")).toBe("2027-01-11T07:00:00.000Z");
  expect(until(weekend, "2027-01-11T07:00:00Z")).toBeUndefined();
  const once = { from: "2027-03-01T00:00:00+01:00", to: "2027-03-02T00:00:00Z" };
  expect([until(once, "2027-02-28T22:59:00Z"), until(once, "2027-02-28T23:00:00Z")]).toEqual([
    undefined,
    "2027-03-02T00:00:00.000Z",
  ]);
});

test("a policy file reads the same with a BOM and CRLF, and may be empty", () => {
  const text = "surgery:\n  protected:\n    - aws_db_instance.café\n";
  expect(parsePolicy("p", `\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual({ protected: ["aws_db_instance.café"] });
  expect(parsePolicy("p", "# nothing yet\n")).toEqual({});
});

const bomb = `a: &a [x, x, x, x]\n${[..."bcdefg"].map((name, at) => `${name}: &${name} [${`*${"abcdef"[at]}, `.repeat(9)}]`).join("\n")}`;

test.each([
  ["a misspelt key", "surgery:\n  rego: []\n  protect: [a]", /^p:3: .*"protect"/],
  ["broken YAML", "surgery:\n  protected: [a\n", /^p:\d: /],
  ["a time with no zone", "surgery:\n  freeze:\n    - from: 2027-01-01\n      to: 2027-01-02", /^p:3: .*with its zone/],
  [
    "an unknown time zone",
    "surgery:\n  freeze: [{ cron: '0 0 * * *', hours: 1, timezone: Mars }]",
    /^p:2: .*time zone/,
  ],
  ["half a window", "surgery:\n  freeze: [{ hours: 1 }]", /cron and hours/],
  ["runaway aliases", bomb, /alias/],
  ["a huge file", "#".repeat(300_000), /limit of 256 KB/],
])("%s is refused", (_, text, message) => {
  expect(() => parsePolicy("p", text)).toThrow(message);
});
