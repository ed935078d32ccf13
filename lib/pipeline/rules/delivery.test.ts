import { describe, expect, test } from "vitest";
import {
  audit,
  edit,
  GITHUB,
  github,
  gitlab,
  GITLAB_FILE,
  LOCK,
  MAIN_TF,
  ROOT,
  verdict,
  WORKFLOW,
} from "../fixtures/repository";

const APPLY = "terraform apply tfplan";
const POLICY = "conftest test plan.json";
const MANUAL = ", when: manual";
const ON_REQUEST = "  plan:\n    if: github.event_name == 'pull_request'\n";

describe.each([
  ["GitHub", github, WORKFLOW],
  ["GitLab", gitlab, GITLAB_FILE],
])("on %s", (_, pipeline, file) => {
  test("a sound pipeline is checked and has no finding", async () => {
    expect(await audit(pipeline())).toMatchObject({ delivery: "checked", findings: [], roots: ["infra"] });
    expect(await verdict(pipeline())).toEqual([]);
  });

  test.each([
    ["make check", "infra/Makefile"],
    ["pre-commit run --all-files", ".pre-commit-config.yaml"],
  ])("a policy check behind %s is not called absent", async (command, path) => {
    expect(await verdict({ ...pipeline(POLICY, command), [path]: "checkov" })).toEqual(["?", "?policy-skipped"]);
  });

  test("another root's plan is not this one's", async () => {
    const other = { "other/main.tf": MAIN_TF, "other/.terraform.lock.hcl": LOCK };
    const { findings } = await audit({
      ...pipeline(APPLY, "terraform -chdir=../other apply ../infra/tfplan"),
      ...other,
    });
    expect(findings).toMatchObject([{ rule: "plan-unreachable", message: expect.stringContaining("plan of infra") }]);
  });

  test("a finding has its line, what can go wrong and the fix", async () => {
    const files = pipeline(APPLY, "terraform apply -auto-approve");
    const line = files[file]!.split("\n").findIndex((text) => text.includes("-auto-approve")) + 1;
    expect((await audit(files)).findings).toMatchObject([
      {
        rule: "apply-without-plan",
        file,
        line,
        subject: `${file} › apply`,
        risk: expect.stringContaining("review"),
        fix: expect.stringContaining("-out"),
      },
    ]);
  });

  test.each([
    [
      "a flag's value is not a plan",
      [APPLY, "terraform apply -var-file prod.tfvars -auto-approve"],
      ["apply-without-plan"],
    ],
    ["destroy has no plan", [APPLY, "terraform destroy -auto-approve"], ["apply-without-plan"]],
    [
      "a plan made after the approval",
      [APPLY, "terraform plan -out=tfplan && terraform apply tfplan"],
      ["apply-without-plan"],
    ],
    ["a plan of another name", [APPLY, "terraform apply prod.plan"], ["plan-unreachable"]],
    ["a plan that is never saved", ["plan -out=tfplan", "plan"], ["plan-unreachable"]],
    ["an artifact without the plan", ["infra/tfplan", "infra/plan.json"], ["plan-unreachable"]],
    ["an artifact of the whole folder", ["infra/tfplan", "infra/"], []],
    ["an artifact of a glob", ["infra/tfplan", '"infra/*plan"'], []],
    [
      "a folder that a command prints",
      [APPLY, 'cd "$(find-top)/infra" && terraform apply tfplan'],
      ["?plan-unreachable"],
    ],
    ["a policy tool behind a runner", [POLICY, "pipx run checkov==3.2.0 -d ."], []],
    ["a policy tool that is only installed", [POLICY, "python -m pip install checkov"], ["policy-skipped"]],
    ["Trivy's scanner of settings", [POLICY, "trivy -q fs --scanners misconfig --exit-code 1 ."], []],
    ["a plan that is copied with -t", [APPLY, "cp -t /tmp tfplan && terraform apply /tmp/tfplan"], []],
    ["a plan named by a glob", [APPLY, "terraform apply *plan"], ["?plan-unreachable"]],
    ["a plan that is unpacked", [APPLY, "zstd -d final.zst && terraform apply final"], ["?plan-unreachable"]],
    ["a plan that is renamed", [APPLY, "mv tfplan final && terraform apply final"], []],
    ["a plan from a bucket", [APPLY, "aws s3 cp s3://plans/final . && terraform apply final"], ["?plan-unreachable"]],
    ["arguments that only the run knows", [APPLY, "terraform apply $ARGUMENTS"], ["?plan-unreachable"]],
    ["another account", ["111111111111:role/write", "222222222222:role/write"], ["auth-mismatch"]],
    [
      "an account that only the run knows",
      ["111111111111:role/write", file === WORKFLOW ? "${{ vars.ID }}:role/write" : "${ID}:role/write"],
      ["?auth-mismatch"],
    ],
    ["no policy check", [POLICY, "echo conftest test"], ["policy-skipped"]],
    ["a policy check whose failure is dropped", [POLICY, `${POLICY} || true`], ["policy-skipped"]],
    ["a policy check that is told not to fail", [POLICY, "checkov -d . --soft-fail"], ["policy-skipped"]],
    ["a policy check whose failure exits", [POLICY, `${POLICY} || exit 1`], []],
    [
      "a policy check in a container",
      [POLICY, "docker run -v $PWD:/project openpolicyagent/conftest:v0.62.0 test plan.json"],
      [],
    ],
    ["a policy check that a script judges", [POLICY, `${POLICY} || code=$?`], ["?policy-skipped"]],
    ["init -upgrade", ["terraform init", "terraform init -upgrade"], ["lockfile-stale"]],
    ["init -upgrade=false", ["terraform init", "terraform init -upgrade=false"], []],
  ])("%s", async (_name, change, expected) => {
    expect(await verdict(pipeline(...change))).toEqual(expected);
  });

  test("with no apply, delivery is not checked", async () => {
    const report = await audit(pipeline(APPLY, "echo terraform apply # terraform apply"));
    expect(report).toMatchObject({ delivery: "not-checked", findings: [] });
    expect(report.notChecked.at(-1)?.message).toContain("delivery not checked");
  });

  test("a job that nothing runs is listed as not checked", async () => {
    const [from, to] =
      file === WORKFLOW ? ["if: github.ref", "if: false && github.ref"] : ["when: manual", "when: never"];
    expect((await audit(pipeline(from, to))).notChecked[0].message).toBe("No trigger was found that runs job apply.");
  });

  test("CRLF and a BOM change nothing", async () => {
    const files = pipeline(APPLY, "terraform apply", POLICY, "echo é");
    const saved = Object.entries(files).map(([path, text]) => [path, `\uFEFF${text!.replaceAll("\n", "\r\n")}`]);
    expect(await audit(Object.fromEntries(saved))).toEqual(await audit(files));
  });

  test.each([
    ["a version file that agrees", { ".terraform-version": "1.9.5\n" }, []],
    ["a version file that disagrees with CI", { "infra/.terraform-version": "1.9.8\n" }, ["version-skew"]],
    [".tool-versions that disagrees with CI", { ".tool-versions": "nodejs 22\nterraform 1.9.8\n" }, ["version-skew"]],
    [
      "a required_version that CI fails",
      { "infra/main.tf": ROOT["infra/main.tf"]!.replace("1.9.0", "1.8.0") },
      ["version-skew"],
    ],
  ])("%s", async (_name, files, expected) => {
    expect(await verdict({ ...pipeline(), ...files })).toEqual(expected);
  });
});

