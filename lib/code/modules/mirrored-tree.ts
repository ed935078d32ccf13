import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/user-error";
import { openFolder } from "../../git/folder-tree";
import { syncMirror } from "../../git/mirror";
import { remoteUrl, type Remote } from "../../git/remote";
import type { Repository } from "../../git/repository";
import type { SourceTree, SubmoduleOpener } from "../../git/source-tree";
import { withSubmodules } from "../../git/submodules";
import { remoteFor } from "./remote-for";

export interface MirrorAccess {
  cacheDir: string;
  /** Registered repositories. One lends its credential to others on its own host. */
  remotes?: Remote[];
  /** Use the caller's own git credentials, and allow any local repository, as the command line does. */
  ambient?: boolean;
}

/** Adds to the tree of a mirror of `parent` the files of its submodules, each from a mirror of its own. */
export function withMirroredSubmodules(tree: SourceTree, parent: Remote, access: MirrorAccess): Promise<SourceTree> {
  const { cacheDir, ambient } = access;
  const remotes = [parent, ...(access.remotes ?? [])];
  // A walk through history asks again at each commit, and a remote that is down is waited for once.
  const failures = new Map<string, unknown>();
  const open: SubmoduleOpener = async ({ path, url, commit }) => {
    const local = parent.config.kind === "local" && (await checkoutAt(join(parent.config.path, path), commit));
    if (local) return local;
    if (!url) throw new UserError(".gitmodules gives no address for it");
    if (failures.has(url)) throw failures.get(url);
    const remote = remoteFor(url, remotes, ambient);
    return syncMirror(remote, cacheDir, { ambient: ambient && !remote.secrets?.token, pinned: commit }).catch(
      (error: unknown) => {
        failures.set(url, error);
        throw error;
      },
    );
  };
  return withSubmodules(tree, remoteUrl(parent.config), open);
}

/** A repository that is registered by its folder may have the submodule checked out inside it. */
async function checkoutAt(folder: string, commit: string): Promise<Repository | undefined> {
  const repository = existsSync(join(folder, ".git")) ? (await openFolder(folder)).tree.repository : undefined;
  return (await repository?.find(commit)) ? repository : undefined;
}
