/** Actions that run Terraform for a job. Each is recorded as the command that it runs. */
import { posix } from "node:path";
import { WORKSPACE } from "../runner";
import { recordTerraform } from "../shell/terraform-call";
import type { ActionUse } from "./known-actions";

const DFLOOK = /^dflook\/(?:terraform-github-actions\/)?(terraform|tofu)-(plan|apply|destroy)(?:-workspace)?$/;

/** False for any other action. */
export function recordApplyAction(use: ActionUse): boolean {
  const { name, inputs, runner } = use;
  const words = (key: string) => inputs.get(key)?.split(/\s+/).filter(Boolean) ?? [];
  const [, tool, command] = DFLOOK.exec(name) ?? [];
  if (tool) recordDflook(use, tool, command!);
  else if (name === "gruntwork-io/terragrunt-action") {
    for (const [each, key] of [
      ["terraform", "tf_version"],
      ["tofu", "tofu_version"],
    ] as const)
      if (inputs.get(key)) runner.install(each, inputs.get(key), use.atInput(key));
    if (inputs.get("tg_command")) run(use, "terragrunt", inputs.get("tg_dir"), words("tg_command"));
  } else if (name === "hashicorp/terraform-github-actions" && inputs.get("tf_actions_subcommand")) {
    runner.install("terraform", inputs.get("tf_actions_version") ?? "latest", use.atInput("tf_actions_version"));
    run(use, "terraform", inputs.get("tf_actions_working_dir"), [...words("tf_actions_subcommand"), ...words("args")]);
  } else return false;
  return true;
}

function run({ runner, env, at }: ActionUse, name: string, dir: string | undefined, args: string[]): void {
  recordTerraform({ name, args, cwd: posix.resolve(WORKSPACE, dir ?? "."), variables: env, runner, at });
}

/** Unless it is told to approve by itself, its apply stops when the plan differs from the pull request's comment. */
function recordDflook(given: ActionUse, tool: string, command: string): void {
  const { inputs, runner, at } = given;
  const use = { ...given, env: new Map([...given.env, ["TF_WORKSPACE", inputs.get("workspace") ?? "default"]]) };
  const settings = [inputs.get("backend_config_file"), inputs.get("backend_config")].flatMap((it) => it ?? []);
  run(use, tool, inputs.get("path"), ["init", ...settings.map((setting) => `-backend-config=${setting}`)]);
  const planFile = command === "apply" && inputs.get("plan_path") && posix.resolve(WORKSPACE, inputs.get("plan_path")!);
  // The plan action chooses the file's name in the run.
  if (planFile) runner.record({ kind: "fetch", pattern: "*", via: "the plan action's output" }, at);
  const before = runner.actions.length;
  run(use, tool, inputs.get("path"), planFile ? [command, planFile] : [command]);
  const call = runner.actions[before];
  const approves = inputs.get("auto_approve") ?? "false";
  if (call?.kind === "terraform" && command === "apply" && approves !== "true") call.isHeldToReview = true;
}