describe("on GitHub", () => {
  test.each([
    ["a floating version", ["1.9.5 } # plan", "1.9.x }"], ["unpinned-runtime"]],
    ["no version", ["terraform_version: 1.9.5 } # plan", "}"], ["unpinned-runtime"]],
    ["plan and apply on different versions", ["1.9.5 } # apply", "1.9.6 }"], ["version-skew"]],
    ["an artifact of another name", ["path: infra, name: plan", "path: infra, name: tfplan"], ["plan-unreachable"]],
    ["an artifact put in another folder", ["path: infra, name: plan", "name: plan"], ["plan-unreachable"]],
    [
      "an artifact named after the commit",
      [
        "name: plan, path",
        'name: "plan-${{ github.sha }}", path',
        "infra, name: plan",
        'infra, name: "plan-${{ github.sha }}"',
      ],
      [],
    ],
    [
      "an artifact from a named run",
      ["infra, name: plan", 'infra, name: plan, run-id: "${{ vars.RUN }}"'],
      ["?plan-unreachable"],
    ],
    ["a need that does not exist", ["needs: plan", "needs: [plan, lint]"], ["broken-needs"]],
    [
      "a need that never runs with it",
      ["  plan:\n", ON_REQUEST],
      ["broken-needs", "plan-unreachable", "policy-skipped"],
    ],
    ["needs in a circle", ["  plan:\n", "  plan:\n    needs: apply\n"], expect.arrayContaining(["broken-needs"])],
    [
      "stored keys for apply",
      ['role/write" }', 'role/write", aws-access-key-id: "${{ secrets.KEY }}" }'],
      ["auth-mismatch"],
    ],
    [
      "continue-on-error on the policy check",
      [POLICY, `${POLICY}\n        continue-on-error: true`],
      ["policy-skipped"],
    ],
    [
      "a policy check on pull requests only",
      [POLICY, `${POLICY}\n        if: github.event_name == 'pull_request'`],
      ["policy-skipped"],
    ],
    [
      "a policy check that a variable turns off",
      [POLICY, `${POLICY}\n        if: vars.SKIP != 'true'`],
      ["policy-skipped"],
    ],
    ["a pipe that hides the policy's failure", [POLICY, `${POLICY} | tee out`], ["policy-skipped"]],
    ["a pipe under pipefail", [POLICY, `${POLICY} | tee out\n        shell: bash`], []],
    ["an apply that always runs", ["if: github.ref", "if: always() && github.ref"], ["policy-skipped"]],
    [
      "an apply that always runs, but asks",
      ["if: github.ref", "if: always() && needs.plan.result == 'success' && github.ref"],
      [],
    ],
    ["no environment", ["    environment: production\n", ""], ["no-approval"]],
    [
      "an environment on the plan only",
      ["    environment: production\n", "", "  plan:\n", "  plan:\n    environment: read\n"],
      ["no-approval"],
    ],
    [
      "an approval job",
      [
        "    environment: production\n",
        "",
        "needs: plan",
        "needs: ok",
        "  apply:",
        "  ok: { needs: plan, environment: production }\n  apply:",
      ],
      [],
    ],
    ["no concurrency group", ["    concurrency: production\n", ""], ["no-concurrency"]],
    [
      "a group for each run",
      ["concurrency: production", "concurrency: apply-${{ github.run_id }}"],
      ["no-concurrency"],
    ],
    ["the workflow's group", ["    concurrency: production\n", "", "jobs:", "concurrency: { group: tf }\njobs:"], []],
  ])("%s", async (_name, change, expected) => {
    expect(await verdict(github(...change))).toEqual(expected);
  });

  test("a pull request's artifact is not in the push run", async () => {
    const { findings } = await audit(github("  plan:\n", ON_REQUEST, "    needs: plan\n", ""));
    expect(findings.find(({ rule }) => rule === "plan-unreachable")?.message).toBe(
      "Job apply applies tfplan, but job plan makes the plan on a pull request, and its artifact is not in the run of a push to main.",
    );
  });

  test.each([
    ["${{ github.event_name }}", ["no-concurrency"]],
    ["apply-${{ inputs.stage }}", ["no-concurrency"]],
    ["apply-${{ inputs.stage || 'prod' }}", []],
    ["apply-${{ github.ref }}", []],
  ])("the group %s, on a push and on a manual run", async (group, expected) => {
    const manual = "  workflow_dispatch:\n    inputs: { stage: { options: [test, prod] } }\n  push:";
    expect(await verdict(github("  push:", manual, "concurrency: production", `concurrency: ${group}`))).toEqual(
      expected,
    );
  });

  test.each([
    [".tfplan", "v4", "path: infra/.tfplan", ["plan-unreachable"]],
    [".tfplan", "v4", "path: infra/.tfplan, include-hidden-files: true", []],
    [".tfplan", "v4.3.6", "path: infra/.tfplan", []],
    [".tfplan", "a".repeat(40), "path: infra/.tfplan", ["?plan-unreachable"]],
    [".out/tfplan", "v5", "path: infra", ["plan-unreachable"]],
    [".out/tfplan", "v5", 'path: "infra/main.tf\\ninfra/.out/*"', ["plan-unreachable"]],
    [".out/tfplan", "v5", 'path: "infra/main.tf\\ninfra/.out/tfplan"', []],
  ])("the hidden plan %s, uploaded by %s with %s", async (plan, ref, inputs, expected) => {
    const upload = ["upload-artifact@v4", `upload-artifact@${ref}`, "path: infra/tfplan", inputs];
    expect(await verdict(github("-out=tfplan", `-out=${plan}`, "apply tfplan", `apply ${plan}`, ...upload))).toEqual(
      expected,
    );
  });

  test("two workflows that apply one stack must share a group", async () => {
    const other = (text: string) => verdict({ ...github(), ".github/workflows/other.yml": text });
    expect(await other(GITHUB)).toEqual([]);
    expect(await other(edit(GITHUB, "concurrency: production", "concurrency: hotfix"))).toEqual(["no-concurrency"]);
  });
});

