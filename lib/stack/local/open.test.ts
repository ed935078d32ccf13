import { afterAll, expect, test } from "vitest";
import { fakeSession, stateFile } from "../../../e2e/integration/scan/fake-stack";
import { removeTempFolders, tempRepository } from "../../../e2e/support/folders";
import { sweepReader } from "../../readers/sweep/reader";
import { scanStack } from "../../scan/scan";
import { planSurgery } from "../../surgery/plan/planner";
import { openLocalStack } from "./open";

afterAll(removeTempFolders);

const LOGS = "aws_cloudwatch_log_group.app";

test("a scan and a revert take a Terragrunt dependency's output from the same place", async () => {
  const { path } = await tempRepository({
    "settings/terragrunt.hcl": "",
    "settings/main.tf": 'output "days" {\n  value = 90\n}\n',
    "settings/terraform.tfstate": stateFile({}, { days: { value: 90, type: "number" } }),
    "app/terragrunt.hcl": `
      dependency "settings" {
        config_path = "../settings"
      }
      inputs = { days = dependency.settings.outputs.days }`,
    "app/main.tf": `
      variable "days" {}
      resource "aws_cloudwatch_log_group" "app" {
        name              = "app"
        retention_in_days = var.days
      }`,
    "app/terraform.tfstate": stateFile({ [LOGS]: { retention_in_days: 30 } }),
  });
  const session = fakeSession({ app: { id: "app", name: "app", retention_in_days: 7 } });
  const stack = { ...(await openLocalStack(`${path}/app`)), connect: () => async () => ({ session }) };

  const { report } = await scanStack(stack, sweepReader);
  expect(report.resources[0].changes).toMatchObject([{ declared: 90, state: 30, live: 7, cause: "conflict" }]);
  const vault = { put: async () => {}, get: async () => undefined };
  const plan = await planSurgery(stack, { kind: "revert", targets: [{ target: LOGS }] }, vault);
  expect(plan.subjects[0].changes).toEqual([{ field: "retention_in_days", from: 7, to: 90 }]);
});
