import { posix } from "node:path";
import { isUserError } from "../../base/user-error";
import { readText, withPinned, type SourceTree } from "../../git/source-tree";
import { treeAt } from "../../git/submodules";
import { earlyWorld, PathList } from "../hcl/config/configuration";
import { buildModule, codeFilesIn, readModuleFiles, type Module } from "../hcl/config/module";
import { allModules, loadModuleTree, namesIn } from "../hcl/config/module-tree";
import { backendOf } from "../hcl/config/summary";
import { evaluateModules } from "../hcl/eval/evaluation";
import { createHost, type Mount } from "../hcl/eval/expressions/host";
import { Run } from "../hcl/eval/expressions/run";
import { emptyScope } from "../hcl/eval/expressions/scope";
import { automaticVariableFiles, environmentOf } from "../hcl/eval/variables/inputs";
import { rangeOf } from "../hcl/syntax/nodes";
import type { BackendBlock, Configuration, EvaluateOptions, LoadOptions, VariableSource } from "../hcl/types";
import type { ConfigFile } from "./config-file";
import { UnitContext, type Outputs } from "./context";
import { applyGenerators, type Generated } from "./generate";
import { UnitPaths } from "./paths";
import { openUnit, remoteStateOf, sourceOfUnit, type UnitSource } from "./unit";
import { unitInputs } from "./unit-inputs";

interface Assembly {
  paths: UnitPaths;
  unit: ConfigFile;
  source: UnitSource;
  mount: Mount;
  module: Module;
  backend?: BackendBlock;
  generated: Generated;
  unloaded?: string;
  /** The repository's files that were read on the way. */
  read: string[];
}

/** The module's files, the unit's own over them, and the generated ones over those. */
export async function assembleUnit(
  tree: SourceTree,
  dir: string,
  { variables = [], fetchModule }: LoadOptions,
): Promise<Assembly> {
  const read: string[] = [];
  const paths = new UnitPaths(tree, dir);
  const unit = openUnit(new UnitContext(paths, environmentOf(variables), new Run(), (path) => read.push(path)));
  const source = sourceOfUnit(unit);
  const own: Mount = { path: ".", tree, dir, outside: false };
  const placed = await place(source, own, fetchModule);
  const mount = typeof placed === "string" ? own : { ...placed, overlay: own };
  const files = new Map([
    ...(await readModuleFiles(mount.tree, mount.dir, mount.outside)),
    ...(await readModuleFiles(tree, dir)),
  ]);
  const generated = applyGenerators(unit, files);
  const module = buildModule(files);
  const unloaded = typeof placed === "string" ? `the unit's source could not be loaded: ${placed}` : undefined;

  let backend: BackendBlock | undefined = remoteStateOf(unit);
  const declared = backendOf(module, emptyScope(createHost([])));
  if (!backend && declared) {
    const { file } = files.get(posix.basename(declared.range.file)) ?? {};
    const standIn = file?.generator ?? (file?.outside ? source.node : undefined);
    backend = { ...declared, range: standIn ? rangeOf(standIn) : declared.range };
  }
  return { paths, unit, source, mount, module, backend, generated, unloaded, read };
}

async function place(source: UnitSource, own: Mount, fetchModule: LoadOptions["fetchModule"]): Promise<Mount | string> {
  if ("problem" in source) return source.problem;
  if ("dir" in source) return { ...own, dir: source.dir };
  try {
    if (!fetchModule) return "it is not fetched";
    const { tree, dir } = await fetchModule(source.address);
    const { repository } = own.tree;
    const isOurs = repository && tree.commit && (await repository.find(tree.commit));
    return isOurs
      ? { tree: await treeAt(own.tree, isOurs), dir, path: ".", outside: false, pinned: true }
      : { tree, dir, path: ".", outside: true };
  } catch (error) {
    if (isUserError(error)) return error.message;
    throw error;
  }
}

export async function loadUnit(tree: SourceTree, dir: string, options: LoadOptions): Promise<Configuration> {
  const { paths, unit, source, mount, module, backend, generated, unloaded, read } = await assembleUnit(
    tree,
    dir,
    options,
  );
  const { incomplete } = generated;
  const files = [...variableFiles(mount), ...generated.variables];
  const early = earlyWorld(mount, (name) => unitInputs(unit, files, options.variables ?? [])(name));
  const root = { ...(await loadModuleTree(mount, module, early, options.fetchModule)), incomplete, unloaded };
  const used = new PathList(root, [dir]);
  const onRead = (path: string) => used.read(path);
  read.forEach(onRead);
  const pinnedFiles = new Set(
    allModules(root).flatMap(({ pinned, module }) => (pinned ? module.files.map(({ file }) => file.path) : [])),
  );
  for (const path of codeFilesIn(tree, dir)) pinnedFiles.delete(tree.realPath(path)!);
  const inputs = unit.body.attributes.get("inputs")?.value;

  async function evaluate(given: EvaluateOptions = {}) {
    const { variables = [] } = given;
    const outputs = new Map<string, Outputs>();
    const open = (run: Run, doubted?: ReadonlySet<string>) =>
      openUnit(new UnitContext(paths, environmentOf(variables), run, onRead, doubted, outputs));
    // A dry run finds the dependencies that the inputs really use.
    const probe = open(new Run());
    probe.inputs();
    await Promise.all(
      [...probe.context.needed].map(async (needed) => outputs.set(needed, await given.dependencyOutputs?.(needed))),
    );

    const inputsOf = (run: Run, doubted: ReadonlySet<string>) => {
      if (unloaded) run.reportUnread(unloaded, source.node);
      if (incomplete) run.warn(incomplete, source.node);
      return unitInputs(open(run, doubted), files, variables);
    };
    const standIns = {
      source: source.node,
      inputs: inputs?.type === "object" ? inputs : undefined,
      own: { file: unit.body.file, inputs },
    };
    return evaluateModules(
      {
        tree: mount.pinned ? withPinned(tree, mount.tree, pinnedFiles) : tree,
        root,
        inputs: inputsOf,
        onRead,
        unit: standIns,
      },
      given,
    );
  }
  return {
    tree,
    dir,
    kind: "terragrunt",
    backend,
    paths: used.paths,
    sources: used.sources,
    ...namesIn(root),
    evaluate,
  };
}

/** Those of the module's folder and the unit's, which end up side by side. */
function variableFiles(mount: Mount): VariableSource[] {
  const byName = new Map<string, VariableSource>();
  for (const { tree, dir, outside, pinned } of [mount, mount.overlay ?? mount]) {
    for (const path of automaticVariableFiles(tree, dir)) {
      byName.set(
        posix.basename(path),
        outside || pinned ? { kind: "text", label: path, text: readText(tree, path) ?? "" } : { kind: "file", path },
      );
    }
  }
  const rank = (name: string) => `${Number(name.includes(".auto."))}${name}`;
  return [...byName].sort(([a], [b]) => (rank(a) < rank(b) ? -1 : 1)).map(([, source]) => source);
}
