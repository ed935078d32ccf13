import { expect, test } from "vitest";
import { inScope } from "./scope";

test.each<[string, string, boolean]>([
  ["aws_instance.web", "aws_instance.web", true],
  ["aws_instance.web", "aws_instance.web[0]", true],
  ["aws_instance.web", 'aws_instance.web["a.b[\\"]"]', true],
  ["aws_instance.web", "aws_instance.web2", false],
  ["aws_instance.web", "module.a.aws_instance.web", false],
  ["aws_instance.web[1]", "aws_instance.web[10]", false],
  ["aws_instance.web[1]", "aws_instance.web", false],
  ["aws_instance", "aws_instance.web", false],
  ["module", "module.a.aws_instance.web", false],
  ["module.a", "module.a.aws_instance.web", true],
  ["module.a", 'module.a["eu"].module.b.aws_instance.web[0]', true],
  ["module.a", "module.ab.aws_instance.web", false],
  ['module.a["eu"]', 'module.a["eu.west"].aws_instance.web', false],
  ["module.a.aws_instance.web", "module.a[2].aws_instance.web[0]", true],
  ["crn:aws:s3:::logs", "crn:aws:s3:::logs.example", false],
])("%s covers %s: %s", (entry, address, expected) => {
  expect(inScope({ addresses: [entry] }, address)).toBe(expected);
});

test("no scope is the whole stack, and an empty one is nothing", () => {
  expect(inScope(undefined, "aws_instance.web")).toBe(true);
  expect(inScope({ addresses: [] }, "aws_instance.web")).toBe(false);
});
