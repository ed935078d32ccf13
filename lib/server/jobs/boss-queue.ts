import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import PgBoss from "pg-boss";
import { log } from "../log";
import type { Queue } from "./queue";

const POLL_MS = 400;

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
  await boss.start();

  const created = new Set<string>();
  const loops: Promise<void>[] = [];
  let draining = false;

  async function ensure(name: string): Promise<void> {
    // `short` keeps one waiting message per id, however many workers notice the same due row.
    if (!created.has(name)) await boss.createQueue(name, { name, policy: "short", retryLimit: 0 });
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
    close: () => boss.stop({ graceful: false, wait: true }),
  };
}
