import { posix } from "node:path";
import type { SourceTree } from "../git/source-tree";

export interface Reads {
  /** Each path that was read or looked for, whether or not it exists, and where a symlink led. */
  paths: Set<string>;
  /** The folders that were listed. */
  folders: Set<string>;
}

/** The same tree, noting what is asked of it. */
export function withReads(tree: SourceTree): { tree: SourceTree; reads: Reads } {
  const reads: Reads = { paths: new Set(), folders: new Set() };
  function note(into: Set<string>, path: string): string | undefined {
    const real = tree.realPath(path);
    if (real !== path) into.add(posix.join(path, "."));
    if (real) into.add(real);
    return real;
  }
  return {
    reads,
    tree: {
      ...tree,
      realPath: (path) => note(reads.paths, path),
      read: (path) => (note(reads.paths, path), tree.read(path)),
      list: (dir) => (note(reads.folders, dir), tree.list(dir)),
    },
  };
}
