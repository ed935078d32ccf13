import { type Command, InvalidArgumentError, Option } from "commander";
import { SEVERITIES, type Severity } from "../report/severity";
import { addStackFlags } from "./stack-flags";

const FORMATS = ["text", "json", "markdown", "sarif"] as const;

export interface ScanFlags {
  format: (typeof FORMATS)[number];
  json?: boolean;
  failOn?: Severity;
  unmanaged?: boolean;
  who?: boolean;
  quick?: boolean;
  deep?: boolean;
  failOnUnchecked?: boolean;
  binary?: "terraform" | "tofu";
  /** Seconds. */
  timeout?: number;
  plan?: string;
  push?: string | true;
  name?: string;
}

const MAX_TIMEOUT_SECONDS = 86_400;

function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= MAX_TIMEOUT_SECONDS) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds, up to ${MAX_TIMEOUT_SECONDS}.`);
}

export function addScanCommand(program: Command): void {
  const command = program
    .command("scan")
    .description("Compare a stack's code, state and cloud. Exits with 0 when clean, 2 on drift, 1 on a failure.")
    .argument("<dir...>", "root modules, Terragrunt units or patterns such as 'envs/*'; or one TypeScript stack file")
    .addOption(new Option("--format <format>", "how to print the report").choices(FORMATS).default("text"))
    .option("--json", "the same as --format json")
    .addOption(
      new Option("--fail-on <severity>", "exit with 2 only for findings at least this severe").choices(SEVERITIES),
    )
    .option("--unmanaged", "also list what is in the account and in no state of the stack's backend")
    .option("--who", "ask CloudTrail who made each change")
    .addOption(
      new Option("--quick", "run no provider, and compare only the main fields of common types").conflicts([
        "deep",
        "binary",
        "plan",
      ]),
    )
    .option("--deep", "let terraform or tofu plan, which reads data sources afresh and runs the folder's code")
    .option("--fail-on-unchecked", "exit with 1 if any resource was not checked")
    .addOption(
      new Option("--binary <name>", "the binary of a deep scan").choices(["terraform", "tofu"]).implies({ deep: true }),
    )
    .option("--timeout <seconds>", "stop a deep scan after this long (default: 1800)", seconds)
    .addOption(
      new Option("--plan <file>", "read `show -json` of a saved plan, and neither state nor cloud").conflicts([
        "deep",
        "binary",
        "unmanaged",
        "who",
      ]),
    )
    .option("--push [url]", "send the report to a Suture server (default: SUTURE_URL), with the token in SUTURE_TOKEN")
    .option("--name <name>", "the stack's name in the report (default: its folder in the repository)");
  const stackOptions = addStackFlags(command);
  command.action(async (dirs: string[], flags: ScanFlags) => {
    const { runScan } = await import("./run-scan");
    process.exitCode = await runScan(dirs, stackOptions(), flags);
    // A stack's own program may have left a timer or a connection open.
    process.stdout.write("", () => process.exit());
  });
}
