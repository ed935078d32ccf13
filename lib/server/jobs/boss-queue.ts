import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import pg from "pg";
import PgBoss from "pg-boss";
import { retry } from "../../base/retry";
import { log } from "../log";
import type { Queue } from "./queue";

const POLL_MS = 400;
const SET_UP_LOCK = 7_378_874;
const SET_UP_ATTEMPTS = 5;
const DEADLOCK = "40P01";

/** pg-boss alters its tables to add a queue, and two processes that do so at once deadlock. */
async function inTurn(connectionString: string, work: () => Promise<unknown>): Promise<void> {
  const lock = new pg.Client({ connectionString }).on("error", () => {});
  await lock.connect();
  try {
    await lock.query(`SELECT pg_advisory_lock(${SET_UP_LOCK})`);
    // It can still meet another worker's fetch. PostgreSQL then undoes one of the two, which is safe to repeat.
    await retry(work, { attempts: SET_UP_ATTEMPTS, when: (error) => "code" in error && error.code === DEADLOCK });
  } finally {
    await lock.end();
  }
}

export async function openBossQueue(connectionString: string): Promise<Queue> {
  const boss = new PgBoss({
    connectionString,
    max: 4,
    schedule: false,
    archiveCompletedAfterSeconds: 60,
    deleteAfterMinutes: 5,
  });
  const warn = (err: unknown): void => log.warn({ err }, "job queue error");
  boss.on("error", warn);
  await inTurn(connectionString, () => boss.start());

  const created = new Set<string>();
  const loops: Promise<void>[] = [];
  let draining = false;

  async function ensure(name: string): Promise<void> {
    // `short` keeps one waiting message per id, however many workers notice the same due row.
    if (!created.has(name) && !(await boss.getQueue(name))) {
      await inTurn(connectionString, () => boss.createQueue(name, { name, policy: "short", retryLimit: 0 }));
    }
    created.add(name);
  }

  // Fetching by hand lets each slot refill as it frees; pg-boss's own worker waits for a whole batch.
  async function consume(name: string, pool: PQueue, handle: (id: string) => Promise<void>): Promise<void> {
    while (!draining) {
      try {
        const batchSize = pool.concurrency - pool.pending - pool.size;
        const messages = batchSize > 0 ? await boss.fetch<{ id: string }>(name, { batchSize }) : [];
        for (const message of messages) void pool.add(() => handle(message.data.id));
        // The lease, not the message, tells whether a worker is still alive.
        if (messages.length > 0)
          await boss.complete(
            name,
            messages.map((message) => message.id),
          );
      } catch (error) {
        warn(error);
      }
      await sleep(POLL_MS);
    }
    await pool.onIdle();
  }

  return {
    async send(job, id) {
      await ensure(job)
        .then(() => boss.send(job, { id }, { singletonKey: id }))
        .catch(warn);
    },
    async work(job, concurrency, handle) {
      draining = false;
      await ensure(job);
      loops.push(consume(job, new PQueue({ concurrency }), handle));
    },
    async drain() {
      draining = true;
      await Promise.all(loops.splice(0));
    },
    close() {
      draining = true;
      return boss.stop({ graceful: false, wait: true });
    },
  };
}
