import { readState } from "../../backends/backend";
import { stateLocationSchema } from "../../backends/location";
import { isUserError } from "../../base/user-error";
import type { StackCode } from "../../stack/types";
import type { State } from "../../terraform/state";
import { backendOf } from "../connections/stored";
import type { Stack } from "../db/client";
import { db } from "../runtime";

/** A Terragrunt dependency's outputs, from the state of the stack that is registered for its folder. */
export function registeredOutputs({ repositoryId, workspace }: Stack): StackCode["dependencyOutputs"] {
  const outputs = new Map<string, Promise<State["outputs"] | undefined>>();
  async function read(dir: string): Promise<State["outputs"] | undefined> {
    const [stack, rival] = await db().stack.findMany({
      where: { repositoryId, workspace, kind: "terraform", root: dir === "." ? "" : dir },
      include: { backend: true },
    });
    if (!stack?.backend || rival) return undefined;
    try {
      const location = stateLocationSchema.parse(stack.location);
      return (await readState({ backend: backendOf(stack.backend), location })).state.outputs;
    } catch (error) {
      if (isUserError(error)) return undefined;
      throw error;
    }
  }
  return (dir) => outputs.get(dir) ?? outputs.set(dir, read(dir)).get(dir)!;
}
