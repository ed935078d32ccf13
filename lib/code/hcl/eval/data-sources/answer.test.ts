import { describe, expect, test } from "vitest";
import { loadConfiguration } from "../../../load";
import { memoryTree } from "../../fixtures/memory-tree";
import { isOutdated } from "../values/value";

/** What `use` gives beside the data source `type.it`, whose object in the state is `stored`. */
async function answer(type: string, body: string, stored: object, use = `data.${type}.it.id`, inputsComplete = false) {
  const tree = memoryTree({
    "main.tf": `variable "unknown" {}\nvariable "stage" { default = "dev" }
resource "x_logs" "gone" {}
data "${type}" "it" {\n${body}\n}\nresource "x_user" "it" {\n value = ${use}\n}\n`,
  });
  const state = [{ address: `data.${type}.it`, attributes: { id: "answer", ...stored } }];
  const evaluation = await (await loadConfiguration(tree, ".")).evaluate({ state, inputsComplete });
  const declared = evaluation.resources.get("x_user.it")!.get(["value"]);
  if (declared.status === "known") return declared.value;
  return declared.status === "unknown" && isOutdated(declared.reason) ? "outdated" : declared.status;
}

const filter = (...values: string[]) => `filter {\n name = "n"\n values = ${JSON.stringify(values)}\n}`;
const filtered = (...values: string[]) => ({ filter: [{ name: "n", values }] });

describe("the state's answer", () => {
  test.each([
    ["a provider's default", 'name = "a"', { name: "a", region: "eu-west-1", most_recent: false }],
    ["a converted type", 'port = "80"\n on = "true"\n off = false', { port: 80, on: true, off: null }],
    ["a zone's final dot and capitals", 'name = "Example.com."', { name: "example.com" }],
    ["a short name", 'zone = "europe-west1-b"', { zone: "https://www.googleapis.com/zones/europe-west1-b" }],
    ["a location's spelling", 'location = "West Europe"', { location: "westeurope" }],
    ["the other tags", 'tags = { a = "1" }', { tags: { a: "1", b: "2" } }],
    ["a set's order and repeats", filter("b", "a", "b"), filtered("a", "b")],
    ["JSON's spacing", "query = jsonencode({ a = 1 })", { query: '{ "a": 1 }' }],
    ["an unknown argument", 'name = var.unknown\n owners = ["a", var.unknown]', { name: "x", owners: ["y", "a"] }],
    ["a default that a pipeline overrides", 'name = "/${var.stage}/db"', { name: "/prod/db" }],
  ])("stands despite %s", async (_, body, stored) => {
    expect(await answer("x_lookup", body, stored)).toBe("answer");
  });

  test.each([
    ["another name", 'name = "db"', { name: "prod/db" }],
    ["a new argument", "most_recent = true", { most_recent: null }],
    ["another tag", 'tags = { c = "3" }', { tags: { a: "1" } }],
    ["another filter", filter("a", "c"), filtered("a", "b")],
    ["a value fewer", filter("a"), filtered("a", "b")],
    ["a filter fewer", "", filtered("a")],
    ["a resource that a refresh forgot", "owners = [var.unknown, x_logs.gone.arn]", { owners: ["y", ""] }],
    ["a change beside an unknown", 'owners = ["b", var.unknown]', { owners: ["y", "a"] }],
  ])("is outdated by %s", async (_, body, stored) => {
    expect(await answer("x_lookup", body, stored)).toBe("outdated");
  });

  test("is outdated by a default once every input is given", async () => {
    expect(await answer("x_lookup", "name = var.stage", { name: "prod" }, undefined, true)).toBe("outdated");
  });

  test("once outdated, outdates whatever is computed from it", async () => {
    const use = 'jsonencode([var.unknown, "${var.unknown}-${data.x_lookup.it.id}"])';
    expect(await answer("x_lookup", 'name = "new"', { name: "old" }, use)).toBe("outdated");
  });

  test("gives an archive's path, but not its hashes", async () => {
    const stored = { output_path: "a.zip", output_base64sha256: "hash" };
    const use = (name: string) =>
      answer("archive_file", 'output_path = "a.zip"', stored, `data.archive_file.it.${name}`);
    expect([await use("output_path"), await use("output_base64sha256")]).toEqual(["a.zip", "unknown"]);
  });
});

describe("a policy document", () => {
  const json = (body: string, stored: object) =>
    answer("aws_iam_policy_document", body, stored, "data.aws_iam_policy_document.it.json");

  test("with an unknown part keeps the state's text until a known part changes or goes", async () => {
    const statement = { effect: "Allow", sid: "", actions: ["a"], resources: ["r"], condition: [] };
    const stored = (more = {}) => ({ json: "stored", version: "2012-10-17", statement: [{ ...statement, ...more }] });
    const body = 'statement {\n actions = ["a"]\n resources = [var.unknown]\n}';
    expect(await json(body, stored())).toBe("stored");
    for (const more of [{ actions: ["a", "b"] }, { effect: "Deny" }, { condition: [{ test: "Bool" }] }])
      expect(await json(body, stored(more))).toBe("outdated");
  });

  test("keeps the empty Sid that an older provider wrote", async () => {
    const old = JSON.stringify(
      { Version: "2012-10-17", Statement: [{ Sid: "", Effect: "Allow", Action: "a" }] },
      null,
      2,
    );
    expect(await json('statement { actions = ["a"] }', { json: old })).toBe(old);
  });

  test("that Terraform would refuse is unknown", async () => {
    expect(await json('statement { sid = "A" }\nstatement { sid = "A" }', { json: "stored" })).toBe("unknown");
  });
});
