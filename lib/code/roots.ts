import { posix } from "node:path";
import { isUserError } from "../base/user-error";
import type { SourceTree } from "../git/source-tree";
import { isCodeFile } from "./hcl/config/module";
import { summarizeModule } from "./hcl/config/summary";
import type { ModuleSummary, RootModule } from "./hcl/types";
import { parseModuleSource } from "./modules/source";
import { findUnits } from "./terragrunt/find-units";

const LIBRARY_FOLDER = /(^|\/)_?modules?\//;

/** The folders that can be applied: Terragrunt units, modules with a backend, and those that no other module calls. */
export async function findRoots(tree: SourceTree): Promise<RootModule[]> {
  const all = await tree.files();
  const files = all.filter((path) => isCodeFile(posix.basename(path)));
  await tree.preload(files);
  const { units, modules } = await findUnits(tree, all);
  const served = new Set([...units.map(({ dir }) => dir), ...modules]);
  const summaries: ModuleSummary[] = [];
  const roots: RootModule[] = [];
  for (const dir of new Set(files.map((path) => posix.dirname(path)))) {
    try {
      summaries.push(await summarizeModule(tree, dir));
    } catch (error) {
      if (!isUserError(error)) throw error;
      roots.push({ dir, kind: "terraform", error: error.message });
    }
  }
  const called = new Set(
    summaries.flatMap(({ dir, moduleCalls }) =>
      moduleCalls
        .map(({ source }) => parseModuleSource(source))
        .map((source) => source.kind === "local" && tree.realPath(posix.join(dir, source.path))),
    ),
  );
  for (const { dir, backend, providers, resources, moduleCalls } of summaries) {
    const isLibrary = called.has(dir) || (LIBRARY_FOLDER.test(dir) && providers.length === 0);
    const declaresAnything = resources.length + moduleCalls.length > 0;
    if (declaresAnything && (backend || !isLibrary)) roots.push({ dir, kind: "terraform", backend });
  }
  return roots
    .filter(({ dir }) => !served.has(dir))
    .concat(units)
    .filter(({ dir, error }) => !error || !called.has(dir))
    .sort((a, b) => a.dir.localeCompare(b.dir));
}
