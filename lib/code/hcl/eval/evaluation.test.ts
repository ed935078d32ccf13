import { describe, expect, test } from "vitest";
import { loadConfiguration } from "../../load";
import { memoryTree } from "../fixtures/memory-tree";
import { parseValuePath } from "../value-path";
import { ambientSources } from "./variables/flags";

async function evaluate(files: Record<string, string> | string, options = {}, load = {}) {
  const tree = memoryTree(typeof files === "string" ? { "main.tf": files } : files);
  const evaluation = await (await loadConfiguration(tree, ".", load)).evaluate(options);
  const resource = () => [...evaluation.resources.values()][0]!;
  const trace = (field: string, body = resource()) => {
    const { trail, origins } = body.trace(parseValuePath(field));
    return {
      trail: trail.map(({ kind, range }) => `${kind} ${range ? `${range.file}:${range.line}` : "outside"}`),
      origins: origins.map(
        ({ range, verbatim }) => range && `${verbatim ? "" : "~"}${files[range.file]?.slice(range.start, range.end)}`,
      ),
      ways: body.ways!({ path: parseValuePath(field), value: 0 }).map(([first]) => [
        first!.range.line,
        "name" in first! ? first.name : first!.action,
      ]),
    };
  };
  return { evaluation, resource, trace, get: (field: string) => resource().get(parseValuePath(field)) };
}

describe("trails", () => {
  const files = {
    "main.tf": `variable "size" {}
locals {
  size = var.size
  tags = { Team = "core" }
}
module "web" {
  source = "./web"
  size   = local.size
  tags   = merge(local.tags, { App = "café" })
}`,
    "terraform.tfvars": '# é\nsize = "t3.small"\n',
    "web/main.tf": `variable "size" {}
variable "tags" {}
resource "aws_instance" "this" {
  instance_type = var.size
  name          = "web-\${var.size}"
  tags          = var.tags
  dynamic "disk" {
    for_each = [8, 16]
    content {
      size = disk.value
    }
  }
}`,
  };
  const windows = Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]),
  );

  test.each([
    ["as typed", files],
    ["with CRLF and a BOM", windows],
  ])("lead to the literal %s", async (_, given) => {
    const { trace, get } = await evaluate(given);
    expect(trace("instance_type")).toMatchObject({
      trail: ["attribute web/main.tf:4", "module-input main.tf:8", "local main.tf:3", "tfvars terraform.tfvars:2"],
      origins: ['"t3.small"'],
    });
    expect(trace("name").origins).toEqual(["~web-", '~"t3.small"']);
    expect(trace("tags.Team")).toMatchObject({
      trail: [expect.anything(), "module-input main.tf:9", "local main.tf:4"],
      origins: ['"core"'],
    });
    expect([get("tags.App").value, trace("tags.App").origins]).toEqual(["café", ['"café"']]);
    expect(trace("disk[1].size")).toMatchObject({
      trail: ["attribute web/main.tf:10", "each web/main.tf:8"],
      origins: ["16"],
    });
    expect(trace("timeout")).toMatchObject({
      trail: ["block web/main.tf:3"],
      origins: [],
      ways: expect.arrayContaining([[3, "timeout"]]),
    });
    expect(trace("tags.New").ways[0]).toEqual([9, "New"]);
  });

  test("lead into a decoded file, to the value's own line", async () => {
    const { trace } = await evaluate({
      "main.tf": 'resource "a" "b" { x = yamldecode(file("c.yml")).web.size }',
      "c.yml": "web:\n  size: big\n",
    });
    expect(trace("x")).toMatchObject({ trail: ["attribute main.tf:1", "file c.yml:2"], origins: ["~big"] });
  });

  test("end at the call for a remote module's default", async () => {
    const remote = memoryTree({
      "main.tf": 'variable "a" { default = 1 }\nvariable "b" {}\nresource "x" "y" {\n a = var.a\n b = var.b\n c = 3\n}',
    });
    const main = '\nmodule "m" {\n source = "acme/m/aws"\n b = 2\n}';
    const { trace } = await evaluate(
      { "main.tf": main },
      {},
      { fetchModule: async () => ({ tree: remote, dir: "." }) },
    );
    expect(trace("a")).toMatchObject({ trail: ["module-call main.tf:2"], ways: [[2, "a"]] });
    expect(trace("b")).toMatchObject({ trail: ["module-input main.tf:4"], origins: ["2"] });
    expect(trace("c")).toMatchObject({ trail: ["module-call main.tf:2"], origins: [], ways: [] });
    expect((await evaluate(main)).evaluation.find("module.m.x.y").status).toBe("unknown");
  });
});

