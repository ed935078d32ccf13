import { expect, test } from "vitest";
import { YamlFile } from "./document";
import { fileSchema } from "./format";

test.each([
  ["stacks: *all", "a.yml:2: This alias names no earlier anchor"],
  ["accounts:", "a.yml:2: accounts: This has no value"],
  ["stacks:\n  - name: {env}", "a.yml:3: name: Expected text. Put the value in quotes."],
  ["stacks:\n  - { name: &a a, backend: *a, labels: { env: prod } }", "a.yml:3: labels: Expected a list"],
])("%j is refused with its line and the remedy", (text, message) => {
  expect(() => {
    const file = new YamlFile("a.yml", `version: 1\n${text}\n`);
    file.parse(fileSchema, file.data, []);
  }).toThrow(message);
});
