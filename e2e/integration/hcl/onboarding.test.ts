import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { exportConfiguration } from "../../../lib/server/configuration/export";
import { importConfiguration } from "../../../lib/server/configuration/import";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db } from "../../../lib/server/runtime";
import { openCode } from "../../../lib/server/stacks/open-code";
import { suture, tempFolder, tempRepository, terraformIn } from "../../support";
import { startHcp } from "../backends/servers/hcp";
import { everythingStored, onSqlite, openInstallation } from "../server/installation";
import { discoverAndRegister } from "./discover";

const root = (...names: string[]) =>
  `terraform {\n backend "local" {}\n}\nvariable "size" {}\nvariable "team" { default = "" }\n` +
  names.map((name) => `resource "terraform_data" "${name}" { input = { size = var.size } }\n`).join("");

const FILES = {
  "stacks/shop/main.tf": root("web", "db", "cache"),
  "stacks/mail/main.tf": root("web", "relay"),
  "variables/dev/shop.tfvars": 'size = "small"\n',
  "variables/staging/shop.tfvars": 'size = "medium"\n',
  "variables/production/common.tfvars": 'team = "core"\n',
  "variables/production/shop.tfvars": 'size = "large"\n',
  "variables/production/mail.tfvars": 'size = "tiny"\n',
};
const SECRET = "planted-secret-key";

let repository, states;
beforeAll(async () => {
  [repository, states] = [await tempRepository(FILES), await tempFolder()];
  const terraform = terraformIn(`${repository.path}/stacks/shop`);
  for (const [name, folder] of Object.entries({ dev: "dev", staging: "staging", prod: "production" })) {
    await terraform.init("-reconfigure", `-backend-config=path=${states}/shop-${name}.tfstate`);
    await terraform.apply(`-var-file=../../variables/${folder}/shop.tfvars`);
  }
});

const file = () => `version: 1
accounts:
  - name: production
    cloud: aws
    regions: [eu-west-1]
    unmanaged: true
    read: { method: keys, accessKeyId: test }
    secrets:
      read: { secretAccessKey: { env: KEY } }
backends:
  - { name: states, type: local, folder: ${states} }
repositories:
  - { name: infra, path: ${repository.path} }
stacks:
  - name: "{env}/{stack}"
    backend: states
    state: "{stack}-{env}.tfstate"
    repository: infra
    root: stacks/{stack}
    varFiles: ["variables/{env}/{stack}.tfvars"]
    labels: ["env={env}"]
    schedule: 0 5 * * *
    providers: { aws: { account: production } }
    variables: { env: VARIABLES }
`;
const load = (text: string, { dryRun = false, env = { KEY: SECRET, VARIABLES: `team = "${SECRET}"` } } = {}) =>
  importConfiguration(SYSTEM, { name: "suture.yml", text, dryRun, readSecret: (reference) => env[reference.env] });

async function declaredSize(id: string) {
  const stack = await db().stack.findUniqueOrThrow({ where: { id }, include: { repository: true } });
  const code = await openCode(stack, stack.repository!);
  return (await code.configuration.evaluate(code)).resources.get("terraform_data.web")!.get(["input", "size"]);
}

onSqlite("onboarding", () => {
  test("three states of a root with an empty backend block are paired with it and with their own files", async () => {
    const stacks = await discoverAndRegister(
      { name: "states", config: { type: "local", folder: states } },
      repository.path,
    );
    expect(stacks.map(({ root, varFiles }) => [root, ...varFiles])).toEqual([
      ["stacks/shop", "variables/dev/shop.tfvars"],
      ["stacks/shop", "variables/production/common.tfvars", "variables/production/shop.tfvars"],
      ["stacks/shop", "variables/staging/shop.tfvars"],
    ]);
    expect(stacks[0]!.evidence[0]).toBe(
      "It declares 3 of the state's 3 resource blocks. The next best, stacks/mail, declares 1.",
    );
    expect(stacks[0]!.evidence.at(-1)).toBe("3 of 3 known values equal the state's.");
    expect(await declaredSize(stacks[1]!.id)).toMatchObject({ value: "large" });
  });

  test("an import expands patterns, is idempotent, has a dry run, and stores no secret in clear", async () => {
    const empty = await everythingStored();
    const planned = await load(file(), { dryRun: true });
    expect(await everythingStored()).toBe(empty);
    expect(await load(file())).toEqual(planned);
    expect(planned.filter(({ kind }) => kind === "stack").map(({ name }) => name)).toEqual([
      "dev/shop",
      "production/mail",
      "production/shop",
      "staging/shop",
      "unmanaged/production",
    ]);
    const stored = await everythingStored();
    expect(stored + (await exportConfiguration())).not.toContain(SECRET);

    await load(file().replaceAll("\n", "\r\n").replace(/^/, "\uFEFF"), { env: {} });
    await load(await exportConfiguration(), { env: {} });
    expect(await everythingStored()).toBe(stored);
    const changed = (await load(file().replace("0 5 *", "0 6 *"))).filter(({ outcome }) => outcome === "changed");
    expect(changed.map(({ fields }) => fields)).toEqual(Array(4).fill(["schedule"]));
  });
});

