/** Where a value is written, on code held in memory. The provider's part is played by a schema and the wanted value. */
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { stateOf } from "../../../../../e2e/integration/scan/fake-stack";
import { removeTempFolders, tempRepository } from "../../../../../e2e/support/folders";
import { printValue } from "../../../../code/hcl/edit/print";
import { memoryTree } from "../../../../code/hcl/fixtures/memory-tree";
import { declaredConfig } from "../../../../readers/provider/declared-config";
import { openLocalCode } from "../../../../stack/local/code";
import { parseAddress } from "../../../../terraform/address";
import { CodeChange } from "../change";
import { byHand } from "../proof/refusal";
import { reach, versionOf } from "./search";
import { stepsBetween } from "./steps-between";

afterAll(removeTempFolders);

const text = { type: "string", optional: true };
const block = (attributes, blocks = {}) => ({ nesting: "list", attributes, blocks });
const SCHEMA: any = {
  attributes: {
    size: { type: "number", optional: true },
    mode: text,
    subnet_id: text,
    policy: text,
    tags: { type: ["map", "string"], optional: true },
    zones: { type: ["set", "string"], optional: true },
  },
  blocks: {
    rule: block({ name: text, days: text }, { filter: block({ prefix: text }) }),
    logging: block({ target: text }),
    action: block(
      { type: text, order: text },
      { fixed: block({ body: text, code: text }), redirect: block({ port: text, code: text }) },
    ),
  },
};
const it = (body: string, name = "it") => `resource "x_thing" "${name}" {\n  ${body}\n}\n`;
const call = (body = "", source = "../m") => `module "m" {\n  source = "${source}"\n${body && `  ${body}\n`}}\n`;
const IN_MODULE = "module.m.x_thing.it";
const SUBNET = "subnet-0123456789abcdef0";

/** `remote/` is served as a registry module. Gives the edited files, or the refusal. */
async function open(files: Record<string, string>, address = "x_thing.it", options = {}) {
  const { path } = await tempRepository(files);
  const fetchModule = async () => ({ tree: memoryTree({ "main.tf": files["remote/module.txt"]! }), dir: "." });
  const code = { ...(await openLocalCode(`${path}/app`))!, fetchModule, ...options };
  const $object = { index_key: parseAddress(address).key };
  const state = stateOf({ [address]: { $object }, "aws_subnet.b": { id: SUBNET, arn: "arn:aws:ec2:r:1:subnet/b" } });
  for (const [key, id] of Object.entries({ a: "first", b: "second" })) {
    const keyed: any = { ...state.instances.get("aws_subnet.b" as never), address: `aws_subnet.all["${key}"]` };
    state.instances.set(keyed.address, { ...keyed, attributes: { id } });
  }
  const planning: any = { state, stack: { name: "app", neighbours: async () => [] } };
  const subject = { planning, code, instance: state.instances.get(address as never)! };
  return async (wanted: object, onto: Record<string, string> = {}) => {
    const opened = await CodeChange.open(code);
    const start = Object.entries(onto).reduce(
      (change, [file, text]) => change.touching(file).writing(file, text),
      opened,
    );
    const steps = (body, replacesBlocks) =>
      Object.entries(wanted).flatMap(([name, value]) =>
        stepsBetween({ body, schema: SCHEMA, replacesBlocks }, [name], declaredConfig(body, {}).config[name], value),
      );
    const { version, stuck } = await reach(subject, await versionOf(planning, start), { fields: [], steps });
    const { change } = version;
    return stuck
      ? byHand("It", stuck)
      : Object.fromEntries(Object.keys(change.splices).map((file) => [file, change.text(file)]));
  };
}

/** The one edited file must be the root's, with `from` replaced by `to`. */
async function expectEdit(files: Record<string, string>, address: string, wanted: object, ...pairs: string[]) {
  let expected = files["app/main.tf"]!;
  for (let at = 0; at < pairs.length; at += 2) expected = expected.replace(pairs[at]!, () => pairs[at + 1]!);
  expect(await (await open(files, address))(wanted)).toEqual({ "app/main.tf": expected });
}

