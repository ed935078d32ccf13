import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { isUserError, UserError } from "../base/user-error";
import { Repository } from "./repository";
import { git, GitError, gitIfAble } from "./run";
import { byName, checkFileSize, GENERATED_FOLDERS } from "./source-tree";
import type { SourceTree, Submodule, SubmoduleOpener, TreeEntry } from "./source-tree";
import { declaredSubmodules, resolveSubmoduleUrl } from "./submodules";

/**
 * Opens a working folder with its uncommitted edits. The tree's root is the git root, and `dir` is the folder's
 * path in it. Outside git the root is the folder itself, and paths may climb out of it to reach `../modules`.
 */
export async function openFolder(path: string): Promise<{ tree: SourceTree; dir: string }> {
  const folder = orAbsent(() => realpathSync(resolve(path)));
  if (!folder || !statSync(folder).isDirectory()) {
    throw new UserError(`${path} is not a folder. Name the folder that holds the root module.`, "not-found");
  }
  const found = await findRepository(folder);
  if (!found) return { tree: folderTree(folder), dir: "." };
  const tree = await withCheckedOut(folderTree(found.root, { ...found, confined: true }));
  return { tree, dir: treePath(found.root, folder) };
}

/** A working folder holds its submodules' files already. This notes whose they are, and which are not there. */
async function withCheckedOut(tree: SourceTree): Promise<SourceTree> {
  const declared = await declaredSubmodules(tree);
  if (declared.size === 0) return tree;
  const origin = await tree.repository!.originUrl();
  const find = async ([path, given]: [string, string]): Promise<Submodule[]> => {
    const url = resolveSubmoduleUrl(given, origin);
    if (!tree.realPath(`${path}/.git`)) {
      const problem = `the git submodule ${path} is not checked out. Run "git submodule update --init --recursive"`;
      return tree.list(path).length > 0 ? [] : [{ path, url, problem }];
    }
    if (tree.realPath(path) !== path || path === ".") return [];
    const { tree: inner, dir } = await openFolder(join(tree.folder!, path));
    if (dir !== ".") return [];
    const nested = (inner.submodules ?? []).map((each) => ({ ...each, path: `${path}/${each.path}` }));
    return [{ path, url: (await inner.repository?.originUrl()) ?? url, tree: inner }, ...nested];
  };
  const submodules = (await Promise.all([...declared].map(find))).flat();
  const open: SubmoduleOpener = async ({ path }) => {
    const repository = submodules.find((each) => each.path === path)?.tree?.repository;
    if (!repository) throw new UserError("it is not checked out");
    return repository;
  };
  return { ...tree, submodules, submoduleSource: { url: origin, open } };
}

async function findRepository(cwd: string) {
  try {
    const [answer, commit] = await Promise.all([
      git(["rev-parse", "--show-toplevel", "--absolute-git-dir"], { cwd }),
      gitIfAble(["rev-parse", "--verify", "--quiet", "HEAD"], { cwd }),
    ]);
    const [root = "", gitDir = ""] = answer.split("\n");
    return { root: realpathSync(root), repository: new Repository(gitDir), commit };
  } catch (error) {
    // With no repository, or no git, lines are still found; they only lack commits.
    if (error instanceof GitError || isUserError(error)) return undefined;
    throw error;
  }
}

type FolderOptions = Pick<SourceTree, "repository" | "commit"> & { confined?: boolean };

/** `root` is a real path. */
export function folderTree(root: string, { repository, commit, confined }: FolderOptions = {}): SourceTree {
  function realPath(path: string): string | undefined {
    const real = isAbsolute(path) ? undefined : orAbsent(() => realpathSync.native(join(root, path)));
    const inside = real && treePath(root, real);
    return confined && inside?.split("/")[0] === ".." ? undefined : inside;
  }

  function list(dir: string): TreeEntry[] {
    const real = realPath(dir);
    const entries = real && orAbsent(() => readdirSync(join(root, real), { withFileTypes: true }));
    return (entries || [])
      .flatMap((entry): TreeEntry[] => {
        const path = `${real}/${entry.name}`;
        const target = entry.isSymbolicLink() ? realPath(path) && statSync(join(root, path)) : entry;
        if (!target || !(target.isFile() || target.isDirectory())) return [];
        return [{ name: entry.name, type: target.isFile() ? "file" : "directory" }];
      })
      .sort(byName);
  }

  function walk(dir: string): string[] {
    return list(dir).flatMap(({ name, type }) => {
      const path = posix.join(dir, name);
      if (GENERATED_FOLDERS.has(name)) return [];
      if (type === "file") return [path];
      return realPath(path) === path ? walk(path) : [];
    });
  }

  return {
    repository,
    commit,
    folder: root,
    realPath,
    list,
    read(path) {
      const real = realPath(path);
      const stats = real && statSync(join(root, real));
      if (!stats || !stats.isFile()) return undefined;
      checkFileSize(path, stats.size);
      return orAbsent(() => readFileSync(join(root, real)));
    },
    preload: async () => {},
    files: async () => walk("."),
  };
}

function treePath(root: string, path: string): string {
  return relative(root, path).split(sep).join("/") || ".";
}

function orAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    if (code === "EACCES")
      throw new UserError(`${path} cannot be read. Check its permissions.`, "forbidden", { cause: error });
    if (["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"].includes(code ?? "")) return undefined;
    throw error;
  }
}
