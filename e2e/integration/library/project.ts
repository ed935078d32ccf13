import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../../lib/base/package-root";
import { run, sealedEnvironment, tempRepository } from "../../support";

export const MANUAL = readFileSync(join(packageRoot(), "docs", "library.md"), "utf8");

/** The manual's TypeScript blocks, by the file name in each one's first line. */
export const EXAMPLES: Record<string, string> = Object.fromEntries(
  Array.from(MANUAL.matchAll(/```ts\n(\/\/ (\S+)\n[^]*?)```/g), ([, text, name]) => [name, text]),
);

/** A user's repository, with the built package installed. */
export async function projectWith(files: Record<string, string>) {
  const repository = await tempRepository({
    "package.json": '{ "type": "module" }',
    ".gitignore": "node_modules\n",
    ...files,
  });
  mkdirSync(join(repository.path, "node_modules"));
  symlinkSync(packageRoot(), join(repository.path, "node_modules", "suture-drift"));
  return repository;
}

export function runNode(args: string[], cwd: string, env: Record<string, string | undefined> = {}) {
  return run(process.execPath, args, { cwd, env: { ...sealedEnvironment(), ...env } });
}
