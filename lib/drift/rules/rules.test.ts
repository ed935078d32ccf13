import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { RULES } from ".";

test.each([
  ["exact", null, "", true],
  ["exact", null, [], true],
  ["exact", null, false, false],
  ["exact", null, 0, false],
  ["exact", "512", 512, true],
  ["exact", ["run", "--fast"], ["--fast", "run"], false],
  ["set", ["10.1.0.0/16", "10.2.0.0/16", "10.3.0.0/16"], ["10.3.0.0/16", "10.1.0.0/16", "10.2.0.0/16"], true],
  ["set", [{ port: 22, note: "" }], [{ port: "22" }], true],
  ["set", null, ["a"], false],
  ["tags", null, {}, true],
  ["tags", { a: "1" }, { a: "1", "aws:cloudformation:stack-id": "x" }, true],
  ["tags", {}, { a: "" }, false],
  ["map", {}, { "aws:x": "1" }, false],
  ["json", '{"a": 4, "b": [1]}', '{"b":[1],"a":"4"}', true],
  ["json", "", "{}", true],
  ["quantity", "1", "1000m", true],
  ["quantity", "1Gi", "1024Mi", true],
  ["quantity", "256M", "256Mi", false],
  ["quantity", 60, "60s", true],
  ["at-least", 20, 50, true],
  ["at-least", 50, 20, false],
  ["version", "15", "15.10", true],
  ["version", "15.3", "15.10", false],
  ["version", "15.1", "15.10", false],
  ["auto-version", "15.3", "15.10", true],
  ["auto-version", "15.10", "15.3", false],
  ["auto-version", "15.3", "16.1", false],
  ["auto-version", "8.0.35", "8.0.40", true],
  ["auto-version", "8.0.35", "8.4.1", false],
  ["auto-version", "8.0.mysql_aurora.3.04.0", "8.0.mysql_aurora.3.08.2", true],
  ["auto-version", "19.0.0.0.ru-2024-01.rur-2024-01.r1", "19.0.0.0.ru-2024-10.rur-2024-10.r1", true],
])("%s: %j against %j is %s", (name, expected, actual, same) => {
  expect(RULES[name].same(expected, actual)).toBe(same);
});

describe("policy documents", () => {
  const { same, delta } = RULES.policy;
  const policy = (...Statement) => JSON.stringify({ Version: "2012-10-17", Statement });
  const trust = (AWS, Action: unknown = ["sts:AssumeRole"]) => ({ Effect: "Allow", Action, Principal: { AWS } });

  test("order and a lone string for a list do not count; a fourth principal is the whole difference", () => {
    const declared = policy(trust(["red", "green", "blue"]));
    expect(same(declared, policy({ Sid: "", ...trust(["blue", "red", "green"], "sts:AssumeRole") }))).toBe(true);
    expect(delta(declared, policy(trust(["blue", "pink", "red", "green"])))).toEqual({
      added: [trust(["pink"])],
      removed: [],
    });
  });

  test("AWS's own rewriting does not count", () => {
    expect(same(policy(trust("123456789012")), policy(trust("arn:aws:iam::123456789012:root")))).toBe(true);
    expect(same(policy({ Principal: "*" }), policy({ Principal: { AWS: "*" } }))).toBe(true);
    const secure = (value) => policy({ Condition: { Bool: { "aws:SecureTransport": value } } });
    expect([same(secure(false), secure("false")), same(secure(false), secure(true))]).toEqual([true, false]);
  });

  test("an empty list of principals, a wrapping list and the case of a key do not count", () => {
    const service = { Service: "ec2.amazonaws.com" };
    expect(same(policy({ Principal: { AWS: [] } }), policy({}))).toBe(true);
    expect(same(policy({ NotPrincipal: { AWS: [], ...service } }), policy({ NotPrincipal: service }))).toBe(true);
    expect(same(` [${policy(trust("red"))}]`, policy(trust("red")))).toBe(true);
    expect(same(policy({ effect: "Allow", action: "a" }), policy({ Effect: "allow", Action: ["a"] }))).toBe(true);
    expect([same(" \n", "{}"), same("[]", null)]).toEqual([true, true]);
    expect(same(policy({ Principal: "111111111111" }), policy({ Principal: "222222222222" }))).toBe(false);
    expect(same(policy({ Principal: { AWS: [] } }), policy({ Principal: "*" }))).toBe(false);
  });

  test("an effect, a negation and a removed policy all count", () => {
    expect(same(policy({ Effect: "Allow", Action: "s3:*" }), policy({ Effect: "Deny", Action: "s3:*" }))).toBe(false);
    expect(same(policy({ Action: "s3:*" }), policy({ NotAction: "s3:*" }))).toBe(false);
    expect(same(policy(trust("red")), null)).toBe(false);
  });

  test("any document equals itself reversed, and any text can be compared", () => {
    const statement = fc.record({
      Effect: fc.constantFrom("Allow", "Deny"),
      Action: fc.array(fc.string()),
      Resource: fc.array(fc.string()),
    });
    const reversed = (all) => all.map((one) => ({ ...one, Action: one.Action.toReversed() })).toReversed();
    fc.assert(
      fc.property(fc.array(statement), (all) => same(policy(...all), policy(...reversed(all)))),
      { seed: 1 },
    );
    fc.assert(
      fc.property(fc.jsonValue(), (value) => same(policy(value), ` ${policy(value)}`)),
      { seed: 1 },
    );
  });
});
