import type { Command } from "commander";
import { addStackFlags } from "./stack-flags";

export function addLocateCommand(program: Command): void {
  const command = program
    .command("locate")
    .description("trace a field to the line and commit that supply its value; reads no state and no cloud")
    .argument("<dir>", "a root module or Terragrunt unit")
    .argument("<address>", `one instance, such as 'module.web["eu"].aws_instance.this'`)
    .argument("<field>", "such as instance_type, tags.Team or root_block_device[0].volume_size")
    .option("--json", "print JSON");
  const stackOptions = addStackFlags(command);
  command.action(async (dir: string, address: string, field: string, { json }: { json?: boolean }) => {
    const { runLocate } = await import("./run-locate");
    await runLocate(dir, address, field, { ...stackOptions(), json });
  });
}
