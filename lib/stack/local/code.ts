/** The code of a folder on this machine, with its inputs found as Terraform's command line finds them. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, relative, resolve, sep } from "node:path";
import { UserError } from "../../base/user-error";
import { ambientSources, valueSource, type VariableFlag } from "../../code/hcl/eval/variables/flags";
import type { Configuration, VariableSource } from "../../code/hcl/types";
import { loadConfiguration } from "../../code/load";
import { moduleFetcher } from "../../code/modules/fetch";
import { openFolder } from "../../git/folder-tree";
import { checkFileSize, type SourceTree } from "../../git/source-tree";
import type { StackCode } from "../types";

/** The flags of a command that takes a DIR. Assignments and backend settings may hold secrets. */
export interface LocalOptions {
  workspace?: string;
  /** `--var` and `--var-file`, in their order. */
  variables?: VariableFlag[];
  backendConfig?: string[];
  /** Gives the text of a file that `backendConfig` names, where the folder's own is not to be trusted. */
  readBackendConfig?: (name: string) => string;
  inputsComplete?: boolean;
  /** Provider sources that may run besides the default ones. */
  allowedProviders?: string[];
  readSecrets?: boolean;
}

export async function openLocalCode(path: string, options: LocalOptions = {}): Promise<StackCode> {
  const { tree, dir } = await openFolder(path);
  const code = await loadLocalCode({ tree, dir, path }, options, (flag, name) =>
    fileSource(tree, findFlagFile(flag, name, path), name),
  );
  refuseUndeclared(code.configuration, code.variables ?? []);
  return code;
}

/** `dir` of `tree`, with the inputs that Terraform would have in the folder at `path`. */
export async function loadLocalCode(
  { tree, dir, path }: { tree: SourceTree; dir: string; path: string },
  options: LocalOptions,
  findFile: FileFinder,
): Promise<StackCode> {
  const variables = localVariables(path, options, findFile);
  const fetchModule = moduleFetcher({ cacheDir: join(cacheFolder(), "modules"), ambient: true });
  return {
    configuration: await loadConfiguration(tree, dir, { fetchModule, variables }),
    fetchModule,
    variables,
    workspace: options.workspace ?? (process.env.TF_WORKSPACE || selectedWorkspace(path)),
    inputsComplete: options.inputsComplete,
  };
}

type FileFinder = (flag: string, name: string) => VariableSource;

export function localVariables(path: string, options: LocalOptions, findFile: FileFinder): VariableSource[] {
  const environment: VariableSource = { kind: "environment", env: process.env };
  return [
    environment,
    // Terraform reads these files in DIR, wherever Suture was started.
    ...ambientSources([environment], (file, flag) => findFile(flag, resolve(path, file))),
    ...(options.variables ?? []).map((given) =>
      "file" in given ? findFile("--var-file", given.file) : valueSource("--var", given.assignment),
    ),
  ];
}

/** As Terraform does: a misspelt name would leave the default in force. A unit's module may not be at hand. */
function refuseUndeclared({ kind, variables: declared }: Configuration, sources: VariableSource[]): void {
  const stray = sources.filter((it) => it.kind === "value").find(({ name }) => !declared.includes(name));
  if (kind !== "terraform" || !stray) return;
  const flag = stray.isAmbient ? "TF_CLI_ARGS: -var" : "--var";
  throw new UserError(`${flag} ${stray.name}: the root module declares no such variable. Check its spelling.`);
}

export function stackNameOf({ configuration: { dir, tree } }: StackCode): string {
  return dir === "." ? basename(tree.folder!) : dir;
}

export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "suture");
}

/** Where `terraform init` and `terraform workspace select` leave their notes. */
export function dataFolder(path: string): string {
  return resolve(path, process.env.TF_DATA_DIR || ".terraform");
}

function selectedWorkspace(path: string): string {
  const file = join(dataFolder(path), "environment");
  return (existsSync(file) && readFileSync(file, "utf8").trim()) || "default";
}

/** A file named by a flag: from the current folder as a shell completes it, else from DIR as with `-chdir`. */
export function findFlagFile(flag: string, name: string, path: string): string {
  const file = [resolve(name), resolve(path, name)].find((it) => existsSync(it) && !statSync(it).isDirectory());
  if (!file) throw new UserError(`${flag} ${name}: there is no such file, here or in ${path}.`, "not-found");
  checkFileSize(name, statSync(file).size);
  return file;
}

function fileSource(tree: SourceTree, file: string, name: string): VariableSource {
  const real = statSync(file).isFile() ? realpathSync(file) : file;
  const inTree = tree.realPath(relative(tree.folder!, real).split(sep).join("/"));
  return inTree ? { kind: "file", path: inTree } : { kind: "text", label: name, text: readFileSync(file, "utf8") };
}
