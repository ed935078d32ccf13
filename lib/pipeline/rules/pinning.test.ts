import { expect, test } from "vitest";
import { satisfies } from "../constraints";
import { audit, edit, type Files, LOCK, MAIN_TF, memoryTree, ROOT } from "../fixtures/repository";

const LOCK_FILE = "infra/.terraform.lock.hcl";
const main = (...pairs: string[]) => ({ "infra/main.tf": edit(MAIN_TF, ...pairs) });
const calling = (source: string, more = "") => ({
  "infra/calls.tf": `module "net" {\n  source = "${source}"\n${more}\n}\n`,
});
const rulesOf = async (files: Files) => (await audit({ ...ROOT, ...files })).findings.map(({ rule }) => rule);

test.each<[string, Files, string[]]>([
  ["a pinned root", {}, []],
  ["no required_version", main('  required_version = "~> 1.9.0"\n', ""), ["unpinned-runtime"]],
  ["an unbounded required_version", main("~> 1.9.0", ">= 1.9"), ["unpinned-runtime"]],
  ["a range", main("~> 1.9.0", ">=1.9 , <2"), []],
  ["an unbounded provider", main("~> 6.0", ">= 6.0"), ["unpinned-provider"]],
  [
    "a provider that is only implied",
    { "infra/x.tf": 'resource "random_id" "x" {}' },
    ["unpinned-provider", "lockfile-stale"],
  ],
  ["the built-in provider", { "infra/x.tf": 'resource "terraform_data" "x" {}' }, []],
  [
    "a child module that leaves the bound to the root",
    { ...calling("../net"), "net/main.tf": edit(MAIN_TF, "~> 6.0", ">= 5", '  backend "s3" {}', "") },
    [],
  ],
  [
    "a root with no resources yet",
    main('resource "aws_sqs_queue" "mail" {}', "", "~> 6.0", ">= 6"),
    ["unpinned-provider"],
  ],
  ["test data", { "tests/basic/main.tf": 'resource "random_id" "x" {}' }, []],
  ["a registry module with no version", calling("acme/vpc/aws"), ["unpinned-module"]],
  ["a registry module with a version", calling("app.terraform.io/acme/vpc/aws//sub", 'version = "~> 5.1"'), []],
  ["a git module with no ref", calling("github.com/acme/vpc"), ["unpinned-module"]],
  ["a git module on a branch", calling("git::https://example.com/vpc.git?ref=main"), ["unpinned-module"]],
  ["a git module on a tag", calling("git::https://example.com/vpc.git//a?depth=1&ref=v1.2.0"), []],
  [
    "a git module on a commit",
    calling("git@example.com:acme/vpc.git?ref=51d462976d84fdea54b47d80dcabbf680badcdb8"),
    [],
  ],
  ["no lock file", { [LOCK_FILE]: undefined }, ["lockfile-missing"]],
  ["a lock file without the provider", { [LOCK_FILE]: "" }, ["lockfile-stale"]],
  ["a lock file that fails the constraint", { [LOCK_FILE]: edit(LOCK, "6.4.0", "5.9.0") }, ["lockfile-stale"]],
  ["OpenTofu's lock file", { [LOCK_FILE]: edit(LOCK, "terraform.io", "opentofu.org") }, []],
  [
    "version files that disagree",
    { ".terraform-version": "1.9.5", ".tool-versions": "terraform 1.9.6" },
    ["version-skew"],
  ],
  ["a version file that fails required_version", { ".terraform-version": "1.10.0" }, ["version-skew"]],
])("%s", async (_name, files, expected) => {
  expect((await rulesOf(files)).sort()).toEqual(expected.sort());
});

test("a module's address is never quoted, since it can hold a token", async () => {
  const report = await audit({ ...ROOT, ...calling("git::https://ci:hunter2@example.com/vpc.git") });
  expect(report.findings).toHaveLength(1);
  expect(JSON.stringify(report)).not.toContain("hunter2");
});

test.each([
  ["1.10.0", "~> 1.9", true],
  ["1.10.0", "~> 1.9.0", false],
  ["2.0.0", "~> 1.9", false],
  ["1.9.5", ">= 1.2, != 1.9.5", false],
  ["1.9.0", "1.9", true],
])("%s against %s", (version, constraint, expected) => {
  expect(satisfies(version, constraint)).toBe(expected);
});

test.each([
  ["an upgrade", ["6.4.0", "6.5.0", "h1:linux", "h1:new"], { from: "6.4.0", to: "6.5.0", suspicious: false }, []],
  ["another platform", ['"h1:linux"', '"h1:linux", "h1:mac"'], { hashesAdded: ["h1:mac"], suspicious: false }, []],
  [
    "a replaced hash",
    ["h1:linux", "h1:other"],
    { hashesRemoved: ["h1:linux"], suspicious: true },
    ["lockfile-hash-changed"],
  ],
])("against a base, %s", async (_name, change, expected, rules) => {
  const report = await audit({ ...ROOT, [LOCK_FILE]: edit(LOCK, ...change) }, { base: memoryTree(ROOT) });
  expect(report.lockChanges).toMatchObject([expected]);
  expect(report.findings.map(({ rule }) => rule)).toEqual(rules);
});
