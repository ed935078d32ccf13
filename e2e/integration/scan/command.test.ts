/** The command's flags, statuses and refusals. `terraform_data` needs no provider, so real Terraform is quick here. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import * as rig from "../../support";
import { scanJson } from "../../support/scan";
import { serve } from "../backends/servers/serve";

const PASSWORD = "planted-hunter2-password";
const data = (name: string, input: string) => `resource "terraform_data" "${name}" {\n  input = ${input}\n}\n`;
const VARIABLES = `variable "size" {}\nvariable "password" { sensitive = true }\n`;

describe("code that has moved on from its state", () => {
  let folder: string;
  let planFile: string;
  const FLAGS = ["--workspace", "blue", "--var-file", "blue.tfvars", "--backend-config", "workspace_dir=states"];
  const env = { TF_VAR_password: `${PASSWORD}-2` };
  const statuses = ({ report }: Awaited<ReturnType<typeof scanJson>>) =>
    Object.fromEntries(
      report.resources.map(({ address, status }) => [address!.replace("terraform_data.", ""), status]),
    );
  const PLANNED = {
    sized: "drift",
    secret: "drift",
    old: "in-sync",
    dropped: "orphaned",
    forgotten: "unchecked",
    fresh: "missing",
    imported: "adopted",
  };

  beforeAll(async () => {
    const kept = `terraform {\n  backend "local" {}\n}\n${VARIABLES}${data("sized", "var.size")}${data("secret", "var.password")}`;
    const repository = await rig.tempRepository({
      "app/main.tf": kept + data("old", "1") + data("dropped", "1") + data("forgotten", "1"),
      "app/blue.tfvars": 'size = "small"\n',
    });
    folder = join(repository.path, "app");
    const applied = rig.terraformIn(folder, { env: { TF_VAR_password: PASSWORD } });
    await applied.init("-backend-config=workspace_dir=states");
    await applied.exec("workspace", "new", "blue");
    await applied.apply("-var-file=blue.tfvars");
    await repository.commit("Rework the stack", {
      "app/blue.tfvars": 'size = "large"\n',
      "app/main.tf": `${kept}${data("renamed", "1")}${data("fresh", "1")}
resource "terraform_data" "imported" {}
moved {\n  from = terraform_data.old\n  to = terraform_data.renamed\n}
removed {\n  from = terraform_data.forgotten\n  lifecycle { destroy = false }\n}
import {\n  to = terraform_data.imported\n  id = "abc"\n}\n`,
    });
    const plan = await rig.terraformIn(folder, { env }).plan("-var-file=blue.tfvars");
    planFile = join(await rig.tempFolder({ "plan.json": JSON.stringify(plan) }), "plan.json");
  });

  test("a sweep finds what is orphaned, adopted and never applied, and counts types with no reader", async () => {
    const result = await scanJson(folder, env, ...FLAGS, "--quick");
    expect(statuses(result)).toEqual({ ...PLANNED, sized: "unchecked", secret: "unchecked", old: "unchecked" });
    expect(result.resource("terraform_data.old").notes).toEqual([expect.stringContaining("terraform_data.renamed")]);
    expect(result.code).toBe(2);
  });

  test("the default scan agrees with Terraform's plan", async () => {
    const result = await scanJson(folder, env, ...FLAGS);
    expect([result.code, statuses(result)]).toEqual([2, PLANNED]);
    expect(result.stdout + result.stderr).not.toContain(PASSWORD);
  });

  test("the workspace and backend settings that init left behind are used", async () => {
    expect((await scanJson(folder, env)).report.summary.orphaned).toBe(1);
  });

  test.each(["terraform", "tofu"])(
    "a deep scan with %s agrees, and leaves the folder and state as they were",
    async (binary) => {
      const contents = () =>
        readdirSync(folder, { recursive: true }).join() + readFileSync(join(folder, "states/blue/terraform.tfstate"));
      const before = contents();
      const result = await scanJson(folder, env, ...FLAGS, "--binary", binary);
      expect(statuses(result)).toEqual(PLANNED);
      expect(result.resource("terraform_data.sized").changes).toMatchObject([
        {
          field: "input",
          declared: "large",
          live: "small",
          cause: "unapplied",
          origin: { file: "app/blue.tfvars", line: 1 },
        },
      ]);
      expect(result.stdout + result.stderr).not.toContain(PASSWORD);
      expect(contents()).toBe(before);
    },
  );

  test("a plan made elsewhere gives the same report with no state and no binary", async () => {
    const result = await scanJson(folder, {}, "--plan", planFile, "--var-file", "blue.tfvars");
    expect(statuses(result)).toEqual(PLANNED);
    expect(result.stdout).not.toContain(PASSWORD);
  });

  test("--push sends the report and its source, and repeats the server's refusal", async () => {
    const bodies: string[] = [];
    const server = await serve(({ url, headers, body }) => {
      bodies.push(String(body));
      const isKnown = headers.authorization === "Bearer right" && url.pathname === "/api/v1/reports";
      return isKnown ? [202, {}] : [401, { error: { message: "Unknown token." } }];
    });
    onTestFinished(server.stop);
    const args = ["scan", folder, "--plan", planFile, "--name", "ci", "--push", server.url];
    const [sent, refused, bare] = [
      await rig.suture(args, { env: { SUTURE_TOKEN: "right" } }),
      await rig.suture(args, { env: { SUTURE_TOKEN: "wrong" } }),
      await rig.suture(args),
    ];
    expect(sent.code).toBe(2);
    expect(JSON.parse(bodies[0]!)).toMatchObject({
      report: { stackName: "ci" },
      evidence: { files: { "app/main.tf": expect.stringContaining("var.size") } },
    });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("Unknown token.") });
    expect(bare).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("SUTURE_TOKEN") });
  });
});

const STATE = JSON.stringify({
  version: 4,
  serial: 1,
  lineage: "l",
  outputs: { secret: { value: PASSWORD, type: "string" } },
  resources: [],
});

describe("a deep scan that does not finish", () => {
  async function stuck() {
    const folder = await rig.tempFolder({
      "stack/main.tf": data("a", "1"),
      "stack/terraform.tfstate": STATE,
      "bin/terraform": '#!/bin/sh\ntouch "$STARTED"\nexec sleep 600\n',
      "tmp/.keep": "",
    });
    await rig.runOrThrow("chmod", ["+x", join(folder, "bin/terraform")]);
    const env = {
      ...rig.sealedEnvironment(),
      PATH: `${folder}/bin:${process.env.PATH}`,
      TMPDIR: join(folder, "tmp"),
      STARTED: join(folder, "started"),
    };
    return {
      env,
      args: ["scan", join(folder, "stack"), "--deep"],
      copies: () => readdirSync(env.TMPDIR).filter((name) => name.startsWith("suture-plan")),
    };
  }

  test("is stopped at its time limit", async () => {
    const { env, args, copies } = await stuck();
    expect(await rig.suture([...args, "--timeout", "1"], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("limit of 1 s"),
    });
    expect(copies()).toEqual([]);
  });

  test("can be interrupted, and leaves no copy of the state", async () => {
    const { env, args, copies } = await stuck();
    const child = spawn(process.execPath, [rig.SUTURE_BIN, ...args], { env, stdio: "ignore" });
    await vi.waitUntil(() => existsSync(env.STARTED), { timeout: 60_000 });
    expect(copies()).toHaveLength(1);
    child.kill("SIGINT");
    expect((await once(child, "exit"))[0]).toBe(1);
    expect(copies()).toEqual([]);
  });

  test("gives Terraform's error without the source line or the value", async () => {
    const folder = await rig.tempFolder({
      "main.tf": data("a", `[tonumber(var.x), "${PASSWORD}-inline"]`) + 'variable "x" {}\n',
      "terraform.tfstate": STATE,
    });
    const { code, stderr } = await rig.suture(["scan", folder, "--deep"], { env: { TF_VAR_x: PASSWORD } });
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/terraform plan failed.*Invalid function argument.*main\.tf line 2/),
    ]);
    expect(stderr).not.toContain(PASSWORD);
  });
});

test.concurrent.for([
  ["a truncated state", { "terraform.tfstate": STATE.slice(0, -20) }, [], /truncated/],
  ["an empty state", { "terraform.tfstate": "" }, [], /is empty|no state/],
  ["a version 3 state", { "terraform.tfstate": '{"version":3,"serial":1,"modules":[]}' }, [], /version 3/],
  [
    "an encrypted state",
    { "terraform.tfstate": '{"serial":1,"lineage":"l","meta":{},"encrypted_data":"AA==","encryption_version":"v0"}' },
    [],
    /encrypted/i,
  ],
  ["no state", { "terraform.tfstate": null }, [], /no state at/],
  ["invalid HCL", { "broken.tf": '\n\nresource "a" "b" {\n  x = = 1\n}\n' }, [], /broken\.tf:4/],
  ["a folder with no code", { "main.tf": null }, [], /\.tf/],
  ["an absent var file", {}, ["--var-file", "nope.tfvars"], /nope\.tfvars/],
  ["a --var with no name", {}, ["--var", PASSWORD], /name=value/],
  ["an unknown workspace", {}, ["--workspace", "nope"], /no state at.*nope/],
  ["a state given as a plan", {}, ["--plan", "terraform.tfstate"], /not a plan/],
] as const)("%s is refused in one sentence", async ([, files, flags, message], { expect }) => {
  const cwd = await rig.tempFolder({ "main.tf": data("a", "1"), "terraform.tfstate": STATE, ...files });
  const { code, stdout, stderr } = await rig.suture(["scan", ".", ...flags], { cwd });
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^Error: .*\n$/);
  expect(stderr).toMatch(message);
  expect(stderr).not.toContain(PASSWORD);
});
