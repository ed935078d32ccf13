import { posix } from "node:path";
import { GENERATED_FOLDERS, type SourceTree } from "../../../../git/source-tree";
import { whyUnread } from "../../../../git/submodules";
import { FUNCTIONS } from "../functions";
import { checkSize, Undecidable } from "../values/value";
import { Run } from "./run";
import type { Host } from "./scope";

/** A folder of a source tree, and the path by which the code knows it. */
export interface Mount {
  path: string;
  tree: SourceTree;
  dir: string;
  outside: boolean;
  /** In the repository, at the commit that a unit pins. Its code can be shown and blamed, and not edited. */
  pinned?: boolean;
  /** A Terragrunt unit's folder, whose files are copied over these. */
  overlay?: Mount;
}

export function isWithin(dir: string, path: string): boolean {
  return dir === "." ? !/^(\.\.(\/|$)|\/)/.test(path) : path === dir || path.startsWith(`${dir}/`);
}

/** The first mount is the working directory. `onRead` hears of each path in the repository that is consulted. */
export function createHost(mounts: Mount[], onRead?: (path: string) => void, run = new Run()): Host {
  const deepestFirst = mounts.toSorted((a, b) => b.path.length - a.path.length);

  function locate(given: string): { mount: Mount; path: string } {
    const wanted = posix.normalize(given || ".").replace(/(.)\/$/, "$1");
    const overlay = mounts[0]?.overlay;
    const isCopied =
      overlay && wanted !== "." && isWithin(".", wanted) && overlay.tree.realPath(posix.join(overlay.dir, wanted));
    const mount = isCopied
      ? overlay
      : (deepestFirst.find(({ path }) => path !== "." && isWithin(path, wanted)) ?? mounts[0]);
    const holds = mount && (mount.path === "." ? !/^[/~]/.test(wanted) : isWithin(mount.path, wanted));
    if (holds) {
      const named = posix.join(mount.dir, mount.path === "." ? wanted : `.${wanted.slice(mount.path.length)}`);
      const path = mount.tree.realPath(named) ?? named;
      const unread = whyUnread(mount.tree, path);
      if (unread) {
        run.reportUnread(`${path} could not be read: ${unread}`);
        throw new Undecidable(unread);
      }
      const isInside = isWithin(".", path) || isWithin(mount.dir, path);
      if (isInside && !path.split("/").includes(".git")) {
        if (!mount.outside) onRead?.(path);
        return { mount, path };
      }
    }
    throw new Undecidable("it reads a file outside the repository");
  }

  return {
    run,
    functions: FUNCTIONS,
    readFile(given) {
      const { mount, path } = locate(given);
      const bytes = mount.tree.read(path);
      run.spend((bytes?.length ?? 0) >> 6);
      return bytes && { path, bytes, outside: mount.outside || !!mount.pinned };
    },
    listFiles(given) {
      const { mount, path: root } = locate(given);
      const files: string[] = [];
      const walk = (dir: string) => {
        for (const { name, type } of mount.tree.list(posix.join(root, dir))) {
          const path = posix.join(dir, name);
          const full = posix.join(root, path);
          if (type === "file") checkSize(files.push(path));
          else if (!GENERATED_FOLDERS.has(name) && mount.tree.realPath(full) === full) walk(path);
        }
      };
      walk(".");
      return files;
    },
  };
}
