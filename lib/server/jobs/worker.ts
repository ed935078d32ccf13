import { AsyncResource } from "node:async_hooks";
import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../base/user-error";
import { log } from "../log";
import { runtime } from "../runtime";
import type { Job } from "./job";
import { heldLeases, withLease } from "./lease";

const PAUSE_AFTER_ERROR_MS = 2000;
const SOONEST_LOOK_MS = 400;
const LATEST_LOOK_MS = 2000;
/** The share of its time in which the process runs code. */
const BUSY = 0.6;
const leaseKey = (job: Job, id: string): string => `${job.name}:${id}`;

export interface Worker {
  /** Finishes what is running and takes nothing new. */
  stop(): Promise<void>;
  /** Before `stop`: cuts short the work that only reads. Scans go back into the queue. */
  interrupt(): void;
}

/**
 * With SQLite no message crosses from the web process, so looking is how work is found, and an idle worker looks often.
 * A look makes a query for each job, so a busy worker spends that time on the work that it has.
 */
async function untilNextLook(signal: AbortSignal): Promise<void> {
  if (runtime().config.databaseUrl) return sleep(LATEST_LOOK_MS, undefined, { signal });
  for (let waited = 0; waited < LATEST_LOOK_MS; waited += SOONEST_LOOK_MS) {
    const before = performance.eventLoopUtilization();
    await sleep(SOONEST_LOOK_MS, undefined, { signal });
    if (performance.eventLoopUtilization(before).utilization < BUSY) return;
  }
}

export async function startWorker(jobs: Job[]): Promise<Worker> {
  const { queue } = runtime();
  const interrupted = new AbortController();
  for (const job of jobs) {
    const turnedAway = new Set<string>();
    const run = (id: string, lost: AbortSignal) =>
      job.run(id, job.interruptible ? AbortSignal.any([lost, interrupted.signal]) : lost);
    const handle = async (id: string): Promise<void> => {
      try {
        const release = job.admit ? await job.admit(id) : () => {};
        if (!release) return void turnedAway.add(id);
        turnedAway.delete(id);
        await withLease(leaseKey(job, id), (lost) => run(id, lost)).finally(release);
        // Sooner than the next look for due work would.
        const [next] = turnedAway;
        if (next && turnedAway.delete(next)) await queue.send(job.name, next);
      } catch (err) {
        log.error({ err, job: job.name, id }, "job failed; it will be tried again");
        await sleep(PAUSE_AFTER_ERROR_MS);
      }
    };
    // Unbound, a job would inherit the signal of whichever job sent it.
    await queue.work(job.name, job.concurrency(), AsyncResource.bind(handle));
  }

  async function sendDueWork(): Promise<void> {
    const held = await heldLeases();
    for (const job of jobs) {
      for (const id of await job.due()) if (!held.has(leaseKey(job, id))) await queue.send(job.name, id);
    }
  }

  const stopping = new AbortController();
  const polling = (async () => {
    while (!stopping.signal.aborted) {
      await sendDueWork().catch((err: unknown) => log.warn({ err }, "could not look for due work"));
      await untilNextLook(stopping.signal).catch(() => {});
    }
  })();

  return {
    interrupt() {
      stopping.abort();
      interrupted.abort(new UserError("The server was stopped. Try again.", "unavailable"));
    },
    async stop() {
      stopping.abort();
      await polling;
      await queue.drain();
    },
  };
}
