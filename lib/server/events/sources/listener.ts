import { withSignal } from "../../../base/cancel";
import { pause } from "../../../base/retry";
import { withLease } from "../../jobs/lease";
import { log } from "../../log";
import { db } from "../../runtime";
import { POLLING, pollQueue } from "./poller";
import { namedQueues, type Queue } from "./queues";
import { forgetOtherQueues } from "./status";

interface Listening {
  version: string;
  stop(): Promise<void>;
}

const versionOf = (rows: { id: string; updatedAt: Date }[]): string =>
  rows.map(({ id, updatedAt }) => `${id} ${updatedAt.getTime()}`).join();

/** Calls `step` until the result is called. It outlives any failure of a step. */
function repeat(step: (signal: AbortSignal) => Promise<unknown>): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const running = (async () => {
    while (!signal.aborted) {
      await step(signal).catch((err: unknown) => signal.aborted || log.warn({ err }, "could not listen for events"));
      await pause(POLLING.lookEveryMs, signal).catch(() => {});
    }
  })();
  return () => (stopping.abort(), running);
}

/** Every worker tries, and the one with the lease polls. */
function listenTo(queue: Queue): Listening {
  const stop = repeat((stopped) =>
    withLease(`queue:${queue.address}`, (lost) => withSignal(AbortSignal.any([stopped, lost]), () => pollQueue(queue))),
  );
  return { version: versionOf(queue.readers), stop };
}

/** Polls the queues that the accounts name, as they come, change and go. The result stops it at once. */
export function listenForEvents(): () => Promise<void> {
  const listening = new Map<string, Listening>();
  let followed: string | undefined;

  async function followAccounts(): Promise<void> {
    const accounts = await db().account.findMany({ select: { id: true, updatedAt: true }, orderBy: { id: "asc" } });
    if (versionOf(accounts) === followed) return;
    const queues = new Map((await namedQueues()).map((queue) => [queue.address, queue]));
    for (const [address, { version, stop }] of listening) {
      if (version === versionOf(queues.get(address)?.readers ?? [])) continue;
      await stop();
      listening.delete(address);
    }
    for (const [address, queue] of queues) if (!listening.has(address)) listening.set(address, listenTo(queue));
    await forgetOtherQueues([...queues.keys()]);
    followed = versionOf(accounts);
  }

  const stopFollowing = repeat(followAccounts);
  return async () => {
    await stopFollowing();
    await Promise.all([...listening.values()].map(({ stop }) => stop()));
  };
}
