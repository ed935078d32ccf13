import { setTimeout as sleep } from "node:timers/promises";
import { SYSTEM } from "../../lib/server/access/roles";
import { readConfig } from "../../lib/server/config";
import * as use from "../../lib/server/registry";
import { closeRuntime, db, openRuntime } from "../../lib/server/runtime";
import { enqueueScans } from "../../lib/server/scans/enqueue";
import { accountAt, bucketAt } from "../integration/server/accounts";
import { startWorkerProcess } from "../integration/server/processes";
import { tempFolder } from "../support";
import { bucketOf } from "./code";

export type Worker = Awaited<ReturnType<typeof startWorker>>;

export interface WorkerOptions {
  depth?: "quick" | "full";
  /** Where the account's events come from. */
  queueUrl?: string;
  /** Adds to the database before the worker starts. */
  prepare?(): Promise<void>;
}

/** A real `suture worker` on SQLite, with these stacks registered. */
export async function startWorker(
  endpoint: string,
  path: string,
  names: string[],
  settings: Record<string, string>,
  { depth, queueUrl, prepare }: WorkerOptions = {},
) {
  const env = { ...settings, SUTURE_DATA_DIR: await tempFolder() };
  await openRuntime(readConfig({}, env));
  await use.saveAccount(SYSTEM, accountAt(endpoint, queueUrl));
  const bucket = bucketOf(names[0]!);
  const backend = await use.saveBackend(SYSTEM, bucketAt(endpoint, bucket));
  const config = { remote: { kind: "local" as const, path }, branch: "main" };
  const repository = await use.saveRepository(SYSTEM, { name: "infra", config });
  const stacks = names.map((name) => ({
    name,
    root: name,
    backendId: backend.id,
    repositoryId: repository.id,
    settings: { depth },
    location: { type: "s3" as const, workspace: "default", bucket, key: `${name}.tfstate` },
  }));
  const { ids } = await use.registerStacks(SYSTEM, { stacks, scan: false });
  await prepare?.();
  const worker = await startWorkerProcess(env);

  return {
    /** From when the worker takes up the first scan until the last one's result is in the database. */
    async scan() {
      const queued = await enqueueScans(ids, { trigger: "manual" });
      // The worker logs each scan once it is stored. Asking the database would take time from the proxy in this process.
      while (!queued.every(({ id }) => worker.output().includes(id))) await sleep(5);
      const finished = Date.now();
      const scans = await db().scan.findMany({ where: { id: { in: queued.map(({ id }) => id) } } });
      return {
        seconds: (finished - Math.min(...scans.map(({ startedAt }) => startedAt!.getTime()))) / 1000,
        scans: ids.map((id) => scans.find(({ stackId }) => stackId === id)!),
      };
    },
    /** Of the first stack, rereads included. */
    scansStored: () =>
      worker
        .output()
        .split("\n")
        .filter((line) => line.includes("scan finished") && line.includes(names[0]!)).length,
    async stop() {
      await worker.stop();
      await closeRuntime();
    },
  };
}