describe("on GitLab", () => {
  test.each([
    ["a floating image", ["terraform:1.9.5", "terraform:1.9"], ["unpinned-runtime"]],
    ["an image without a tag", ["terraform:1.9.5", "terraform"], ["unpinned-runtime"]],
    ["an image of the team's own", ["hashicorp/terraform:1.9.5", "example.com/tools"], ["?unpinned-runtime"]],
    [
      "plan and apply on different versions",
      ["  stage: apply", "  stage: apply\n  image: { name: hashicorp/terraform:1.9.6 }"],
      ["version-skew"],
    ],
    ["stages instead of needs", ["  needs: [plan, policy]\n", ""], []],
    ["no artifacts taken", ["  needs: [plan, policy]", "  dependencies: []"], ["plan-unreachable"]],
    ["a need without artifacts", ["[plan, policy]", "[{ job: plan, artifacts: false }, policy]"], ["plan-unreachable"]],
    [
      "a plan on merge requests only",
      ["  needs: [plan, policy]\n", "", "  stage: plan", "  stage: plan\n  only: [merge_requests]"],
      ["plan-unreachable"],
    ],
    ["a need that does not exist", ["[plan, policy]", "[plan, policy, lint]"], ["broken-needs"]],
    ["an optional need", ["[plan, policy]", "[plan, policy, { job: lint, optional: true }]"], []],
    [
      "a need that never runs with it",
      ["  stage: check", "  stage: check\n  except: [main]"],
      ["broken-needs", "policy-skipped"],
    ],
    [
      "stored keys for apply",
      ['AWS_ROLE_ARN: "arn:aws:iam::111111111111:role/write"', "AWS_ACCESS_KEY_ID: $KEY"],
      ["auth-mismatch"],
    ],
    ["a policy job that may fail", ["  stage: check", "  stage: check\n  allow_failure: true"], ["policy-skipped"]],
    ["needs that go around the policy job", ["[plan, policy]", "[plan]"], ["policy-skipped"]],
    [
      "a policy job that is optional by hand",
      ["  needs: [plan, policy]\n", "", "  stage: check", "  stage: check\n  when: manual"],
      ["policy-skipped"],
    ],
    ["a pipe, which fails here", [POLICY, `${POLICY} | tee out`], []],
    ["no manual gate", [MANUAL, ""], ["no-approval"]],
    [
      "a rule that is not manual",
      ["when: manual }]", "when: manual }, { if: $CI_COMMIT_BRANCH == 'hotfix' }]"],
      ["no-approval"],
    ],
    ["an environment", [MANUAL, "", "  stage: apply", "  stage: apply\n  environment: production"], []],
    ["no resource group", ["  resource_group: production\n", ""], ["no-concurrency"]],
    [
      "a group for each pipeline",
      ["resource_group: production", "resource_group: $CI_PIPELINE_ID"],
      ["no-concurrency"],
    ],
  ])("%s", async (_name, change, expected) => {
    expect(await verdict(gitlab(...change))).toEqual(expected);
  });
});

test("on GitHub, a path with ! leaves the plan out of the artifact", async () => {
  expect(await verdict(github("path: infra/tfplan", 'path: "infra\\n!**/tfplan"'))).toEqual(["plan-unreachable"]);
});

test("on GitHub, several artifacts are downloaded into a folder each", async () => {
  const matrix = [
    "  plan:\n",
    "  plan:\n    strategy: { matrix: { n: [a, b] } }\n",
    "name: plan,",
    'name: "${{ matrix.n }}",',
  ];
  const all = ["path: infra, name: plan", "path: infra"];
  expect(await verdict(github(...all))).toEqual([]);
  expect(await verdict(github(...matrix, ...all))).toEqual(["plan-unreachable"]);
});
