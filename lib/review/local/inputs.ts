/**
 * A root's inputs on this machine. The working folder is the branch's checkout, so a file there is trusted only if the
 * branch did not put it there.
 */
import { existsSync, readFileSync } from "node:fs";
import { join, posix, relative, resolve, sep } from "node:path";
import { UserError } from "../../base/user-error";
import { isWithin } from "../../code/hcl/eval/expressions/host";
import { automaticVariableFiles } from "../../code/hcl/eval/variables/inputs";
import type { VariableSource } from "../../code/hcl/types";
import { LOCK_FILE } from "../../code/lock-file";
import { readText, type SourceTree, withFiles } from "../../git/source-tree";
import { dataFolder, findFlagFile, loadLocalCode, type LocalOptions } from "../../stack/local/code";
import type { StackCode } from "../../stack/types";
import type { Branch } from "../branch";

export interface Checkout {
  branch: Branch;
  /** The working folder. */
  working: SourceTree;
  /** The commit that is checked out. */
  head: SourceTree;
}

function pathInTree({ working }: Checkout, file: string): string {
  return relative(working.folder!, file).split(sep).join("/") || ".";
}

/** Whether the branch's commit has the file, or a symlink on the way to it. */
function isCommitted({ head, branch }: Checkout, path: string): boolean {
  return !!head.realPath(path) || branch.changed.some((changed) => isWithin(changed, path));
}

/** The base's version of a file that a flag names, or else the one on this machine. */
export function trustedFile(
  checkout: Checkout,
  flag: string,
  name: string,
  folder: string,
): Extract<VariableSource, { kind: "file" | "text" }> {
  const paths = [resolve(name), resolve(folder, name)].map((file) => pathInTree(checkout, file));
  const path = paths.find((each) => checkout.branch.base.read(each));
  if (path) return { kind: "file", path };
  const file = findFlagFile(flag, name, folder);
  if (isCommitted(checkout, pathInTree(checkout, file)))
    throw new UserError(`${flag} ${name}: only the branch has this file. Name one that the base has.`, "forbidden");
  return { kind: "text", label: name, text: readFileSync(file, "utf8") };
}

/** The base's code, with the lock file and variable files that git ignores. */
export async function baseCode(
  checkout: Checkout,
  dir: string,
  path: string,
  options: LocalOptions,
): Promise<StackCode> {
  const { branch, working } = checkout;
  const isIgnored = (file: string): boolean =>
    !!working.realPath(file) && !branch.base.realPath(file) && !isCommitted(checkout, file);
  const lock = posix.join(dir, LOCK_FILE);
  const tree = isIgnored(lock) ? withFiles(branch.base, { [lock]: readText(working, lock)! }) : branch.base;
  const ignored = automaticVariableFiles(working, dir).filter(isIgnored);
  const variables = [...ignored.map((file) => ({ file: join(working.folder!, file) })), ...(options.variables ?? [])];
  const code = await loadLocalCode({ tree, dir, path }, { ...options, variables }, (flag, name) =>
    trustedFile(checkout, flag, name, path),
  );
  // The installer refuses providers from the checkout, and a local state lies there.
  return { ...code, configuration: { ...code.configuration, tree: { ...tree, folder: working.folder } } };
}

/** Terraform's notes in a root's folder say where its state is, and a state says where its resources are. */
export function refuseCommittedNotes(checkout: Checkout, path: string): void {
  const { branch, working } = checkout;
  const [dir, notes] = [pathInTree(checkout, path), pathInTree(checkout, dataFolder(path))];
  const isState = (changed: string): boolean => isWithin(dir, changed) && changed.endsWith(".tfstate");
  const isLink = (changed: string): boolean =>
    isWithin(changed, notes) && !working.submodules?.some((it) => it.path === changed);
  const planted = branch.changed.find(
    (changed) =>
      (isWithin(notes, changed) || isState(changed) || isLink(changed)) && existsSync(join(working.folder!, changed)),
  );
  if (planted)
    throw new UserError(`The branch commits ${planted}, which could choose the state. Remove it.`, "forbidden");
}
