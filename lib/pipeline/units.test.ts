import { expect, test } from "vitest";
import { audit, edit, type Files, LOCK } from "./fixtures/repository";

const CONSTRAINT = 'terraform_version_constraint = "~> 1.9.0"';
const SHARED = `locals {\n  modules = "git::https://example.com/modules.git"\n  ref = "v1.2.0"\n}\n${CONSTRAINT}\n`;
const UNIT = `include "root" {
  path   = find_in_parent_folders("root.hcl")
  expose = true
}
terraform {
  source = "\${include.root.locals.modules}//queue?ref=\${include.root.locals.ref}"
}
`;
const estate = (...pairs: string[]): Files => ({
  "live/root.hcl": edit(SHARED, ...pairs),
  "live/a/terragrunt.hcl": UNIT,
  "live/a/.terraform.lock.hcl": LOCK,
  "live/b/terragrunt.hcl": UNIT,
  "live/b/.terraform.lock.hcl": LOCK,
});
const generating = (constraint: string) =>
  `generate "versions" {\n  path = "versions.tf"\n  contents = <<END\nterraform { required_version = "${constraint}" }\nEND\n}`;
const PLAN = "plan: { image: 'hashicorp/terraform:1.10.0', script: [cd live, terragrunt run --all plan] }";

test.each<[string, Files, string[]]>([
  ["pinned units", estate(), []],
  ["an unbounded constraint", estate("~> 1.9.0", ">= 1.9"), ["unpinned-runtime live/root.hcl:5"]],
  ["no constraint", estate(CONSTRAINT, ""), ["unpinned-runtime live/root.hcl:1"]],
  ["a generated bound", estate(CONSTRAINT, generating("< 2")), []],
  ["a generated constraint with no bound", estate(CONSTRAINT, generating("> 1")), ["unpinned-runtime live/root.hcl:5"]],
  [
    "a computed source on a branch",
    estate("v1.2.0", "main"),
    ["unpinned-module live/a/terragrunt.hcl:6", "unpinned-module live/b/terragrunt.hcl:6"],
  ],
  [
    "a version file that fails it",
    { ...estate(), ".terraform-version": "1.8.0" },
    ["version-skew .terraform-version:1"],
  ],
  ["a job that fails it", { ...estate(), ".gitlab-ci.yml": PLAN }, ["version-skew .gitlab-ci.yml:1"]],
])("%s", async (_name, files, expected) => {
  expect((await audit(files)).findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`)).toEqual(expected);
});

test("what a command would give is not checked", async () => {
  const { findings, notChecked } = await audit(estate('"~> 1.9.0"', 'run_cmd("a")', '"v1.2.0"', 'run_cmd("b")'));
  expect(findings).toEqual([]);
  expect(notChecked.map(({ rule }) => rule)).toEqual(expect.arrayContaining(["unpinned-runtime", "unpinned-module"]));
});
