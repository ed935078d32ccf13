import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import pLimit from "p-limit";
import { discoverStates, readState } from "../../backends/backend";
import type { BackendSettings } from "../../backends/block/settings";
import { sourceFromBlock } from "../../backends/block/state-source";
import type { StateSource } from "../../backends/contract";
import { describeLocation } from "../../backends/location";
import type { Json } from "../../base/json";
import { isUserError } from "../../base/user-error";
import type { Access } from "../../clouds";
import { parseSettings } from "../../code/hcl/eval/variables/variable-text";
import type { BackendBlock } from "../../code/hcl/types";
import { loadConfiguration } from "../../code/load";
import type { ScanRequest } from "../../scan/types";
import type { State } from "../../terraform/state";
import { isStateError } from "../../terraform/state-error";
import { ambientAccounts } from "../connect";
import { ownershipOf } from "../ownership";
import { takeSnapshot } from "../snapshot";
import type { Ownership, StackCode } from "../types";
import { dataFolder, findFlagFile, type LocalOptions, openLocalCode, stackNameOf } from "./code";

export interface LocalStack {
  source: StateSource;
  request: ScanRequest & { code: StackCode };
  /** What the other states in the same backend manage, and the names of those that could not be read. */
  neighbours(): Promise<{ owned: Ownership; unreadStates: string[] }>;
  close(): void;
}

/** A folder's stack, with the state that its backend block names and the caller's own credentials. */
export async function openLocalStack(
  path: string,
  options: LocalOptions = {},
  access: { access?: Access; signal?: AbortSignal } = {},
): Promise<LocalStack> {
  const code = await openLocalCode(path, options);
  const { name, source } = locateState(path, options, code);
  const snapshot = await takeSnapshot(source);
  const { connect, close } = ambientAccounts(access);

  let found: ReturnType<LocalStack["neighbours"]> | undefined;
  const neighbours = () => (found ??= readNeighbours(source));
  const request = {
    name,
    snapshot,
    code: { ...code, workspace: source.location.workspace, dependencyOutputs: unitOutputs(code) },
    connect,
    others: async () => (await neighbours()).owned,
    signal: access.signal,
  };
  return { source, request, neighbours, close };
}

/** Reads a Terragrunt dependency's outputs from its own state, once. */
function unitOutputs(code: StackCode): StackCode["dependencyOutputs"] {
  const { tree } = code.configuration;
  const outputs = new Map<string, Promise<State["outputs"] | undefined>>();
  async function read(dir: string): Promise<State["outputs"] | undefined> {
    try {
      const { backend } = await loadConfiguration(tree, dir, code);
      return (await readState(sourceFromBlock(backend, { dir: resolve(tree.folder!, dir) }))).state.outputs;
    } catch (error) {
      if (isUserError(error)) return undefined;
      throw error;
    }
  }
  return (dir) => outputs.get(dir) ?? outputs.set(dir, read(dir)).get(dir)!;
}

/** Names the stack and its state, and reads nothing from the backend. */
export function locateState(
  path: string,
  options: LocalOptions,
  code: StackCode,
): { name: string; source: StateSource; block?: BackendSettings } {
  const { backend } = code.configuration;
  const block = backend && completeBlock(backend, options.backendConfig ?? [], path);
  const source = sourceFromBlock(block, { dir: resolve(path), workspace: code.workspace });
  return { name: stackNameOf(code), source, block };
}

/** The block's own settings win over what `init` remembered, and flags win over both. */
function completeBlock({ type, config }: BackendBlock, flags: string[], path: string): BackendSettings {
  const given = flags.map((flag): Record<string, Json> => {
    const [, key, value] = /^([\w.-]+)\s*=(.*)$/s.exec(flag) ?? [];
    if (key !== undefined) return { [key]: value! };
    return parseSettings(flag, readFileSync(findFlagFile("--backend-config", flag, path), "utf8"));
  });
  return { type, config: Object.assign({}, flags.length > 0 ? {} : initialised(type, path), config, ...given) };
}

function initialised(type: string, path: string): Record<string, Json> {
  const file = join(dataFolder(path), "terraform.tfstate");
  if (!existsSync(file)) return {};
  try {
    const { backend } = JSON.parse(readFileSync(file, "utf8")) as { backend: BackendSettings };
    return backend.type === type
      ? Object.fromEntries(Object.entries(backend.config).filter(([, it]) => it !== null))
      : {};
  } catch {
    return {};
  }
}

export async function readNeighbours({ backend, location: own }: StateSource): ReturnType<LocalStack["neighbours"]> {
  const unreadStates: string[] = [];
  const noteFailure = (label: string) => (error: unknown) => {
    if (!isUserError(error)) throw error;
    if (!(isStateError(error) && ["absent", "empty"].includes(error.problem))) unreadStates.push(label);
    return [];
  };
  const locations = await discoverStates(backend).catch(noteFailure("the backend's other states"));
  const others = locations.filter((location) => describeLocation(location) !== describeLocation(own));
  const owned = await pLimit(8).map(others, (location) =>
    readState({ backend, location }).then(({ state }) => ownershipOf(state), noteFailure(describeLocation(location))),
  );
  return { owned: owned.flat(), unreadStates: unreadStates.sort() };
}
