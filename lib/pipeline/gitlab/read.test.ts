import { expect, test } from "vitest";
import { audit, edit, GITLAB, gitlab, GITLAB_FILE, ROOT, verdict } from "../fixtures/repository";
import { evaluate } from "./conditions";

const SCRIPT = "  script:\n    - terraform apply tfplan";

test.each([
  ["extends", ".a: { script: [terraform apply $ARGS] }\n.b: { extends: .a }", "  extends: [.b]"],
  ["a merge key", ".a: &a { script: [terraform apply $ARGS] }", "  <<: *a"],
  ["an anchored list", ".a: &a [terraform apply $ARGS]", "  script: [*a]"],
  ["!reference", ".a: { script: [terraform apply $ARGS] }", "  script: [!reference [.a, script]]"],
])("%s is followed to the template's line", async (_name, template, use) => {
  const files = (args: string) => gitlab("stages:", `${template}\nvariables: { ARGS: ${args} }\nstages:`, SCRIPT, use);
  expect(await verdict(files("tfplan"))).toEqual([]);
  expect((await audit(files("-auto-approve"))).findings).toMatchObject([{ rule: "apply-without-plan", line: 1 }]);
});

test("local includes are merged, with globs and inputs", async () => {
  const included = `spec:\n  inputs:\n    version: { default: 1.9.5 }\n---\n${edit(GITLAB, "1.9.5", "$[[ inputs.version ]]")}`;
  const including = (text: string) => ({ ...ROOT, "ci/terraform.yml": included, [GITLAB_FILE]: text });
  expect(await verdict(including("include: /ci/*.yml"))).toEqual([]);
  expect(await verdict(including("include: ci/terraform.yml\napply: { resource_group: null }"))).toEqual([
    "no-concurrency",
  ]);
  expect(
    (await audit(including("include: [{ local: ci/terraform.yml, inputs: { version: latest } }]"))).findings,
  ).toMatchObject([{ rule: "unpinned-runtime", file: "ci/terraform.yml", line: 6 }]);
});

test("what a remote include may supply is not called missing", async () => {
  const files = gitlab(
    "stages:",
    "include: [{ project: acme/ci, file: policy.yml }]\nstages:",
    "[plan, policy]",
    "[plan, checks]",
  );
  expect(await verdict(files)).toEqual(["?", "?policy-skipped"]);
});

test("a child pipeline is followed", async () => {
  const files = { ...ROOT, "ci/child.yml": edit(GITLAB, "  resource_group: production\n", "") };
  const parent = (more: string) =>
    verdict({ ...files, [GITLAB_FILE]: `infra: { trigger: { include: ci/child.yml }${more} }` });
  expect(await parent("")).toEqual(["no-concurrency"]);
  expect(await parent(", resource_group: production")).toEqual([]);
});

test("each instance of a matrix needs its own plan", async () => {
  const matrix = (plan: string) =>
    gitlab(
      "  stage: plan",
      `  stage: plan\n  parallel: { matrix: [{ ENV: ${plan} }] }`,
      "  stage: apply",
      "  stage: apply\n  parallel: { matrix: [{ ENV: [dev, prod] }] }",
      "-out=tfplan",
      "-out=$ENV.plan",
      "[infra/tfplan]",
      '["infra/${ENV}.plan"]',
      "apply tfplan",
      'apply "${ENV}.plan"',
    );
  expect(await verdict(matrix("[dev, prod]"))).toEqual([]);
  expect(await verdict(matrix("dev"))).toEqual(["plan-unreachable"]);
});

test("circular extends is refused with its line", async () => {
  const { diagnostics } = await audit({ [GITLAB_FILE]: "a: { extends: b }\nb: { extends: a }" });
  expect(diagnostics).toMatchObject([{ file: GITLAB_FILE, line: 1, message: expect.stringContaining("circular") }]);
});