describe.each([
  ["local", "m/main.tf", "../m"],
  ["registry", "remote/module.txt", "acme/thing/aws"],
])("through a %s module", (_, file, source) => {
  const RULES = `variable "rules" {
  type    = map(object({ keep = optional(number, 7), prefix = optional(string) }))
  default = null
}
${it(`dynamic "rule" {
    for_each = var.rules != null ? var.rules : {}
    content {
      name = rule.key
      days = rule.value.keep
      dynamic "filter" {
        for_each = rule.value.prefix == null ? [] : [rule.value.prefix]
        content { prefix = filter.value }
      }
    }
  }`)}`;
  const rule = (name: string, days: number, prefix?: string) => ({ name, days, filter: prefix ? [{ prefix }] : [] });
  const variable = (name: string, value: string) => `variable "${name}" { default = ${value} }\n`;
  test.each([
    ["a default", variable("n", "0") + it("size = var.n"), "", { size: 5 }, "n      = 5"],
    ["a default that is unset", variable("n", "1") + it("size = var.n"), "", { size: null }, "n      = null"],
    ["coalesce", variable("n", "null") + it("size = coalesce(var.n, 3)"), "", { size: 5 }, "n      = 5"],
    [
      "lookup",
      variable("c", "{}") + it('size = lookup(var.c, "n", 3)'),
      "c      = { m = 1 }",
      { size: 5 },
      "c      = { m = 1, n = 5 }",
    ],
    ["a switch", variable("on", "true") + it('mode = var.on ? "On" : "Off"'), "", { mode: "Off" }, "on     = false"],
    [
      "merged tags",
      variable("all", "{}") +
        variable("own", "{}") +
        it("tags = merge(var.all, var.own)") +
        it("tags = var.all", "other"),
      "all    = { a = 1 }",
      { tags: { a: 2 } },
      "all    = { a = 1 }\n\n  own = {\n    a = 2\n  }",
    ],
    [
      "a set that sorts its items",
      `variable "z" { type = set(string) }\n${it('zones = distinct(concat(["a"], tolist(var.z)))')}`,
      'z      = ["c", "b"]',
      { zones: ["a", "c", "d"] },
      'z      = ["c", "d"]',
    ],
    [
      "optional()",
      RULES,
      'rules  = { a = { prefix = "p" } }',
      { rule: [rule("a", 9, "p")] },
      'rules  = { a = { prefix = "p", keep = 9 } }',
    ],
    ["a block that goes", RULES, "rules  = { a = {}, b = {} }", { rule: [rule("b", 7)] }, "rules  = { b = {} }"],
    [
      "a first block, with one inside",
      RULES,
      "",
      { rule: [rule("a", 9, "p")] },
      '\n  rules = {\n    a = {\n      keep   = 9\n      prefix = "p"\n    }\n  }',
    ],
    [
      "a block that comes with a switch",
      variable("log", "false") +
        variable("to", "null") +
        it('dynamic "logging" {\n for_each = var.log ? [1] : []\n content { target = var.to }\n}'),
      "",
      { logging: [{ target: "t" }] },
      'log    = true\n  to     = "t"',
    ],
  ])("%s is set in the call", async (_, module, given, wanted, written) => {
    const accept = await open({ "app/main.tf": call(given, source), [file]: module }, IN_MODULE);
    expect(await accept(wanted)).toEqual({ "app/main.tf": call(written, source).replace("  \n", "\n") });
  });
});

