import { readdirSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { findRoots } from "../../../lib/code/roots";
import { Repository } from "../../../lib/git/repository";
import type { SourceTree } from "../../../lib/git/source-tree";
import { withSubmodules } from "../../../lib/git/submodules";
import { affectedAmong, affectedRoots } from "../../../lib/review/affected";
import { openBranch } from "../../../lib/review/branch";
import { tempRepository } from "../../support";
import { branchOf } from "./fake-review";

const thing = (input = "1", name = "it") => `resource "terraform_data" "${name}" {\n  input = ${input}\n}\n`;
const call = (source: string, more = "") => `module "m" {\n  source = "${source}"\n  ${more}\n}\n`;
const UNIT =
  'include "root" {\n path = find_in_parent_folders("root.hcl")\n}\nterraform {\n source = "../../modules/unit"\n}\n';

const FILES = {
  "README.md": "",
  "modules/outer/main.tf": `variable "env" {}\n${call("../inner")}${thing('file("${path.module}/../../data/${var.env}.json")')}`,
  "modules/inner/main.tf": thing(),
  "modules/unit/main.tf": thing('file("note.txt")'),
  "modules/unused/main.tf": thing(),
  "data/prod.json": "{}",
  "data/dev.json": "{}",
  "shared/common.tf": thing("1", "common"),
  "prod/main.tf": call("../modules/outer", 'env = "prod"'),
  "prod/README.md": "",
  "dev/main.tf": call("../modules/outer", 'env = "dev"'),
  "files/main.tf": [
    'variable "size" {}\nlocals {\n  path = "../data/indirect.yaml"\n}\n',
    thing('templatefile("${path.module}/init.tpl", { id = terraform_data.b.id })', "a"),
    thing('fileset("${path.module}/policies", "**/*.json")', "b"),
    thing("yamldecode(file(local.path))", "c"),
    thing('file("sizes/${var.size}.txt")', "d"),
    'data "archive_file" "code" {\n  source_dir = "${path.module}/src"\n}\n',
  ].join(""),
  "files/init.tpl": "",
  "data/indirect.yaml": "a: 1",
  "packed/main.tf":
    call("acme/function/aws", 'source_path = "${path.module}/code"') + thing('fileset("${var.x}/${var.y}", "*.json")'),
  "linked/main.tf": thing(),
  "vendored/main.tf": call("../vendor/network"),
  ".gitmodules": '[submodule "vendor"]\n\tpath = vendor\n\turl = https://example.com/vendor.git\n',
  "live/root.hcl":
    'locals {\n  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))\n}\ninputs = local.env.locals\n',
  "live/env.hcl": "locals {}\n",
  "live/a/terragrunt.hcl": `${UNIT}inputs = yamldecode(file("values.yaml"))\n`,
  "live/a/values.yaml": "a: 1",
  "live/b/terragrunt.hcl": UNIT,
};

let base: SourceTree, roots: { dir: string }[];

beforeAll(async () => {
  const vendor = await tempRepository({ "network/main.tf": thing() });
  const folder = await tempRepository(FILES);
  await symlink("../shared/common.tf", join(folder.path, "linked/common.tf"));
  await folder.git("add", "-A");
  await folder.git("update-index", "--add", "--cacheinfo", `160000,${await vendor.git("rev-parse", "HEAD")},vendor`);
  await folder.git("commit", "-qm", "Link");
  const own = await new Repository(`${folder.path}/.git`).tree("main");
  base = await withSubmodules(own, undefined, async () => new Repository(`${vendor.path}/.git`));
  roots = (await findRoots(base)).filter(({ dir }) => dir !== "shared");
});

const affectedBy = async (path: string, among = roots) =>
  (await affectedAmong({ base, changed: [path] }, among)).map(({ dir }) => dir);

test.each([
  ["README.md", []],
  ["prod/README.md", []],
  ["files/notes.txt", []],
  ["modules/unused/main.tf", []],
  ["prod/main.tf", ["prod"]],
  ["prod/added.tf", ["prod"]],
  ["prod/terraform.tfvars", ["prod"]],
  ["prod/vars/eu.tfvars", ["prod"]],
  ["prod/.terraform.lock.hcl", ["prod"]],
  ["modules/inner/main.tf", ["dev", "prod"]],
  ["data/prod.json", ["prod"]],
  ["files/init.tpl", ["files"]],
  ["files/policies/deep/added.json", ["files"]],
  ["files/policies/README.md", []],
  ["files/sizes/large.txt", ["files"]],
  ["files/src/index.js", ["files"]],
  ["data/indirect.yaml", ["files"]],
  ["packed/code/handler.py", ["packed"]],
  ["packed/boards/a/main.json", ["packed"]],
  ["shared/common.tf", ["linked"]],
  ["vendor", ["vendored"]],
  ["live/root.hcl", ["live/a", "live/b"]],
  ["live/env.hcl", ["live/a", "live/b"]],
  ["live/a/values.yaml", ["live/a"]],
  ["live/b/note.txt", ["live/b"]],
  ["modules/unit/main.tf", ["live/a", "live/b"]],
])("%s affects %j", async (path, wanted) => {
  expect(await affectedBy(path)).toEqual(wanted);
});

test("a stack that names its variable files is affected by those alone", async () => {
  const named = [{ dir: "prod", variables: [{ kind: "file" as const, path: "data/dev.json" }] }];
  expect([await affectedBy("data/dev.json", named), await affectedBy("prod/other.tfvars", named)]).toEqual([
    ["prod"],
    [],
  ]);
});

test("a move and a deletion affect the old root, a new root is listed, and the base's own commits affect nothing", async () => {
  const history = [{ "a/main.tf": thing("1"), "b/main.tf": call("./x"), "c/main.tf": thing("3", "third") }];
  const moved = { "a/main.tf": null, "moved/main.tf": thing("1"), "b/main.tf": null };
  const added = { "new/main.tf": 'resource "aws_vpc" "main" {}\n', "modules/x/main.tf": "locals {}\n" };
  const branch = await branchOf(history, { ...moved, ...added }, { "c/main.tf": thing("4", "third") });
  expect(await affectedRoots(branch)).toEqual({ existing: ["a", "b"], added: ["new"] });
  await branch.close();
});

test("merging writes nothing to the repository, and a shallow clone says what to do", async () => {
  const folder = await tempRepository({ "a.tf": "" });
  await folder.git("branch", "topic");
  await folder.commit("Move on", { "b.tf": "" });
  await folder.git("checkout", "-q", "topic");
  await folder.commit("Branch", { "c.tf": "" });
  const objects = () => readdirSync(`${folder.path}/.git/objects`, { recursive: true });
  const before = objects();
  const branch = await openBranch(await new Repository(`${folder.path}/.git`).tree("main"), "topic");
  expect([branch.changed, await branch.merged.files(), objects()]).toEqual([
    ["c.tf"],
    ["a.tf", "b.tf", "c.tf"],
    before,
  ]);
  await branch.close();

  await folder.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${folder.path}`, "shallow");
  const shallow = await new Repository(`${folder.path}/shallow/.git`).tree("origin/main");
  await expect(openBranch(shallow, "HEAD")).rejects.toThrow("git fetch --unshallow");
});
