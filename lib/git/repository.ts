import { mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { UserError } from "../base/user-error";
import type { CommitInfo } from "../report/types";
import { openCommitTree } from "./commit-tree";
import { git, gitIfAble } from "./run";
import { readText, type SourceTree } from "./source-tree";

export interface ChangedFile {
  /** Absent when the commit added the file. */
  before?: string;
  /** Absent when the commit deleted it. */
  after?: string;
}

const FULL_SHA = /^([\da-f]{40}|[\da-f]{64})$/;

// All keyed by commit, so never stale.
const trees = new LRUCache<string, SourceTree>({ max: 32 });
const changes = new LRUCache<string, ChangedFile[]>({ max: 500 });
const commits = new LRUCache<string, CommitInfo>({ max: 10_000 });

/** Read-only questions to a mirror or to the user's own clone. */
export class Repository {
  private shallow?: Promise<Set<string>>;

  constructor(readonly gitDir: string) {}

  /** The full sha of a branch, tag or commit. */
  async resolve(ref = "HEAD"): Promise<string> {
    const sha = await this.find(ref);
    if (sha) return sha;
    if (ref === "HEAD") throw new UserError("The repository has no default branch. Name a branch.", "not-found");
    throw new UserError(`The repository has no branch, tag or commit "${ref}". Check its spelling.`, "not-found");
  }

  find(ref: string): Promise<string | undefined> {
    return this.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  }

  async tree(ref = "HEAD"): Promise<SourceTree> {
    const known = trees.get(`${this.gitDir}:${ref}`);
    if (known) return known;
    const sha = await this.resolve(ref);
    const key = `${this.gitDir}:${sha}`;
    const tree = trees.get(key) ?? (await openCommitTree(this, sha));
    trees.set(key, tree);
    return tree;
  }

  async commitInfo(shas: Iterable<string>): Promise<Record<string, CommitInfo>> {
    const all = [...new Set(shas)].filter((sha) => FULL_SHA.test(sha));
    const wanted = all.filter((sha) => !commits.has(sha));
    if (wanted.length > 0) {
      const args = ["log", "--no-walk", "--stdin", "--ignore-missing", "-z", "--format=%H%n%aN%n%aE%n%aI%n%s"];
      const output = await git(args, { gitDir: this.gitDir, input: `${wanted.join("\n")}\n` });
      for (const row of output.split("\0").filter(Boolean)) {
        const [sha = "", author = "", email = "", date = "", subject = ""] = row.split("\n");
        commits.set(sha, { sha, author, email, date, subject });
      }
    }
    return Object.fromEntries(all.flatMap((sha) => (commits.has(sha) ? [[sha, commits.get(sha)!]] : [])));
  }

  /** What a commit changed from its first parent, with renames paired. */
  async changedFiles(sha: string): Promise<ChangedFile[]> {
    const key = `${this.gitDir}:${sha}`;
    const known = changes.get(key);
    if (known) return known;
    const args = ["log", "-1", "--format=", "--root", "-m", "--first-parent", "-M", "--name-status", "-z"];
    const fields = (await git([...args, "--end-of-options", sha, "--"], { gitDir: this.gitDir })).split("\0");
    const files: ChangedFile[] = [];
    for (let at = 0; at < fields.length - 1;) {
      const status = fields[at++]!.trim()[0];
      const before = fields[at++];
      const after = status === "R" ? fields[at++] : before;
      files.push({ before: status === "A" ? undefined : before, after: status === "D" ? undefined : after });
    }
    if (FULL_SHA.test(sha)) changes.set(key, files);
    return files;
  }

  /** A file's text on each side of a commit; empty where it did not exist. */
  async fileChange(sha: string, file: string): Promise<{ before: string; after: string }> {
    const change = (await this.changedFiles(sha)).find(({ after }) => after === file);
    const after = readText(await this.tree(sha), file) ?? "";
    if (!change) return { before: after, after };
    return { before: (change.before && readText(await this.tree(`${sha}^`), change.before)) ?? "", after };
  }

  /** The first-parent commits that touched `paths`, newest first, from `sha` itself. */
  async firstParents(
    sha: string,
    { paths = [], limit = -1 }: { paths?: string[]; limit?: number } = {},
  ): Promise<string[]> {
    const args = ["rev-list", "--first-parent", `--max-count=${limit}`, "--end-of-options", sha, "--", ...paths];
    return (await git(args, { gitDir: this.gitDir })).split("\n").filter(Boolean);
  }

  /** The commits whose parents this clone lacks. */
  shallowCommits(): Promise<Set<string>> {
    return (this.shallow ??= (async () => {
      const path = resolve((await this.ask(["rev-parse", "--git-path", "shallow"])) ?? "");
      const listed = (await readFile(path, "utf8").catch(() => "")).split("\n").filter(Boolean);
      const cuts = new Set<string>();
      // A clone exactly as deep as the history lists the true first commit too.
      for (const sha of listed)
        if (/^tree \w+\nparent /.test((await this.ask(["cat-file", "commit", sha])) ?? "")) cuts.add(sha);
      return cuts;
    })());
  }

  /** Writes a commit's files to a folder that only this user can read. */
  async exportCommit(sha: string, destination: string): Promise<void> {
    await mkdir(destination, { recursive: true, mode: 0o700 });
    const scratch = await mkdtemp(join(tmpdir(), "suture-index-"));
    const env = { GIT_INDEX_FILE: join(scratch, "index"), GIT_WORK_TREE: resolve(destination) };
    const options = { gitDir: this.gitDir, cwd: destination, env };
    try {
      await git(["read-tree", "--no-sparse-checkout", await this.resolve(sha)], options);
      await git(["checkout-index", "--all", "--force"], options);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  /** The address of `origin`, without any credential in it. */
  async originUrl(): Promise<string | undefined> {
    return (await this.ask(["config", "--get", "remote.origin.url"]))?.replace(/^(https?:\/\/)[^/]*@/, "$1");
  }

  private ask(args: string[]): Promise<string | undefined> {
    return gitIfAble(args, { gitDir: this.gitDir });
  }
}
