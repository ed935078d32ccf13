import type { Evaluation } from "../hcl/types";
import type { State } from "../terraform/state";
import type { StackCode } from "./types";

export function evaluateCode(
  { configuration, fetchModule: _, ...options }: StackCode,
  state: State,
): Promise<Evaluation> {
  return configuration.evaluate({ ...options, state: [...state.instances.values()] });
}
