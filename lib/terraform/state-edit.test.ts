import fc from "fast-check";
import { expect, test } from "vitest";
import { parseState } from "./state";
import { removeInstance, restoreInstance } from "./state-edit";

const BIG = "12345678901234567891";

const key = fc.oneof(fc.nat(3), fc.constantFrom("0", 'say "hi" ]', "é", "a"));
const objects = fc
  .uniqueArray(key, { minLength: 1, maxLength: 4 })
  .chain((keys) =>
    fc.tuple(
      ...keys.map((index_key) =>
        fc
          .tuple(fc.jsonValue({ maxDepth: 2 }), fc.subarray([undefined, "deadbeef"], { minLength: 1 }))
          .map(([value, generations]) =>
            generations.map((deposed) => ({ index_key, deposed, attributes: { value, big: "BIG" }, future: [] })),
          ),
      ),
    ),
  );
const resources = fc.array(fc.tuple(fc.constantFrom(undefined, 'module.m["eu.shop.test"]'), objects), {
  minLength: 1,
  maxLength: 4,
});

// Marks stand for what JSON.stringify cannot write: a big number, an escape, and numeric keys out of order.
const print = (document, indent) =>
  Buffer.from(
    JSON.stringify(document, null, indent).replaceAll('"BIG"', BIG).replace('"ODD"', '{"2":"\\u003c","1":1.50}'),
  );

test("an excision changes only its target and the serial, and undoing it restores every byte", () => {
  fc.assert(
    fc.property(resources, fc.constantFrom(0, 2, "\t"), fc.nat(), (generated, indent, pick) => {
      const list = generated.map(([module, instances], index) => ({
        module,
        mode: "managed",
        type: "a_b",
        name: `r${"x".repeat(index)}`,
        instances: instances.flat(),
      }));
      const document = { version: 4, serial: 9, lineage: "l", unknown: "ODD", resources: list, check_results: null };
      const before = print(document, indent);
      const { instances, deposed } = parseState(before);
      const all = [...instances.values(), ...deposed];
      const target = all[pick % all.length];

      const kept = list
        .map((each) =>
          each.name === target.name
            ? { ...each, instances: each.instances.filter((it) => it.index_key !== target.key) }
            : each,
        )
        .filter((each) => each.instances.length > 0);
      const after = removeInstance(before, target.address);
      expect(after.toString()).toBe(print({ ...document, serial: 10, resources: kept }, indent).toString());
      expect(restoreInstance(after, before, target.address).toString()).toBe(
        print({ ...document, serial: 11 }, indent).toString(),
      );
    }),
    { seed: 4, numRuns: 300 },
  );
});

test("an instance goes back into a state that has moved on", () => {
  const resource = (name) => ({ mode: "managed", type: "a_b", name, instances: [{ attributes: { big: "BIG" } }] });
  const stateOf = (serial, ...names) => print({ version: 4, serial, lineage: "l", resources: names.map(resource) }, 2);
  expect(restoreInstance(stateOf(20, "a", "c", "new"), stateOf(3, "a", "b", "c"), "a_b.b")).toEqual(
    stateOf(21, "a", "b", "c", "new"),
  );
  expect(() => removeInstance(stateOf(1, "a"), "a_b.z")).toThrow("exactly one");
});
