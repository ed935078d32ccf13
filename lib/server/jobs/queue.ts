import PQueue from "p-queue";
import type { Config } from "../config";

export interface Queue {
  /** Asks for a job to run soon. Losing the message is harmless: workers also look for due work. */
  send(job: string, id: string): Promise<void>;
  work(job: string, concurrency: number, handle: (id: string) => Promise<void>): Promise<void>;
  /** Takes no more work, and waits for what is running. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

export async function openQueue(config: Config): Promise<Queue> {
  return config.databaseUrl ? (await import("./boss-queue")).openBossQueue(config.databaseUrl) : memoryQueue();
}

function memoryQueue(): Queue {
  const workers = new Map<string, { pool: PQueue; waiting: Set<string>; handle: (id: string) => Promise<void> }>();
  return {
    async send(job, id) {
      const worker = workers.get(job);
      if (!worker || worker.waiting.has(id)) return;
      worker.waiting.add(id);
      void worker.pool.add(() => worker.handle(id).finally(() => worker.waiting.delete(id)));
    },
    async work(job, concurrency, handle) {
      workers.set(job, { pool: new PQueue({ concurrency }), waiting: new Set(), handle });
    },
    async drain() {
      const pools = [...workers.values()].map((worker) => worker.pool);
      workers.clear();
      for (const pool of pools) pool.clear();
      await Promise.all(pools.map((pool) => pool.onIdle()));
    },
    async close() {},
  };
}
