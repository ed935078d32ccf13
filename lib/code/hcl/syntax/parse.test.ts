import fc from "fast-check";
import { expect, test } from "vitest";
import { isUserError } from "../../../base/user-error";
import { parseModuleSource } from "../../modules/source";
import { satisfiesConstraint } from "../../modules/version-constraint";
import { readIndependently } from "../edit/cross-check";
import { printBlock, printValue } from "../edit/print";
import { parseVariableText, pastedVariables, parseSettings, variableNames } from "../eval/variables/variable-text";
import { parseFile } from "./parse";

const words = fc.string({ unit: fc.constantFrom(...'ab é$%{}"\\\n\t#~👍'), maxLength: 8 });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    words,
    fc.integer(),
    fc.boolean(),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(words, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

test("any printed value reads back the same, also with CRLF and a BOM", () => {
  fc.assert(
    fc.property(value, (json) => {
      const text = `x = ${printValue(json)}\n`;
      expect(parseSettings("a.tfvars", text)).toEqual({ x: json });
      expect(parseSettings("a.tfvars", `\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual({ x: json });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("damaged code is refused with a line, and never crashes the parser", () => {
  const code =
    'a "b" {\n  c = [for k, v in d : "${k}%{if v}x%{endif}" if v.e[*].f]\n  g = <<-X\n  ${h(1, {i = 2}...)}\n  X\n}\n';
  fc.assert(
    fc.property(fc.nat(code.length), fc.nat(5), words, (at, cut, insert) => {
      try {
        parseFile("a.tf", code.slice(0, at) + insert + code.slice(at + cut));
      } catch (error) {
        expect(isUserError(error) && error.message).toMatch(/^a\.tf:\d+: /);
      }
    }),
    { seed: 2, numRuns: 1000 },
  );
});

test.each(
  [
    ["a = 1\na = 2", "2: a is already set on line 1"],
    ['\na = "secret\nb = 1', "2: This string is not closed"],
    ["a {\n b = 1\n", "1: This block is never closed"],
    ["a = “x”", "1: Write a string between plain double quotes"],
    ["# note\ra = 1\r", "1: Lines end in CR alone"],
    ["a = 1 b = 2", "1: Expected a new line"],
    ["\uFFFD\uFFFDa\0 \0=\0", "1: This is UTF-16"],
    ['a = "caf\uFFFD"', "1: This is not UTF-8"],
    ["\ncaf\uFFFD = 1", "2: This is not UTF-8"],
    [`a = ${"[".repeat(100_000)}`, "1: This is nested deeper than the limit of 200"],
    [`a = ${"!".repeat(100_000)}`, "1: This is nested deeper"],
    [`a = "${"%{if a}".repeat(300)}"`, "1: This is nested deeper"],
    ["a {\n".repeat(300), "201: This is nested deeper"],
    [`a = 1${" + 1".repeat(5000)}`, "1: This chain is longer"],
  ].map(([text, message]) => [message, text]),
)("invalid code gives %s", (message, text) => {
  expect(() => parseFile("a.tf", text)).toThrow(`a.tf:${message}`);
});

test.each(["a.tf.json", "a.tfvars.json"])("%s in Latin-1 is refused at its line", (path) => {
  const text = Buffer.from('{\n"locals": { "a": "café" } }', "latin1").toString();
  expect(() => parseFile(path, text)).toThrow(`${path}:2: This is not UTF-8`);
});

test("oversized files and deep JSON are refused", () => {
  expect(() => parseFile("a.tf", " ".repeat(17 * 2 ** 20))).toThrow("limit of 16 MB");
  expect(() => parseFile("a.tf.json", "[".repeat(100_000))).toThrow("limit of 200");
});

test("a printed block is valid to HashiCorp's parser", async () => {
  const text = printBlock("resource", ["a", "b"], { name: "x", tags: { "a:b": 1 }, rule: [{ port: 1 }] }, ["rule"]);
  expect(await readIndependently(text)).toEqual({
    resource: { a: { b: [{ name: "x", tags: { "a:b": 1 }, rule: [{ port: 1 }] }] } },
  });
});

test("tfvars and shell lines may be mixed, and each is read as what it is", () => {
  const text = `size = "t3.small"\r\nTF_VAR_key=abc\r\ntags = {\r\n  Team = upper("a")\r\n  B = "b"\r\n}\r\nSTAGE="prod"
script = <<EOF\nexport INNER=1\nEOF\ncount=2 # two\nexport TF_VAR_last='x'`;
  expect(pastedVariables(text).map(({ name, value, isEnvironment }) => [name, value, isEnvironment])).toEqual([
    ["size", "t3.small", false],
    ["tags", { Team: "A", B: "b" }, false],
    ["script", "export INNER=1\n", false],
    ["count", 2, false],
    ["key", "abc", false],
    ["STAGE", "prod", true],
    ["last", "x", false],
  ]);
  expect(() => variableNames('TF_VAR_a=1\n\nb = "open\nTF_VAR_c=1')).toThrow("The variables:3");
});

test("pasted variables may be tfvars, JSON or shell lines", () => {
  expect(variableNames('a = 1\nb = { c = "x" }')).toEqual(["a", "b"]);
  expect(variableNames('\uFEFF{"a": 1}')).toEqual(["a"]);
  expect(
    parseVariableText(
      "pasted",
      `# note\r\nexport TF_VAR_a='["x",\r\n"y"]'\r\nTF_VAR_b="a \\"b\\""\r\nTF_VAR_c = plain # why\r\nSTAGE=\r\n`,
    ).env,
  ).toEqual({
    TF_VAR_a: '["x",\n"y"]',
    TF_VAR_b: 'a "b"',
    TF_VAR_c: "plain",
    STAGE: "",
  });
  expect(() => variableNames('TF_VAR_a=1\nTF_VAR_b="open')).toThrow("The variables:2: Expected TF_VAR_name=value");
});

test.each([
  [
    "acme/vpc/aws//modules/x",
    { kind: "registry", host: "registry.terraform.io", name: "acme/vpc/aws", subdir: "modules/x" },
  ],
  ["tfr:///acme/vpc/aws?version=1.2.3", { kind: "registry", name: "acme/vpc/aws", version: "1.2.3" }],
  ["github.com/acme/infra/x?ref=v1", { kind: "git", url: "https://github.com/acme/infra.git", ref: "v1", subdir: "x" }],
  ["git@host.test:acme/infra.git//a/b?ref=main", { kind: "git", url: "git@host.test:acme/infra.git", subdir: "a/b" }],
  ["s3::https://bucket.test/x.zip", { kind: "other" }],
])("the source %s is understood", (source, expected) => {
  expect(parseModuleSource(source)).toMatchObject(expected);
});

test("version constraints follow Terraform's rules", () => {
  const allowed = (constraint: string) =>
    ["1.2.0", "1.2.9", "1.9.0", "2.0.0", "2.1.0-rc1"].filter((it) => satisfiesConstraint(it, constraint));
  expect(allowed("~> 1.2")).toEqual(["1.2.0", "1.2.9", "1.9.0"]);
  expect(allowed("~> 1.2.1")).toEqual(["1.2.9"]);
  expect(allowed(">= 1.3, != 1.9.0")).toEqual(["2.0.0"]);
  expect(allowed("2.1.0-rc1")).toEqual(["2.1.0-rc1"]);
});