describe("a listener's action gives way to one of another type", () => {
  const TYPED = `map(object({
    order    = optional(number)
    fixed    = optional(object({ body = optional(string), code = optional(string) }))
    redirect = optional(object({ port = optional(string), code = string }))
  }))`;
  const given = (name: string) => `each.value.${name} != null ? [each.value.${name}] : []`;
  const tried = (name: string) => `try([each.value.${name}], [])`;
  const dynamic = (name: string, source: string, content: string) =>
    `dynamic "${name}" {\n for_each = ${source}\n content {\n ${content}\n }\n}\n`;
  const fields = (from: string, name: string) =>
    [name === "fixed" ? "body" : "port", "code"].map((one) => `${one} = try(${from}.value.${one}, null)`).join("\n");
  const both = (write: (name: string) => string) => write("fixed") + write("redirect");
  const apart = (source: typeof given, order: string) =>
    both((name) =>
      dynamic("action", source(name), `${name} {\n${fields("action", name)}\n}\n order = ${order}\n type = "${name}"`),
    );
  const chosen = `action {
    type = each.value.fixed != null ? "fixed" : each.value.redirect != null ? "redirect" : "forward"
    ${both((name) => dynamic(name, given(name), fields(name, name)))}}`;

  test.each([
    ["a dynamic block for each type", TYPED, apart(given, "each.value.order"), null],
    ["an order that the types share", TYPED, apart(given, "each.value.order"), 1],
    ["an input of any type", "any", apart(tried, "try(action.value.order, null)"), null],
    ["one block that chooses its type", TYPED, chosen, null],
  ])("in a module with %s", async (_, type, blocks, order) => {
    const root = call(
      'all = {\n    web = {\n      fixed = { body = "ok", code = "200" }\n    }\n  }',
      "acme/thing/aws",
    );
    const module = `variable "all" {\n type = ${type}\n}\n${it(`for_each = var.all\n${blocks}`)}`;
    const accept = await open({ "app/main.tf": root, "remote/module.txt": module }, `${IN_MODULE}["web"]`);
    const redirect = [{ port: "443", code: "HTTP_301" }];
    const edited = await accept({ action: [{ type: "redirect", ...(order && { order }), redirect }] });
    expect((edited["app/main.tf"] ?? edited).replace(/\s+/g, " ")).toContain(
      `web = { redirect = { port = "443" code = "HTTP_301" } ${order ? "order = 1 " : ""}}`,
    );
  });
});

test("a module inside a module is reached through both calls", async () => {
  const files = {
    "app/main.tf": call(),
    "m/main.tf": `variable "big" { default = 1 }\n${call("n = var.big", "./inner")}`,
    "m/inner/main.tf": `variable "n" {}\n${it("size = var.n")}`,
  };
  await expectEdit(files, "module.m.module.m.x_thing.it", { size: 5 }, "\n}", "\n  big    = 5\n}");
});

describe("one instance of many", () => {
  const module = `variable "n" { default = 1 }\n${it("size = var.n")}`;
  const files = (body: string) => ({
    "app/main.tf": `locals {\n  all = {\n    a = {}\n    b = {}\n  }\n}\n${call(`\n  ${body}`)}`.replace("  \n", "\n"),
    "m/main.tf": module,
  });
  const A = 'module.m["a"].x_thing.it';

  test("takes a key in its entry, which the call is made to read if it does not", async () => {
    const entry = ["a = {}", "a = { n = 5 }"];
    await expectEdit(files("for_each = local.all\n  n        = try(each.value.n, 2)"), A, { size: 5 }, ...entry);
    const reading = ["local.all\n", "local.all\n  n        = try(each.value.n, 1)\n"];
    await expectEdit(files("for_each = local.all"), A, { size: 5 }, ...entry, ...reading);
  });

  test("is picked by its key or index where it has no entry", async () => {
    const set = files('for_each = toset(["a", "b"])\n  n        = 2');
    await expectEdit(set, A, { size: 5 }, "= 2", '= each.key == "a" ? 5 : 2');
    const counted = files("count = 2\n  n     = 2");
    await expectEdit(counted, "module.m[1].x_thing.it", { size: 5 }, "n     = 2", "n     = count.index == 1 ? 5 : 2");
  });
});

test.each([
  ["size = local.v", "1", { size: 5 }, "size = 5"],
  ["tags = local.v", '{ a = "1" }', { tags: { a: "2" } }, 'tags = merge(local.v, { a = "2" })'],
  ["tags = local.v", '{ a = "1" }', { tags: {} }, 'tags = { for k, v in local.v : k => v if k != "a" }'],
  ["zones = local.v", '["a"]', { zones: ["a", "b"] }, 'zones = concat(local.v, ["b"])'],
])("where another resource has %s too, only this one departs from it", async (line, value, wanted, written) => {
  const code = `${it(line)}${it(line, "other")}locals { v = ${value} }\n`;
  await expectEdit({ "app/main.tf": code }, "x_thing.it", wanted, line, written);
});

