import { posix } from "node:path";
import { z } from "zod";
import { getOrAdd } from "../../../base/maps";
import { isUserError, UserError } from "../../../base/user-error";
import { readText } from "../../../git/source-tree";
import { whyUnread } from "../../../git/submodules";
import { describeSource, parseModuleSource, type ModuleSource } from "../../modules/source";
import { satisfiesConstraint } from "../../modules/version-constraint";
import { evaluate } from "../eval/expressions/expression";
import type { Mount } from "../eval/expressions/host";
import { ModuleInstance, type Call, type World } from "../eval/module-instance";
import { convert, STRING } from "../eval/values/convert";
import { sourceError, type Block } from "../syntax/nodes";
import type { Configuration, ModuleFetcher } from "../types";
import { buildModule, readModuleFiles, type Module } from "./module";
import { providerConstraintsOf } from "./summary";

/** A module where one call places it. Its mount's `path` is `path.module`. */
export interface LoadedModule extends Mount {
  module: Module;
  /** By call name. A string says why that module could not be loaded. */
  children: Map<string, LoadedModule | string>;
  /** Why some of its code is missing, so that it may declare more than we see. */
  incomplete?: string;
  /** Why the module that a Terragrunt unit names could not be loaded, which leaves only the unit's own files. */
  unloaded?: string;
}

const MAX_DEPTH = 32;
const MAX_CALLS = 10_000;

const manifestSchema = z.object({
  Modules: z.array(z.object({ Key: z.string(), Source: z.string(), Version: z.string().optional(), Dir: z.string() })),
});

/**
 * Loads every module that the root calls. One that cannot be fetched is noted, and invalid code of our own throws. A
 * source or version that uses variables and locals is evaluated in `early`.
 */
export async function loadModuleTree(
  root: Mount,
  module: Module,
  early: World,
  fetchModule?: ModuleFetcher,
): Promise<LoadedModule> {
  const installed = readManifest(root);
  const modules = new Map<Mount["tree"], Map<string, Promise<Module>>>();
  let calls = 0;

  function read({ tree, dir, outside }: Mount): Promise<Module> {
    const byDir = getOrAdd(modules, tree, () => new Map());
    return getOrAdd(byDir, dir, () => readModuleFiles(tree, dir, outside).then(buildModule));
  }

  async function place(caller: ModuleInstance, block: Block, key: string): Promise<Mount> {
    const parent = caller.loaded;
    const text = earlySetting(caller, block, "source");
    if (text === undefined) throw new UserError("it has no source");
    const source = parseModuleSource(text);
    if (source.kind === "local") {
      const unread = whyUnread(parent.tree, posix.join(parent.dir, source.path));
      if (unread) throw new UserError(unread, "unavailable");
      const dir = parent.tree.realPath(posix.join(parent.dir, source.path));
      if (!dir) throw new UserError(`${source.path} is not a folder of the repository`);
      return {
        tree: parent.tree,
        outside: parent.outside,
        pinned: parent.pinned,
        dir,
        path: posix.join(parent.path, source.path).replace(/(.)\/$/, "$1"),
      };
    }
    const version = earlySetting(caller, block, "version");
    const copy = installed.find(
      (entry) => entry.Key === key && isSameSource(parseModuleSource(entry.Source), source, entry.Source === text),
    );
    const dir =
      copy &&
      (!version || satisfiesConstraint(copy.Version ?? "", version)) &&
      root.tree.realPath(posix.join(root.dir, copy.Dir));
    if (copy && dir) return { tree: root.tree, dir, path: copy.Dir, outside: true };
    if (!fetchModule) throw new UserError(`${describeSource(text)} is not installed`);
    const fetched = await fetchModule(text, version);
    return { ...fetched, path: posix.join(".terraform/modules", key, fetched.dir), outside: true };
  }

  async function load(mount: Mount, own: Module, keys: string[], call?: Call): Promise<LoadedModule> {
    const caller = new ModuleInstance(early, { ...mount, module: own, children: new Map() }, "", call);
    const loadChild = async ([name, block]: [string, Block]): Promise<[string, LoadedModule | string]> => {
      if (keys.length >= MAX_DEPTH || ++calls > MAX_CALLS) {
        throw sourceError(
          block,
          `Modules nest deeper than ${MAX_DEPTH} or number over ${MAX_CALLS}. Does one call itself?`,
          "limit",
        );
      }
      let child: Mount | undefined;
      try {
        child = await place(caller, block, [...keys, name].join("."));
        const code = await read(child);
        const inner = { parent: caller, name, block, scope: caller };
        return [
          name,
          code.files.length > 0 ? await load(child, code, [...keys, name], inner) : "its folder holds no code",
        ];
      } catch (error) {
        if (!isUserError(error) || child?.outside === false) throw error;
        return [name, error.message];
      }
    };
    const children = new Map(await Promise.all([...own.calls].map(loadChild)));
    return { ...mount, module: own, children };
  }
  return load(root, module, []);
}

function earlySetting(caller: ModuleInstance, block: Block, name: string): string | undefined {
  const node = block.attributes.get(name);
  const value = node && caller.host.run.guard(name, node, () => convert(evaluate(node.value, caller), STRING));
  if (value?.kind === "unknown") throw new UserError(`its ${name} is not known, as ${value.reason}`);
  if (value?.from.sensitive) throw new UserError(`its ${name} is sensitive`);
  return value?.kind === "string" ? value.value : undefined;
}

/** Parents first. */
export function allModules(root: LoadedModule): LoadedModule[] {
  return [
    root,
    ...[...root.children.values()].flatMap((child) => (typeof child === "string" ? [] : allModules(child))),
  ];
}

export function namesIn(root: LoadedModule): Pick<Configuration, "blocks" | "variables" | "providerConstraints"> {
  return {
    blocks: blocksIn(root),
    variables: [...root.module.variables.keys()],
    providerConstraints: [...new Set(allModules(root).map(({ module }) => module))].flatMap(providerConstraintsOf),
  };
}

function blocksIn({ module, children }: LoadedModule): string[] {
  const inner = [...children].flatMap(([name, child]) =>
    typeof child === "string" ? [`module.${name}`] : blocksIn(child).map((block) => `module.${name}.${block}`),
  );
  const own = [...module.resources.keys()].filter((name) => !name.startsWith("data."));
  return [...own, ...inner];
}

function readManifest({ tree, dir }: Mount): z.infer<typeof manifestSchema>["Modules"] {
  try {
    return manifestSchema.parse(JSON.parse(readText(tree, posix.join(dir, ".terraform/modules/modules.json")) ?? ""))
      .Modules;
  } catch {
    return [];
  }
}

/** The manifest spells a source in full, and may be older than the code. */
function isSameSource(a: ModuleSource, b: ModuleSource, sameText: boolean): boolean {
  if (a.kind === "registry" && b.kind === "registry") return a.name === b.name && a.subdir === b.subdir;
  const bare = (url: string) => url.replace(/^ssh:\/\//, "").replace(":", "/");
  if (a.kind === "git" && b.kind === "git")
    return bare(a.url) === bare(b.url) && a.ref === b.ref && a.subdir === b.subdir;
  return sameText;
}
