import type { VariableSource } from "../code/hcl/types";
import type { Branch } from "./branch";

/** A root module or Terragrunt unit, by its folder in the base. */
export interface Root {
  dir: string;
  workspace?: string;
  variables?: VariableSource[];
}

/** Those of `roots` that the branch affects. It reads only git's trees: no state, cloud or remote module. */
export async function affectedAmong<T extends Root>(branch: Branch, roots: T[]): Promise<T[]> {
  const { loadConfiguration } = await import("../code/load");
  const { isWithin } = await import("../code/hcl/eval/expressions/host");
  const affected: T[] = [];
  for (const root of roots) {
    const { paths } = await loadConfiguration(branch.base, root.dir, root).catch(() => ({ paths: [root.dir] }));
    if (branch.changed.some((path) => paths.some((used) => isWithin(used, path)))) affected.push(root);
  }
  return affected;
}
