import fc from "fast-check";
import { expect, test } from "vitest";
import { AuditContext } from "../audit-context";
import { type Files, memoryTree } from "../fixtures/repository";
import { Runner, WORKSPACE } from "../runner";
import { show } from "../symbolic";
import { runScript } from "./interpret";
import { newShell } from "./state";

function actionsOf(text: string, files: Files = {}) {
  const runner = new Runner(new AuditContext(memoryTree(files), "main"));
  const script = { text, placeOfLine: (index: number) => ({ file: "ci", line: index + 1 }) };
  runScript(script, newShell(runner, WORKSPACE, new Map([["ENV", "prod"]]), false), {
    guards: [],
    onFailure: "stops",
    afterFailure: false,
  });
  return runner.actions;
}

function callsOf(text: string, files?: Files) {
  return actionsOf(text, files).flatMap((it) =>
    it.kind === "terraform"
      ? [show([it.command, it.dir, it.planFile?.replace(`${WORKSPACE}/`, "")].filter(Boolean).join(" "))]
      : [],
  );
}

test.each([
  ["cd a && tofu init && tofu -chdir=b plan -out p", ["init a", "plan a/b a/b/p"]],
  ["terraform apply \\\n  -lock-timeout 5m \\\n  'my plan' # reviewed", ["apply . my plan"]],
  ["# terraform apply\necho 'terraform apply'\ncat <<END\nterraform apply\nEND", []],
  ["(cd a; terraform plan); terraform plan", ["plan a", "plan ."]],
  ['for d in a b; do terraform -chdir="envs/$d" apply; done', ["apply envs/a", "apply envs/b"]],
  ['if [ "$ENV" = prod ]; then terraform apply p; else terraform destroy; fi', ["apply . p"]],
  ["[[ $ENV == dev* ]] && terraform destroy", []],
  ['case "$ENV" in dev) terraform destroy ;; p*) terraform plan ;; esac', ["plan ."]],
  ["if [ -f x ]; then terraform plan; else terraform apply; fi", ["plan .", "apply ."]],
  ['deploy() { terraform -chdir="$1" "${@:2}"; }; tf() { terraform "$@"; }; tf apply p', ["apply . p"]],
  ['ARGS=(-input=false "-out=${NAME:-p}"); terraform plan "${ARGS[@]}"', ["plan . p"]],
  ["OUT=$(terraform plan -out=$RUN.plan)", ["plan . <RUN>.plan"]],
  ["sudo -E timeout 10m env A=b /usr/bin/terraform apply", ["apply ."]],
  ["sudo -u ci timeout -s INT 1h env -u A terraform apply", ["apply ."]],
  ['alias terraform="terraform -chdir=a"\nterraform apply', ["apply a"]],
  ["bash -ec 'cd a && terraform apply'", ["apply a"]],
  ["TF_CLI_ARGS_plan=-out=p terraform plan", ["plan . p"]],
  ["terragrunt run-all apply --terragrunt-working-dir live", ["apply live"]],
  ["terragrunt run --all --working-dir=live -- apply -auto-approve", ["apply live"]],
  ["TF_ROOT=infra gitlab-terraform apply", ["apply infra infra/plan.cache"]],
  ["exit 0; terraform apply", []],
  ["for d in $(ls); do [ ! -f a ] && echo skip && continue; terraform apply; done", ["apply ."]],
  ["terraform init || exit 1; grep -q x y && exit; terraform apply", ["init .", "apply ."]],
  ['cd a; cd "$(git rev-parse --show-toplevel)/b"; terraform plan', ["plan b"]],
])("%s", (script, expected) => {
  expect(callsOf(script)).toEqual(expected);
});

test("the repository's scripts are followed with their arguments", () => {
  const files = { "ci/run.sh": '#!/bin/bash\r\nset -eu\r\ncd "envs/$1"\r\nterraform apply\r\n' };
  expect(actionsOf("./ci/run.sh prod", files)).toMatchObject([
    { dir: "envs/prod", place: { file: "ci/run.sh", line: 4 } },
  ]);
});

test("a script that calls itself ends as not followed", () => {
  expect(actionsOf("sh loop.sh", { "loop.sh": "sh loop.sh" })).toMatchObject([{ kind: "opaque" }]);
});

test.each([
  ["conftest test p\necho done", "stops"],
  ["set +e\nconftest test p\necho done", "swallowed"],
  ["set +e\nconftest test p\ncode=$?", "unknown"],
  ["conftest test p && echo ok\necho done", "swallowed"],
  ["conftest test p || { echo no; exit 1; }", "stops"],
  ["if ! conftest test p; then exit 1; fi", "stops"],
  ["if ! conftest test p; then echo warning; fi", "swallowed"],
  ["set -o pipefail\nconftest test p | tee log", "stops"],
  ["conftest test p &", "swallowed"],
  ["trivy config .", "swallowed"],
])("a failure in %j %s", (script, onFailure) => {
  expect(actionsOf(script).filter(({ kind }) => kind === "policy")).toMatchObject([{ onFailure }]);
});

test("any text can be walked", () => {
  const pieces =
    "terraform apply if then fi case in esac for do done ( ) { } $( ${ [[ ]] [ ] && || | ; ;; \n \" ' ` \\ x= f() f $x << > ! eval sudo -".split(
      " ",
    );
  const scripts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((words) => words.join(" "));
  fc.assert(
    fc.property(scripts, (script) => Array.isArray(actionsOf(script))),
    { seed: 9, numRuns: 1500 },
  );
});

test("a script finds its neighbours through its own path", () => {
  const files = {
    "ci/run.sh": '. "$(dirname "$0")/lib/top.sh"\ncd "$TOP/infra"\nterraform apply p',
    "ci/lib/top.sh": 'TOP="$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)"',
  };
  expect(callsOf("cd ci && ./run.sh", files)).toEqual(["apply infra infra/p"]);
});

test("an apply in a shell's here-document does not pass unseen", () => {
  expect(actionsOf("ssh bastion <<END\nterraform apply\nEND")).toMatchObject([{ kind: "opaque" }]);
});
