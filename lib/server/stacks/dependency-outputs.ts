import { getOrAdd } from "../../base/maps";
import type { StackCode } from "../../stack/types";
import type { State } from "../../terraform/state";
import type { Stack } from "../db/client";
import { db } from "../runtime";
import { stateIfReadable } from "./state-source";

/** A Terragrunt dependency's outputs, from the state of the stack that is registered for its folder. */
export function registeredOutputs({ repositoryId, workspace }: Stack): StackCode["dependencyOutputs"] {
  const outputs = new Map<string, Promise<State["outputs"] | undefined>>();
  async function read(dir: string): Promise<State["outputs"] | undefined> {
    const [stack, rival] = await db().stack.findMany({
      where: { repositoryId, workspace, kind: "terraform", root: dir === "." ? "" : dir },
      include: { backend: true },
    });
    return rival ? undefined : (await stateIfReadable(stack))?.outputs;
  }
  return (dir) => getOrAdd(outputs, dir, () => read(dir));
}
