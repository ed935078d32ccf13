import { expect, test } from "vitest";
import { checkPlanSize, parsePlan } from "./plan-json";

const PLAN = { format_version: "1.2", terraform_version: "1.15.5", planned_values: {} };
const prior_state = {
  values: { root_module: { resources: [{ address: "a.b", mode: "managed", type: "a", values: {} }] } },
};

test("a plan reads the same with a BOM, CRLF, or as PowerShell's UTF-16", () => {
  const text = `\uFEFF${JSON.stringify(PLAN, null, 2).replaceAll("\n", "\r\n")}`;
  const clean = parsePlan(Buffer.from(JSON.stringify(PLAN)));
  expect([parsePlan(Buffer.from(text)), parsePlan(Buffer.from(text, "utf16le"))]).toEqual([clean, clean]);
});

test.each([
  ["PK\u0003\u0004secret", /saved plan, not its JSON/],
  ['{"secret', /not valid JSON/],
  ['{"type":"version"}\n{"type":"secret"}', /not valid JSON/],
  [JSON.stringify({ format_version: "1.0", values: { secret: 1 } }), /not a plan's JSON/],
  [JSON.stringify({ ...PLAN, errored: true }), /ended in an error/],
  [JSON.stringify({ ...PLAN, prior_state }), /refresh-only/],
  ["[".repeat(100_000), /nested too deeply/],
])("bad input %# is refused without being quoted", (text, message) => {
  expect(() => parsePlan(Buffer.from(text))).toThrow(message);
  expect(() => parsePlan(Buffer.from(text))).not.toThrow(/secret/);
});

test("a plan past the size limit is refused", () => {
  expect(() => checkPlanSize(257 * 1024 * 1024)).toThrow(/256 MB/);
});
