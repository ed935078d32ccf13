import { expect, test } from "vitest";
import { audit, edit, GITHUB, github, ROOT, verdict, WORKFLOW } from "../fixtures/repository";

const APPLY = "- run: terraform apply tfplan";

test("a local reusable workflow is followed with its inputs", async () => {
  const called = edit(
    GITHUB,
    "  pull_request:\n  push:\n    branches: [main]",
    "  workflow_call:\n    inputs:\n      version: { type: string }\n      check: { type: boolean, default: true }",
    "1.9.5 } # apply",
    '"${{ inputs.version }}" }',
    "conftest test plan.json",
    "conftest test plan.json\n        if: inputs.check",
  );
  const calling = (inputs: string) => ({
    ...ROOT,
    ".github/workflows/called.yml": called,
    [WORKFLOW]: `on: push\njobs:\n  prod:\n    uses: ./.github/workflows/called.yml\n    with: { ${inputs} }\n`,
  });
  expect(await verdict(calling("version: 1.9.5"))).toEqual([]);
  expect((await audit(calling("version: 1.9.6, check: false"))).findings).toMatchObject([
    { rule: "version-skew", subject: ".github/workflows/called.yml › prod / apply" },
    { rule: "policy-skipped" },
  ]);
});

test("a composite action is followed, and its finding is at its own line", async () => {
  const action = `inputs:
  args: { default: tfplan }
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        # Apply
        terraform -chdir=infra \\
          apply \${{ inputs.args }}
`;
  const using = (more: string) => ({ ...github(APPLY, `- uses: ./ci/apply${more}`), "ci/apply/action.yml": action });
  expect(await verdict(using(""))).toEqual([]);
  expect((await audit(using("\n        with: { args: -auto-approve }"))).findings).toMatchObject([
    { rule: "apply-without-plan", file: "ci/apply/action.yml", line: 9 },
  ]);
});

test("each instance of a matrix needs its own plan", async () => {
  const matrix = (plan: string, apply: string) =>
    github(
      "  plan:\n",
      `  plan:\n    strategy: { matrix: ${plan} }\n`,
      "  apply:\n",
      `  apply:\n    strategy: { matrix: ${apply} }\n`,
      "name: plan, path",
      'name: "plan-${{ matrix.env }}", path',
      "infra, name: plan",
      'infra, name: "plan-${{ matrix.env }}"',
    );
  const both = "{ env: [dev, prod] }";
  const computed = '"${{ fromJSON(vars.ROOTS) }}"';
  expect(await verdict(matrix(both, both))).toEqual([]);
  expect(await verdict(matrix("{ env: [dev], include: [{ env: prod }] }", both))).toEqual([]);
  expect(await verdict(matrix("{ env: [dev, prod], exclude: [{ env: prod }] }", both))).toEqual(["plan-unreachable"]);
  expect(await verdict(matrix(computed, computed))).toEqual([]);
  expect(await verdict(matrix(computed, both))).toEqual(["?plan-unreachable"]);
});

test("a command chosen from a manual run's options is followed for each", async () => {
  const files = github(
    "  pull_request:\n  push:\n    branches: [main]",
    "  workflow_dispatch:\n    inputs:\n      action: { type: choice, options: [plan, apply] }",
    APPLY,
    "- run: terraform ${{ inputs.action }}",
  );
  expect(await verdict(files)).toEqual(["apply-without-plan"]);
});

test("a policy check and an apply under the same output belong together", async () => {
  const files = github(
    "  plan:\n",
    '  plan:\n    outputs: { code: "${{ steps.plan.outputs.exitcode }}" }\n',
    "-out=tfplan",
    "-out=tfplan\n        id: plan",
    "conftest test plan.json",
    "conftest test plan.json\n        if: steps.plan.outputs.exitcode == 2",
    "if: github.ref",
    "if: needs.plan.outputs.code == 2 && github.ref",
  );
  expect(await verdict(files)).toEqual([]);
});

test("a version read from a file in an earlier step is known", async () => {
  const files = github(
    "      - uses: hashicorp/setup-terraform@v3\n        with: { terraform_version: 1.9.5 } # apply",
    '      - { id: v, run: \'echo "version=$(cat ../.terraform-version)" >> "$GITHUB_OUTPUT"\' }\n' +
      '      - uses: hashicorp/setup-terraform@v3\n        with: { terraform_version: "${{ steps.v.outputs.version }}" }',
  );
  expect(await verdict({ ...files, ".terraform-version": "1.9.5\n" })).toEqual([]);
});

test.each([
  ["a remote workflow", "  apply:\n", "  other:\n    uses: acme/ci/.github/workflows/apply.yml@v1\n  apply:\n"],
  ["an action that runs Terraform", APPLY, `${APPLY}\n      - uses: acme/terraform-apply@v1`],
  [
    "an apply behind a variable that is not set",
    APPLY,
    `${APPLY}\n      - run: if [ "$GO" = yes ]; then terraform apply; fi`,
  ],
  ["a Makefile", APPLY, `${APPLY}\n      - run: make deploy`],
  ["a script that is not there", APPLY, `${APPLY}\n      - run: ./deploy.sh`],
  ["another shell", APPLY, `${APPLY}\n      - { run: terraform apply, shell: pwsh }`],
])("%s is listed as not checked", async (_name, ...change) => {
  expect(await verdict(github(...change))).toEqual(["?"]);
});

test("workflows and actions that call themselves end", async () => {
  const report = await audit({
    [WORKFLOW]: `on: push\njobs:\n  a: { uses: ./${WORKFLOW} }\n  b: { steps: [{ uses: ./loop }] }\n`,
    "loop/action.yml": "runs: { using: composite, steps: [{ uses: ./loop }] }",
  });
  expect(report.notChecked.map(({ file }) => file)).toEqual(expect.arrayContaining([WORKFLOW, "loop/action.yml"]));
});

test("an invalid workflow gets its line, and the others are still read", async () => {
  const report = await audit({
    ...github("apply tfplan", "apply"),
    ".github/workflows/bad.yml": "on: push\njobs:\n  a: b: c\n",
  });
  expect(report.diagnostics).toMatchObject([{ file: ".github/workflows/bad.yml", line: 3 }]);
  expect(report.findings).toMatchObject([{ rule: "apply-without-plan" }]);
});
