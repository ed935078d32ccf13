import { expect, test } from "vitest";
import { audit, ROOT, WORKFLOW } from "../fixtures/repository";

const job = (step: string) => `\n    runs-on: ubuntu-latest\n    concurrency: prod\n    steps:\n      - ${step}\n`;
async function delivered(step: string, onRequest = "uses: dflook/terraform-plan@v2\n        with: { path: infra }") {
  const report = await audit({
    ...ROOT,
    [WORKFLOW]: `on: { push: { branches: [main] } }\njobs:\n  apply:${job(step)}`,
    ".github/workflows/plan.yml": `on: pull_request\njobs:\n  plan:${job(onRequest)}`,
  });
  expect(report.delivery).toBe("checked");
  return report.findings.map(({ rule }) => rule).sort();
}
const using = (action: string, inputs: string) => `uses: ${action}\n        with: { ${inputs} }`;

test("an apply that is held to the pull request's plan is reviewed and approved", async () => {
  const apply = using("dflook/terraform-apply@v2", "path: infra");
  expect(await delivered(apply)).toEqual(["policy-skipped"]);
  const checked = `${using("dflook/terraform-plan@v2", "path: infra")}\n      - run: conftest test plan.json`;
  expect(await delivered(apply, checked)).toEqual([]);
});

test.each([
  using("dflook/terraform-apply@v2", "path: infra, auto_approve: true"),
  using("dflook/tofu-destroy@v2", "path: infra"),
  using("gruntwork-io/terragrunt-action@v2", "tf_version: 1.9.5, tg_dir: infra, tg_command: run-all apply"),
  using("hashicorp/terraform-github-actions@master", "tf_actions_version: 1.9.5, tf_actions_subcommand: apply"),
])("%j applies what nobody saw", async (step) => {
  expect(await delivered(step)).toEqual(["apply-without-plan", "no-approval", "policy-skipped"]);
});

test("a saved plan whose name the plan action chose is no finding", async () => {
  const apply = using("dflook/terraform-apply@v2", "path: infra, auto_approve: true, plan_path: saved/plan.out");
  expect(await delivered(apply)).toEqual(["no-approval", "policy-skipped"]);
});
