import { setImmediate as nextTurn } from "node:timers/promises";
import type { Evaluation } from "../code/hcl/types";
import type { State } from "../terraform/state";
import type { StackCode } from "./types";

export function evaluateCode(
  { configuration, fetchModule: _, ...options }: StackCode,
  state: State,
): Promise<Evaluation> {
  return configuration.evaluate({ ...options, state: [...state.instances.values()] });
}

const SLICE_MS = 4;

/** Bodies are evaluated on first use. Doing it in slices fills the time spent waiting for the cloud. */
export async function evaluateBodies(evaluation: Evaluation | undefined): Promise<void> {
  let sliceEnd = 0;
  for (const resource of evaluation?.resources.values() ?? []) {
    if (performance.now() > sliceEnd) {
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    resource.get([]);
  }
}
