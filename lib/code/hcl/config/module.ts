import { posix } from "node:path";
import { readText, type SourceTree } from "../../../git/source-tree";
import { blocksNamed, lineAt, sourceError, stringSetting, type Attribute, type Block } from "../syntax/nodes";
import { parseFile, type ParsedFile } from "../syntax/parse";

/** One folder's blocks, by name, with override files applied. */
export interface Module {
  files: ParsedFile[];
  variables: Map<string, Block>;
  locals: Map<string, Attribute>;
  outputs: Map<string, Block>;
  /** As `aws_vpc.main` or `data.aws_vpc.main`. */
  resources: Map<string, Block>;
  calls: Map<string, Block>;
  /** As `aws` or `aws.east`. */
  providers: Map<string, Block>;
  /** `terraform`, `moved`, `import` and `removed` blocks, with those of override files last. */
  others: Block[];
}

const CODE_FILE = /^[^.#].*\.(tf|tofu)(\.json)?$/;
export const OVERRIDE_FILE = /(^|[/_])override\.(tf|tofu)(\.json)?$/;

const TABLES = new Map<string, [keyof Omit<Module, "files" | "locals" | "others">, number]>([
  ["variable", ["variables", 1]],
  ["output", ["outputs", 1]],
  ["resource", ["resources", 2]],
  ["data", ["resources", 2]],
  ["module", ["calls", 1]],
  ["provider", ["providers", 1]],
]);

export function isCodeFile(name: string): boolean {
  return CODE_FILE.test(name);
}

/** As in OpenTofu, `x.tofu` replaces `x.tf`. */
export function codeFilesIn(tree: SourceTree, dir: string): string[] {
  const names = tree.list(dir).flatMap(({ name, type }) => (type === "file" && isCodeFile(name) ? [name] : []));
  const isReplaced = (name: string) =>
    /\.tf(\.json)?$/.test(name) && names.includes(name.replace(/\.tf(\.json)?$/, ".tofu$1"));
  return names.filter((name) => !isReplaced(name)).map((name) => posix.join(dir, name));
}

export function parseTreeFile(tree: SourceTree, path: string, outside = false): ParsedFile {
  return parseFile(tree.realPath(path) ?? path, readText(tree, path) ?? "", {
    outside,
    isJson: path.endsWith(".json"),
  });
}

/** By the name under which Terraform sees each, which for a symlink is not its path. */
export type ModuleFiles = Map<string, ParsedFile>;

export async function readModuleFiles(tree: SourceTree, dir: string, outside = false): Promise<ModuleFiles> {
  const paths = codeFilesIn(tree, dir);
  await tree.preload(paths);
  return new Map(paths.map((path) => [posix.basename(path), parseTreeFile(tree, path, outside)]));
}

export function buildModule(files: ModuleFiles): Module {
  const module: Module = {
    files: [...files.values()],
    variables: new Map(),
    locals: new Map(),
    outputs: new Map(),
    resources: new Map(),
    calls: new Map(),
    providers: new Map(),
    others: [],
  };
  for (const overriding of [false, true]) {
    for (const name of [...files.keys()].sort()) {
      if (OVERRIDE_FILE.test(name) === overriding) addFile(module, files.get(name)!, overriding);
    }
  }
  return module;
}

function addFile(module: Module, file: ParsedFile, overriding: boolean): void {
  const [stray] = file.attributes.values();
  if (stray && !file.file.isJson) throw sourceError(stray, `${stray.name} is set outside any block. Move it into one.`);
  const claim = (name: string, node: Attribute | Block, earlier?: Attribute | Block) => {
    if (!earlier || overriding) return;
    const place = `${earlier.file.path}:${lineAt(earlier.file, earlier.start)}`;
    throw sourceError(node, `${name} is already declared at ${place}. Rename or remove one.`);
  };
  for (const block of file.blocks) {
    const [table, labelCount] = TABLES.get(block.name) ?? [];
    if (block.name === "locals") {
      for (const [name, attribute] of block.attributes) {
        claim(`local.${name}`, attribute, module.locals.get(name));
        module.locals.set(name, attribute);
      }
    } else if (table) {
      if (block.labels.length !== labelCount)
        throw sourceError(block, `A ${block.name} block takes ${labelCount === 1 ? "one label" : "two labels"}.`);
      const alias = block.name === "provider" && stringSetting(block, "alias");
      const name = [block.name === "data" && "data", ...block.labels, alias].filter(Boolean).join(".");
      const earlier = module[table].get(name);
      claim(`The ${block.name} ${name}`, block, earlier);
      module[table].set(name, earlier ? override(earlier, block) : block);
    } else module.others.push(block);
  }
}

/** Attributes replace one by one, and nested blocks by type, except that `lifecycle` merges. */
function override(base: Block, change: Block): Block {
  const typeOf = (block: Block) => (block.name === "dynamic" ? block.labels[0] : block.name);
  const replaced = new Set(change.blocks.map(typeOf));
  const [lifecycle] = blocksNamed(base, "lifecycle");
  return {
    ...base,
    attributes: new Map([...base.attributes, ...change.attributes]),
    blocks: [
      ...base.blocks.filter((block) => !replaced.has(typeOf(block))),
      ...change.blocks.map((block) => (lifecycle && block.name === "lifecycle" ? override(lifecycle, block) : block)),
    ],
  };
}

export function otherBlocks(module: Module, name: string): Block[] {
  return module.others.filter((block) => block.name === name);
}