function withOneInstallation() {
  beforeAll(async () => void (await openInstallation()));
  afterAll(closeRuntime);
}

describe("a mistake in an imported file", () => {
  withOneInstallation();
  test.each([
    ["{ env: KEY }", SECRET, "9: secretAccessKey: Give a secret by reference"],
    ["{ env: KEY }", "{ env: UNSET }", "9: Set the environment variable UNSET"],
    ["eu-west-1", "Ireland", "5: regions: Enter a region"],
    ["    schedule:", "    shedule:", "22: There is no setting named shedule"],
    ["    schedule:", "    policy: 'surgery: { freeze: always }'\n    schedule:", "22: Policy"],
    ["backend: states", "backend: sates", "16: There is no backend named sates"],
    ["variables/{env}", "values/{env}", "20: values/{env}/{stack}.tfvars matches nothing"],
    ["env={env}", "env={stage}", "21: {stage} has no value"],
    ['"{env}/{stack}"', '"{stack}"', "15: shop has the name or the state of shop"],
    ["    cloud: aws", "\tcloud: aws", "4: This is not valid YAML"],
    ["version: 1", "version: 2", "1: version: This release reads version 1"],
  ])("%s as %s names its line, and nothing is written", async (right, wrong, message) => {
    const { message: actual } = await load(file().replace(right, wrong)).catch((error) => error);
    expect(actual).toContain(`suture.yml:${message}`);
    expect(actual).not.toContain(SECRET);
    expect(await db().account.count()).toBe(0);
  });

  test("a flood of aliases is refused", async () => {
    const levels = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}]`);
    await expect(load(["a0: &a0 x", ...levels].join("\n"))).rejects.toMatchObject({ code: "limit" });
  });
});

describe("a stack's code", () => {
  withOneInstallation();
  test("is read at its deployed tag, with the working directory and variables of its HCP workspace", async () => {
    const cloud = root("web").replace('backend "local" {}', 'cloud {\n workspaces { tags = ["shop"] }\n}');
    const code = await tempRepository({ "a/main.tf": cloud, "b/main.tf": cloud });
    await code.git("tag", "v1");
    await code.commit("Fix the size", { "b/main.tf": cloud.replace("var.size", '"fixed"') });
    const hcp = await startHcp("token");
    onTestFinished(hcp.stop);
    hcp.addWorkspace(
      "shop",
      { "working-directory": "b", "tag-names": ["shop"] },
      readFileSync(`${states}/shop-dev.tfstate`),
    );
    const setSize = (sensitive: boolean) =>
      hcp.lists.set("workspaces/ws-shop/vars", [
        { attributes: { key: "size", value: sensitive ? null : "hosted", category: "terraform", sensitive } },
      ]);
    hcp.lists.set("workspaces/ws-shop/varsets", []);
    setSize(false);

    const config = { type: "hcp", hostname: "hcp.test", organization: "acme", endpoint: hcp.url };
    const [{ id, root: paired }] = await discoverAndRegister(
      { name: "hcp", config, secrets: { token: "token" } },
      code.path,
    );
    expect([paired, await declaredSize(id)]).toMatchObject(["b", { value: "fixed" }]);
    await use.updateStack(SYSTEM, { id, settings: { ref: "v1" } });
    expect(await declaredSize(id)).toMatchObject({ value: "hosted" });
    setSize(true);
    expect(await declaredSize(id)).toMatchObject({ status: "unknown" });
  });
});

test("an export imported into an empty installation gives the same stacks", async () => {
  const folder = await tempFolder({
    "suture.yml": file().replace("{ env: KEY }", "{ file: key }"),
    key: `${SECRET}\n`,
  });
  const run = async (data: string, args: string[], env = {}) => {
    const { code, stdout, stderr } = await suture([...args, "--data-dir", data], { cwd: folder, env });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  expect(await run("first", ["import", "suture.yml"], { VARIABLES: "TF_VAR_team=core" })).toContain("8 added");
  await run("first", ["export", "exported.yml"]);
  const exported = readFileSync(`${folder}/exported.yml`, "utf8");
  const env = Object.fromEntries(
    [...exported.matchAll(/env: (SUTURE_\w+)/g)].map(([, name]) => [name, "TF_VAR_team=core"]),
  );
  expect(await run("second", ["import", "exported.yml"], env)).toContain("8 added");
  expect(await run("second", ["export"])).toBe(exported);
});
