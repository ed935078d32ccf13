import { constants, existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Configuration } from "../../code/hcl/types";
import { GENERATED_FOLDERS } from "../../git/source-tree";

/** Copies a commit, or a working folder with its uncommitted files, under `scratch`. Resolves to the tree's root. */
export async function copyTree({ tree, dir, paths }: Configuration, scratch: string): Promise<string> {
  // Outside git, modules may lie above the root, so the copy needs as many folders above it.
  const outside = paths.filter((path) => path.split("/")[0] === "..");
  const depth = Math.max(0, ...outside.map((path) => path.split("/").filter((step) => step === "..").length));
  const root = join(scratch, "code", ...(tree.folder ?? "").split(/[\\/]/).slice(-depth || Infinity));
  if (!tree.folder) {
    await tree.repository!.exportCommit(tree.commit!, root);
    for (const { path, tree: inner } of tree.submodules ?? [])
      await inner?.repository!.exportCommit(inner.commit!, join(root, path));
    return root;
  }

  const { folder } = tree;
  const installedModules = join(dir, ".terraform", "modules");
  for (const path of [".", ...outside, installedModules].filter((it) => existsSync(join(folder, it)))) {
    await cp(join(folder, path), join(root, path), {
      recursive: true,
      verbatimSymlinks: true,
      mode: constants.COPYFILE_FICLONE,
      filter: (source) => !GENERATED_FOLDERS.has(basename(source)) && !source.endsWith(".sock"),
    });
  }
  return root;
}
