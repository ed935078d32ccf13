import { UserError } from "../base/user-error";
import type { SourceTree } from "../git/source-tree";
import { whyUnread } from "../git/submodules";
import { loadRootModule } from "./hcl/config/configuration";
import type { Configuration, LoadOptions } from "./hcl/types";
import { loadUnit } from "./terragrunt/load-unit";
import { UNIT_FILE } from "./terragrunt/paths";

/** Parses a root module or Terragrunt unit, and all that it calls. None of the repository's code runs. */
export async function loadConfiguration(
  tree: SourceTree,
  path: string,
  options: LoadOptions = {},
): Promise<Configuration> {
  const unread = whyUnread(tree, path || ".");
  if (unread) throw new UserError(`${path} could not be loaded: ${unread}`, "unavailable");
  const dir = tree.realPath(path || ".") ?? path;
  return tree.realPath(`${dir}/${UNIT_FILE}`) ? loadUnit(tree, dir, options) : loadRootModule(tree, dir, options);
}
