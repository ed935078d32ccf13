import { Argument, InvalidArgumentError, Option, type Command } from "commander";
import type { SurgeryKind } from "../surgery/plan/schema";
import { addStackFlags } from "./stack-flags";

export interface PlanFlags {
  field?: string[];
  allowShared?: boolean;
  quick?: boolean;
  deep?: boolean;
  confirm?: string[];
  out: string;
}

const work = () => import("./run-surgery");
const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export function addSurgeryCommands(program: Command): void {
  const surgery = program.command("surgery").description("Plan a repair, read it, and apply exactly that plan.");

  const plan = surgery
    .command("plan")
    .description("Work out a repair and write its plan. Changes nothing.")
    .argument("<dir>", "the root module or Terragrunt unit")
    .addArgument(new Argument("<kind>", "the remedy").choices(["revert", "accept", "excise", "adopt"]))
    .argument("<target>", "one instance's address, or a CRN")
    .argument("[more...]", "more CRNs, to adopt on the same branch")
    .option("--field <name>", "repair only this field; repeatable", collect)
    .option("--allow-shared", "go on although it changes other instances, or what another state manages too")
    .addOption(
      new Option("--quick", "run no provider, and repair only the main fields of common types").conflicts("deep"),
    )
    .option("--deep", "revert through a saved Terraform plan, which runs the folder's code")
    .option("--confirm <address>", "an address that the saved plan may destroy or replace; repeatable", collect)
    .requiredOption("--out <file>", "where to write the plan");
  const stackOptions = addStackFlags(plan);
  plan.action(async (dir: string, kind: SurgeryKind, target: string, more: string[], flags: PlanFlags) =>
    (await work()).runPlan(
      dir,
      stackOptions(),
      { kind, targets: [target, ...more].map((target) => ({ target, fields: flags.field })), deep: flags.deep },
      flags,
    ),
  );

  surgery
    .command("apply")
    .description("Run a plan, with no prompt. After a crash, run it again to settle it.")
    .argument("<file>", "the plan")
    .option("--lock-timeout <seconds>", "how long to wait for the state's lock", seconds, 60)
    .action(async (file: string, flags: { lockTimeout: number }) => (await work()).runApply(file, flags.lockTimeout));

  surgery
    .command("undo")
    .description("Write a plan that undoes an applied revert or excision.")
    .argument("<file>", "the plan that was applied")
    .requiredOption("--out <file>", "where to write the new plan")
    .action(async (file: string, flags: { out: string }) => (await work()).runUndo(file, flags.out));

  surgery
    .command("backup")
    .description("Print the state as it was before a plan was applied. It holds secrets.")
    .argument("<file>", "the plan that was applied")
    .action(async (file: string) => (await work()).runBackup(file));
}

function seconds(text: string): number {
  if (!/^\d{1,5}s?$/.test(text)) throw new InvalidArgumentError("Give a whole number of seconds.");
  return parseInt(text);
}
