import { setTimeout as sleep } from "node:timers/promises";
import { log } from "../log";
import { runtime } from "../runtime";
import type { Job } from "./job";
import { heldLeases, withLease } from "./lease";

const PAUSE_AFTER_ERROR_MS = 2000;
const leaseKey = (job: Job, id: string): string => `${job.name}:${id}`;

export interface Worker {
  /** Finishes what is running and takes nothing new. */
  stop(): Promise<void>;
}

export async function startWorker(jobs: Job[]): Promise<Worker> {
  const { queue, config } = runtime();
  for (const job of jobs) {
    await queue.work(job.name, job.concurrency(), async (id) => {
      try {
        await withLease(leaseKey(job, id), (signal) => job.run(id, signal));
      } catch (err) {
        log.error({ err, job: job.name, id }, "job failed; it will be tried again");
        await sleep(PAUSE_AFTER_ERROR_MS);
      }
    });
  }

  async function sendDueWork(): Promise<void> {
    const held = await heldLeases();
    for (const job of jobs) {
      for (const id of await job.due()) if (!held.has(leaseKey(job, id))) await queue.send(job.name, id);
    }
  }

  // With SQLite no message crosses from the web process, so looking is how work is found.
  const pollMs = config.databaseUrl ? 2000 : 400;
  const stopping = new AbortController();
  const polling = (async () => {
    while (!stopping.signal.aborted) {
      await sendDueWork().catch((err: unknown) => log.warn({ err }, "could not look for due work"));
      await sleep(pollMs, undefined, { signal: stopping.signal }).catch(() => {});
    }
  })();

  return {
    async stop() {
      stopping.abort();
      await polling;
      await queue.drain();
    },
  };
}
