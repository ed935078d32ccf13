import { posix } from "node:path";
import type { SourceTree } from "../../git/source-tree";
import type { Mount } from "../hcl/eval/expressions/host";

export const UNIT_FILE = "terragrunt.hcl";

/** Terragrunt's functions give absolute paths. Where the repository was checked out is unknowable, so this stands in. */
export const CHECKOUT = "\uE000checkout";

const MAX_CLIMB = 10;

/** Converts between paths in the tree and the absolute paths that Terragrunt's functions deal in. */
export class UnitPaths {
  private readonly base: string;
  readonly mount: Mount;

  constructor(
    readonly tree: SourceTree,
    readonly unitDir: string,
  ) {
    const isLoose = tree.folder && !tree.repository;
    this.base = isLoose ? tree.folder! : `/${CHECKOUT}`;
    const top = isLoose ? highestConfigured(tree) : ".";
    this.mount = { path: this.absolute(top), tree, dir: top, outside: false };
  }

  absolute(path: string, from = "."): string {
    return posix.resolve(this.base, from, path);
  }

  inTree(path: string, from = "."): string {
    return posix.relative(this.base, this.absolute(path, from)) || ".";
  }

  relative(from: string, to: string): string {
    return posix.relative(this.absolute(from), this.absolute(to)) || ".";
  }
}

/** Outside git nothing marks the top, so it is the highest folder that holds an `.hcl` file. */
function highestConfigured(tree: SourceTree): string {
  const ancestors = Array.from({ length: MAX_CLIMB }, (_, index) =>
    Array(index + 1)
      .fill("..")
      .join("/"),
  );
  const holdsHcl = (dir: string) => {
    try {
      return tree.list(dir).some(({ name }) => name.endsWith(".hcl"));
    } catch {
      return false;
    }
  };
  return ancestors.findLast(holdsHcl) ?? ".";
}
