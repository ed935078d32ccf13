/** Scans many folders in one run. One that fails does not stop the others. */
import { realpathSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import pLimit from "p-limit";
import picomatch from "picomatch";
import { isUserError, UserError } from "../base/user-error";
import { findRoots } from "../code/roots";
import { openFolder } from "../git/folder-tree";
import { plain } from "../report/text";
import type { LocalOptions } from "../stack/local/code";
import { type LocalStack, openLocalStack } from "../stack/local/open";
import type { Shared } from "../stack/local/shared";
import type { ScanFlags } from "./scan";
import { INTERRUPTED, isProgram, type Scanned, scanFolder } from "./scan-subject";

export interface FailedScan {
  stackName: string;
  error: string;
}

/** So many states are held in memory at once. */
const BATCH = 20;

const entryAt = (path: string) => statSync(path, { throwIfNoEntry: false });

export function isPattern(path: string): boolean {
  return picomatch.scan(path).isGlob && !entryAt(path);
}

async function rootsMatching(pattern: string): Promise<string[]> {
  const { base, glob } = picomatch.scan(pattern.replace(/\/+$/, ""));
  const { tree, dir } = await openFolder(base || ".");
  const matches = picomatch(glob);
  const found = (await findRoots(tree))
    .map((root) => posix.relative(dir, root.dir))
    .filter((path) => (path === "" ? glob === "**" : !/^\.\.(\/|$)/.test(path) && matches(path)));
  if (found.length === 0) throw new UserError(`No root module or Terragrunt unit matches ${pattern}.`, "not-found");
  return found.map((path) => join(base, path));
}

/** Each folder once. Files are left out, since a shell's `envs/*` gives those too. */
export async function foldersOf(paths: string[]): Promise<string[]> {
  const folders = new Map<string, string>();
  for (const given of paths) {
    if (await isProgram(given)) throw new UserError(`Scan the TypeScript stack ${given} in a run of its own.`);
    for (const path of isPattern(given) ? await rootsMatching(given) : [given]) {
      if (!entryAt(path)?.isFile()) folders.set(entryAt(path) ? realpathSync(path) : path, path);
    }
  }
  if (folders.size === 0) throw new UserError("None of these is a folder. Name the folders of root modules.");
  return [...folders.values()];
}

export async function* scanFolders(
  folders: string[],
  options: LocalOptions,
  flags: ScanFlags,
  shared: Shared,
): AsyncGenerator<Scanned | FailedScan> {
  const failure = (stackName: string) => (error: unknown) => {
    if (!isUserError(error) || error.message === INTERRUPTED) throw error;
    return { stackName, error: error.message };
  };
  const open = async (folder: string): Promise<LocalStack> => {
    const stack = await openLocalStack(folder, options, { shared });
    if (!flags.deep) await stack.snapshot().catch(() => {});
    return stack;
  };
  const scan = async (stack: LocalStack | FailedScan): Promise<Scanned | FailedScan> => {
    if ("error" in stack) return stack;
    const onProgress = (message: string): void => console.error(`${plain(stack.name)}: ${message}`);
    return scanFolder(stack, flags, onProgress).catch(failure(stack.name));
  };
  const turn = pLimit(flags.quick ? BATCH : 4);
  for (let from = 0; from < folders.length; from += BATCH) {
    // A listing serves only the scans that read their state before it began, so the states come first.
    const batch = folders.slice(from, from + BATCH);
    const stacks = await Promise.all(batch.map((folder) => open(folder).catch(failure(folder))));
    // Each Terraform run takes most of a gigabyte.
    if (flags.deep) for (const stack of stacks) yield await scan(stack);
    else yield* await turn.map(stacks, scan);
  }
}
