import { decodeText } from "../base/text";
import { UserError } from "../base/user-error";
import type { Repository } from "./repository";

export interface TreeEntry {
  name: string;
  /** Of the target, for a symlink. */
  type: "file" | "directory";
}

/** With the submodule's own `tree`, or the `problem` that kept it from being read. */
export interface Submodule {
  /** From the outermost repository's root. */
  path: string;
  url?: string;
  tree?: SourceTree;
  problem?: string;
}

/** Gives a repository that should hold the commit. Rejects with a `UserError` that says why it cannot. */
export type SubmoduleOpener = (link: { path: string; url?: string; commit: string }) => Promise<Repository>;

/**
 * The files of a repository at one moment. Paths are relative to its root, with forward slashes; the root is ".".
 * Symlinks are followed while they stay inside. Reads are synchronous because `file()` reads in mid-expression.
 */
export interface SourceTree {
  /** Absent outside git. */
  readonly repository?: Repository;
  /** The full sha; for a working folder, HEAD. */
  readonly commit?: string;
  /** The root's absolute path; only for a working folder, whose files may differ from `commit`. */
  readonly folder?: string;
  /** The commit that each submodule is pinned to, by path; only for a commit's tree. */
  readonly gitlinks?: ReadonlyMap<string, string>;
  /** Those whose files this tree includes, or should. Nested ones follow their parent. */
  readonly submodules?: Submodule[];
  /** How to read the submodules of another commit. `url` is this repository's own. */
  readonly submoduleSource?: { url?: string; open: SubmoduleOpener };
  /** For a file that is read at another commit of the repository, the tree of that commit. */
  pinnedTree?(path: string): SourceTree | undefined;
  /** The path with symlinks resolved; undefined if it is absent or outside. */
  realPath(path: string): string | undefined;
  /**
   * The paths that decide where this one leads: the symlinks on the way, and where it ends or would end. For a folder,
   * those of the symlinks in it too. Only for a commit's tree.
   */
  stepsTo?(path: string): string[];
  /** Sorted by name; empty when there is no such folder. */
  list(dir: string): TreeEntry[];
  /** Exact bytes. Throws a `UserError` past `MAX_FILE_BYTES`. */
  read(path: string): Buffer | undefined;
  /** Fetches many files at once, so that `read` need not start a process for each. */
  preload(paths: string[]): Promise<void>;
  /** Every file, leaving out `.git`, `.terraform`, `.terragrunt-cache` and `node_modules`. */
  files(): Promise<string[]>;
}

export const MAX_FILE_BYTES = 16 * 1024 * 1024;

export const GENERATED_FOLDERS = new Set([".git", ".terraform", ".terragrunt-cache", "node_modules"]);

/** Keeps a BOM and CRLF, so that offsets into the text suit a splice. */
export function readText(tree: SourceTree, path: string): string | undefined {
  return tree.read(path)?.toString("utf8");
}

/** Without a BOM. Throws a `UserError` that names the file and line unless it is UTF-8. */
export function readUtf8(tree: SourceTree, path: string): string | undefined {
  const bytes = tree.read(path);
  return bytes && decodeText(bytes, path);
}

/** The tree as it would be with these files replaced or added. Nothing is written. */
export function withFiles(tree: SourceTree, files: Record<string, string>): SourceTree {
  const replaced = new Map(Object.entries(files));
  const realPath = (path: string) => tree.realPath(path) ?? (replaced.has(path) ? path : undefined);
  return {
    ...tree,
    realPath,
    list(dir) {
      const prefix = dir === "." ? "" : `${dir}/`;
      const added = [...replaced.keys()]
        .filter((path) => path.startsWith(prefix) && !path.includes("/", prefix.length) && !tree.realPath(path))
        .map((path): TreeEntry => ({ name: path.slice(prefix.length), type: "file" }));
      return [...tree.list(dir), ...added].sort(byName);
    },
    read(path) {
      const text = replaced.get(realPath(path) ?? path);
      return text === undefined ? tree.read(path) : Buffer.from(text);
    },
    preload: (paths) => tree.preload(paths),
    files: async () => [...new Set([...(await tree.files()), ...replaced.keys()])],
  };
}

/** The tree with these files as they are in `pinned`, as when a unit pins its module to a tag. */
export function withPinned(tree: SourceTree, pinned: SourceTree, paths: ReadonlySet<string>): SourceTree {
  const pinnedTree = (path: string) => (paths.has(path) ? pinned : undefined);
  return { ...tree, pinnedTree, read: (path) => (pinnedTree(path) ?? tree).read(path) };
}

export function byName(a: TreeEntry, b: TreeEntry): number {
  return a.name < b.name ? -1 : 1;
}

export function checkFileSize(path: string, bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new UserError(`${path} is larger than the limit of 16 MB for a source file. Split it.`, "limit");
}
