import { readState, stateMoved } from "../backends/backend";
import type { StateSource } from "../backends/contract";
import { messageOf } from "../errors/user-error";
import type { Snapshot } from "./types";

/** Takes no lock. Throws a `UserError` when the state cannot be read or used. */
export async function takeSnapshot(source: StateSource): Promise<Snapshot> {
  const { state, version } = await readState(source);
  return {
    state,
    readAt: Date.now(),
    whyStale: () =>
      stateMoved(source, version).then(
        (moved) => (moved ? "the state was locked or changed during the scan" : undefined),
        (error: unknown) => `the state could not be checked again (${messageOf(error)})`,
      ),
  };
}
