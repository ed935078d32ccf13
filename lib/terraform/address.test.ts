import fc from "fast-check";
import { expect, test } from "vitest";
import { blockAddress, instanceAddress, parseAddress, parseModuleAddress, toInstanceAddress } from "./address";

test.each([
  "aws_instance.web",
  "data.aws_ami.base[0]",
  'module.shop["eu.shop.test"].aws_s3_bucket.logs["say \\"hi\\" ]"]',
  'module.a[0].module.b-2.module.module["$${x}%%{y}\\n\\u200b"].terraform_data.données',
])("%s prints back unchanged", (address) => {
  expect(toInstanceAddress(address)).toBe(address);
});

test("a string key and a number key are different instances of one block", () => {
  const [text, number] = ['module.m["k"].a_b.c["0"]', 'module.m["k"].a_b.c[0]'].map(parseAddress);
  expect([text.key, number.key]).toEqual(["0", 0]);
  expect([blockAddress(text), blockAddress(number)]).toEqual(["module.m.a_b.c", "module.m.a_b.c"]);
});

test("what a person types is respelt", () => {
  expect(toInstanceAddress('  a_b.c[ "\\u0041" ]\r\n')).toBe('a_b.c["A"]');
});

test.each([
  ["", "it is empty"],
  ["module.web", "whole module"],
  ['module.web["eu"]', "whole module"],
  ["aws_instance", "names no resource"],
  ["data.aws_ami", "names no resource"],
  ["aws_instance.web.id", "names no resource"],
  ["aws_instance.web[eu]", "double quotes"],
  ["aws_instance.*", "malformed"],
  ["aws_instance.web.", "malformed"],
  ['a_b.c["\\q"]', "not a valid escape"],
])("%j is refused", (address, why) => {
  expect(() => parseAddress(address)).toThrow(why);
});

test("module addresses parse, and the root is empty", () => {
  expect(parseModuleAddress("")).toEqual([]);
  expect(parseModuleAddress('module.a["x"].module.b')).toEqual([{ name: "a", key: "x" }, { name: "b" }]);
  expect(() => parseModuleAddress("module.a.b_c.d")).toThrow("not a module address");
});

test("any key survives printing and parsing", () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'$%{}\\"[]. \nu0') });
  const key = fc.oneof(fc.nat(), fc.string({ unit: "binary" }), awkward);
  fc.assert(
    fc.property(key, key, (outer, inner) => {
      const parts = {
        module: [{ name: "m", key: outer }],
        mode: "managed" as const,
        type: "a_b",
        name: "c",
        key: inner,
      };
      expect(parseAddress(instanceAddress(parts))).toEqual(parts);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