test("an id becomes a reference, but not in a variable file", async () => {
  const subnets = 'resource "aws_subnet" "a" {}\nresource "aws_subnet" "b" {}\n';
  const wanted = { subnet_id: SUBNET, policy: '{"Resource":["arn:aws:ec2:r:1:subnet/b/*"]}' };
  const written =
    'subnet_id = aws_subnet.b.id\n\n  policy = jsonencode({\n    Resource = ["${aws_subnet.b.arn}/*"]\n  })';
  await expectEdit(
    { "app/main.tf": it('subnet_id = "old"') + subnets },
    "x_thing.it",
    wanted,
    'subnet_id = "old"',
    written,
  );
  const accept = await open({
    "app/main.tf": `variable "s" {}\n${it("subnet_id = var.s")}${subnets}`,
    "app/terraform.tfvars": 's = "old"\n',
  });
  expect(await accept({ subnet_id: SUBNET })).toEqual({ "app/terraform.tfvars": `s = "${SUBNET}"\n` });
});

test("a choice among resources takes another key, and a choice between literals keeps its condition", async () => {
  const subnets =
    'resource "aws_subnet" "all" { for_each = toset(["a", "b"]) }\nlocals {\n  key = "a"\n  big = true\n}\n';
  const code = it("subnet_id = aws_subnet.all[local.key].id\n  size      = local.big ? 30 : 7") + subnets;
  const wanted = { subnet_id: "second", size: 7 };
  await expectEdit({ "app/main.tf": code }, "x_thing.it", wanted, 'key = "a"', 'key = "b"', "30", "7");
});

test("a default is overridden in the stack's own variable file", async () => {
  const files = {
    "app/main.tf": `variable "n" { default = 1 }\n${it("size = var.n")}`,
    "app/prod.tfvars": "\uFEFFm = 1\r\n",
  };
  const accept = await open(files, "x_thing.it", { variables: [{ kind: "file", path: "app/prod.tfvars" }] });
  expect(await accept({ size: 5 })).toEqual({ "app/prod.tfvars": "\uFEFFm = 1\r\nn = 5\r\n" });
});

test.each([
  ["", "\ninputs = {\n  n = 5\n}\n"],
  ["inputs = {\n  m = 1\n}\n", "inputs = {\n  m = 1\n  n = 5\n}\n"],
  ["inputs = {\n  n = 3\n}\n", "inputs = {\n  n = 5\n}\n"],
])("a Terragrunt unit with %j takes the input, and what it shares with another stays", async (inputs, written) => {
  const head = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\nterraform {\n  source = "../m"\n}\n';
  const accept = await open({
    "root.hcl": "inputs = {\n  n = 2\n}\n",
    "app/terragrunt.hcl": head + inputs,
    "other/terragrunt.hcl": head,
    "m/main.tf": `variable "n" { default = 1 }\n${it("size = var.n")}`,
  });
  expect(await accept({ size: 5 })).toEqual({ "app/terragrunt.hcl": head + written });
});

test("blocks that are written out are changed, added and removed", async () => {
  const rule = (name: string, days: number) => `rule {\n    name = "${name}"\n    days = ${days}\n  }`;
  const code = it([rule("a", 1), rule("b", 2)].join("\n\n  "));
  const wanted = { rule: [{ name: "b", days: 3 }], logging: [{ target: "t" }] };
  const written = it(`${rule("b", 3)}\n\n  logging {\n    target = "t"\n  }`);
  await expectEdit({ "app/main.tf": code }, "x_thing.it", wanted, code, written);
});

test("a refusal gives the line and what to write", async () => {
  const computed = await open({ "app/main.tf": it("size = 2 * 3") });
  expect(await computed({ size: 5 })).toBe(
    "It must be edited by hand: it is computed at app/main.tf:2. At app/main.tf:2, write:\n    size = 5\n",
  );
  const fixed = await open(
    { "app/main.tf": call("", "acme/thing/aws"), "remote/module.txt": it("size = 1") },
    IN_MODULE,
  );
  expect(await fixed({ size: 5 })).toMatch(
    /module.m has no input .* app\/main.tf:1 calls would have to say:\n {4}size = 5\n$/,
  );
});

