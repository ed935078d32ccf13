import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { SharedWork } from "../base/cancel";
import { retry } from "../base/retry";
import { UserError } from "../base/user-error";
import { sha256 } from "../secrets/encryption";
import { remoteUrl, type Remote } from "./remote";
import { explainRemoteError } from "./remote-error";
import { Repository } from "./repository";
import { git, GitError } from "./run";

export interface RemoteRefs {
  defaultBranch?: string;
  branches: string[];
  tags: string[];
}

interface MirrorOptions {
  /** Use the caller's own git credentials, as the command line does. */
  ambient?: boolean;
  /** Skip the fetch when the mirror has this tag or commit already. */
  pinned?: string;
}

const LIST_TIMEOUT_MS = 30_000;
const LOCK_RETRIES = 5;
const turns = new Map<string, Promise<unknown>>();
const waiting = new Map<string, SharedWork<Repository>>();

/** Reaches the remote without cloning it, and says what is wrong if it cannot. */
export async function testRemote(remote: Remote): Promise<RemoteRefs> {
  const { refs } = await listRefs(remote, {});
  if (refs.branches.length === 0) throw new UserError("The repository has no branches. Push a commit to it first.");
  return refs;
}

/** A name such as 20261225 may be a commit's id as well, which only a fetch can tell. */
export async function requireRef(remote: Remote, refs: RemoteRefs, ref: string, cacheDir: string): Promise<void> {
  if ([...refs.branches, ...refs.tags].includes(ref)) return;
  const some = refs.branches.slice(0, 8).join(", ");
  const message = `The repository has no branch or tag "${ref}". Its branches include ${some}.`;
  if (!/^[\da-f]{7,64}$/.test(ref)) throw new UserError(message, "not-found");
  await (await syncMirror(remote, cacheDir)).tree(ref).catch((cause: unknown) => {
    throw new UserError(message, "not-found", { cause });
  });
}

/**
 * Brings a private bare copy up to date. The remote is only read. Callers share an update that has not begun yet, which
 * sees all that was pushed before they asked.
 */
export function syncMirror(remote: Remote, cacheDir: string, options: MirrorOptions = {}): Promise<Repository> {
  const name = sha256(remoteUrl(remote.config)).slice(0, 24);
  const gitDir = resolve(cacheDir, `${name}.git`);
  const request = JSON.stringify([gitDir, remote, options]);
  const shared = waiting.get(request);
  if (shared && !shared.isAbandoned) return shared.join();
  const run = () => {
    if (waiting.get(request) === work) waiting.delete(request);
    return update(remote, gitDir, options);
  };
  const work: SharedWork<Repository> = new SharedWork(() => {
    const turn = (turns.get(gitDir) ?? Promise.resolve()).then(run, run);
    turns.set(gitDir, turn);
    return turn;
  });
  waiting.set(request, work);
  return work.join();
}

/** Brings in the commits of a ref that a mirror leaves out, such as a fork's request. It gets no name here. */
export async function fetchRef({ gitDir }: Repository, remote: Remote, ref: string): Promise<void> {
  const args = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
  await git([...args, "--", remoteUrl(remote.config), ref], { gitDir, remote }).catch((error: unknown) => {
    throw explainRemoteError(error, remote);
  });
}

const fetched = new Map<string, string>();

async function update(remote: Remote, gitDir: string, options: MirrorOptions): Promise<Repository> {
  const repository = new Repository(gitDir);
  if (!existsSync(gitDir)) await create(gitDir);
  else if (options.pinned) {
    const { pinned } = options;
    if (await repository.find(/^[\da-f]{40}$/.test(pinned) ? pinned : `refs/tags/${pinned}`)) return repository;
  }
  const { refs, listing } = await listRefs(remote, options);
  if (fetched.get(gitDir) === listing) return repository;

  const refspecs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
  const args = ["fetch", "--quiet", "--prune", "--update-shallow", "--no-recurse-submodules", "--no-write-fetch-head"];
  const fetchAll = async () => {
    await git([...args, "--", remoteUrl(remote.config), ...refspecs], { gitDir, ...access(remote, options) });
    if (refs.defaultBranch) await git(["symbolic-ref", "HEAD", `refs/heads/${refs.defaultBranch}`], { gitDir });
  };
  // Another process on this machine is fetching into the same mirror.
  const isLocked = (error: Error) => error instanceof GitError && /cannot lock|\.lock'/.test(error.stderr);
  await retry(fetchAll, { attempts: LOCK_RETRIES, firstWaitMs: 300, when: isLocked }).catch((error: unknown) => {
    throw explainRemoteError(error, remote);
  });
  fetched.set(gitDir, listing);
  return repository;
}

async function create(gitDir: string): Promise<void> {
  fetched.delete(gitDir);
  await mkdir(join(gitDir, ".."), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${gitDir}-`);
  await git(["init", "--quiet", "--bare", "--template=", draft]);
  await rename(draft, gitDir).catch(async (error: unknown) => {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(gitDir)) throw error;
  });
}

async function listRefs(remote: Remote, options: MirrorOptions): Promise<{ refs: RemoteRefs; listing: string }> {
  const args = ["ls-remote", "--symref", "--", remoteUrl(remote.config), "HEAD", "refs/heads/*", "refs/tags/*"];
  const listing = await git(args, { ...access(remote, options), timeoutMs: LIST_TIMEOUT_MS }).catch((error) => {
    throw explainRemoteError(error, remote);
  });
  const names = (pattern: RegExp) => [...listing.matchAll(pattern)].map((match) => match[1]!);
  const refs = {
    defaultBranch: names(/^ref: refs\/heads\/(.+)\tHEAD$/gm)[0],
    branches: names(/^\w+\trefs\/heads\/(.+)$/gm),
    tags: names(/^\w+\trefs\/tags\/([^^\n]+)$/gm),
  };
  return { refs, listing };
}

function access(remote: Remote, { ambient }: MirrorOptions): { remote?: Remote } {
  return ambient ? {} : { remote };
}
