import { currentSignal, unlessAborted } from "../../../base/cancel";
import { pause } from "../../../base/retry";
import { isUserError } from "../../../base/user-error";
import { cloudModule, type EventSource } from "../../../clouds";
import { accountOf } from "../../connections/stored";
import type { Account } from "../../db/client";
import { log } from "../../log";
import { recordEvents } from "../record";
import type { Queue } from "./queues";
import { ownEvents } from "./recipients";
import { noteArrivals, noteMalformed, notePoll, storedCursor } from "./status";

export const POLLING = {
  /** For changed accounts, and for a queue whose worker has gone. */
  lookEveryMs: 3000,
  /** For a source that answers at once that it has nothing. */
  shortestIdleMs: 1000,
  firstBackoffMs: 1000,
  longestBackoffMs: 60_000,
  /** How often a quiet queue's row says that it is still polled. */
  noteEveryMs: 60_000,
  /** A message that was left for later comes back within this time, so its problem is not over before. */
  problemLastsMs: 300_000,
};

/** Ends only by rejecting, when the current signal aborts. After a failure it tries the next account's credentials. */
export async function pollQueue({ address, readers }: Queue): Promise<never> {
  let failures = 0;
  for (let turn = 0; ; turn++) {
    const reader = readers[turn % readers.length]!;
    try {
      await pollAs(address, reader, () => (failures = 0));
    } catch (error) {
      currentSignal()?.throwIfAborted();
      log.warn({ err: error, address }, "could not poll a queue");
      const why = isUserError(error) ? error.message : "The events could not be recorded. The worker’s log says why.";
      await notePoll(address, { error: readers.length > 1 ? `As ${reader.name}: ${why}` : why });
      const rounds = Math.floor(failures++ / readers.length);
      await pause(Math.min(POLLING.firstBackoffMs * 2 ** rounds, POLLING.longestBackoffMs));
    }
  }
}

async function pollAs(address: string, reader: Account, onSuccess: () => void): Promise<never> {
  const account = accountOf(reader);
  const source: EventSource = cloudModule(account.config.cloud).events!.open(account);
  let cursor = await storedCursor(address);
  let noted = { at: 0, error: null as string | null };
  let lastProblem = { at: 0, text: "" };
  for (;;) {
    const started = Date.now();
    const batch = await unlessAborted(source.receive(cursor));
    const { events, arrivals } = await ownEvents(batch.deliveries.flatMap((delivery) => delivery.events));
    await recordEvents(events);
    await noteArrivals(address, arrivals);
    await noteMalformed(address, batch.deliveries);
    // What was not understood may be somebody else's, so it is never deleted.
    await source.acknowledge(batch.deliveries.filter(({ malformed }) => !malformed));
    onSuccess();

    const now = Date.now();
    if (batch.problem) lastProblem = { at: now, text: batch.problem };
    const error = now - lastProblem.at < POLLING.problemLastsMs ? lastProblem.text : null;
    const hasMoved = batch.cursor !== undefined && batch.cursor !== cursor;
    cursor = batch.cursor ?? cursor;
    if (hasMoved || error !== noted.error || now - noted.at >= POLLING.noteEveryMs) {
      await notePoll(address, { error, cursor });
      noted = { at: now, error };
    }
    if (batch.deliveries.every(({ malformed }) => malformed))
      await pause(Math.max(0, started + POLLING.shortestIdleMs - now));
  }
}
