import { describe, expect, test } from "vitest";
import { markOf, writeMemory } from "../../../lib/scan/causes/memory";
import { outline, reviewFake } from "./fake-review";

const logs = (name: string, body = "retention_in_days = 1") =>
  `resource "aws_cloudwatch_log_group" "${name}" {\n  name = "${name}"\n  ${body}\n}\n`;
const days = (retention_in_days: number) => ({ retention_in_days });
const A = "aws_cloudwatch_log_group.a";
const DAYS = `${A} retention_in_days`;
const NOTHING = { undoes: [], keeps: [], notChecked: [] };
const UNRELATED = { "more.tf": logs("fresh") };
const HOTFIX = { base: { "main.tf": logs("a") }, state: { [A]: days(1) }, live: { a: days(60) } };
const FORGOTTEN = {
  base: { "main.tf": logs("a") + logs("b") },
  head: UNRELATED,
  state: { "aws_cloudwatch_log_group.b": days(1) },
  live: { b: days(1) },
};
const withBody = (body: string) => ({ "main.tf": logs("a", body) });

test("a branch that does not touch a hotfix undoes it, and the item has both values, the line and the person", async () => {
  const review = await reviewFake({
    ...HOTFIX,
    head: { "main.tf": `\n\n${logs("a")}${logs("fresh")}` },
    withActors: true,
  });
  expect(outline(review)).toEqual({ ...NOTHING, undoes: [DAYS] });
  expect(review.undoes[0]).toMatchObject({
    live: 60,
    declared: 1,
    cause: "cloud",
    origin: { file: "main.tf", line: 5, commit: expect.stringMatching(/^\w{40}$/) },
    actor: { name: "console-user" },
  });
});

const variable = (value: number) => ({
  "main.tf": `${logs("a", "retention_in_days = var.days")}variable "days" {\n default = ${value}\n}\n`,
});
const IGNORING = withBody("retention_in_days = 1\n lifecycle {\n ignore_changes = [retention_in_days]\n }");
const MOVED = `moved {\n from = ${A}\n to = aws_cloudwatch_log_group.b\n}\n`;
const renamed = (value: number) => logs("a", `retention_in_days = ${value}`).replace('"a" {', '"b" {') + MOVED;

test.each<[string, object, object]>([
  ["writing the live value keeps it", { head: withBody("retention_in_days = 60") }, { keeps: [DAYS] }],
  ["so does another spelling", { head: withBody('retention_in_days = "60"') }, { keeps: [DAYS] }],
  ["so does a variable's default", { base: variable(1), head: variable(60) }, { keeps: [DAYS] }],
  ["a third value undoes it", { head: withBody("retention_in_days = 7") }, { undoes: [DAYS] }],
  ["so does the provider's default", { head: withBody("") }, { undoes: [DAYS] }],
  ["a refresh does not hide it", { head: UNRELATED, state: { [A]: days(60) } }, { undoes: [DAYS] }],
  ["ignore_changes on the branch spares it", { head: IGNORING }, {}],
  ["dropping ignore_changes undoes it", { base: IGNORING, head: HOTFIX.base }, { undoes: [DAYS] }],
  ["the branch's own edit is no drift", { head: withBody("retention_in_days = 7"), live: { a: days(1) } }, {}],
  [
    "nor is a commit of the base that is not applied",
    { base: [HOTFIX.base, withBody("retention_in_days = 7")], head: UNRELATED, live: { a: days(1) } },
    {},
  ],
  [
    "a hotfix under such a commit is undone",
    { base: [HOTFIX.base, withBody("retention_in_days = 7")], head: UNRELATED },
    { undoes: [DAYS] },
  ],
  ["a branch that is behind a base that kept it", { head: UNRELATED, later: withBody("retention_in_days = 60") }, {}],
  ["a moved block is followed", { head: { "main.tf": renamed(1) } }, { undoes: [DAYS] }],
  ["also to where it is kept", { head: { "main.tf": renamed(60) } }, { keeps: [DAYS] }],
  ["removing the resource destroys it", { head: { "main.tf": logs("other") } }, { undoes: [`${DAYS} destroys`] }],
  [
    "forgetting the resource does not",
    { head: { "main.tf": `removed {\n from = ${A}\n lifecycle {\n destroy = false\n }\n}\n` } },
    {},
  ],
  [
    "a tainted resource is replaced, whatever it ignores",
    { head: IGNORING, state: { [A]: { ...days(1), $object: { status: "tainted" } } } },
    { undoes: [`${DAYS} replaces`] },
  ],
  [
    "an empty state is no all-clear",
    { head: UNRELATED, state: {} },
    { notChecked: [expect.stringContaining("holds none")] },
  ],
  ["a deleted resource comes back", { head: UNRELATED, live: {} }, { undoes: [`${A} * recreates`] }],
  ["unless the branch removes it", { head: { "main.tf": logs("other") }, live: {} }, { keeps: [`${A} *`] }],
  [
    "an unknown value is not checked",
    { head: withBody("retention_in_days = data.x.y.z") },
    { notChecked: [expect.stringContaining("not declared"), DAYS] },
  ],
  [
    "unless it is written as in the base",
    { base: { "main.tf": `${logs("a", "retention_in_days = var.days")}variable "days" {}\n` }, head: UNRELATED },
    { undoes: [DAYS], notChecked: [expect.stringContaining("in what days decides")] },
  ],
  ["a resource of the base that was never applied is no deletion", FORGOTTEN, {}],
  [
    "unless a scan saw it before a refresh forgot it",
    {
      ...FORGOTTEN,
      memory: writeMemory({ applied: new Set([markOf(A, "retention_in_days", 1)]), watched: {} }, "lineage"),
    },
    { undoes: [`${A} * recreates`] },
  ],
  [
    "an unread resource is not checked",
    { head: UNRELATED, live: { a: { status: "failed", reason: "Denied." } } },
    { notChecked: [A] },
  ],
  [
    "a moved folder is followed",
    { base: { "old/main.tf": logs("a") }, dir: "old", head: { "old/main.tf": null, "new/main.tf": logs("a") } },
    { undoes: [DAYS] },
  ],
  [
    "a conflict elsewhere does not matter",
    { head: { ...UNRELATED, "README.md": "ours" }, later: { "README.md": "theirs" } },
    { undoes: [DAYS] },
  ],
])("%s", async (_, given, wanted) => {
  expect(outline(await reviewFake({ ...HOTFIX, ...given }))).toEqual({ ...NOTHING, ...wanted });
});

