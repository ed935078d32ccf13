/** Other repositories that a commit pins inside its own tree. */
import { posix } from "node:path";
import { getOrAdd } from "../base/maps";
import { isUserError, UserError } from "../base/user-error";
import type { CommitInfo, SourceLocation } from "../report/types";
import { openCommitTree } from "./commit-tree";
import type { Repository } from "./repository";
import { gitIfAble } from "./run";
import { readText, type SourceTree, type Submodule, type SubmoduleOpener } from "./source-tree";

const MAX_DEPTH = 8;

/** The addresses in `.gitmodules`, by path. */
export async function declaredSubmodules(tree: SourceTree): Promise<Map<string, string>> {
  const input = readText(tree, ".gitmodules");
  const listing = input && (await gitIfAble(["config", "--file", "-", "--no-includes", "--list", "-z"], { input }));
  const settings = new Map(
    (listing ?? "").split("\0").map((row) => row.split("\n", 2) as [string, string | undefined]),
  );
  return new Map(
    [...settings].flatMap(([key, path]) =>
      path && /^submodule\..+\.path$/.test(key)
        ? [[posix.join(path, "."), settings.get(key.replace(/path$/, "url")) ?? ""]]
        : [],
    ),
  );
}

/** An address that starts with `./` or `../` is relative to that of the repository that holds it. */
export function resolveSubmoduleUrl(url: string, parent: string | undefined): string | undefined {
  if (!/^\.\.?\//.test(url)) return url || undefined;
  const [, host = "", path] = /^(\w+:\/\/[^/]*|[\w.@-]+:)?(.*)$/s.exec(parent ?? "")!;
  return parent && host + posix.join(path!, url).replace(/\/$/, "");
}

/** A commit's tree with the files of its submodules in it. One that cannot be opened is an empty folder, with the reason. */
export async function withSubmodules(
  tree: SourceTree,
  url: string | undefined,
  open: SubmoduleOpener,
): Promise<SourceTree> {
  async function openAll(
    parent: SourceTree,
    base: string | undefined,
    prefix: string,
    depth: number,
  ): Promise<Submodule[]> {
    if (!parent.gitlinks?.size) return [];
    const declared = await declaredSubmodules(parent);
    const openOne = async ([own, commit]: [string, string]): Promise<Submodule[]> => {
      const link = { path: posix.join(prefix, own), url: resolveSubmoduleUrl(declared.get(own) ?? "", base) };
      try {
        if (own.split("/").includes("..")) throw new UserError("its path leaves the repository");
        if (depth === MAX_DEPTH) throw new UserError(`submodules nest deeper than ${MAX_DEPTH}`, "limit");
        const repository = await open({ ...link, commit });
        if (!(await repository.find(commit)))
          throw new UserError(`its repository lacks the commit ${commit.slice(0, 7)}`);
        const inner = await repository.tree(commit);
        return [{ ...link, tree: inner }, ...(await openAll(inner, link.url, link.path, depth + 1))];
      } catch (error) {
        if (!isUserError(error)) throw error;
        return [{ ...link, problem: `the git submodule ${link.path} could not be read: ${error.message}` }];
      }
    };
    return (await Promise.all([...parent.gitlinks].map(openOne))).flat();
  }
  const submodules = await openAll(tree, url, ".", 0);
  const whole = submodules.length > 0 ? await openCommitTree(tree.repository!, tree.commit!, submodules) : tree;
  return { ...whole, submodules, submoduleSource: { url, open } };
}

/** Another commit of a tree's repository, with the submodules that it pinned. */
export async function treeAt({ repository, submoduleSource: source }: SourceTree, commit: string): Promise<SourceTree> {
  const tree = await repository!.tree(commit);
  return source ? withSubmodules(tree, source.url, source.open) : tree;
}

/** The innermost submodule that holds a path, or is it. */
export function submoduleAt({ submodules }: SourceTree, path: string): Submodule | undefined {
  return submodules?.findLast((submodule) => `${path}/`.startsWith(`${submodule.path}/`));
}

/** Why a path cannot be read, if it lies in a submodule that is not at hand, perhaps by way of a symlink. */
export function whyUnread(tree: SourceTree, path: string): string | undefined {
  if (!tree.submodules?.some(({ problem }) => problem)) return undefined;
  let known = posix.normalize(path);
  while (!submoduleAt(tree, known)?.problem && !tree.realPath(known) && known !== posix.dirname(known))
    known = posix.dirname(known);
  return submoduleAt(tree, tree.realPath(known) ?? known)?.problem;
}

/** The tree of the repository that a file belongs to, and the file's path there. */
export function ownerOf(tree: SourceTree, file: string): { tree: SourceTree; file: string; submodule?: Submodule } {
  const submodule = submoduleAt(tree, file);
  if (!submodule?.tree) return { tree: tree.pinnedTree?.(file) ?? tree, file };
  return { tree: submodule.tree, file: file.slice(submodule.path.length + 1), submodule };
}

/** The commits that the locations name, each asked of its own repository. */
export async function commitsAt(tree: SourceTree, locations: SourceLocation[]): Promise<Record<string, CommitInfo>> {
  const shas = new Map<Repository, string[]>();
  for (const { file, commit } of locations) {
    const { repository } = ownerOf(tree, file).tree;
    if (repository && commit) getOrAdd(shas, repository, () => []).push(commit);
  }
  return Object.assign({}, ...(await Promise.all([...shas].map(([repository, all]) => repository.commitInfo(all)))));
}
