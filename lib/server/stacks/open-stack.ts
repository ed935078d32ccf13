import { join } from "node:path";
import { matchBlock } from "../../backends/block/state-source";
import type { StateSource } from "../../backends/contract";
import { hcpVariables } from "../../backends/hcp/variables";
import { stateLocationSchema } from "../../backends/location";
import { UserError } from "../../base/user-error";
import type { Access } from "../../clouds";
import type { VariableSource } from "../../code/hcl/types";
import { loadConfiguration } from "../../code/load";
import { moduleFetcher } from "../../code/modules/fetch";
import { syncMirror } from "../../git/mirror";
import type { ScanRequest } from "../../scan/types";
import { registeredAccounts } from "../../stack/connect";
import { takeSnapshot } from "../../stack/snapshot";
import type { StackCode } from "../../stack/types";
import { openAccounts } from "../connections/account-sessions";
import { backendOf, remoteOf, repositoryConfigOf } from "../connections/stored";
import type { Repository, Stack } from "../db/client";
import { cacheDir, db, unseal } from "../runtime";
import { registeredOutputs } from "./dependency-outputs";
import { ownedByNeighbours } from "./neighbours";
import { settingsOf } from "./settings";

export interface OpenStack {
  source: StateSource;
  request: ScanRequest;
  close(): void;
}

interface Options {
  access?: Access;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

/** Where a root's relative paths, such as a local state's, would be on this machine. */
export function rootFolder(repository: Repository, root: string): string {
  const { remote } = repositoryConfigOf(repository);
  return join(remote.kind === "local" ? remote.path : "/", root);
}

/** `hosted` are those that HCP Terraform keeps. */
export function variablesOf(stack: Stack, hosted: VariableSource[] = []): VariableSource[] {
  const pasted = unseal<string>(stack.sealedVariables);
  return [
    ...settingsOf(stack).varFiles.map((path) => ({ kind: "file" as const, path })),
    ...hosted,
    ...(pasted ? [{ kind: "text" as const, label: "the stack's variables", text: pasted }] : []),
  ];
}

/** The stack's code at its deployed ref, or at `ref`. */
export async function openCode(stack: Stack, repository: Repository, ref?: string): Promise<StackCode> {
  const settings = settingsOf(stack);
  const mirror = await syncMirror(remoteOf(repository), cacheDir("git"));
  const tree = await mirror.tree(ref ?? (settings.ref || repositoryConfigOf(repository).branch));
  const backend = stack.backendId && (await db().backend.findUnique({ where: { id: stack.backendId } }));
  const source = backend && { backend: backendOf(backend), location: stateLocationSchema.parse(stack.location) };
  const variables = variablesOf(stack, source ? await hcpVariables(source) : []);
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

/** Gathers a registered stack's code, state and accounts, for a scan or a surgery. */
export async function openStack(stack: Stack, { access, signal, onProgress }: Options = {}): Promise<OpenStack> {
  const { backend, repository, memory } = await db().stack.findUniqueOrThrow({
    where: { id: stack.id },
    select: { backend: true, repository: true, memory: true },
  });
  if (!backend) throw new UserError(`${stack.name} has no state that Suture can read.`);

  if (repository) onProgress?.("Fetching the code");
  const code = repository ? await openCode(stack, repository) : undefined;
  const stored = stateLocationSchema.parse(stack.location);
  // How a state is locked is written in the code, and may have changed since the stack was registered.
  const declared =
    repository && matchBlock(code?.configuration.backend, stored, { dir: rootFolder(repository, stack.root) });
  const source: StateSource = { backend: backendOf(backend), location: declared ?? stored };

  onProgress?.("Reading the state");
  const snapshot = await takeSnapshot(source);
  const { accounts, close } = await openAccounts(access);
  const request: ScanRequest = {
    name: stack.name,
    snapshot,
    code,
    connect: registeredAccounts(accounts, settingsOf(stack).providers),
    memory: unseal<string>(memory?.sealed),
    others: (onDoubt) => ownedByNeighbours(stack.id, snapshot.state, onDoubt),
    onProgress,
    signal,
  };
  return { source, request, close };
}
