import { expect, test } from "vitest";
import { refuseUnknownVariables } from "./inputs";

const hidden = { kind: "unknown", name: "size", reason: "var.size is sensitive in HCP Terraform." };
const given = { kind: "value", name: "size", value: "large" };
const pasted = (text) => ({ kind: "text", label: "pasted", text });

test.each([[[hidden]], [[given, hidden]], [[hidden, pasted('other = "x"')]]])(
  "Terraform is not run with a default in place of a value that cannot be read: %j",
  (sources) => {
    expect(() => refuseUnknownVariables(sources, ["size"])).toThrow(/^var\.size is sensitive.*Add its value/);
  },
);

test.each([
  [[hidden], ["other"]],
  [[hidden, given], ["size"]],
  [[hidden, pasted('size = "large"')], ["size"]],
  [[hidden, pasted("export TF_VAR_size=large")], ["size"]],
])("it is run once the value is given, or if the code has no such variable: %j", (sources, declared) => {
  expect(() => refuseUnknownVariables(sources, declared)).not.toThrow();
});
