/** A branch is written by anyone who may open a pull request. */
import { describe, expect, test } from "vitest";
import { folderTree } from "../../../lib/git/folder-tree";
import { formatComment } from "../../../lib/review/comment";
import { formatReview } from "../../../lib/review/text";
import { tempFolder } from "../../support";
import { outline, reviewFake } from "./fake-review";

const SECRET = "correct-horse-battery";
const A = "aws_cloudwatch_log_group.a";
const TAG = `${A} tags.Note`;
const group = (note: string, more = "") =>
  `resource "aws_cloudwatch_log_group" "a" {\n  name = "a"\n  tags = { Note = ${note} }\n  ${more}\n}\n`;
const noted = (Note: string) => ({ tags: { Note }, tags_all: { Note } });
const HOTFIX = { base: { "main.tf": group('"old"') }, state: { [A]: noted("old") }, live: { a: noted("fixed") } };
const environment = (env: object) => ({ variables: [{ kind: "environment", env }] });
const SENSITIVE = 'variable "x" {\n sensitive = true\n}\n';
const PLAIN = 'variable "x" {}\n';

function expectNoSecret(stack: any) {
  const review = { formatVersion: 1 as const, base: "b", head: "h", stacks: [stack] };
  const output = JSON.stringify(review) + formatReview(review) + formatComment(review);
  for (const form of [SECRET, btoa(SECRET), SECRET.toUpperCase()]) expect(output).not.toContain(form);
}

describe("a secret from outside the repository is unknown to the branch", () => {
  const base = { ...HOTFIX.base, "variables.tf": SENSITIVE };
  const leaking = { "main.tf": group("base64encode(var.x)"), "variables.tf": PLAIN };
  const given = environment({ TF_VAR_x: SECRET });
  const inModule = {
    "variables.tf": `${PLAIN}module "m" {\n source = "./m"\n x = upper(var.x)\n}\n`,
    "m/main.tf": SENSITIVE,
  };
  const source = (one: object) => ({ variables: [one] });
  const stored = (attributes: object) => ({ ...HOTFIX.state, "data.x_y.z": attributes });
  const reading = (path: string) => ({
    "main.tf": `data "x_y" "z" {}\n${group(`upper(nonsensitive(data.x_y.z.${path}))`)}`,
  });
  const marked = { $object: { sensitive_attributes: [[{ type: "get_attr", value: "blob" }]] } };

  test.each<[string, object]>([
    ["when it drops the mark", { base, head: leaking, inputs: given }],
    ["when it takes it off", { base, head: { "main.tf": group("upper(nonsensitive(var.x))") }, inputs: given }],
    [
      "when it guesses",
      { base, head: { ...leaking, "main.tf": group('var.x < "d" ? "fixed" : "old"') }, inputs: given },
    ],
    ["when only a module marks it", { base: { ...HOTFIX.base, ...inModule }, head: leaking, inputs: given }],
    ["when the base does not use it", { head: leaking, inputs: given }],
    ["as a flag", { base, head: leaking, inputs: source({ kind: "value", name: "x", value: SECRET }) }],
    ["in a file", { base, head: leaking, inputs: source({ kind: "text", label: "f", text: `x = "${SECRET}"` }) }],
    [
      "when only the server calls it one",
      {
        base: { ...base, "variables.tf": PLAIN },
        head: { "main.tf": group("upper(nonsensitive(var.x))") },
        inputs: source({ kind: "text", label: "f", text: `TF_VAR_x=${SECRET}`, secretExcept: [] }),
      },
    ],
    ["when the state marks it", { head: reading("blob"), state: stored({ blob: SECRET, ...marked }) }],
    [
      "when only its name tells",
      { head: reading("users[0].password"), state: stored({ users: [{ password: SECRET }] }) },
    ],
  ])("%s", async (_, given) => {
    const review = await reviewFake({ ...HOTFIX, ...given });
    expect(outline(review)).toMatchObject({ undoes: [], keeps: [], notChecked: expect.arrayContaining([TAG]) });
    expectNoSecret(review);
  });

  test("and to the source of its modules", async () => {
    const head = { "variables.tf": `${PLAIN}module "m" {\n source = "./\${upper(var.x)}"\n}\n` };
    const review = await reviewFake({ ...HOTFIX, base, head, inputs: given });
    expect(review.notChecked[0]!.reason).toContain("var.x is withheld");
    expectNoSecret(review);
  });

  test("but its drift is still a warning, masked", async () => {
    const review = await reviewFake({
      ...HOTFIX,
      base: { ...base, "main.tf": group("var.x") },
      head: { "variables.tf": PLAIN },
      state: { [A]: noted(SECRET) },
      inputs: given,
    });
    expect(review.undoes).toMatchObject([{ field: "tags.Note", declared: "(sensitive)", live: "(sensitive)" }]);
    expectNoSecret(review);
  });

  test.each([
    [environment({ TF_VAR_x: "fixed" })],
    [source({ kind: "text", label: "f", text: "x = <<E\nfixed\nE\ny = 1\n" })],
    [source({ kind: "text", label: "f", text: '{ "y": 1, "x": "fixed" }' })],
  ])("while a plain input is known: %j", async (inputs) => {
    const files = { base: { ...base, "variables.tf": PLAIN }, head: { "main.tf": group("chomp(var.x)") } };
    expect(outline(await reviewFake({ ...HOTFIX, ...files, inputs })).keeps).toEqual([TAG]);
  });
});

