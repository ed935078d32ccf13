import { existsSync } from "node:fs";
import { mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { UserError } from "../../base/user-error";
import { folderTree } from "../../git/folder-tree";
import { syncMirror } from "../../git/mirror";
import { whyUnread } from "../../git/submodules";
import { sha256 } from "../../secrets/encryption";
import { isWithin } from "../hcl/eval/expressions/host";
import type { ModuleFetcher } from "../hcl/types";
import { unpackArchive } from "./archive";
import { withMirroredSubmodules, type MirrorAccess } from "./mirrored-tree";
import { downloadAddress, newestVersion, tokenVariable } from "./registry";
import { remoteFor } from "./remote-for";
import { describeSource, parseModuleSource, type ModuleSource } from "./source";

interface FetcherOptions extends MirrorAccess {
  /** Holds the `TF_TOKEN_<host>` variables of private registries. */
  env?: Record<string, string | undefined>;
}

type Fetched = Awaited<ReturnType<ModuleFetcher>>;

const EXACT_VERSION = /^\s*=?\s*v?(\d+\.\d+\.\d+(-[\w.]+)?)\s*$/;

/** Fetches git and registry modules, keeping each version on disk. Make one for each scan: it remembers branches. */
export function moduleFetcher({ cacheDir, remotes = [], ambient, env = process.env }: FetcherOptions): ModuleFetcher {
  const fetched = new Map<string, Promise<Fetched>>();

  async function fromGit({ url, ref, subdir }: Extract<ModuleSource, { kind: "git" }>): Promise<Fetched> {
    const remote = remoteFor(url, remotes, ambient);
    const repository = await syncMirror(remote, cacheDir, { ambient: ambient && !remote.secrets?.token, pinned: ref });
    const tree = await withMirroredSubmodules(await repository.tree(ref), remote, { cacheDir, remotes, ambient });
    return { tree, dir: subdir };
  }

  async function fromRegistry(
    source: Extract<ModuleSource, { kind: "registry" }>,
    constraint = source.version,
  ): Promise<Fetched> {
    const { host, name, subdir } = source;
    const registry = { host, token: env[tokenVariable(host)] };
    const version = EXACT_VERSION.exec(constraint ?? "")?.[1] ?? (await newestVersion(registry, name, constraint));
    const folder = join(cacheDir, sha256(`${host}/${name}@${version}`).slice(0, 24));
    const note = `${folder}.source`;
    if (!existsSync(folder)) {
      const address =
        (await readFile(note, "utf8").catch(() => "")) || (await downloadAddress(registry, name, version));
      const kept = parseModuleSource(address);
      if (kept.kind === "git") {
        await mkdir(cacheDir, { recursive: true, mode: 0o700 });
        if (address === describeSource(address) && !existsSync(note)) await writeFile(note, address);
        return fromGit({ ...kept, subdir: posix.join(kept.subdir, subdir) });
      }
      if (!/^https?:\/\//.test(address)) throw new UserError(`${host} keeps it where Suture cannot fetch from`);
      await unpackArchive(registry, new URL(address), folder);
    }
    return { tree: folderTree(await realpath(folder), { confined: true }), dir: subdir };
  }

  async function fetchOnce(text: string, version?: string): Promise<Fetched> {
    const source = parseModuleSource(text);
    if (source.kind !== "git" && source.kind !== "registry") {
      throw new UserError(`Suture fetches only git and registry modules, not ${describeSource(text)}`);
    }
    const { tree, dir } = await (source.kind === "git" ? fromGit(source) : fromRegistry(source, version));
    const unread = whyUnread(tree, dir);
    if (unread) throw new UserError(unread, "unavailable");
    const real = tree.realPath(dir);
    if (!real || !isWithin(".", real)) throw new UserError(`${describeSource(text)} has no folder ${dir}`, "not-found");
    return { tree, dir: real };
  }

  return (source, version) => {
    const key = `${source}\n${version}`;
    if (!fetched.has(key)) fetched.set(key, fetchOnce(source, version));
    return fetched.get(key)!;
  };
}
