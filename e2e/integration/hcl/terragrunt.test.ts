import { cp } from "node:fs/promises";
import {
  CloudWatchLogsClient,
  DescribeLogGroupsCommand,
  PutRetentionPolicyCommand,
} from "@aws-sdk/client-cloudwatch-logs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { loadConfiguration } from "../../../lib/code/load";
import { openFolder } from "../../../lib/git/folder-tree";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { closeRuntime } from "../../../lib/server/runtime";
import { SCAN_JOB } from "../../../lib/server/scans/enqueue";
import {
  requireProgram,
  runOrThrow,
  sealedEnvironment,
  startMoto,
  suture,
  tempFolder,
  tempRepository,
} from "../../support";
import { createBucket } from "../backends/s3-setup";
import { accountAt, bucketAt } from "../server/accounts";
import { jobNamed, openInstallation, runDue } from "../server/installation";
import { surgeon } from "../surgery/surgeon";
import { discoverAndRegister } from "./discover";

const terragrunt = (cwd: string, env: object, ...args: string[]) =>
  runOrThrow(requireProgram("terragrunt"), args, {
    cwd,
    env: { ...sealedEnvironment(), TG_NON_INTERACTIVE: "true", TG_TF_PATH: "tofu", ...env },
  });

const INPUTS = ["name", "tags", "zones", "paths", "region", "stage", "sizes", "note", "exposed", "optional"];

test.each(["shallow", "deep"])("inputs equal those that Terragrunt renders, merged %s", async (strategy) => {
  const { path } = await tempRepository({
    "live/root.hcl": `
locals {
  env  = read_terragrunt_config(find_in_parent_folders("env.hcl"))
  none = read_terragrunt_config(find_in_parent_folders("absent.hcl", "nothing.hcl"), { inputs = { a = 1 } })
}
inputs = merge(local.env.inputs, {
  name     = "from the root"
  tags     = { team = "core", nested = { a = 1 } }
  zones    = ["a"]
  note     = file("note.txt")
  optional = [local.none.inputs.a, try(find_in_parent_folders("absent.hcl"), "none")]
  paths    = [path_relative_to_include(), path_relative_from_include(), get_path_from_repo_root(), get_path_to_repo_root(),
    basename(get_terragrunt_dir()), basename(get_parent_terragrunt_dir()), local.env.locals.here, local.env.locals.origin]
})`,
    "live/note.txt": "beside the root",
    "live/prod/env.hcl": `
locals {
  here   = basename(get_terragrunt_dir())
  origin = basename(get_original_terragrunt_dir())
}
inputs = { region = get_env("REGION", "us-east-1"), stage = get_env("STAGE") }`,
    "live/prod/sizes.tfvars": "small = 1\nlarge = [2, 3]\n",
    "live/prod/app/note.txt": "beside the unit",
    "live/prod/app/terragrunt.hcl": `
include "root" {
  path           = find_in_parent_folders("root.hcl")
  expose         = true
  merge_strategy = "${strategy}"
}
inputs = {
  name    = "app-\${path_relative_to_include()}"
  tags    = { app = "mail", nested = { b = 2 } }
  zones   = ["b"]
  exposed = [include.root.locals.env.locals.here, include.root.inputs.name]
  sizes   = jsondecode(read_tfvars_file("../sizes.tfvars"))
}`,
    "live/prod/app/main.tf": `${INPUTS.map((name) => `variable "${name}" { type = any }`)
      .join("\n")
      .replace(/"(name|region|stage|note)" \{ type = any/g, '"$1" { type = string')}
resource "terraform_data" "all" { input = { ${INPUTS.map((name) => `${name} = var.${name}`).join(", ")} } }`,
  });
  const env = { STAGE: "blue" };
  const { inputs } = JSON.parse(await terragrunt(`${path}/live/prod/app`, env, "render", "--json"));
  const { tree, dir } = await openFolder(`${path}/live/prod/app`);
  const { resources } = await (
    await loadConfiguration(tree, dir)
  ).evaluate({ variables: [{ kind: "environment", env }] });
  expect(resources.get("terraform_data.all")!.get(["input"])).toEqual({
    status: "known",
    value: inputs,
    sensitive: false,
  });
});

