import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Json, JsonObject } from "../../base/json";
import { twoObjects, typedValue } from "../fixtures/arbitraries";
import type { BlockSchema, ValueType } from "../types";
import { convertConfig, convertValue } from "./convert";
import { equalValues } from "./equal";
import { isSensitivePath, sensitivePaths } from "./marks";
import { proposedState } from "./proposed-state";
import { mapNested, mapValues, nestedOf, typeOfBlock, valueAt, withoutTypes } from "./value-types";

const runs = { seed: 14, numRuns: 60 };
const rule: BlockSchema = {
  attributes: {
    port: { type: "number", optional: true },
    zone: { type: "string", optional: true, computed: true },
    id: { type: "string", computed: true },
  },
  blocks: {},
};
const login: BlockSchema = {
  attributes: {
    pin: { type: "string", optional: true, sensitive: true },
    key: { type: "string", optional: true, writeOnly: true },
  },
  blocks: {},
};
const schema: BlockSchema = {
  attributes: {
    ...rule.attributes,
    spec: {
      type: typeOfBlock(rule),
      nested: { nesting: "single", attributes: rule.attributes },
      optional: true,
      computed: true,
    },
  },
  blocks: { set: { ...rule, nesting: "set" }, list: { ...rule, nesting: "list" }, login: { ...login, nesting: "map" } },
};

describe("conversion", () => {
  it.each<[Json, ValueType, Json]>([
    [1e21, "string", "1000000000000000000000"],
    [true, "string", "true"],
    ["e\u0301", "string", "é"],
    ["5.0", "number", 5],
    ["9007199254740993", "number", "9007199254740993"],
    ["false", "bool", false],
    [
      [1, "1", 2],
      ["set", "string"],
      ["1", "2"],
    ],
    [{ a: 1, extra: 2 }, ["object", { a: "string", b: "bool" }], { a: "1", b: null }],
    [["a"], "dynamic", { value: ["a"], type: ["tuple", ["string"]] }],
  ])("makes %j a %j", (value, type, wanted) => expect(convertValue(value, type)).toEqual(wanted));

  it.each<[JsonObject, string]>([
    [{ list: [{ port: "0x10" }] }, "list[0].port to be of type number"],
    [{ port: true }, "port to be of type number"],
    [{ zone: [] }, "zone to be of type string"],
    [{ set: ["a"] }, "set[0] to be a block"],
    [{ set: [{ colour: 1 }] }, "no argument set[0].colour"],
  ])("refuses %j", (config, message) => expect(() => convertConfig(schema, config)).toThrow(message));

  it("leaves what is of its type as it is", () => {
    fc.assert(
      fc.property(typedValue, ({ type, value }) => void expect(convertValue(value, type)).toEqual(value)),
      runs,
    );
    fc.assert(
      fc.property(twoObjects, ({ schema, first }) => void expect(convertConfig(schema, first)).toEqual(first)),
      runs,
    );
  });
});

it("compares sets without order, and tells null from empty", () => {
  expect(equalValues([{ a: [1, 2] }, { a: [] }], [{ a: [] }, { a: [2, 1] }], ["set", ["map", ["set", "number"]]])).toBe(
    true,
  );
  expect(equalValues([1, 2], [2, 1], ["list", "number"])).toBe(false);
  expect(equalValues(null, {}, ["map", "string"])).toBe(false);
  expect(equalValues({ a: null }, {}, ["map", "string"])).toBe(false);
  expect(equalValues({ value: null, type: "string" }, null, "dynamic")).toBe(true);
});

it("follows a path through a dynamic value", () => {
  const [value, type]: [Json, ValueType] = [
    { a: { value: [7], type: ["list", "number"] } },
    ["object", { a: "dynamic" }],
  ];
  expect(valueAt(value, type, ["a", 0])).toEqual({ value: 7, type: "number" });
  expect(withoutTypes(value, type)).toEqual({ a: [7] });
});

it("finds sensitive and write-only values", () => {
  const object = convertConfig(schema, { login: { a: { pin: "1" }, pin: { key: "2" } } });
  expect(sensitivePaths(schema, object)).toEqual([
    ["login", "a", "pin"],
    ["login", "pin", "key"],
  ]);
  expect([["login", "b", "pin"], ["login", "pin"], ["port"]].map((path) => isSensitivePath(schema, path))).toEqual([
    true,
    false,
    false,
  ]);
});

describe("the proposed state", () => {
  const propose = (prior: JsonObject, config: JsonObject) =>
    proposedState(schema, convertConfig(schema, prior), convertConfig(schema, config));

  it("takes only computed attributes from the prior state", () => {
    const prior = { port: 1, zone: "a", id: "i" };
    expect(propose(prior, {})).toMatchObject({ port: null, zone: "a", id: "i" });
    expect(propose(prior, { zone: "b" })).toMatchObject({ zone: "b", id: "i" });
  });

  it("matches a list's blocks by place and a set's by content", () => {
    const [prior, config] = [
      [
        { port: 1, id: "one" },
        { port: 2, id: "two" },
      ],
      [{ port: 2 }, { port: 3 }],
    ];
    expect(propose({ list: prior, set: prior }, { list: config, set: config })).toMatchObject({
      list: [
        { port: 2, id: "one" },
        { port: 3, id: "two" },
      ],
      set: [
        { port: 2, id: "two" },
        { port: 3, id: null },
      ],
    });
    const zoned = [
      { zone: "a", id: "one" },
      { zone: "b", id: "two" },
    ];
    expect(propose({ set: zoned }, { set: [{}, { zone: "a" }] }).set).toMatchObject([{ id: "two" }, { id: "one" }]);
  });

  it("drops a computed nested attribute that the code once set", () => {
    expect(propose({ spec: { id: "i" } }, {}).spec).toMatchObject({ id: "i" });
    expect(propose({ spec: { id: "i", port: 1 } }, {}).spec).toBeNull();
  });

  it("holds no write-only value", () => {
    expect(propose({}, { login: { a: { pin: "1", key: "2" } } }).login).toEqual({ a: { pin: "1", key: null } });
  });

  /** The code that made `object`. Within a set it spells everything out, since items could otherwise merge. */
  function codeOf(block: BlockSchema, object: JsonObject, inSet = false): JsonObject {
    return mapValues(object, (value, name) => {
      const attribute = Object.hasOwn(block.attributes, name) ? block.attributes[name] : undefined;
      const nested = attribute ? nestedOf(attribute) : block.blocks[name];
      if (!nested) return attribute!.computed && !inSet ? null : value;
      const inner = mapNested(nested.nesting, value, (item) => codeOf(nested, item, inSet || nested.nesting === "set"));
      return nested.nesting === "set" && Array.isArray(inner) ? inner.toReversed() : inner;
    });
  }

  it("is the prior state for the code that made it", () => {
    const isUnchanged = fc.property(twoObjects, ({ schema, first }) =>
      equalValues(proposedState(schema, first, codeOf(schema, first)), first, typeOfBlock(schema)),
    );
    fc.assert(isUnchanged, runs);
  });

  it("fits the schema, and is stable once applied", () => {
    const settles = fc.property(twoObjects, ({ schema, first, second }) => {
      const proposed = proposedState(schema, first, second);
      expect(convertConfig(schema, proposed)).toEqual(proposed);
      expect(equalValues(proposedState(schema, proposed, second), proposed, typeOfBlock(schema))).toBe(true);
    });
    fc.assert(settles, runs);
  });
});
