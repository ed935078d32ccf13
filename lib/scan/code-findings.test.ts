import { afterAll, describe, expect, test, vi } from "vitest";
import { fakeSession, scanFake, stateOf } from "../../e2e/integration/scan/fake-stack";
import { removeTempFolders, tempFolder, tempRepository } from "../../e2e/support/folders";
import { exitCodeOf } from "../report/summary";
import { openLocalCode } from "../stack/local/code";
import type { Planning } from "../surgery/plan/planning";
import { draftRevert } from "../surgery/remedies/revert";

afterAll(removeTempFolders);

const LOGS = "aws_cloudwatch_log_group.app";
const logs = (days: string) => `resource "aws_cloudwatch_log_group" "app" {\n  retention_in_days = ${days}\n}\n`;
const kept = (retention_in_days: number) => ({ retention_in_days });

describe("a policy document", () => {
  const code = (actions: string) => ({
    "main.tf": `variable "queue" { default = "jobs" }
data "aws_iam_policy_document" "app" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["*"]
  }
  statement {
    actions   = [${actions}]
    resources = [var.queue]
  }
}
resource "aws_iam_policy" "app" { policy = data.aws_iam_policy_document.app.json }
`,
  });
  const reading = { Effect: "Allow", Action: "s3:GetObject", Resource: "*" };
  const sending = (...Action: string[]) => ({ Effect: "Allow", Action, Resource: "jobs" });
  const policy = (...Statement: object[]) => JSON.stringify({ Version: "2012-10-17", Statement });
  const applied = policy(reading, sending("sqs:Send", "sqs:Purge"));
  const state = { "aws_iam_policy.app": { policy: applied }, "data.aws_iam_policy_document.app": { json: applied } };
  const scan = (path: string, live: string) => scanFake(path, state, { app: { policy: live } });

  test("that was edited is unapplied at that line, or clean once the cloud agrees", async () => {
    const repository = await tempRepository(code('"sqs:Send", "sqs:Purge"'));
    const commit = await repository.commit("Narrow it", code('"sqs:Send"'));
    const { changes } = await scan(repository.path, applied);
    expect(changes).toMatchObject([{ cause: "unapplied", source: { line: 12 }, origin: { line: 8, commit } }]);
    expect(changes[0]!.trail!.map(({ label }) => label)).toEqual([
      "policy",
      "data.aws_iam_policy_document.app",
      "actions",
    ]);
    expect((await scan(repository.path, policy(reading, sending("sqs:Send")))).first.status).toBe("in-sync");
  });

  test("points at the statement that the cloud lost, or at itself for one that it gained", async () => {
    const path = await tempFolder(code('"sqs:Send", "sqs:Purge"'));
    const [both, admin] = [[reading, sending("sqs:Send", "sqs:Purge")], { Effect: "Allow", Action: "*" }];
    expect((await scan(path, policy(both[1]!))).changes).toMatchObject([{ origin: { line: 3, endLine: 6 } }]);
    expect((await scan(path, policy(...both, admin))).changes).toMatchObject([{ origin: { line: 2, endLine: 11 } }]);
  });
});

test("nothing is reverted to the answer that a data source gave to an earlier question", async () => {
  const revert = async (name: string) => {
    const lookup = `data "aws_ssm_parameter" "days" { name = "${name}" }\n`;
    const path = await tempFolder({ "main.tf": lookup + logs("data.aws_ssm_parameter.days.insecure_value") });
    const state = stateOf({ [LOGS]: kept(7), "data.aws_ssm_parameter.days": { name: "old", insecure_value: "7" } });
    const connect = () => async () => ({ session: fakeSession({ app: kept(90) }), region: "eu-west-1" });
    const planning = { id: "plan", state, stack: { name: "app", code: () => openLocalCode(path), connect } };
    return draftRevert(planning as unknown as Planning, [{ target: LOGS }]);
  };
  expect((await revert("old")).subjects[0]!.changes).toHaveLength(1);
  await expect(revert("new")).rejects.toThrow(/the name of data.aws_ssm_parameter.days has changed since/);
});

test("a YAML value that cannot be read spoils only itself", async () => {
  const { path } = await tempRepository({
    "main.tf": logs('yamldecode(file("settings.yaml")).days'),
    "settings.yaml": "postcode: 08989\nmask: 0x1F\nname: !Ref it\ndays: 7\n",
  });
  const { changes } = await scanFake(path, { [LOGS]: kept(30) }, { app: kept(30) });
  expect(changes).toMatchObject([{ declared: 7, cause: "masked", origin: { file: "settings.yaml", line: 4 } }]);
});

describe("code that could not be read", () => {
  test.each([
    ["a module", { "main.tf": 'module "logs" { source = "./gone" }' }, `module.logs.${LOGS}`],
    ["a unit's source", { "terragrunt.hcl": 'terraform { source = "./gone" }' }, LOGS],
  ])("in %s fails the scan, with resources in the state or without", async (_, files, address) => {
    const path = await tempFolder(files);
    for (const live of [{ app: kept(7) }, { app: kept(30) }, {}]) {
      const { first, report } = await scanFake(path, { [address]: kept(7) }, live);
      expect(first).toMatchObject({
        status: "unchecked",
        failed: true,
        reason: expect.stringMatching(/not be loaded/),
      });
      expect(exitCodeOf(report)).toBe(1);
    }
    const { report } = await scanFake(path, {}, {});
    expect(report.diagnostics).toMatchObject([{ severity: "error", incomplete: true, line: 1 }]);
    expect(exitCodeOf(report)).toBe(1);
  });

  test("is not the same as an unknown count", async () => {
    const path = await tempFolder({
      "main.tf": 'variable "n" {}\nmodule "logs" {\n source = "./logs"\n count = var.n\n}',
      "logs/main.tf": logs("7"),
    });
    const { first, report } = await scanFake(path, { [`module.logs[0].${LOGS}`]: kept(7) }, { app: kept(7) });
    expect([first.status, exitCodeOf(report)]).toEqual(["in-sync", 0]);
  });
});

test("a variable file in TF_CLI_ARGS_plan outranks terraform.tfvars, and a flag outranks it", async ({
  onTestFinished,
}) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const path = await tempFolder({
    "main.tf": `variable "days" {}\n${logs("var.days")}`,
    "terraform.tfvars": "days = 7",
    "prod.tfvars": "days = 90",
  });
  vi.stubEnv("TF_CLI_ARGS_plan", "-var-file=prod.tfvars");
  const scan = (code?: unknown) => scanFake(path, { [LOGS]: kept(90) }, { app: kept(90) }, { code });
  expect((await scan()).first.status).toBe("in-sync");
  const flagged = await scan(await openLocalCode(path, { variables: [{ assignment: "days=1" }] }));
  expect(flagged.changes).toMatchObject([{ declared: "1" }]);
  for (const [text, error] of [
    ["-var-file=gone.tfvars", /TF_CLI_ARGS_plan: -var-file .*gone.tfvars: there is no such file/],
    ["-var 'days=1", /TF_CLI_ARGS_plan has a quote that is not closed/],
    ["-var dayz=1", /-var dayz: the root module declares no such variable/],
  ] as const) {
    vi.stubEnv("TF_CLI_ARGS_plan", text);
    await expect(scan()).rejects.toThrow(error);
  }
});
