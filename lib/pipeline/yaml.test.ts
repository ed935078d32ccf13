import { expect, test } from "vitest";
import { parseYaml } from "./yaml";

test("a number keeps its spelling, and a block's lines their place", () => {
  const [yaml] = parseYaml("ci.yml", "version: 1.10\nrun: |\n  one\n  two\n");
  expect(yaml.get("version").text).toBe("1.10");
  expect(yaml.get("run").placeOfLine(1).line).toBe(4);
});

const BOMB = Array.from({ length: 12 }, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : "x")}]`).join(
  "\n",
);
const CHAIN = Array.from({ length: 100 }, (_, n) => `a${n}: &a${n} [${n ? `*a${n - 1}` : "x"}]`).join("\n");

test.each([
  ["bad indentation", "a:\n  b: 1\n c: 2\n", /^ci.yml:3: Invalid YAML/],
  ["a tab", "a:\n\tb: 1\n", /^ci.yml:2: Invalid YAML/],
  ["a repeated key", "a: 1\nb: 2\na: 3\n", /^ci.yml:3: .*repeated/],
  ["an alias inside its own anchor", "a: &a [*a]\n", /^ci.yml:1: .*no earlier anchor/],
  ["aliases that multiply", BOMB, /^ci.yml:6: .*limit of 500,000/],
  ["aliases that nest", CHAIN, /limit of 64/],
  ["deep nesting", `${"[".repeat(5000)}${"]".repeat(5000)}`, /limit of 64/],
  ["a huge file", "#".repeat(1_100_000), /limit of 1 MB/],
])("%s is refused", (_name, text, message) => {
  expect(() => parseYaml("ci.yml", text, { uniqueKeys: true })).toThrow(message);
});
