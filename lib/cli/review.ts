import { type Command, Option } from "commander";
import { addStackFlags } from "./stack-flags";

export interface ReviewFlags {
  base: string;
  json?: boolean;
  format: "text" | "json" | "markdown";
  hideValues?: boolean;
  quick?: boolean;
  who?: boolean;
}

export function addReviewCommand(program: Command): void {
  const command = program
    .command("review")
    .description("List the live changes that an apply of this branch would undo. Exits with 2 if any, 1 on a failure.")
    .argument("[repo]", "the branch's checkout, or a folder of it to review only the roots in there", ".")
    .requiredOption("--base <ref>", "the branch that it will be merged into, such as origin/main")
    .addOption(new Option("--json", "print the review as JSON").conflicts("format"))
    .addOption(new Option("--format <format>", "how to print it").choices(["text", "json", "markdown"]).default("text"))
    .option("--hide-values", "leave values and people out of the Markdown, for a public repository")
    .option("--who", "ask CloudTrail who made each change")
    .option("--quick", "run no provider, and compare only the main fields of common types");
  const stackOptions = addStackFlags(command);
  command.action(async (repo: string, flags: ReviewFlags) => {
    const { runReview } = await import("./run-review");
    process.exitCode = await runReview(repo, stackOptions(), flags);
  });
}
