import type { Command } from "commander";
import { addStackFlags } from "./stack-flags";

export interface ScanFlags {
  json?: boolean;
  unmanaged?: boolean;
  who?: boolean;
}

export function addScanCommand(program: Command): void {
  const command = program
    .command("scan")
    .description("Compare a stack's code, state and cloud. Exits with 0 when clean, 2 on drift, 1 on a failure.")
    .argument("<dir>", "the root module or Terragrunt unit")
    .option("--unmanaged", "also list what is in the account and in no state of the stack's backend")
    .option("--who", "ask CloudTrail who made each change")
    .option("--json", "print the report as JSON");
  const stackOptions = addStackFlags(command);
  command.action(async (dir: string, flags: ScanFlags) => {
    const { runScan } = await import("./run-scan");
    process.exitCode = await runScan(dir, stackOptions(), flags);
  });
}
