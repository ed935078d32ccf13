import { UserError } from "../../../base/user-error";
import type { SourceTree } from "../../../git/source-tree";
import { evaluateModules } from "../eval/evaluation";
import { createHost, isWithin, type Mount } from "../eval/expressions/host";
import { ModuleInstance, type World } from "../eval/module-instance";
import { automaticVariableFiles, collectInputs } from "../eval/variables/inputs";
import type { Configuration, LoadOptions, VariableSource } from "../types";
import { buildModule, readModuleFiles } from "./module";
import { allModules, loadModuleTree, namesIn, type LoadedModule } from "./module-tree";
import { backendOf } from "./summary";

export async function loadRootModule(tree: SourceTree, dir: string, options: LoadOptions): Promise<Configuration> {
  const files = await readModuleFiles(tree, dir);
  if (files.size === 0) {
    const name = dir === "." ? "The folder" : dir;
    throw new UserError(`${name} holds no .tf or terragrunt.hcl file. Name a root module's folder.`, "not-found");
  }
  const automatic = automaticVariableFiles(tree, dir);
  await tree.preload(automatic);

  const inputsFrom = (sources: VariableSource[] = []) => {
    const { files, environment } = collectInputs(tree, [
      ...automatic.map((path) => ({ kind: "file" as const, path })),
      ...sources,
    ]);
    return (name: string) => files.get(name) ?? environment.get(name);
  };
  const mount = { path: ".", tree, dir, outside: false };
  const early = earlyWorld(mount, inputsFrom(options.variables));
  const root = await loadModuleTree(mount, buildModule(files), early, options.fetchModule);
  const paths = new PathList(
    root,
    automatic.map((path) => tree.realPath(path)!),
  );
  return {
    tree,
    dir,
    kind: "terraform",
    backend: backendOf(root.module, new ModuleInstance(early, root)),
    paths: paths.paths,
    sources: paths.sources,
    ...namesIn(root),
    evaluate: async (given = {}) =>
      evaluateModules(
        { tree, root, inputs: () => inputsFrom(given.variables), onRead: (path) => paths.read(path) },
        given,
      ),
  };
}

/** For what is evaluated before there is a state: a backend's settings, and modules' sources. */
export function earlyWorld(mount: Mount, inputOf: World["inputOf"]): World {
  const host = createHost([mount]);
  return { host, tree: mount.tree, workspace: "default", inputOf, doubted: new Set(), stateOf: () => undefined };
}

/** The repository's folders and files that a configuration reads. It grows as `file()` is called. */
export class PathList {
  readonly paths: string[] = [];
  readonly sources: Configuration["sources"];
  private readonly submodules: string[];

  constructor(root: LoadedModule, more: string[]) {
    this.submodules = (root.overlay ?? root).tree.submodules?.map(({ path }) => path) ?? [];
    const modules = allModules(root);
    this.sources = {
      files: [...new Set(modules.flatMap(({ module }) => module.files))],
      dirs: modules.flatMap(({ dir, outside }) => (outside ? [] : [dir])),
      data: new Set(),
    };
    for (const { dir, outside, module } of modules) {
      if (!outside) this.add(dir);
      for (const { file } of module.files) if (!file.outside) this.add(file.path);
    }
    for (const path of more) this.add(path);
  }

  read(path: string): void {
    this.sources.data.add(path);
    this.add(path);
  }

  private add(given: string): void {
    // The repository's history knows a submodule only as a whole.
    const path = this.submodules.find((submodule) => isWithin(submodule, given)) ?? given;
    if (!this.paths.some((known) => isWithin(known, path))) this.paths.push(path);
  }
}