test("an unknown spoils only what depends on it, and try() does not hide it", async () => {
  const { get, evaluation } = await evaluate(`variable "tags" {}
    resource "a" "b" {
      tags  = merge({ A = 1 }, var.tags, { B = 2 })
      list  = [timestamp(), "kept", file("absent")]
      tried = try(var.tags.x, "fallback")
      gated = false && var.tags.on
      other = try(a.c.id, "fallback")
      far   = file("../outside")
    }
    resource "a" "c" {}`);
  const statuses = ["tags.A", "tags.B", "list[0]", "list[1]", "list[2]", "tried", "gated", "other", "far"].map(
    (field) => get(field).value ?? "?",
  );
  expect(statuses).toEqual(["?", 2, "?", "kept", "?", "?", false, "?", "?"]);
  expect(get("far").reason).toContain("outside the repository");
  expect(evaluation.knowledge().wanted).toEqual([{ variable: "tags", values: 2, reason: "var.tags has no value" }]);
});

test("sensitivity follows values through functions, conditions and the state", async () => {
  const code = `variable "key" {\n sensitive = true\n default = "x"\n}
    resource "a" "b" {\n one = upper("-\${var.key}")\n two = var.key == "" ? 1 : 2\n map = { hot = var.key, cold = 1 }\n ref = a.c.seed\n id = a.c.id\n}
    resource "a" "c" {}`;
  const { get } = await evaluate(code, {
    state: [{ address: "a.c", attributes: { id: "1", seed: "s" }, sensitivePaths: [["seed"]] }],
  });
  expect(["one", "two", "map", "map.hot", "ref", "map.cold", "id"].filter((field) => !get(field).sensitive)).toEqual([
    "map.cold",
    "id",
  ]);
});

test.each([
  ["a = local.b\nb = local.a", "depends on itself"],
  ["a = [for x in range(1000) : [for y in range(1000) : [for z in range(1000) : 1]]]", "limit"],
  ['a = format("%999999999s", "")', "limit"],
  ["a = setproduct(range(1000), range(1000), range(1000))", "limit"],
  [
    `a = local.a0\n${Array.from({ length: 40 }, (_, at) => `a${at} = [local.a${at + 1}, local.a${at + 1}]`).join("\n")}\na40 = 1`,
    "limit",
  ],
])("a cycle or a runaway ends in a diagnostic (%#)", async (locals, message) => {
  const { get, evaluation } = await evaluate(`locals {\n${locals}\n}\nresource "a" "b" {\n x = local.a\n y = 1\n}`);
  expect([get("x").status, get("y").status]).toEqual(["unknown", "known"]);
  expect(evaluation.diagnostics[0]).toMatchObject({ message: expect.stringContaining(message), file: "main.tf" });
});

test("a billion instances, and a module that calls itself, are refused", async () => {
  const { evaluation } = await evaluate('resource "a" "b" { count = 1e9 }');
  expect(evaluation.find("a.b[0]")).toMatchObject({ status: "unknown", reason: expect.stringContaining("200,000") });
  await expect(evaluate('module "m" { source = "./" }')).rejects.toThrow("main.tf:1: Modules nest deeper");
});

describe("a root default", () => {
  const check = async (body: string, fallback: string, attributes: object, provider = "") => {
    const code = `variable "v" { default = ${fallback} }\nresource "aws_x" "y" {\n${body}\n}\n${provider}`;
    const { evaluation } = await evaluate(code, { state: [{ address: "aws_x.y", attributes }] });
    return evaluation.knowledge().wanted.length === 0 ? "trusted" : "doubted";
  };
  const TAGGED = 'provider "aws" {\n default_tags { tags = var.v }\n}';
  test.each([
    ["a = var.v", "[1, 2]", { a: ["2", "1"] }, "trusted"],
    ["a = var.v", "[1]", { a: [1, 2] }, "doubted"],
    ["a = var.v", "null", { a: 30 }, "doubted"],
    ["a = var.v ? 1 : 2", "true", { a: 2 }, "doubted"],
    ['a = try(var.v.size, "small")', "{}", { a: "large" }, "doubted"],
    ['a = lookup(var.v, "size", "small")', "{}", { a: "large" }, "doubted"],
    ["a = merge({ k = 1 }, var.v)", "{}", { a: { k: 2 } }, "doubted"],
    ["a = merge(var.v, { k = 1 })", "{}", { a: { k: 1, more: 2 } }, "doubted"],
    ['dynamic "a" {\n for_each = var.v\n content {}\n}', "[]", { a: [{ b: 1 }] }, "doubted"],
    ["a = var.v\nb = 1", "1", { a: 1, b: 2 }, "trusted"],
    ["a = var.v\nlifecycle { ignore_changes = [a] }", "1", { a: 5 }, "trusted"],
    ["tags = { a = 1 }", "{ t = 1 }", { tags_all: { a: "1", t: "1" } }, "trusted", TAGGED],
    ["tags = { a = 1 }", "{ t = 1 }", { tags_all: { a: "1", t: "2" } }, "doubted", TAGGED],
  ])("in %j, being %s, against %j is %s", async (body, fallback, attributes, verdict, provider) => {
    expect(await check(body, fallback, attributes, provider)).toBe(verdict);
  });
});