const ROOT = `
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "states", key = "\${path_relative_to_include()}.tfstate", region = "us-east-1", use_lockfile = true, use_path_style = true }
}
generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<-EOT
    provider "aws" {
      default_tags { tags = { Unit = "\${path_relative_to_include()}" } }
    }
  EOT
}`;
const INCLUDE = 'include "root" { path = find_in_parent_folders("root.hcl") }';
const logs = (fallback: number) => `
variable "name" { type = string }
variable "days" { type = number }
variable "parent" { type = string }
resource "aws_cloudwatch_log_group" "this" {
  name              = var.name
  retention_in_days = var.days
  tags              = { Parent = var.parent, Release = ${fallback} }
}`;
const GROUP = "aws_cloudwatch_log_group.this";

let moto;
beforeAll(async () => void (moto = await startMoto()));
afterAll(() => moto?.stop());

test("an estate that Terragrunt applied is discovered, scans clean, and is traced, accepted and reverted", async () => {
  const repository = await tempRepository({ "modules/logs/main.tf": logs(1) });
  await repository.git("tag", "v1");
  await repository.commit("Add the units", {
    "modules/logs/main.tf": logs(2),
    "live/root.hcl": ROOT,
    "live/base/terragrunt.hcl": `${INCLUDE}\nterraform { source = "../../modules//base" }\n`,
    "modules/base/main.tf": 'resource "terraform_data" "id" {}\noutput "id" { value = terraform_data.id.id }\n',
    "live/app/terragrunt.hcl": `${INCLUDE}
terraform { source = "git::file://${repository.path}//modules/logs?ref=v1" }
dependency "base" {
  config_path  = "../base"
  mock_outputs = { id = "mock" }
}
inputs = {
  name   = "app"
  days   = 30
  parent = dependency.base.outputs.id
}
`,
  });
  const checkout = await tempFolder();
  await cp(repository.path, checkout, { recursive: true });
  await createBucket(moto.config(), "states");
  for (const unit of ["base", "app"]) await terragrunt(`${checkout}/live/${unit}`, moto.env, "apply", "-auto-approve");

  await openInstallation();
  onTestFinished(closeRuntime);
  await use.saveAccount(SYSTEM, accountAt(moto.url));
  const stacks = await discoverAndRegister(bucketAt(moto.url, "states"), repository.path);
  expect(stacks.map(({ root }) => root)).toEqual(["live/app", "live/base"]);
  await runDue(jobNamed(SCAN_JOB));
  expect(await use.stack(SYSTEM, { id: stacks[0]!.id })).toMatchObject({
    health: "ok",
    knowledge: { known: 5, total: 5 },
  });
  expect((await use.findings(SYSTEM, {})).items.filter(({ type }) => type !== "pipeline")).toEqual([]);

  const cloud = new CloudWatchLogsClient(moto.config());
  await cloud.send(new PutRetentionPolicyCommand({ logGroupName: "app", retentionInDays: 7 }));
  const unit = `${repository.path}/live/app`;
  for (const flags of [[], ["--binary", "tofu"]]) {
    const { code, stdout, stderr } = await suture(["scan", unit, "--json", ...flags], moto);
    expect(code, stderr).toBe(2);
    expect(JSON.parse(stdout).resources[0].changes).toMatchObject([
      { field: "retention_in_days", declared: 30, live: 7, origin: { file: "live/app/terragrunt.hcl", line: 9 } },
    ]);
  }

  const { plan, apply } = await surgeon(unit, moto.env);
  await apply((await plan("accept", GROUP)).file);
  const branch = await repository.git("branch", "--list", "suture/*", "--format=%(refname:short)");
  expect((await repository.git("diff", "-U0", "main", branch)).split("\n").slice(-2)).toEqual([
    "-  days   = 30",
    "+  days   = 7",
  ]);
  await apply((await plan("revert", GROUP)).file);
  expect((await cloud.send(new DescribeLogGroupsCommand())).logGroups).toMatchObject([{ retentionInDays: 30 }]);
});
