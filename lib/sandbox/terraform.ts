import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sealedEnvironment } from "./environment";
import { type Environment, type Finished, run, runOrThrow } from "./processes";
import { requireProgram } from "./tools";

export interface Terraform {
  /** Any subcommand; resolves whatever the exit code. */
  run(args: string[], input?: string): Promise<Finished>;
  /** Any subcommand; resolves to stdout and rejects on failure. */
  exec(...args: string[]): Promise<string>;
  init(...args: string[]): Promise<string>;
  apply(...args: string[]): Promise<string>;
  /** Plans, and resolves to the parsed output of `show -json`. */
  plan(...args: string[]): Promise<unknown>;
}

export interface TerraformOptions {
  binary?: "terraform" | "tofu";
  /** Laid over the sealed environment; usually an emulator's `env`. */
  env?: Environment;
}

/** Real Terraform or OpenTofu in `folder`, with local providers and none of the caller's credentials. */
export function terraformIn(folder: string, { binary = "terraform", env }: TerraformOptions = {}): Terraform {
  const program = requireProgram(binary);
  const options = { cwd: folder, env: { ...sealedEnvironment(), ...env } };
  const exec = (...args: string[]): Promise<string> => runOrThrow(program, args, options);
  return {
    run: (args, input) => run(program, args, { ...options, input }),
    exec,
    init: (...args) => exec("init", "-no-color", ...args),
    apply: (...args) => exec("apply", "-no-color", "-auto-approve", "-parallelism=30", ...args),
    async plan(...args) {
      const file = join(tmpdir(), `suture-${randomUUID()}.tfplan`);
      try {
        await exec("plan", "-no-color", `-out=${file}`, ...args);
        return JSON.parse(await exec("show", "-json", file));
      } finally {
        await rm(file, { force: true });
      }
    },
  };
}
