import type { Command } from "commander";

export function addCoverageCommand(program: Command): void {
  program
    .command("coverage")
    .description("list the types, fields and permissions of a quick scan, and the parts that every scan looks for")
    .argument("[word]", "only the types with this in their name, such as aws_s3 or digitalocean")
    .action(async (word?: string) => {
      const { describeCoverage } = await import("../clouds/coverage");
      console.log(describeCoverage(word));
    });
}
