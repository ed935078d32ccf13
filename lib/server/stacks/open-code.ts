import { join, posix } from "node:path";
import { hcpVariables } from "../../backends/hcp/variables";
import { ambientSources } from "../../code/hcl/eval/variables/flags";
import type { VariableSource } from "../../code/hcl/types";
import { loadConfiguration } from "../../code/load";
import { moduleFetcher } from "../../code/modules/fetch";
import { withMirroredSubmodules } from "../../code/modules/mirrored-tree";
import { syncMirror } from "../../git/mirror";
import type { Repository as Mirror } from "../../git/repository";
import type { SourceTree } from "../../git/source-tree";
import type { StackCode } from "../../stack/types";
import { deployedRef, remoteOf, repositoryConfigOf } from "../connections/stored";
import type { Repository, Stack } from "../db/client";
import { cacheDir, db, unseal } from "../runtime";
import { registeredOutputs } from "./dependency-outputs";
import { settingsOf } from "./settings";
import { sourceOf } from "./state-source";

/** Where a root's relative paths, such as a local state's, would be on this machine. */
export function rootFolder(repository: Repository, root: string): string {
  const { remote } = repositoryConfigOf(repository);
  return join(remote.kind === "local" ? remote.path : "/", root);
}

/** `hosted` are those that HCP Terraform keeps. */
export function variablesOf(stack: Stack, hosted: VariableSource[] = []): VariableSource[] {
  const { varFiles, plainVariables } = settingsOf(stack);
  const text = unseal<string>(stack.sealedVariables);
  const pasted: VariableSource[] = text
    ? [{ kind: "text", label: "the stack's variables", text, secretExcept: plainVariables }]
    : [];
  return [
    ...varFiles.map((path) => ({ kind: "file" as const, path })),
    ...hosted,
    ...ambientSources([...hosted, ...pasted], (file) => ({ kind: "file", path: posix.join(stack.root, file) })),
    ...pasted,
  ];
}

/** A commit of the repository's mirror, with its submodules. */
export async function openTree(repository: Repository, mirror: Mirror, ref: string): Promise<SourceTree> {
  const remotes = (await db().repository.findMany()).map(remoteOf);
  return withMirroredSubmodules(await mirror.tree(ref), remoteOf(repository), { cacheDir: cacheDir("git"), remotes });
}

/** The stack's code at its deployed ref, or at `ref`. */
export async function openCode(stack: Stack, repository: Repository, ref?: string): Promise<StackCode> {
  const settings = settingsOf(stack);
  const mirror = await syncMirror(remoteOf(repository), cacheDir("git"));
  const tree = await openTree(repository, mirror, ref ?? deployedRef(stack, repository));
  const backend = await db().backend.findUnique({ where: { id: stack.backendId ?? "" } });
  const variables = variablesOf(stack, backend ? await hcpVariables(sourceOf({ ...stack, backend })) : []);
  const remotes = (await db().repository.findMany()).map(remoteOf);
  const fetchModule = moduleFetcher({ cacheDir: cacheDir("modules"), remotes });
  const configuration = await loadConfiguration(tree, stack.root, { fetchModule, variables });
  return {
    configuration,
    fetchModule,
    variables,
    workspace: stack.workspace,
    inputsComplete: settings.inputsComplete,
    dependencyOutputs: registeredOutputs(stack),
  };
}
