import { decode, encode, ExtData } from "@msgpack/msgpack";
import fc from "fast-check";
import { expect, it } from "vitest";
import { twoObjects, typedValue } from "../fixtures/arbitraries";
import type { BlockSchema } from "../types";
import { decodeObject, decodeValue, encodeObject, encodeValue } from "./codec";

const runs = { seed: 14, numRuns: 60 };
const json = (value: unknown) => Buffer.from(JSON.stringify(value));

it("decodes any value that it encoded", () => {
  const roundTrips = fc.property(typedValue, ({ type, value }) => {
    expect(decodeValue(encodeValue(value, type), type)).toEqual({ value, unknownPaths: [] });
  });
  fc.assert(roundTrips, runs);
});

it("decodes any resource that it encoded", () => {
  const roundTrips = fc.property(twoObjects, ({ schema, first }) => {
    expect(decodeObject(encodeObject(first, schema), schema).value).toEqual(first);
  });
  fc.assert(roundTrips, runs);
});

it("keeps numbers exact in each of their spellings", () => {
  const sent = [7, 2n ** 40n, 2n ** 64n - 1n, 0.5, "0.1", "1e3", "0.12345678901234567890123"];
  const values = [7, 2 ** 40, "18446744073709551615", 0.5, 0.1, 1000, "0.12345678901234567890123"];
  expect(decodeValue(encode(sent, { useBigInt64: true }), ["list", "number"]).value).toEqual(values);
  expect(decode(encodeValue([2 ** 40, 0.1, 1e21], ["list", "number"]))).toEqual([2 ** 40, "0.1", `1${"0".repeat(21)}`]);
});

it("finds unknown values, refined or not, and inside a dynamic value", () => {
  const [unknown, refined] = [new ExtData(0, Uint8Array.of(0)), new ExtData(12, Uint8Array.of(0x81, 1, 0xc2))];
  const bytes = encode({ a: ["x", refined], b: [json(["map", "bool"]), { on: unknown }] });
  expect(decodeValue(bytes, ["object", { a: ["list", "string"], b: "dynamic" }])).toEqual({
    value: { a: ["x", null], b: { value: { on: null }, type: ["map", "bool"] } },
    unknownPaths: [
      ["a", 1],
      ["b", "on"],
    ],
  });
});

it("makes null blocks empty, and leaves unknown ones null", () => {
  const inner = { attributes: { n: { type: "number" as const } }, blocks: {} };
  const nestings = ["single", "group", "list", "set", "map"] as const;
  const schema = {
    attributes: {},
    blocks: Object.fromEntries(nestings.map((nesting) => [nesting, { ...inner, nesting }])),
  };
  expect(decodeObject(encode({ list: null, set: new ExtData(0, Uint8Array.of(0)) }), schema)).toEqual({
    value: { single: null, group: { n: null }, list: [], set: null, map: {} },
    unknownPaths: [["set"]],
  });
});

it("sends a list of blocks with dynamic values as one dynamic tuple", () => {
  const schema: BlockSchema = {
    attributes: {},
    blocks: { x: { nesting: "list", attributes: { a: { type: "dynamic" } }, blocks: {} } },
  };
  const { x } = decode(encodeObject({ x: [{ a: { value: 1, type: "number" } }] }, schema)) as any;
  expect([JSON.parse(Buffer.from(x[0]).toString()), x[1]]).toEqual([
    ["tuple", [["object", { a: "number" }]]],
    [{ a: 1 }],
  ]);
});

it("refuses a value that its type forbids", () => {
  expect(() => decodeValue(encode({ a: ["many"] }), ["map", ["list", "number"]])).toThrow(
    "for a[0] that its schema forbids",
  );
});
