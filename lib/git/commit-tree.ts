import { posix } from "node:path";
import { preloadBlobs, readBlob } from "./blobs";
import type { Repository } from "./repository";
import { git } from "./run";
import { byName, checkFileSize, GENERATED_FOLDERS, MAX_FILE_BYTES } from "./source-tree";
import type { SourceTree, Submodule, TreeEntry } from "./source-tree";

interface Blob {
  gitDir: string;
  id: string;
  size: number;
  isLink: boolean;
}

const MAX_LINK_HOPS = 40;

export async function openCommitTree(
  repository: Repository,
  commit: string,
  submodules: Submodule[] = [],
): Promise<SourceTree> {
  const blobs = new Map<string, Blob>();
  const folders = new Map<string, string[]>([[".", []]]);
  const gitlinks = new Map<string, string>();
  const parts = [{ path: ".", tree: { repository, commit } }, ...submodules].flatMap(({ path, tree }) =>
    tree ? [{ prefix: path === "." ? "" : `${path}/`, gitDir: tree.repository!.gitDir, sha: tree.commit! }] : [],
  );
  for (const { prefix, gitDir, sha } of parts) {
    const listing = await git(["ls-tree", "-r", "-t", "-l", "-z", "--full-tree", sha], { gitDir });
    for (const row of listing.split("\0").filter(Boolean)) {
      const tab = row.indexOf("\t");
      const [mode, type, id = "", size] = row.slice(0, tab).split(/ +/);
      const path = prefix + row.slice(tab + 1);
      if (type === "blob") blobs.set(path, { gitDir, id, size: Number(size), isLink: mode === "120000" });
      else folders.set(path, []);
      if (type === "commit" && !prefix) gitlinks.set(path, id);
      folders.get(posix.dirname(path))?.push(posix.basename(path));
    }
  }
  async function load(chosen: (Blob | undefined)[]): Promise<void> {
    for (const { gitDir } of parts) {
      const ids = chosen.flatMap((blob) => (blob?.gitDir === gitDir && blob.size <= MAX_FILE_BYTES ? [blob.id] : []));
      await preloadBlobs(gitDir, ids);
    }
  }
  await load([...blobs.values()].filter((blob) => blob.isLink));

  function follow(path: string, steps?: string[]): string | undefined {
    if (posix.isAbsolute(path)) return undefined;
    const pending = path.split("/");
    let current = ".";
    for (let hops = 0; pending.length > 0;) {
      if (pending[0] === "..") steps?.push(current);
      const next = posix.join(current, pending.shift()!);
      const blob = blobs.get(next);
      if (blob?.isLink) {
        steps?.push(next);
        const target = readBlob(blob.gitDir, blob.id).toString();
        if (++hops > MAX_LINK_HOPS || posix.isAbsolute(target)) return undefined;
        pending.unshift(...target.split("/"));
      } else if (blob || folders.has(next)) current = next;
      else {
        steps?.push(pending.includes("..") ? next : posix.join(next, ...pending));
        return undefined;
      }
    }
    steps?.push(current);
    return current;
  }
  const realPath = (path: string) => follow(path);
  const blobAt = (path: string) => blobs.get(realPath(path) ?? "");

  return {
    repository,
    commit,
    gitlinks,
    realPath,
    stepsTo(path) {
      const steps: string[] = [];
      const real = follow(path, steps) ?? "";
      for (const name of folders.get(real) ?? []) {
        const entry = posix.join(real, name);
        if (blobs.get(entry)?.isLink) follow(entry, steps);
      }
      return steps;
    },
    list(dir) {
      const real = realPath(dir) ?? "";
      return (folders.get(real) ?? [])
        .flatMap((name): TreeEntry[] => {
          const target = realPath(`${real}/${name}`);
          return target ? [{ name, type: blobs.has(target) ? "file" : "directory" }] : [];
        })
        .sort(byName);
    },
    read(path) {
      const blob = blobAt(path);
      if (!blob) return undefined;
      checkFileSize(path, blob.size);
      return readBlob(blob.gitDir, blob.id);
    },
    preload: (paths) => load(paths.map(blobAt)),
    files: async () =>
      [...blobs.keys()].filter((path) => !path.split("/").some((name) => GENERATED_FOLDERS.has(name)) && blobAt(path)),
  };
}
