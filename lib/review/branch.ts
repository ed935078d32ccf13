/** What a branch would make of its base. It needs no checkout, and writes nothing to the repository. */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { UserError } from "../base/user-error";
import { Repository } from "../git/repository";
import { git, GitError, gitIfAble } from "../git/run";
import type { SourceTree } from "../git/source-tree";
import { withSubmodules } from "../git/submodules";

export interface Branch {
  base: SourceTree;
  /** The branch's own commit. */
  head: string;
  /** The branch merged into the base, which is what would be applied. */
  merged: SourceTree;
  /** The paths that differ between `base` and `merged`. A submodule is one path. */
  changed: string[];
  /** The new path of each file that was renamed, by its old one. */
  renamed: Map<string, string>;
  /** The paths that git could not merge. */
  conflicts: string[];
  close(): Promise<void>;
}

export const NOT_FETCHED = "the base branch does not use its source, so it is not fetched";

const IDENTITY = ["-c", "user.name=Suture", "-c", "user.email=suture@localhost"];

/** `base` is a commit's tree, whose repository must hold `headRef` too. Close the branch after use. */
export async function openBranch(base: SourceTree, headRef: string): Promise<Branch> {
  const repository = base.repository!;
  const head = await repository.resolve(headRef);
  const fork = await gitIfAble(["merge-base", base.commit!, head], { gitDir: repository.gitDir });
  if (!fork) throw await noMergeBase(repository);
  const scratch = fork === base.commit ? undefined : await mkdtemp(join(tmpdir(), "suture-merge-"));
  const close = async (): Promise<void> => void (scratch && (await rm(scratch, { recursive: true, force: true })));
  try {
    const { tree, conflicts } = scratch
      ? await merge(base, head, scratch)
      : { tree: await repository.tree(head), conflicts: [] };
    const [merged, changes] = await Promise.all([withTrustedSubmodules(tree, base), changesBetween(base, tree)]);
    return { base, head, merged, ...changes, conflicts, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function noMergeBase(repository: Repository): Promise<UserError> {
  return new UserError(
    (await repository.shallowCommits()).size > 0
      ? "The clone is too shallow to show where the branch left its base. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`."
      : "The branch and its base have no commit in common. Name the branch that it will be merged into.",
  );
}

/** In a repository of its own, which borrows the objects of the real one and has none of its merge drivers. */
async function merge(
  base: SourceTree,
  head: string,
  gitDir: string,
): Promise<{ tree: SourceTree; conflicts: string[] }> {
  const real = base.repository!;
  const objects = (await git(["rev-parse", "--git-path", "objects"], { gitDir: real.gitDir })).trimEnd();
  await git(["init", "--bare", "--template=", `--object-format=${head.length > 40 ? "sha256" : "sha1"}`, gitDir]);
  await writeFile(join(gitDir, "objects/info/alternates"), `${resolve(objects)}\n`);
  const cuts = [...(await real.shallowCommits())];
  if (cuts.length > 0) await writeFile(join(gitDir, "shallow"), `${cuts.join("\n")}\n`);

  // With --stdin, a conflict is an answer and not a failure.
  const args = ["merge-tree", "--stdin", "--name-only", "--no-messages"];
  const output = await git(args, { gitDir, input: `${base.commit} ${head}\n` }).catch((cause: unknown) => {
    if (!(cause instanceof GitError)) throw cause;
    const advice = "That needs git 2.39 or later and a clone with every file. Or merge the base into the branch.";
    throw new UserError(`The branch is behind its base, and git could not merge the two. ${advice}`, "unavailable", {
      cause,
    });
  });
  const [, treeId, ...conflicts] = output.split("\0").filter(Boolean);
  const parents = ["-p", base.commit!, "-p", head];
  const commit = await git([...IDENTITY, "commit-tree", "--no-gpg-sign", "-m", "Merge", ...parents, treeId!], {
    gitDir,
  });
  return { tree: await new Repository(gitDir).tree(commit.trimEnd()), conflicts };
}

/** A branch may move a submodule's pointer, but not name another address to fetch from. */
export async function withTrustedSubmodules(tree: SourceTree, base: SourceTree): Promise<SourceTree> {
  const { submoduleSource: source, submodules = [] } = base;
  return withSubmodules(tree, source?.url, async (link) => {
    if (source && submodules.some(({ url }) => url === link.url)) return source.open(link);
    throw new UserError(NOT_FETCHED, "forbidden");
  });
}

async function changesBetween(base: SourceTree, merged: SourceTree): Promise<Pick<Branch, "changed" | "renamed">> {
  const args = ["diff-tree", "-r", "-M", "--name-status", "--ignore-submodules=none", "-z"];
  const { gitDir } = merged.repository!;
  const fields = (await git([...args, base.commit!, merged.commit!], { gitDir })).split("\0");
  const changed: string[] = [];
  const renamed = new Map<string, string>();
  for (let at = 0; at < fields.length - 1;) {
    const isRename = fields[at++]!.startsWith("R");
    if (isRename) renamed.set(fields[at]!, fields[at + 1]!);
    changed.push(...fields.slice(at, (at += isRename ? 2 : 1)));
  }
  return { changed, renamed };
}
