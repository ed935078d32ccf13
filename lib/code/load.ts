import type { SourceTree } from "../git/source-tree";
import { loadRootModule } from "../hcl/configuration";
import type { Configuration, LoadOptions } from "../hcl/types";

/** Parses a root module and all that it calls. None of the repository's code runs. */
export function loadConfiguration(tree: SourceTree, dir: string, options: LoadOptions = {}): Promise<Configuration> {
  return loadRootModule(tree, tree.realPath(dir || ".") ?? dir, options);
}