test.each([
  ["code that does not parse", { head: { "more.tf": "\nresource {" } }, /more\.tf:2: /],
  [
    "a conflict",
    { head: withBody("retention_in_days = 3"), later: withBody("") },
    /conflicts with its base in main\.tf/,
  ],
])("%s is a failure that says where", async (_, given, reason) => {
  expect((await reviewFake({ ...HOTFIX, ...given })).notChecked).toEqual([
    { reason: expect.stringMatching(reason), failed: true },
  ]);
});

describe("rules of a security group", () => {
  const G = "aws_security_group.g";
  const rule = (port: number) => ({ protocol: "tcp", from_port: port, to_port: port, cidr_blocks: ["10.0.0.0/8"] });
  const rules = (...ports: number[]) => ({ ingress: ports.map(rule) });
  const block = (port: number) =>
    `ingress {\n protocol = "tcp"\n from_port = ${port}\n to_port = ${port}\n cidr_blocks = ["10.0.0.0/8"]\n}\n`;
  const group = (...ports: number[]) => ({
    "main.tf": `resource "aws_security_group" "g" {\n${ports.map(block).join("")}}\n`,
  });
  const INLINE = { base: group(80), state: { [G]: rules(80) }, live: { g: rules(80, 22) } };
  const OPEN = { base: group(), state: { [G]: rules() }, live: { g: rules(22) } };
  const own = (port: number) => ({
    "rule.tf": `import {\n to = aws_vpc_security_group_ingress_rule.r\n id = "sgr-1"\n}
resource "aws_vpc_security_group_ingress_rule" "r" {
  security_group_id = ${G}.id
  ip_protocol = "tcp"
  from_port = ${port}
  to_port = ${port}
  cidr_ipv4 = "10.0.0.0/8"
}\n`,
  });
  const INGRESS = `${G} ingress`;
  const vpc = (body: string) => ({ "vpc.tf": `resource "aws_vpc" "v" {\n  ${body}\n}\n` });
  const range = { cidr_block: "10.0.0.0/16" };
  const inVpc = (name: string) => ({
    "main.tf": `resource "aws_security_group" "g" {\n  vpc_id = aws_vpc.${name}.id\n}\n`,
  });
  const IN_VPC = {
    base: { ...inVpc("v"), ...vpc('cidr_block = "10.0.0.0/16"') },
    state: { "aws_vpc.v": range, [G]: { ...rules(), vpc_id: "v", $object: { dependencies: ["aws_vpc.v"] } } },
    live: { v: range, g: { ...rules(22), vpc_id: "v" } },
  };

  test("only the rule that was added live is undone, beside the branch's own", async () => {
    const { undoes } = await reviewFake({ ...INLINE, head: group(443) });
    expect(undoes).toMatchObject([{ added: [{ from_port: 22 }], removed: [] }]);
  });

  test.each<[string, object, object]>([
    ["an inline list keeps it beside a new rule", { ...INLINE, head: group(80, 22, 443) }, { keeps: [INGRESS] }],
    [
      "and beside a removal that the base has not applied",
      { ...INLINE, base: [group(80), group(443)], head: group(443, 22) },
      { keeps: [INGRESS] },
    ],
    ["a stray that Terraform leaves alone is nothing", { ...OPEN, head: UNRELATED }, {}],
    ["a new inline list removes it", { ...OPEN, head: group(443) }, { undoes: [INGRESS] }],
    ["an import keeps it", { ...OPEN, head: own(22) }, { keeps: [INGRESS] }],
    ["another rule does not", { ...OPEN, head: own(23) }, {}],
    ["it goes with its group", { ...OPEN, head: { "main.tf": logs("x") } }, { undoes: [`${INGRESS} destroys`] }],
  ])("%s", async (_, given, wanted) => {
    expect(outline(await reviewFake(given))).toEqual({ ...NOTHING, ...wanted });
  });

  test.each([
    ["gives its network another range", vpc('cidr_block = "10.1.0.0/16"'), ["It depends on aws_vpc.v"]],
    ["only tags its network", vpc('cidr_block = "10.0.0.0/16"\n tags = { a = "b" }'), []],
    ["moves it to a new network", { ...inVpc("next"), "next.tf": 'resource "aws_vpc" "next" {}\n' }, ["its vpc_id"]],
  ])("whether a stray may go with its group is said when the branch %s", async (_, head, reasons) => {
    const { undoes, notChecked } = await reviewFake({ ...IN_VPC, head });
    expect(undoes).toEqual([]);
    expect(notChecked.filter(({ field }) => field === "ingress").map(({ reason }) => reason)).toEqual(
      reasons.map((reason) => expect.stringContaining(reason)),
    );
  });
});

