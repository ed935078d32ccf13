import fc from "fast-check";
import { expect, test } from "vitest";
import { appliedValues, comparePlanned } from "./compare-plan";

const compare = (planned: any, live: any, rest: any = {}) =>
  comparePlanned({
    planned,
    live,
    state: planned,
    unknownPaths: [],
    sensitivePaths: [],
    replacePaths: [],
    ...rest,
  }).map(({ difference }) => difference);

test("null against empty, respaced JSON and values known after apply are no difference", () => {
  const planned = { tags: null, rules: null, note: null, document: '{"a":1,"b":2}', nested: [{ updated: null }] };
  const live = { tags: {}, rules: [], note: "", document: '{ "b": 2, "a": 1 }', nested: [{ updated: "today" }] };
  expect(compare(planned, live, { unknownPaths: [["nested", 0, "updated"]] })).toEqual([]);
});

test("false and zero are values", () => {
  expect(compare({ a: false, b: 0 }, { a: null, b: null }).map(({ field }) => field)).toEqual(["a", "b"]);
});

test("single blocks and maps are named by path, and longer lists by what came and went", () => {
  const planned = {
    settings: [{ tier: "a" }],
    rule: [{ port: 1 }, { port: 2 }],
    tags: { A: "1" },
    tags_all: { A: "1", B: "1" },
  };
  const live = {
    settings: [{ tier: "b" }],
    rule: [{ port: 2 }, { port: 3 }],
    tags: { A: "1", B: "2" },
    tags_all: { A: "1", B: "2" },
  };
  expect(compare(planned, live)).toMatchObject([
    { field: "settings.tier", declared: "a", live: "b", cause: "cloud" },
    { field: "rule", added: [{ port: 3 }], removed: [{ port: 1 }] },
    { field: "tags.B", declared: "1", live: "2" },
  ]);
});

test("a replacement shows what forces it and what the cloud changed, not what starts afresh", () => {
  const state = { name: "old", size: 1, legacy: false };
  const found = compare(
    { name: "new", size: 1, legacy: null },
    { ...state, size: 2 },
    { state, replacePaths: [["name"]], startsAfresh: true },
  );
  expect(found).toMatchObject([
    { field: "name", cause: "undetermined", forcesReplacement: true },
    { field: "size", cause: "cloud" },
  ]);
});

test("a mark anywhere in or above a value makes it sensitive", () => {
  const found = compare(
    { map: { key: "a" }, list: ["a", "b"] },
    { map: { key: "b" }, list: ["c"] },
    { sensitivePaths: [["map"], ["list", 1]] },
  );
  expect(found.map(({ sensitive }) => sensitive)).toEqual([true, true]);
});

test("values that the state already holds count as applied, with secrets marked", () => {
  const state = { settings: [{ tier: "a", size: 1 }], admin_password: "x" };
  const planned = { ...state, settings: [{ tier: "a", size: 2 }] };
  expect(appliedValues({ planned, state, live: state, unknownPaths: [], sensitivePaths: [] }, "any_database")).toEqual([
    { field: "settings.tier", value: "a", sensitive: false },
    { field: "admin_password", value: "x", sensitive: true },
  ]);
});

test("whatever the attributes, a cloud that equals the plan has no difference", () => {
  const attributes = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }));
  fc.assert(
    fc.property(
      attributes,
      attributes,
      (planned, state) => compare(planned, structuredClone(planned), { state }).length === 0,
    ),
    { seed: 1, numRuns: 200 },
  );
});

test("null against zero in a changed block is no difference of its own", () => {
  const rule = (origin: string, age: number | null) => ({ origins: [origin], max_age_seconds: age });
  const [planned, state, live] = [rule("a", null), rule("a", 0), rule("b", 0)];
  expect(compare({ rule: [planned] }, { rule: [live] }, { state: { rule: [state] } })).toMatchObject([
    { field: "rule.origins", cause: "cloud" },
  ]);
  const among = (first: object, age: number | null) => ({ rule: [first, rule("c", age)] });
  expect(compare(among(planned, null), among(live, 0), { state: among(state, 0) })).toMatchObject([
    { field: "rule", cause: "cloud", added: [live], removed: [planned] },
  ]);
});

test("a changed item of a set counts although the apply gives it a new id", () => {
  const rules = (port: number, id: string | null) => ({
    rule: [
      { port, id },
      { port: 443, id: "b" },
    ],
  });
  const rest = { state: rules(80, "a"), unknownPaths: [["rule", 0, "id"]] };
  expect(compare(rules(80, null), rules(22, "c"), rest)).toMatchObject([
    { field: "rule", cause: "cloud", added: [{ port: 22 }], removed: [{ port: 80 }] },
  ]);
  expect(compare(rules(80, null), rules(80, "c"), rest)).toEqual([]);
});

test("a label is reported once, though Google's provider holds it three times", () => {
  const labels = (own: object, all: object) => ({ labels: own, terraform_labels: all, effective_labels: all });
  const fields = (planned: object, live: object) => compare(planned, live).map(({ field }) => field);
  expect(fields(labels({ a: "1" }, { a: "1" }), labels({ a: "2" }, { a: "2" }))).toEqual(["labels.a"]);
  expect(fields(labels({}, { a: "1" }), labels({}, { a: "2" }))).toEqual(["terraform_labels.a"]);
  const [planned, live] = [labels({ a: "1" }, { a: "1", b: "1" }), labels({ a: "2" }, { a: "2", b: "2" })];
  expect(fields({ metadata: [planned] }, { metadata: [live] })).toEqual([
    "metadata.labels.a",
    "metadata.terraform_labels.b",
  ]);
});
