import { openStore, readState, stateMoved } from "../backends/backend";
import type { StateSource } from "../backends/contract";
import { describeLocation } from "../backends/location";
import { messageOf } from "../base/user-error";
import { absentState } from "../terraform/state-error";
import type { Snapshot } from "./types";

/** Takes no lock. Throws a `UserError` when the state cannot be read or used. */
export async function takeSnapshot(source: StateSource): Promise<Snapshot> {
  const { state, version } = await readState(source);
  return {
    state,
    version,
    readAt: Date.now(),
    whyStale: () =>
      stateMoved(source, version).then(
        (moved) => (moved ? "the state was locked or changed during the scan" : undefined),
        (error: unknown) => `the state could not be checked again (${messageOf(error)})`,
      ),
    async stored() {
      const stored = await (await openStore(source)).read();
      if (!stored) throw absentState(describeLocation(source.location));
      return stored.bytes;
    },
  };
}
