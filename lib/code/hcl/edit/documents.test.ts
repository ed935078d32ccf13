import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSettings } from "../eval/variables/variable-text";
import { editEncoded } from "./documents";
import { printValue } from "./print";

const edit = (text: string, before, after) =>
  editEncoded(text, { file: "a.tf", start: 0, end: 1 }, { before, after, same: isDeepStrictEqual });

test.each([
  ["{ a = [x.arn], b = 1 }", { a: ["X"], b: 1 }, { a: ["X", "y"] }, '{ a = [x.arn, "y"] }'],
  ["{ a = x.arn }", { a: "X" }, { a: ["y", "X"], "b:c": 1 }, '{ a = [x.arn, "y"], "b:c" = 1 }'],
  ['{ a = ["x", "y", z] }', { a: ["x", "y", "Z"] }, { a: ["Z"] }, "{ a = [z] }"],
  [
    '{\r\n  a = [\r\n    "x", # old\r\n    y # why\r\n  ]\r\n}',
    { a: ["x", "Y"] },
    { a: ["Y", "z"] },
    '{\r\n  a = [\r\n    y, # why\r\n    "z",\r\n  ]\r\n}',
  ],
  [
    "{ s = [{ e = 1, r = x, a = 1 }] }",
    { s: [{ e: 1, r: "X", a: 1 }] },
    { s: [{ e: 1 }, { e: 1, r: "X", a: 2 }] },
    "{ s = [{ e = 1, r = x, a = 2 }, {\n  e = 1\n}] }",
  ],
])("in %j, references and comments stay", async (document, before, after, expected) => {
  expect(await edit(`p = jsonencode(${document})\n`.replace(/\n$/, ""), before, after)).toBe(
    `p = jsonencode(${expected})`,
  );
});

test("a part that is computed is never replaced", async () => {
  await expect(edit("p = jsonencode({\n  a = x.arn\n})", { a: "X" }, { a: "*" })).rejects.toThrow(
    "computed, at line 2",
  );
});

test("any document, in either layout, becomes any other", async () => {
  const word = fc.constantFrom("a", "b", "é:c", "${d}");
  const { document } = fc.letrec((tie) => ({
    document: fc.dictionary(word, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.nat(2),
      fc.array(tie("value"), { maxLength: 3, minLength: 0 }),
      tie("document"),
    ),
  }));
  // A list of one is left a list where the cloud gives its lone item.
  const unwrapped = (value) =>
    Array.isArray(value)
      ? value.length === 1
        ? unwrapped(value[0])
        : value.map((item) => JSON.stringify(unwrapped(item))).sort()
      : typeof value === "object"
        ? Object.entries(value)
            .sort(([left], [right]) => (left < right ? -1 : 1))
            .map(([key, item]) => [key, unwrapped(item)])
        : value;
  await fc.assert(
    fc.asyncProperty(document, document, fc.boolean(), async (before, after, isSpread) => {
      const source = isSpread ? printValue(before) : JSON.stringify(before).replaceAll("${", "$$${");
      const edited = await edit(`p = jsonencode(${source})\n`, before, after);
      expect(unwrapped(parseSettings("a.tfvars", edited.replace("jsonencode", "")).p)).toEqual(unwrapped(after));
    }),
    { seed: 3, numRuns: 150 },
  );
});