test("a hint is left out where the key has no place at that line", async () => {
  const refusal = async (body: string, wanted: object, files = {}) =>
    (await open({ "app/main.tf": it(body), ...files }))(wanted);
  const computed = "It must be edited by hand: it is computed at app/main.tf:2.";
  const tags = { tags: { a: "2" } };
  expect(await refusal('tags = { a = "${1}!" }', tags)).toBe(`${computed} At app/main.tf:2, write:\n    a = "2"\n`);
  expect(await refusal('tags = zipmap(["a"], ["${1}!"])', tags)).toBe(computed);
  expect(await refusal("policy = jsonencode({ a = { b = 1 + 1 } })", { policy: '{"a":{"b":3}}' })).toBe(computed);
  expect(
    await refusal(
      'tags = yamldecode(file("t.yml")).tags',
      { tags: { a: "2", b: "x" } },
      { "app/t.yml": "tags:\n  b: x\n" },
    ),
  ).toBe(`${computed} See app/t.yml:2.`);
});

test("a value in YAML keeps its quotes, and gains them where it would be misread", async () => {
  const accept = await open({
    "app/main.tf": it('tags = yamldecode(file("t.yml"))'),
    "app/t.yml": "a: x\nb: 'x'\nc: x\nd: \"x\"\ne: x\n",
  });
  expect(await accept({ tags: { a: "nginx:1.27", b: "it's", c: "no", d: "é", e: "a: #b" } })).toEqual({
    "app/t.yml": `a: nginx:1.27\nb: 'it''s'\nc: "no"\nd: "é"\ne: "a: #b"\n`,
  });
});

describe("a document", () => {
  const policy = (value: object) => ({ policy: JSON.stringify(value) });

  test("keeps the references in jsonencode, a heredoc and a template", async () => {
    const locals = 'locals { x = "X" }\n';
    const wanted = policy({ a: ["X", "${y}"] });
    const encoded = it("policy = jsonencode({ a = [local.x], b = 1 })") + locals;
    await expectEdit({ "app/main.tf": encoded }, "x_thing.it", wanted, "], b = 1", ', "$${y}"]');
    const json = (name: string, more = "") => `{\n  "a": [\n    "\${${name}}"${more}\n  ]\n}`;
    const heredoc = it(`policy = <<EOT\n${json("local.x")}\nEOT`) + locals;
    await expectEdit(
      { "app/main.tf": heredoc },
      "x_thing.it",
      wanted,
      json("local.x"),
      json("local.x", ',\n    "$${y}"'),
    );
    const template = {
      "app/main.tf": it('policy = templatefile("p.tpl", { x = "X" })'),
      "app/p.tpl": `${json("x")}\n`,
    };
    expect(await (await open(template))(wanted)).toEqual({ "app/p.tpl": `${json("x", ',\n    "$${y}"')}\n` });
  });

  test("in either layout becomes any other", async () => {
    const word = fc.constantFrom("a", "b", "é:c", "${d}");
    const { document } = fc.letrec<{ document: object; value: unknown }>((tie) => ({
      document: fc.dictionary(word, tie("value"), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
      value: fc.oneof({ maxDepth: 2 }, word, fc.nat(2), fc.array(tie("value"), { maxLength: 3 }), tie("document")),
    }));
    const accept = await open({ "app/main.tf": "" });
    await fc.assert(
      fc.asyncProperty(document, document, fc.boolean(), async (before, after, isSpread) => {
        const source = isSpread ? printValue(before as never, "  ") : JSON.stringify(before).replaceAll("${", "$$${");
        // Edited files come back only when the evaluated document equals the wanted one.
        const edited = await accept(policy(after), { "app/main.tf": it(`policy = jsonencode(${source})`) });
        expect(edited).toEqual({ "app/main.tf": expect.stringContaining("jsonencode(") });
      }),
      { seed: 3, numRuns: 60 },
    );
  });
});
