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