describe("a stray policy of a role", () => {
  const R = "aws_iam_role.r";
  const policy = (Action: string) =>
    JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource: "*" }] });
  const ROLE = {
    base: { "main.tf": 'resource "aws_iam_role" "r" {\n name = "r"\n}\n' },
    state: { [R]: { inline_policy: [] } },
    live: { r: { inline_policy: [{ name: "fix", policy: policy("s3:*") }] } },
  };
  const declaring = (action: string) => ({
    "policy.tf": `resource "aws_iam_role_policy" "p" {\n role = "r"\n name = "fix"\n policy = ${JSON.stringify(policy(action))}\n}\n`,
  });
  const exclusive = {
    "list.tf": 'resource "aws_iam_role_policies_exclusive" "x" {\n role_name = "r"\n policy_names = []\n}\n',
  };

  test.each<[string, object, object]>([
    ["is kept by a resource with the same document", declaring("s3:*"), { keeps: [`${R} inline_policy`] }],
    ["is overwritten by one with another", declaring("s3:GetObject"), { undoes: [`${R} inline_policy`] }],
    ["is removed by a new exclusive list", exclusive, { undoes: [`${R} inline_policy`] }],
  ])("%s", async (_, head, wanted) => {
    expect(outline(await reviewFake({ ...ROLE, head }))).toEqual({ ...NOTHING, ...wanted });
  });
});

test("a default tag that the branch adds keeps a tag", async () => {
  const tags = (all: object) => ({ ...days(1), tags: all, tags_all: all });
  const head = { "provider.tf": 'provider "aws" {\n default_tags {\n tags = { Fix = "yes" }\n }\n}\n' };
  const review = await reviewFake({ ...HOTFIX, head, state: { [A]: tags({}) }, live: { a: tags({ Fix: "yes" }) } });
  expect(outline(review)).toEqual({ ...NOTHING, keeps: [`${A} tags.Fix`] });
});

test("a tag whose key has dots is not checked when the branch makes it unknown", async () => {
  const tags = (value: string) => ({ ...days(1), tags: { "a.io/b": value }, tags_all: { "a.io/b": value } });
  const tagged = (value: string) => withBody(`retention_in_days = 1\n tags = { "a.io/b" = ${value} }`);
  const values = { state: { [A]: tags("old") }, live: { a: tags("fixed") } };
  const review = await reviewFake({ base: tagged('"old"'), head: tagged("timestamp()"), ...values });
  expect(outline(review)).toEqual({ ...NOTHING, notChecked: [`${A} tags.a.io/b`] });
});
