import { posix } from "node:path";
import { isUserError } from "../../base/user-error";
import type { SourceTree } from "../../git/source-tree";
import type { RootModule } from "../hcl/types";
import { assembleUnit } from "./load-unit";
import { UNIT_FILE } from "./paths";
import { possibleSourceFolders } from "./unit";

/** The units among `files`, and the folders that serve them as modules. A file that others include is no unit. */
export async function findUnits(
  tree: SourceTree,
  files: string[],
): Promise<{ units: RootModule[]; modules: string[] }> {
  const dirs = files.filter((path) => posix.basename(path) === UNIT_FILE).map((path) => posix.dirname(path));
  if (dirs.length > 0) await tree.preload(files.filter((path) => path.endsWith(".hcl")));
  const units: RootModule[] = [];
  const modules: string[] = [];
  const included = new Set<string>();
  for (const dir of dirs) {
    try {
      const { unit, source, module, backend } = await assembleUnit(tree, dir, {});
      for (const { file } of unit.includes) included.add(file.path);
      modules.push(...("dir" in source ? [source.dir] : []), ...possibleSourceFolders(unit));
      if (source.node || module.resources.size + module.calls.size > 0)
        units.push({ dir, kind: "terragrunt", backend });
    } catch (error) {
      if (!isUserError(error)) throw error;
      units.push({ dir, kind: "terragrunt", error: error.message });
    }
  }
  return { units: units.filter(({ dir }) => !included.has(posix.join(dir, UNIT_FILE))), modules };
}
