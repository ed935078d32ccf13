import type { Command } from "commander";
import type { LocalOptions } from "../stack/local/code";

/** Adds the flags of every command that takes a DIR, and returns a function that reads them after parsing. */
export function addStackFlags(command: Command): () => LocalOptions {
  // One list for both flags, because the later of the two wins, as in Terraform.
  const variables: NonNullable<LocalOptions["variables"]> = [];
  const backendConfig: string[] = [];
  const allowedProviders: string[] = [];
  command
    .option("--workspace <name>", "the workspace (default: TF_WORKSPACE, or the folder's selected one)")
    .option("--var <name=value>", "set a variable; repeatable", (assignment) => variables.push({ assignment }))
    .option("--var-file <file>", "read variables from a file; repeatable", (file) => variables.push({ file }))
    .option("--backend-config <file or key=value>", "complete the backend block; repeatable", (entry) =>
      backendConfig.push(entry),
    )
    .option("--inputs-complete", "trust root variables' defaults even where the state disagrees")
    .option("--allow-provider <source>", "let this provider run, such as hashicorp/vault; repeatable", (source) =>
      allowedProviders.push(source),
    )
    .option("--read-secrets", "also compare the types whose read returns a secret");
  return () => {
    const { workspace, inputsComplete, readSecrets } = command.opts<LocalOptions>();
    return { workspace, variables, backendConfig, inputsComplete, allowedProviders, readSecrets };
  };
}
