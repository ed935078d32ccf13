import { Argument, type Command, Option } from "commander";
import type { CiSystem } from "../pipeline/types";

export interface AuditFlags {
  json?: boolean;
  sarif?: boolean;
  base?: string;
  readState?: boolean;
}

export interface InitFlags {
  branch?: string;
  terraformVersion?: string;
  sutureSource?: string;
  print?: boolean;
}

export function addPipelineCommand(program: Command): void {
  const pipeline = program
    .command("pipeline")
    .description("Audit how a repository delivers Terraform. Exits with 0 when clean, 2 on findings, 1 on a failure.")
    .argument("[repo]", "the repository's folder", ".")
    .addOption(new Option("--json", "print the report as JSON").conflicts("sarif"))
    .option("--sarif", "print the findings as SARIF")
    .option("--base <ref>", "also show how the lock files have changed since this branch or commit")
    .option("--read-state", "read remote states, for the version that last wrote each")
    .action(async (repo: string, flags: AuditFlags) => {
      const { runAudit } = await import("./run-pipeline");
      process.exitCode = await runAudit(repo, flags);
    });
  pipeline
    .command("init")
    .description("Write a pipeline that applies only a reviewed plan. It never overwrites a file.")
    .addArgument(new Argument("<system>", "the CI system").choices(["github", "gitlab"]))
    .argument("[repo]", "the repository's folder", ".")
    .option("--branch <name>", "the branch that applies (default: the repository's default branch)")
    .option("--terraform-version <version>", "the exact version (default: the version file's, or the local binary's)")
    .option("--suture-source <source>", "adds drift and review jobs that run Suture from this git URL#commit or .tgz")
    .option("--print", "print the files instead of writing them")
    .action(async (system: CiSystem, repo: string, flags: InitFlags) => {
      const { runInit } = await import("./run-pipeline");
      await runInit(system, repo, flags);
    });
}
