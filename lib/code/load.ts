import type { SourceTree } from "../git/source-tree";
import { loadRootModule } from "./hcl/config/configuration";
import type { Configuration, LoadOptions } from "./hcl/types";
import { loadUnit } from "./terragrunt/load-unit";
import { UNIT_FILE } from "./terragrunt/paths";

/** Parses a root module or Terragrunt unit, and all that it calls. None of the repository's code runs. */
export function loadConfiguration(tree: SourceTree, path: string, options: LoadOptions = {}): Promise<Configuration> {
  const dir = tree.realPath(path || ".") ?? path;
  return tree.realPath(`${dir}/${UNIT_FILE}`) ? loadUnit(tree, dir, options) : loadRootModule(tree, dir, options);
}
