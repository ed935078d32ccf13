import { expect, test } from "vitest";
import { tempFolder, tempRepository } from "../../../e2e/support/folders";
import { openFolder } from "../../git/folder-tree";
import { readText } from "../../git/source-tree";
import { locateRanges } from "../blame";
import { memoryTree } from "../hcl/fixtures/memory-tree";
import { loadConfiguration } from "../load";
import { moduleFetcher } from "../modules/fetch";
import { findRoots } from "../roots";

const NAMES = ["team", "command", "absent", "output", "stage", "here", "forced"];
const tree = memoryTree({
  "live/terragrunt.hcl": `inputs = { team = "core" }
terraform {
  extra_arguments "vars" {
    commands           = get_terraform_commands_that_need_vars()
    optional_var_files = ["\${get_terragrunt_dir()}/extra.tfvars", "\${get_terragrunt_dir()}/none.tfvars"]
  }
}
generate "provider" {
  path     = "provider.tf"
  contents = <<EOT
provider "aws" {
  region = "eu-west-1"
  %{ if true }assume_role { role_arn = "arn:aws:iam::\${get_aws_account_id()}:role/x" }%{ endif }
}
terraform {
  backend "s3" { key = "\${path_relative_to_include()}.tfstate" }
}
EOT
}`,
  "live/app/extra.tfvars": 'forced = "file"',
  "live/app/terragrunt.hcl": `include { path = find_in_parent_folders() }
terraform { source = "\${get_repo_root()}/code//app" }
dependency "db" {
  config_path  = "../db"
  mock_outputs = { id = "mock" }
}
inputs = {
  command = run_cmd("echo", "x")
  absent  = yamldecode(file("absent.yml")).x
  output  = dependency.db.outputs.id
  stage   = get_env("STAGE", "dev")
  here    = get_terragrunt_dir()
  forced  = "input"
}`,
  "code/app/main.tf": `${NAMES.map((name) => `variable "${name}" {}`).join("\n")}
resource "aws_x" "y" {\n${NAMES.map((name) => `${name} = var.${name}`).join("\n")}\n}`,
});

async function evaluate(options = {}) {
  const resource = (await (await loadConfiguration(tree, "live/app")).evaluate(options)).resources.get("aws_x.y")!;
  return {
    resource,
    known: Object.fromEntries(
      NAMES.flatMap((name) => (resource.get([name]).value ? [[name, resource.get([name]).value]] : [])),
    ),
  };
}

test("a unit is found with its generated backend; its module and its include are not roots", async () => {
  expect(await findRoots(tree)).toMatchObject([
    {
      dir: "live/app",
      kind: "terragrunt",
      backend: { config: { key: "app.tfstate" }, range: { file: "live/terragrunt.hcl" } },
    },
  ]);
});

test("run_cmd, an absent file and mock outputs spoil only their own inputs", async () => {
  const { known, resource } = await evaluate();
  expect(known).toEqual({ team: "core", stage: "dev", forced: "file" });
  expect(resource.trace(["team"]).origins).toMatchObject([
    { kind: "terragrunt-input", verbatim: true, range: { file: "live/terragrunt.hcl" } },
  ]);
  expect(resource.provider!.get(["region"]).value).toBe("eu-west-1");
  expect(resource.provider!.trace(["region"]).source).toMatchObject({ file: "live/terragrunt.hcl", line: 8 });
});

test("outputs come from the dependency's state, and get_env from the stack's variables", async () => {
  const dependencyOutputs = async (dir: string) => ({ id: { value: `of ${dir}` } });
  const variables = [{ kind: "text", label: "pasted", text: "export STAGE=prod" }];
  expect((await evaluate({ dependencyOutputs, variables })).known).toMatchObject({
    output: "of live/db",
    stage: "prod",
  });
});

test("a get_env default that the state contradicts is unknown", async () => {
  expect((await evaluate({ state: [{ address: "aws_x.y", attributes: { stage: "prod" } }] })).known).not.toHaveProperty(
    "stage",
  );
});

test("a module that the unit pins in its own repository is read and blamed at that ref, and never edited", async () => {
  const code = (size: string) => ({
    "m/main.tf": `variable "days" { default = 1 }\nresource "a" "b" {\n size = "${size}"\n days = var.days\n}`,
  });
  const repository = await tempRepository(code("small"));
  const released = await repository.git("rev-parse", "HEAD");
  const unit = `terraform { source = "git::file://${repository.path}//m?ref=${released}" }\ninputs = {}`;
  await repository.commit("Grow", { ...code("large"), "live/terragrunt.hcl": unit });
  const fetchModule = moduleFetcher({ cacheDir: await tempFolder(), ambient: true });
  const evaluation = await (
    await loadConfiguration((await openFolder(repository.path)).tree, "live", { fetchModule })
  ).evaluate();
  const resource = evaluation.resources.get("a.b")!;
  const { source, origins } = resource.trace(["size"]);
  expect([resource.get(["size"]).value, origins[0]!.verbatim, resource.ways!({ path: ["unset"], value: 1 })]).toEqual([
    "small",
    false,
    [],
  ]);
  expect(await locateRanges(evaluation.tree, [source])).toEqual([{ file: "m/main.tf", line: 3, commit: released }]);
  expect(readText(evaluation.tree, source.file)).toContain("small");
  expect(resource.ways!({ path: ["days"], value: 1 })).toMatchObject([
    [{ name: "days", range: { file: "live/terragrunt.hcl", line: 2 } }],
  ]);
});

test.each([
  'get_env("STAGE") == "live" ? "git::https://example.com/infra//aws/queue" : "../../aws//queue"',
  'true ? "git::https://example.com/infra//aws/queue" : "../../aws//queue"',
  '"${local.base}//queue"',
])("the module in either branch of the source %s is not a root", async (source) => {
  const tree = memoryTree({
    "aws/queue/main.tf": 'resource "aws_sqs_queue" "it" {}',
    "env/queue/terragrunt.hcl": `locals {\n  base = true ? "git::https://example.com/infra" : "../../aws"\n}\nterraform {\n  source = ${source}\n}\n`,
  });
  expect((await findRoots(tree)).map(({ dir }) => dir)).toEqual(["env/queue"]);
});
