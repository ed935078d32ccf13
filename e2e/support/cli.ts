import { join } from "node:path";
import { packageRoot } from "../../lib/base/package-root";
import { sealedEnvironment } from "../../lib/sandbox/environment";
import { run, type RunOptions } from "../../lib/sandbox/processes";

export const SUTURE_BIN = join(packageRoot(), "bin", "suture.js");

/** Runs the built command. `env` is laid over an environment that holds none of the caller's credentials. */
export function suture(args: string[], options: RunOptions = {}) {
  return run(process.execPath, [SUTURE_BIN, ...args], { ...options, env: { ...sealedEnvironment(), ...options.env } });
}
