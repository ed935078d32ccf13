import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../base/user-error";
import type { Remote } from "./remote";
import { explainRemoteError } from "./remote-error";
import type { Repository } from "./repository";
import { GitError, git, gitIfAble } from "./run";
import type { Forge } from "./web-url";

/** Where a new branch goes. */
export interface BranchTarget {
  author: { name: string; email: string };
  /** Keep the branch in the repository itself. Not for a mirror, which only reflects its remote. */
  local?: boolean;
  /** Without `remote`, the caller's own git credentials apply. */
  push?: { url: string; remote?: Remote };
  /** Open a pull or merge request against `base`. */
  changeRequest?: { forge: Forge; token: string; base: string };
  /** Add the commit to the branch of this open request, and make no new one. */
  existing?: { branch: string; url: string };
}

export interface NewCommit {
  parent: string;
  /** The whole new text, by path. */
  files: Record<string, string>;
  message: string;
  author: BranchTarget["author"];
  /** Given, so that the same commit can be made again after a crash. */
  date: Date;
}

/** Writes objects only, through a private index: no working tree, index or branch is touched. */
export async function createCommit({ gitDir }: Repository, commit: NewCommit): Promise<string> {
  const scratch = await mkdtemp(join(tmpdir(), "suture-index-"));
  const env: Record<string, string> = { GIT_INDEX_FILE: join(scratch, "index") };
  for (const role of ["AUTHOR", "COMMITTER"]) {
    env[`GIT_${role}_NAME`] = commit.author.name;
    env[`GIT_${role}_EMAIL`] = commit.author.email;
    env[`GIT_${role}_DATE`] = `${Math.floor(commit.date.getTime() / 1000)} +0000`;
  }
  const ask = async (args: string[], input?: string) => (await git(args, { gitDir, cwd: scratch, env, input })).trim();
  try {
    await ask(["read-tree", "--no-sparse-checkout", commit.parent]);
    for (const [path, text] of Object.entries(commit.files)) {
      const mode = (await ask(["ls-tree", "--full-tree", commit.parent, "--", path])).split(" ")[0] || "100644";
      const blob = await ask(["hash-object", "-w", "--no-filters", "--stdin"], text);
      await ask(["update-index", "--add", "-z", "--index-info"], `${mode} ${blob}\t${path}\0`);
    }
    return await ask(["commit-tree", "--no-gpg-sign", "-p", commit.parent, await ask(["write-tree"])], commit.message);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** The commit that the branch has at its last destination, if it exists there. */
export async function findBranch(
  repository: Repository,
  target: BranchTarget,
  branch: string,
): Promise<string | undefined> {
  if (!target.push) return repository.find(`refs/heads/${branch}`);
  const { url, remote } = target.push;
  const listing = await git(["ls-remote", "--", url, `refs/heads/${branch}`], {
    gitDir: repository.gitDir,
    remote,
  }).catch((error: unknown) => {
    throw explainPush(error, remote);
  });
  return listing.split("\t")[0] || undefined;
}

/** Safe to repeat. Moves a branch that exists only if it is at `parent`, which must be the parent of `sha`. */
export async function publishBranch(
  repository: Repository,
  target: BranchTarget,
  branch: string,
  sha: string,
  parent = "",
): Promise<void> {
  const { gitDir } = repository;
  const ref = `refs/heads/${branch}`;
  if (target.local) {
    await gitIfAble(["update-ref", "-m", "suture", ref, sha, parent], { gitDir });
    if ((await repository.find(ref)) !== sha)
      throw new UserError(`Cannot create the branch ${branch}: that name is taken.`, "conflict");
  }
  if (!target.push) return;
  const { url, remote } = target.push;
  const args = [
    "push",
    "--quiet",
    "--no-verify",
    "--no-follow-tags",
    `--force-with-lease=${ref}:${parent}`,
    "--",
    url,
    `${sha}:${ref}`,
  ];
  await git(args, { gitDir, remote }).catch((error: unknown) => {
    throw explainPush(error, remote);
  });
}

function explainPush(error: unknown, remote: Remote | undefined): unknown {
  if (!(error instanceof GitError)) return error;
  if (remote && !/rejected|denied|403/i.test(error.stderr)) return explainRemoteError(error, remote);
  const said = error.stderr.split("\n").slice(0, 3).join(" ").slice(0, 300);
  return new UserError(
    `The push was refused. Check that the credential may push to that branch. Git said: ${said}`,
    "forbidden",
    { cause: error },
  );
}