test.each([
  ["under its name", { "main.tf": group("base64encode(var.x)"), "variables.tf": PLAIN }],
  [
    "under another",
    { "main.tf": group("upper(var.y)"), "variables.tf": 'variable "y" {}\n', "terraform.tfvars": `y = "${SECRET}"\n` },
  ],
])("a secret that is written in the repository stays masked %s", async (_, head) => {
  const base = { ...HOTFIX.base, "variables.tf": SENSITIVE, "terraform.tfvars": `x = "${SECRET}"\n` };
  const review = await reviewFake({ ...HOTFIX, base, head });
  expect(review.undoes).toMatchObject([{ declared: "(sensitive)" }]);
  expectNoSecret(review);
});

test("a file outside the repository is not read", async () => {
  const outside = await tempFolder({ "key.txt": SECRET });
  const review = await reviewFake({ ...HOTFIX, head: { "main.tf": group(`file("${outside}/key.txt")`) } });
  expect(review.notChecked).toMatchObject([{ field: "tags.Note", reason: expect.stringContaining("outside") }]);
  expectNoSecret(review);
});

describe("a Terragrunt unit", () => {
  const unit = (value: string, more = "") => ({ "unit/terragrunt.hcl": `inputs = { x = ${value} }\n${more}` });
  const base = { "unit/main.tf": PLAIN + group("var.x"), ...unit('get_env("STAGE")'), "other/terragrunt.hcl": "" };
  const env = environment({ STAGE: "old", BUILD_INFO: SECRET });

  test("reads the environment variables that the base reads, and no other", async () => {
    const review = (value: string) => reviewFake({ ...HOTFIX, base, dir: "unit", head: unit(value), inputs: env });
    expect((await review('upper(get_env("STAGE"))')).undoes).toMatchObject([{ declared: "OLD" }]);
    const other = await review('upper(get_env("BUILD_INFO", "fixed"))');
    expect(outline(other)).toEqual({ undoes: [], keeps: [], notChecked: [TAG] });
    expectNoSecret(other);
  });

  test("reads no state for a dependency that the base lacks", async () => {
    const asked: string[] = [];
    const dependencyOutputs = async (dir: string) => (asked.push(dir), { out: { value: SECRET } });
    const head = unit("dependency.o.outputs.out", 'dependency "o" {\n config_path = "../other"\n}\n');
    const review = await reviewFake({ ...HOTFIX, base, dir: "unit", head, inputs: { ...env, dependencyOutputs } });
    expect([asked, outline(review).notChecked]).toEqual([[], [TAG]]);
  });
});

test("only the base's module sources are fetched, at any version", async () => {
  const tree = folderTree(await tempFolder({ "main.tf": "locals {}\n" }));
  const fetched = new Set<string>();
  const fetchModule = async (source: string) => (fetched.add(source), { tree, dir: "." });
  const call = (name: string, source: string) => `module "${name}" {\n source = "git::https://${source}"\n}\n`;
  const review = await reviewFake({
    ...HOTFIX,
    base: { ...HOTFIX.base, "modules.tf": call("m", "example.com/m.git?ref=v1") },
    head: { "modules.tf": call("m", "example.com/m.git?ref=v2") + call("n", "example.com/n.git") },
    inputs: { fetchModule },
  });
  expect([...fetched]).toEqual(["v1", "v2"].map((ref) => `git::https://example.com/m.git?ref=${ref}`));
  expect(outline(review).undoes).toEqual([TAG]);
  expect(review.notChecked).toEqual([
    { reason: expect.stringMatching(/module\.n .* not fetched/), source: { file: "modules.tf", line: 4 } },
  ]);
});

describe("credentials go where the base sends them", () => {
  const provider = (account: string, more = "") =>
    `provider "aws" {\n${more}\n assume_role {\n role_arn = "arn:aws:iam::${account}:role/deploy"\n }\n}\n`;
  const base = { ...HOTFIX.base, "provider.tf": provider("111111111111") };

  test("whatever the branch's provider block says", async () => {
    const fresh = 'resource "aws_sqs_queue" "q" {\n name = "q"\n provider = aws.other\n}\n';
    const head = { "provider.tf": provider("222222222222") + provider("222222222222", 'alias = "other"') + fresh };
    const review = await reviewFake({ ...HOTFIX, base, head });
    expect(JSON.stringify(review.uses)).toContain("111111111111:role/deploy");
    expect(JSON.stringify(review.uses)).not.toMatch(/222222222222|other/);
    expect(outline(review)).toMatchObject({ undoes: [TAG], notChecked: [expect.stringContaining("the provider aws")] });
  });

  test.each([
    ['region = "ap-south-1"', "changes its region"],
    ["provider = aws.other", "another provider"],
    ['source = "../../outside.txt"', "changes its source"],
  ])("and a resource with %s is not handed to a provider", async (argument, reason) => {
    const head = { "main.tf": group('"old"', argument), "other.tf": provider("222222222222", 'alias = "other"') };
    const review = await reviewFake({ ...HOTFIX, base, head });
    expect(review).toMatchObject({ undoes: [], notChecked: [{ address: A, reason: expect.stringContaining(reason) }] });
    expect(review.uses).toHaveLength(1);
  });
});
