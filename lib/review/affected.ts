/** Which roots a branch affects. It reads only git's trees: no state, no cloud and no remote module. */
import { posix } from "node:path";
import { isUserError } from "../base/user-error";
import { isCodeFile, parseTreeFile } from "../code/hcl/config/module";
import { isWithin } from "../code/hcl/eval/expressions/host";
import type { Configuration, VariableSource } from "../code/hcl/types";
import { loadConfiguration } from "../code/load";
import { LOCK_FILE } from "../code/lock-file";
import { findRoots } from "../code/roots";
import type { SourceTree } from "../git/source-tree";
import type { Branch } from "./branch";
import { definesRoot, folderOnBranch, holdsCode } from "./branch-code";
import { type FileCall, fileCallsIn } from "./file-calls";
import { CODE_OR_VARIABLES, reachOf } from "./reach";
import { type Reads, withReads } from "./reads";

/** A root module or Terragrunt unit, by its folder in the base. */
export interface Root {
  dir: string;
  workspace?: string;
  variables?: VariableSource[];
}

const VARIABLE_FILE = /\.tfvars(\.json)?$/;
const AUTOMATIC_FILE = /^terraform\.tfvars(\.json)?$|\.auto\.tfvars(\.json)?$/;
const PROSE = /\.(md|rst|adoc)$|(^|\/)(LICENSE|CODEOWNERS|\.git\w+)$/;

/** Those of `roots` whose code, variables or data files are among the `changed` paths. */
export async function affectedAmong<T extends Root>(
  { base, changed }: Pick<Branch, "base" | "changed">,
  roots: T[],
): Promise<T[]> {
  if (changed.length === 0) return [];
  const isNear = await nearness(base, changed);
  const affected: T[] = [];
  for (const root of roots.filter(isNear)) if (await isAffected(base, changed, root)) affected.push(root);
  return affected;
}

/** The folders of the base's roots that a branch affects, and of those that it adds. One that it moves is not new. */
export async function affectedRoots(
  branch: Branch,
  rootOf: (dir: string) => Root = (dir) => ({ dir }),
): Promise<{ existing: string[]; added: string[] }> {
  const { base, merged, changed } = branch;
  const existing: string[] = [];
  for (const dir of await rootsNear(base, changed, rootOf))
    if (await isAffected(base, changed, rootOf(dir))) existing.push(dir);

  const moved = new Set(existing.map((dir) => folderOnBranch(branch, dir)));
  const fresh = changed
    .filter((path) => definesRoot(posix.basename(path)))
    .map((path) => posix.dirname(path))
    .filter((dir) => !moved.has(dir) && !holdsCode(base, dir));
  const added = (await rootsNear(merged, fresh, (dir) => ({ dir }))).filter((dir) => fresh.includes(dir));
  return { existing, added };
}

async function nearness(tree: SourceTree, changed: string[]): Promise<(root: Root) => boolean> {
  await tree.preload((await tree.files()).filter((path) => CODE_OR_VARIABLES.test(path)));
  const mayReach = reachOf(tree, changed);
  return ({ dir, variables = [] }) => variables.some(mayNameFile) || mayReach(posix.join(dir, "."));
}

function mayNameFile(source: VariableSource): boolean {
  if (source.kind !== "environment") return source.kind === "file" || JSON.stringify(source).includes("../");
  return Object.keys(source.env).some((name) => name.startsWith("TF_VAR_") && source.env[name]?.includes("../"));
}

/** Whatever calls a folder that is near is near too, so leaving the others out makes no module look like a root. */
async function rootsNear(tree: SourceTree, changed: string[], rootOf: (dir: string) => Root): Promise<string[]> {
  if (changed.length === 0) return [];
  const isNear = await nearness(tree, changed);
  const files = (await tree.files()).filter((path) => CODE_OR_VARIABLES.test(path));
  const folders = new Set([...new Set(files.map((path) => posix.dirname(path)))].filter((dir) => isNear(rootOf(dir))));
  const roots = await findRoots({
    ...tree,
    files: async () => files.filter((path) => folders.has(posix.dirname(path))),
  });
  return roots.map(({ dir }) => dir);
}

/** Code that consults none of the changed paths in the base does just the same on the branch. */
async function isAffected(base: SourceTree, changed: string[], root: Root): Promise<boolean> {
  const { tree, reads } = withReads(base);
  const dir = posix.join(root.dir, ".");
  const isTouched = (): boolean => changed.some((path) => wasRead(reads, path));
  const files = root.variables?.flatMap((source) => (source.kind === "file" ? [source.path] : [])) ?? [];
  for (const path of [...files, posix.join(dir, LOCK_FILE)]) tree.realPath(path);
  // Unless we are told which it uses, any variable file of its folder may be the one that its pipeline names.
  if (files.length === 0 && changed.some((path) => VARIABLE_FILE.test(path) && ownerOf(base, path) === dir))
    return true;
  try {
    const configuration = await loadConfiguration(tree, dir, { variables: root.variables });
    if (isTouched()) return true;
    const calls = callsOf(base, configuration, reads).filter((call) => changed.some((path) => fits(call, path)));
    if (calls.some(({ kind }) => kind === "fixed")) return true;
    if (calls.length === 0 && configuration.kind === "terraform") return false;

    const before = new Set(reads.paths);
    const evaluation = await configuration.evaluate(root);
    if (calls.length > 0) evaluation.knowledge();
    // A path that evaluation could not work out may be any that fits.
    const evaluated = [...reads.paths].filter((path) => !before.has(path));
    const mayRead = (call: FileCall, path: string): boolean =>
      fits(call, path) && (call.isAnchored || reads.folders.has(ownerOf(base, path)));
    const isUnresolved = ({ pattern }: FileCall): boolean => !evaluated.some((path) => pattern.test(path));
    return isTouched() || calls.filter(isUnresolved).some((call) => changed.some((path) => mayRead(call, path)));
  } catch (error) {
    if (!isUserError(error)) throw error;
    return isTouched() || changed.some((path) => ownerOf(base, path) === dir && !PROSE.test(path));
  }
}

function wasRead({ paths, folders }: Reads, path: string): boolean {
  const name = posix.basename(path);
  if (paths.has(path) || folders.has(path)) return true;
  if (folders.has(posix.dirname(path)) && (definesRoot(name) || AUTOMATIC_FILE.test(name))) return true;
  // A changed path that has others under it is a submodule, or a symlink to a folder.
  for (const read of paths) if (read.startsWith(path) && isWithin(path, read)) return true;
  return false;
}

function fits({ pattern, kind }: FileCall, path: string): boolean {
  return pattern.test(path) && (kind !== "open" || !(PROSE.test(path) || definesRoot(posix.basename(path))));
}

function callsOf(tree: SourceTree, { dir, kind }: Configuration, { folders }: Reads): FileCall[] {
  return [...folders].flatMap((module) =>
    tree
      .list(module)
      .filter(({ name, type }) => type === "file" && isCodeFile(name))
      .flatMap(({ name }) => {
        const parsed = parseTreeFile(tree, posix.join(module, name));
        // Terragrunt runs in a copy of the module's folder, with the unit's files laid over it.
        const starts =
          kind === "terraform" ? [{ root: dir, module }] : [module, dir].map((it) => ({ root: it, module: it }));
        return starts.flatMap((start) => fileCallsIn(parsed, start));
      }),
  );
}

/** The nearest folder above a path that holds code. */
function ownerOf(tree: SourceTree, path: string): string {
  const dir = posix.dirname(path);
  return dir === "." || holdsCode(tree, dir) ? dir : ownerOf(tree, dir);
}
