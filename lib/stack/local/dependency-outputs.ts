import { resolve } from "node:path";
import { readState } from "../../backends/backend";
import { sourceFromBlock } from "../../backends/block/state-source";
import { getOrAdd } from "../../base/maps";
import { isUserError } from "../../base/user-error";
import { loadConfiguration } from "../../code/load";
import type { State } from "../../terraform/state";
import type { StackCode } from "../types";

/** Reads a Terragrunt dependency's outputs from its own state, once. */
export function unitOutputs(code: StackCode): StackCode["dependencyOutputs"] {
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
  return (dir) => getOrAdd(outputs, dir, () => read(dir));
}
