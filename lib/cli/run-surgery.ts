import { readFile, writeFile } from "node:fs/promises";
import { traceOf, UserError } from "../base/user-error";
import type { LocalOptions } from "../stack/local/code";
import { stateBackup } from "../surgery/execute/journal";
import { applyPlanFile } from "../surgery/local/apply";
import { DataFolder } from "../surgery/local/data-folder";
import { makePlanFile, optionsOf, readPlanFile } from "../surgery/local/plan-file";
import { openLocalStack } from "../stack/local/open";
import { planSurgery, planUndo } from "../surgery/plan/planner";
import { describeAlsoManaged, destroyedBy, MAX_TARGETS, type Plan, type SurgeryRequest } from "../surgery/plan/schema";
import { describeShared, formatPlan, printable } from "../surgery/plan/text";
import { checkPolicy } from "../surgery/policy/check";
import type { Stack } from "../stack/types";
import type { PlanFlags } from "./surgery";

const data = new DataFolder();

export function runPlan(dir: string, options: LocalOptions, request: SurgeryRequest, flags: PlanFlags): Promise<void> {
  const mayLeaveOut = request.targets.length > 1;
  if (mayLeaveOut && request.kind !== "adopt") throw new UserError(`To ${request.kind}, name one resource.`);
  if (request.targets.length > MAX_TARGETS) throw new UserError(`Adopt at most ${MAX_TARGETS} resources at a time.`);
  return writePlan(dir, options, flags, (stack) =>
    planSurgery({ ...stack, isQuick: flags.quick }, request, data.vault, undefined, { mayLeaveOut }),
  );
}

export async function runUndo(path: string, out: string): Promise<void> {
  const file = await readPlanFile(path);
  await writePlan(file.dir, await optionsOf(file, data), { out }, (stack) => planUndo(stack, file.plan, data.vault));
}

export async function runApply(path: string, lockTimeoutSeconds: number): Promise<void> {
  const file = await readPlanFile(path);
  const stop = new AbortController();
  const onSignal = (name: NodeJS.Signals) => {
    if (stop.signal.aborted) return void process.off(name, onSignal).kill(process.pid, name);
    console.error("Stopping after this step. Interrupt again to stop at once.");
    stop.abort();
  };
  // Not `once`: with no handler left, the one that ends our child processes would end us too.
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  const outcome = await applyPlanFile(file, {
    data,
    lockTimeoutMs: lockTimeoutSeconds * 1000,
    signal: stop.signal,
    onProgress: (message) => console.error(printable(message)),
    describeBug: (error) => (console.error(traceOf(error)), "Suture met the unexpected error above."),
  });
  if (outcome.status !== "succeeded") throw new UserError(printable(outcome.message));
  console.log(
    printable(
      `${outcome.repeated ? "This plan was applied earlier, so nothing was done now. " : ""}${outcome.message}`,
    ),
  );
  if (outcome.changeRequestUrl) console.log(printable(outcome.changeRequestUrl));
}

export async function runBackup(path: string): Promise<void> {
  const backup = await stateBackup(data.vault, (await readPlanFile(path)).plan.id);
  if (!backup)
    throw new UserError(`${data.path} has no state backup for this plan: it wrote no state here.`, "not-found");
  process.stdout.write(backup);
}

async function writePlan(dir: string, options: LocalOptions, flags: PlanFlags, make: (stack: Stack) => Promise<Plan>) {
  const stack = await openLocalStack(dir, options);
  try {
    const plan = await make(stack);
    const { blockers, warnings } = await checkPolicy(plan, stack);
    console.log(formatPlan(plan, warnings));
    if (blockers.length > 0) throw new UserError(printable(`Blocked by policy. ${blockers.join(" ")}`));
    if (plan.shared.length > 0 && !flags.allowShared) {
      const named = plan.shared.slice(0, 3).map(describeShared);
      const others = [...named, ...(plan.shared.length > named.length ? ["the others above"] : [])].join("; ");
      throw new UserError(
        printable(`The edit is shared, and would also change ${others}. Pass --allow-shared to go on.`),
      );
    }
    if (plan.alsoManaged && !flags.allowShared) {
      const advice = "Excise it from one of the states, or pass --allow-shared to go on.";
      throw new UserError(printable(`${describeAlsoManaged(plan).join(" ")} ${advice}`));
    }
    const untyped = destroyedBy(plan).find((address) => !flags.confirm?.includes(address));
    if (untyped) throw new UserError(`The plan destroys ${untyped}. To go on, pass --confirm with that address.`);
    await save(flags.out, await makePlanFile(plan, dir, { ...options, workspace: stack.workspace }, data));
    console.log(`\nTo run it: suture surgery apply ${flags.out}`);
  } finally {
    stack.close();
  }
}

async function save(path: string, file: object): Promise<void> {
  const existing = await readFile(path, "utf8").catch(() => "");
  if (/\.(tf|tofu|tfvars|tfstate)$/.test(path) && existing !== "") {
    throw new UserError(`${path} is one of Terraform's files. Give --out another name.`);
  }
  await writeFile(path, `${JSON.stringify(file, null, 2)}\n`).catch((cause: NodeJS.ErrnoException) => {
    throw new UserError(
      `Cannot write the plan to ${path} (${cause.code}). Check the folder that --out names.`,
      "invalid",
      { cause },
    );
  });
}
