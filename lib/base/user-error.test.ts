import { inspect } from "node:util";
import { expect, test } from "vitest";
import { parsePlan } from "../terraform/plan-json";
import { traceOf, UserError } from "./user-error";

test("a cause is kept, and its words are never printed", () => {
  const secret = ["hunter", "2"].join("");
  const cause = Object.assign(new TypeError(`bad ${secret}\n    at ${secret}`), { code: "EBAD", request: secret });
  const error = new UserError("It failed.", "invalid", { cause });
  const bug = new Error("A bug.", { cause: error });
  for (const printed of [traceOf(error), traceOf(bug), inspect(error), inspect(bug)]) {
    expect(printed).toMatch(/Caused by TypeError \(EBAD\)\n +at /);
    expect(printed).not.toContain(secret);
  }
  expect(JSON.stringify(error)).not.toContain(secret);
  expect(() => parsePlan(Buffer.from(`{"a": ${secret}}`))).toThrow(
    expect.objectContaining({ cause: expect.any(SyntaxError) }),
  );
});
