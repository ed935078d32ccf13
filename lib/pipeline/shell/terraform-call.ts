import { posix } from "node:path";
import type { Tool } from "../model";
import { isKnown, unknown } from "../symbolic";
import { identitiesFrom } from "./identities";
import { flagValue, flagValues, hasFlag, type Invocation, NEVER_SET } from "./state";

const PROGRAM = /^(gitlab-)?(terraform|tofu|terragrunt)(-bin|\.exe)?$/;

/** The flags whose value may be the next word. */
const TAKES_VALUE =
  /^--?(var|var-file|target|exclude|replace|out|state|state-out|backup|lock-timeout|parallelism|backend-config|chdir|(terragrunt-)?(working-dir|config|log-level|log-format|source|tf-?path|iam-(assume-)?role|download-dir|parallelism|(json-)?out-dir|(queue-)?(in|ex)clude-dir)|filter|feature)$/;

export function recordTerraform(call: Invocation): boolean {
  const { runner, variables, at } = call;
  const [, isGitLabWrapper, program] = PROGRAM.exec(call.name) ?? [];
  if (!program) return false;
  const operandsOf = (args: string[]) =>
    args.filter((arg, index) => arg && !arg.startsWith("-") && !TAKES_VALUE.test(args[index - 1] ?? ""));
  const [written = "", ...rest] = operandsOf(call.args).filter(
    (arg, index) => index > 0 || !/^(run|run-all)$/.test(arg),
  );
  const command = written.replace(/-all$/, "");
  if (!isKnown(command) || command === "stack") {
    runner.record({ kind: "opaque", what: `A ${program} command that is only chosen in the run` }, at);
    return true;
  }
  const fromVariables = `${variables.get("TF_CLI_ARGS") ?? ""} ${variables.get(`TF_CLI_ARGS_${command}`) ?? ""}`;
  const args = [...fromVariables.split(/\s+/), ...call.args];
  const wrapperRoot = isGitLabWrapper && (variables.get("TF_ROOT") ?? variables.get("GITLAB_TOFU_ROOT_DIR"));
  const folder = wrapperRoot
    ? posix.resolve(runner.checkout, wrapperRoot)
    : posix.resolve(call.cwd, flagValue(args, "chdir", "working-dir", "terragrunt-working-dir") ?? ".");
  const dir = runner.inRepository(folder);

  if (command === "workspace" && /^(select|new)$/.test(rest[0] ?? "") && rest[1]) runner.workspaces.set(dir, rest[1]);
  if (command === "init") runner.backendSettings.set(dir, flagValues(args, "backend-config"));
  if (!["init", "plan", "apply", "destroy"].includes(command) || hasFlag(args, "help", "h")) return true;
  if (command === "apply" && hasFlag(args, "refresh-only")) return true;

  if (/^(apply|destroy)$/.test(command) && at.guards.some((guard) => guard.includes(NEVER_SET))) {
    runner.record({ kind: "opaque", what: "An apply that waits for a variable which this job does not set" }, at);
    return true;
  }

  let planFile = command === "plan" ? flagValue(args, "out") : command === "apply" ? rest.at(-1) : undefined;
  // Before 0.14 the operand could be the root's folder.
  if (planFile && command === "apply" && /^\.\.?$|\/$/.test(planFile)) planFile = undefined;
  // The shell would expand these.
  planFile = planFile?.replace(/^~|\*+/g, unknown("name"));
  if (isGitLabWrapper && command !== "destroy") planFile ??= variables.get("TF_PLAN_CACHE") ?? "plan.cache";
  const outDir = flagValue(args, "out-dir", "terragrunt-out-dir");
  if (outDir) planFile = `${outDir}/${unknown("unit")}/tfplan.tfplan`;

  const identities = new Map([...identitiesFrom(variables).map((it) => [it.cloud, it] as const), ...runner.identities]);
  const runtime =
    runner.runtimes.get(program as Tool) ?? (program === "terragrunt" ? [...runner.runtimes.values()][0] : undefined);
  runner.record(
    {
      kind: "terraform",
      command,
      dir,
      workspace: variables.get("TF_WORKSPACE") || (runner.workspaces.get(dir) ?? "default"),
      inputs: [...(runner.backendSettings.get(dir) ?? []), variables.get("TF_STATE_NAME") ?? ""].join(" "),
      planFile: planFile && posix.resolve(folder, planFile),
      upgrade: command === "init" && hasFlag(args, "upgrade"),
      runtime,
      identities: [...identities.values()],
    },
    at,
  );
  return true;
}