test("providers, lifecycle rules and imports are read, and a .tofu file replaces its .tf", async () => {
  const { resource, evaluation, trace } = await evaluate({
    "main.tf": "this is not read",
    "main.tofu": `provider "aws" { region = "a" }
provider "aws" {
  alias  = "east"
  region = "b"
  default_tags { tags = { team = "core" } }
}
module "m" {
  source    = "./m"
  providers = { aws = aws.east }
}
import {
  for_each = ["x"]
  to       = module.m.aws_x.y[each.key]
  id       = each.value
}`,
    "m/main.tf":
      'resource "aws_x" "y" {\n count = 1\n lifecycle {\n prevent_destroy = true\n ignore_changes = [tags["a"], disk[0].size]\n}\n}',
  });
  const { provider, preventDestroy } = resource();
  expect([provider.alias, provider.get(["region"]).value, preventDestroy]).toEqual(["east", "b", true]);
  expect(trace("default_tags[0].tags.team", provider).trail).toEqual(["attribute main.tofu:5"]);
  expect(
    ["tags.a", "tags.b", "tags", "disk[0].size"].map((field) => resource().ignores(parseValuePath(field))),
  ).toEqual([true, false, false, true]);
  expect(evaluation.imports).toMatchObject([{ to: "module.m.aws_x.y[0]", id: "x" }]);
});

test("basename(path.cwd) is the root's folder until the state says otherwise", async () => {
  const configuration = await loadConfiguration(
    memoryTree({ "envs/prod/main.tf": 'resource "a" "b" { name = basename(path.cwd) }' }),
    "envs/prod",
  );
  const given = async (name: string) =>
    (
      await configuration.evaluate({ inputsComplete: true, state: [{ address: "a.b", attributes: { name } }] })
    ).resources
      .get("a.b")!
      .get(["name"]);
  expect([await given("prod"), await given("checkout")]).toMatchObject([{ value: "prod" }, { status: "unknown" }]);
});

test("a nested block that the state holds as a bare object is given as one", async () => {
  const { get, trace } = await evaluate(
    { "main.tf": 'resource "a" "b" {\n disk {\n size = 8\n}\n}' },
    { state: [{ address: "a.b", attributes: { disk: { size: 8 } } }] },
  );
  expect([get("disk").value, get("disk.size").value, trace("disk.size").trail]).toEqual([
    { size: 8 },
    8,
    ["attribute main.tf:3"],
  ]);
});

test("a module's source may use variables and locals, also those passed down to it", async () => {
  const files = {
    "main.tf":
      'variable "kind" {}\nlocals { base = "./modules" }\nmodule "a" {\n source = "${local.base}/outer"\n kind = var.kind\n}',
    "modules/outer/main.tf": 'variable "kind" {}\nmodule "b" { source = "../${var.kind}" }',
    "modules/queue/main.tf": 'resource "aws_sqs_queue" "it" {}',
  };
  const address = "module.a.module.b.aws_sqs_queue.it";
  const given = { variables: [{ kind: "value", name: "kind", value: "queue" }] };
  expect((await evaluate(files, given, given)).evaluation.find(address).status).toBe("declared");
  expect((await evaluate(files)).evaluation.find(address)).toMatchObject({
    unloaded: true,
    reason: "module.a.module.b could not be loaded: its source is not known, as var.kind has no value",
  });
});

test("a YAML tag, key or merge that cannot be read leaves the rest of its map known", async () => {
  const { get } = await evaluate({
    "main.tf": 'resource "a" "b" { c = yamldecode(file("c.yaml")) }',
    "c.yaml": "keyed: { 0x1F: a, b: 1 }\nmerged: { early: 1, <<: [{ x: 1 }], late: 2 }\ntagged: [!Ref a, b]\n",
  });
  const values = ["keyed.b", "merged.early", "merged.late", "tagged[0]", "tagged[1]"].map((path) => get(`c.${path}`));
  expect(values.map((it) => (it.status === "known" ? it.value : it.status))).toEqual([1, "unknown", 2, "unknown", "b"]);
});

test("a -var in pasted TF_CLI_ARGS is as secret as the line that holds it", async () => {
  const get = async (secretExcept: string[]) => {
    const pasted = { kind: "text", label: "pasted", text: "export TF_CLI_ARGS='-var a=1'", secretExcept } as const;
    const variables = ambientSources([pasted], (path) => ({ kind: "file", path }));
    return (await evaluate('variable "a" {}\nresource "x" "y" { a = var.a }', { variables })).get("a");
  };
  expect([await get([]), await get(["TF_CLI_ARGS"])]).toMatchObject([
    { value: "1", sensitive: true },
    { sensitive: false },
  ]);
});
