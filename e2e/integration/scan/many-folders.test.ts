/** `suture scan` as a CI job runs it: many folders, one exit code. */
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { MOTO_ACCOUNT, startMoto, startProxy, suture, tempRepository } from "../../support";

const STACKS = ["envs/a", "envs/b", "envs/c"];
const GROUPS = 12;
let moto, proxy, repository;

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  const logs = new CloudWatchLogs(moto.config());
  const files = {
    "envs/README.md": "Not a stack",
    "envs/modules/logs/main.tf": `variable "name" {}
resource "aws_cloudwatch_log_group" "this" {
  count             = ${GROUPS}
  name              = "\${var.name}/\${count.index}"
  retention_in_days = 7
}`,
    "envs/b/.suture.yml": "ignore: [{ address: '*', field: retention_in_days, reason: Kept for an audit }]",
    "broken/main.tf": 'resource "terraform_data" "a" {}',
    "broken/terraform.tfstate": "{",
  };
  for (const stack of STACKS) {
    const instances = [];
    for (let index = 0; index < GROUPS; index++) {
      const id = `${stack}/${index}`;
      const hasDrifted = index === 0 && stack !== "envs/c";
      await logs.createLogGroup({ logGroupName: id });
      await logs.putRetentionPolicy({ logGroupName: id, retentionInDays: hasDrifted ? 30 : 7 });
      const arn = `arn:aws:logs:us-east-1:${MOTO_ACCOUNT}:log-group:${id}`;
      instances.push({ index_key: index, attributes: { id, name: id, arn, retention_in_days: 7 } });
    }
    const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
    const resources = [
      { module: "module.logs", mode: "managed", type: "aws_cloudwatch_log_group", name: "this", provider, instances },
    ];
    files[`${stack}/terraform.tfstate`] = JSON.stringify({ version: 4, serial: 1, lineage: stack, resources });
    files[`${stack}/main.tf`] = `module "logs" {\n  source = "../modules/logs"\n  name = "${stack}"\n}\n`;
  }
  repository = await tempRepository(files);
});
afterAll(() => Promise.all([proxy?.stop(), moto?.stop()]));

const scan = (...args: string[]) =>
  suture(["scan", ...args], { cwd: repository.path, env: { ...moto.env, ...proxy.env } });

test("a pattern takes the roots that it matches, which share one listing", async () => {
  const before = proxy.calls.length;
  const { code, stdout } = await scan("envs/**", "envs/a/", "--quick", "--json");
  const { reports, failures } = JSON.parse(stdout);
  expect(reports.map(({ stackName, summary }) => [stackName, summary.drift])).toEqual([
    ["envs/a", 1],
    ["envs/b", 1],
    ["envs/c", 0],
  ]);
  expect([code, failures]).toEqual([2, []]);
  expect(proxy.calls.slice(before).filter(({ action }) => action === "DescribeLogGroups")).toHaveLength(1);
});

test("a full scan of several passes when the drift is ignored, and SARIF says so at its line", async () => {
  const { code, stdout } = await scan("envs/b", "envs/c", "envs/README.md", "--format", "sarif");
  expect([code, JSON.parse(stdout).runs[0].results]).toMatchObject([
    0,
    [
      {
        properties: { state: "ignored" },
        locations: [{ physicalLocation: { region: { startLine: expect.any(Number) } } }],
      },
    ],
  ]);
});

test("drift below --fail-on is printed and passes", async () => {
  const { code, stdout } = await scan("envs/a", "--quick", "--fail-on", "critical", "--format", "markdown");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/\| open \| .*7 → 30/)]);
});

test("a folder that fails is named and fails the run, and the others are still scanned", async () => {
  const { code, stdout } = await scan("broken", "typo", "envs/a", "--quick");
  expect(stdout).toMatch(
    /7 → 30[^]*== broken\nError: [^]*== typo\nError: typo is not a folder[^]*3 stacks: 1 with drift, 2 not/,
  );
  expect(code).toBe(1);
});

test.each([
  [["other*"], "No root module or Terragrunt unit matches other*"],
  [["envs/*", "--name", "one"], "--name is for one stack"],
])("%j is refused", async (args, message) => {
  expect(await scan(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});
