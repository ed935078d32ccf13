import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { loadConfiguration } from "../../../lib/code/load";
import { openFolder } from "../../../lib/git/folder-tree";
import { parseState } from "../../../lib/terraform/state";
import { suture, tempRepository, terraformIn } from "../../support";

const FILES = {
  "root/variables.tf": `
variable "a" { default = "default" }
variable "b" { default = "default" }
variable "c" { default = "default" }
variable "d" { default = "default" }
variable "e" { default = "default" }
variable "untyped" {}
variable "ports" { type = set(number) }
variable "strict" {
  default  = "kept"
  nullable = false
}
variable "replicas" { default = 1 }
variable "zones" {
  type    = list(string)
  default = ["a"]
}
variable "extras" { default = false }
variable "team" { default = "core" }
variable "sites" {
  type = map(object({
    size  = optional(string, "small")
    disks = optional(list(object({ gb = number, fast = optional(bool, false) })), [{ gb = "8" }])
    note  = optional(string)
  }))
}`,
  "root/terraform.tfvars": `b = "tfvars"\nc = "tfvars"\nstrict = null\nsites = {\n  "eu.shop" = { size = 2, unused = 1 }\n  us = { disks = [{ gb = 1, fast = true }] }\n}\n`,
  "root/a.auto.tfvars": 'c = "first"\nd = "first"\n',
  "root/b.auto.tfvars.json": '{ "c": "${second}", "e": "second" }',
  "root/given.tfvars": 'd = "given"\ne = "given"\n',
  "root/main.tf": `
locals { name = "base" }
resource "terraform_data" "precedence" { input = [var.a, var.b, var.c, var.d, var.e, var.untyped, var.ports, var.strict] }
resource "terraform_data" "overridden" {
  input            = "base"
  triggers_replace = [local.name, terraform.workspace, path.module]
}
module "site" {
  source   = "../modules/site"
  for_each = var.sites
  name     = each.key
  settings = each.value
}
module "ping" {
  source = "../modules/echo"
  first  = "start"
  second = module.pong.first
}
module "pong" {
  source = "../modules/echo"
  first  = "\${module.ping.first}!"
  second = "end"
}
resource "terraform_data" "outputs" { input = [module.ping.second, { for key, site in module.site : key => site.label }] }
resource "terraform_data" "reference" { input = "\${terraform_data.overridden.id}-\${length(terraform_data.replica)}" }
data "terraform_remote_state" "other" {
  backend = "local"
  config  = { path = "../other.json" }
}
resource "terraform_data" "remote" {
  input = [try(data.terraform_remote_state.other.outputs.vpc, "none"), terraform_data.overridden.output]
}
resource "terraform_data" "replica" {
  count = var.replicas
  input = element(var.zones, count.index)
}
resource "terraform_data" "extra" { count = var.extras ? 1 : 0 }
resource "terraform_data" "team" { input = var.team }
resource "terraform_data" "before" { for_each = toset(["x", "y"]) }
resource "terraform_data" "single" {}
resource "terraform_data" "forgotten" {}
resource "terraform_data" "dropped" {}`,
  "root/main_override.tf":
    'locals { name = "override" }\nresource "terraform_data" "overridden" { input = "override" }\n',
  "root/more.tf.json": JSON.stringify({
    resource: {
      terraform_data: {
        json: { "//": "a comment", count: 2, input: { at: "${count.index + 1}", text: "$${a} ${var.a}" } },
      },
    },
  }),
  "modules/site/main.tf": `
variable "name" {}
variable "settings" {}
resource "terraform_data" "disk" {
  count = length(var.settings.disks)
  input = merge(var.settings.disks[count.index], { size = var.settings.size, note = var.settings.note, at = path.module })
}
output "label" { value = templatefile("\${path.module}/label.tftpl", { name = var.name }) }`,
  "other.json": JSON.stringify({
    version: 4,
    serial: 1,
    lineage: "a",
    outputs: { vpc: { value: "vpc-1", type: "string" } },
  }),
  "modules/site/label.tftpl": "site ${upper(name)}\n",
  "modules/echo/main.tf": `variable "first" {}\nvariable "second" {}\noutput "first" { value = var.first }\noutput "second" { value = var.second }\n`,
};

const GIVEN = { TF_VAR_a: "env", TF_VAR_b: "env", TF_VAR_untyped: "[1]", TF_VAR_ports: '[443, "80", 443]' };
const UNSEEN = { TF_VAR_replicas: "3", TF_VAR_zones: '["b", "c"]', TF_VAR_extras: "true" };
const FLAGS = ["-var-file=given.tfvars", "-var=e=flag"];

let repository, terraform, state;
beforeAll(async () => {
  repository = await tempRepository(FILES);
  terraform = terraformIn(`${repository.path}/root`, { env: { ...GIVEN, ...UNSEEN } });
  await terraform.init();
  await terraform.apply(...FLAGS);
  state = [...parseState(readFileSync(`${repository.path}/root/terraform.tfstate`)).instances.values()];
});

