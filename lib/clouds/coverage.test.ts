import { expect, test } from "vitest";
import { KINDS, PARENTS } from ".";
import { describeCoverage } from "./coverage";

test("every kind and every parent of parts has a heading", () => {
  const headings = describeCoverage()
    .split("\n")
    .flatMap((line) => line.split(", "));
  expect([...KINDS, ...PARENTS].map(({ type }) => type).filter((type) => !headings.includes(type))).toEqual([]);
});

test("a word picks types, with their fields, permissions and parts", () => {
  const text = describeCoverage("aws_lambda");
  expect(text).toMatch(/Compares +runtime, .*environment\.variables \(secret\)/);
  expect(text).toMatch(/To revert .*lambda:UpdateFunctionConfiguration/);
  expect(text).toMatch(/Part +permissions, declared by aws_lambda_permission; needs lambda:GetPolicy/);
  expect(text).toMatch(/Part +function_url \(no revert\)/);
  expect(text).not.toContain("aws_instance");
});

test("a type that only a full scan reads is an error that says so", () => {
  expect(() => describeCoverage("aws_mq_broker")).toThrow("A full scan reads every type");
});