test.each([
  ['$BRANCH == "main" && $TAG == null', true],
  ["$TAG || ($BRANCH =~ /^MA/i && $BRANCH !~ /x/)", true],
  ['$BRANCH != "main" && $OTHER', false],
  ['$BRANCH == "main" && $OTHER', undefined],
  ["$BRANCH =~ /(/", undefined],
  ["$LONG =~ /^(a+)+$/", undefined],
])("the rule %s is %s", (condition, expected) => {
  expect(evaluate(condition, new Map(Object.entries({ BRANCH: "main", TAG: "", LONG: `${"a".repeat(60)}b` })))).toBe(
    expected,
  );
});

test.each([
  ["parallel:matrix", "{ job: plan, parallel: { matrix: [{ ACCOUNT: '111111111111' }] } }", []],
  ["its name", '"plan: [111111111111]"', []],
  ["the wrong values", '"plan: [222222222222]"', ["auth-mismatch"]],
  ["values that it lacks", '"plan: [333333333333]"', ["broken-needs"]],
])("one instance of a matrix is needed by %s", async (_name, need, expected) => {
  const files = gitlab(
    "  stage: plan",
    "  stage: plan\n  parallel: { matrix: [{ ACCOUNT: ['222222222222', '111111111111'] }] }",
    "111111111111:role/read",
    "${ACCOUNT}:role/read",
    "[plan, policy]",
    `[${need}, policy]`,
  );
  expect((await verdict(files)).slice(0, 1)).toEqual(expected);
});

test.each([
  ["rules: null removes the rules", ["  stage: plan", "  stage: plan\n  rules: null"], []],
  [
    "allowing exit code 2 swallows no check",
    ["  stage: check", "  stage: check\n  allow_failure: { exit_codes: [2] }"],
    [],
  ],
  [
    "allowing exit code 1 does",
    ["  stage: check", "  stage: check\n  allow_failure: { exit_codes: 1 }"],
    ["policy-skipped"],
  ],
  [
    "a check after set +e",
    ["- conftest test plan.json", "- set +e\n    - conftest test plan.json\n    - echo"],
    ["?policy-skipped"],
  ],
  ["an excluded plan is not kept", ["[infra/tfplan]", '[infra], exclude: ["**/tfplan"]'], ["plan-unreachable"]],
  ["an exclusion of other files", ["[infra/tfplan]", '[infra], exclude: ["*plan", "**/.terraform/**"]'], []],
  [
    "one copy of a parallel job",
    ["  stage: plan", "  stage: plan\n  parallel: 2", "[plan, policy]", "[plan 1/2, policy]"],
    [],
  ],
  [
    "a job that inherits no variables",
    [
      "stages:",
      "variables: { TF_CLI_ARGS_init: -upgrade }\nstages:",
      "  stage: plan",
      "  stage: plan\n  inherit: { variables: false }",
    ],
    [],
  ],
  ["one that does", ["stages:", "variables: { TF_CLI_ARGS_init: -upgrade }\nstages:"], ["lockfile-stale"]],
  ["artifacts of a failure only", ["[infra/tfplan]", "[infra/tfplan], when: on_failure"], ["plan-unreachable"]],
  [
    "a branch that only a pattern names",
    ["== $CI_DEFAULT_BRANCH, when: manual", "=~ /^(release|hotfix)\\/.*$/"],
    ["no-approval"],
  ],
  [
    "GitLab's own floating image",
    ["hashicorp/terraform:1.9.5", "registry.gitlab.com/gitlab-org/terraform-images/stable:latest"],
    ["unpinned-runtime"],
  ],
])("%s", async (_name, change, expected) => {
  expect(await verdict(gitlab(...change))).toEqual(expected);
});

test("a check in a manual plan job holds the plan back, unless it is kept after a failure too", async () => {
  const files = (artifacts: string) =>
    gitlab(
      ...["    - conftest test plan.json", "    - echo", "  needs: [plan, policy]\n", ""],
      ...["  artifacts: {", `    - conftest test plan.json\n  when: manual\n  artifacts: { when: ${artifacts},`],
    );
  expect(await verdict(files("on_success"))).toEqual([]);
  expect(await verdict(files("always"))).toEqual(["policy-skipped"]);
});