async function evaluate(env, options = {}) {
  const { tree, dir } = await openFolder(`${repository.path}/root`);
  const variables = [
    { kind: "environment", env },
    { kind: "file", path: "root/given.tfvars" },
    { kind: "value", name: "e", value: "flag" },
  ];
  return (await loadConfiguration(tree, dir)).evaluate({ variables, state, ...options });
}

test("a whole configuration has the instances and values of Terraform's plan", async () => {
  const { resource_changes } = await terraform.plan(...FLAGS);
  const { resources, diagnostics } = await evaluate({ ...GIVEN, ...UNSEEN }, { inputsComplete: true });
  const valuesOf = (resource) =>
    ["input", "triggers_replace"].map((name) => resource.get([name])).map((it) => it.reason ?? it.value ?? null);
  expect(Object.fromEntries([...resources].map(([address, resource]) => [address, valuesOf(resource)]))).toEqual(
    Object.fromEntries(
      resource_changes.map(({ address, change: { after } }) => [address, [after.input, after.triggers_replace]]),
    ),
  );
  expect(diagnostics).toEqual([]);
});

test("defaults that a pipeline overrode unseen are unknown and asked for, and the others hold", async () => {
  const evaluation = await evaluate(GIVEN);
  expect(
    state.filter(({ address, mode }) => mode === "managed" && evaluation.find(address).status === "absent"),
  ).toEqual([]);
  expect(
    [...evaluation.resources.keys()].filter((address) => !state.some((object) => object.address === address)),
  ).toEqual([]);
  expect(evaluation.find("terraform_data.replica[0]").resource.get(["input"]).status).toBe("unknown");
  expect(evaluation.resources.get("terraform_data.team").get(["input"]).value).toBe("core");
  expect(
    evaluation
      .knowledge()
      .wanted.map(({ variable }) => variable)
      .sort(),
  ).toEqual(["extras", "replicas", "zones"]);
  expect((await evaluate(GIVEN, { inputsComplete: true })).find("terraform_data.extra[0]").status).toBe("absent");
});

test("suture locate follows a value through a module and a map to its line and commit", async () => {
  const commit = await repository.commit("Grow the disk", {
    "root/terraform.tfvars": FILES["root/terraform.tfvars"].replace("gb = 1", "gb = 5"),
  });
  const locate = (...args: string[]) => suture(["locate", `${repository.path}/root`, ...args]);
  expect(
    JSON.parse((await locate('module.site["us"].terraform_data.disk[0]', "input.gb", "--json")).stdout),
  ).toMatchObject({
    value: 5,
    source: { file: "modules/site/main.tf", line: 6 },
    origin: { file: "root/terraform.tfvars", line: 6, commit },
    trail: [{ kind: "attribute" }, { kind: "module-input" }, { kind: "each" }, { kind: "tfvars" }],
  });
  expect((await locate("terraform_data.team", "input", "--var", "team=ops")).stdout).toMatch(
    /input = "ops"[^]*given outside/,
  );
  expect(await locate("terraform_data.json[1]", "input")).toMatchObject({ code: 0 });
  expect(await locate("terraform_data.before", "input")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('before["x"]'),
  });
});

test("moved, removed and deleted blocks send each object where Terraform's plan does", async () => {
  const main = FILES["root/main.tf"].replaceAll("module.site", "module.shop").replace('module "site"', 'module "shop"');
  await repository.write({
    "root/main.tf": `${main.slice(0, main.indexOf('resource "terraform_data" "before"'))}
resource "terraform_data" "after" { for_each = toset(["x", "z"]) }
resource "terraform_data" "single" { count = 1 }
${[
  ["terraform_data.before", "terraform_data.after"],
  ["module.site", "module.shop"],
]
  .map(([from, to]) => `moved {\n from = ${from}\n to = ${to}\n}`)
  .join("\n")}
removed {
  from = terraform_data.forgotten
  lifecycle { destroy = false }
}`,
    "modules/site/main.tf": `${FILES["modules/site/main.tf"].replace('"disk"', '"volume"')}\nmoved {\n from = terraform_data.disk\n to = terraform_data.volume\n}`,
  });
  await terraform.init();
  const { resource_changes } = await terraform.plan(...FLAGS);
  const fates = resource_changes
    .filter(({ change }) => change.before)
    .map(({ address, previous_address, change }) => [
      previous_address ?? address,
      { delete: "absent", forget: "removed" }[change.actions.join()] ?? address,
    ]);
  const evaluation = await evaluate({ ...GIVEN, ...UNSEEN });
  const ours = state
    .filter(({ mode }) => mode === "managed")
    .map(({ address }) => [address, evaluation.find(address).resource?.address ?? evaluation.find(address).status]);
  expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(fates));
});
