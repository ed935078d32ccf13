import { parentOfType } from "../clouds";
import type { Watch } from "../drift/compare-watched";
import type { StackCode } from "../stack/types";
import type { State, StateInstance } from "../terraform/state";
import type { Memory } from "./causes/memory";

/** The evidence for an instance's watched value, where its type has one. */
export function watchOf(
  { type, address }: StateInstance,
  { state, code, remembered }: { state: State; code?: StackCode; remembered: Memory },
): Watch | undefined {
  const watched = parentOfType(type)?.watched;
  if (!watched) return undefined;
  const { tree, dir, kind } = code?.configuration ?? {};
  return {
    watched,
    remembered: remembered.watched[address],
    tree,
    // Terragrunt runs in a folder of its own making.
    dir: kind === "terraform" ? dir : undefined,
    instances: () => [...state.instances.values()],
  };
}
