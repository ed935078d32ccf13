/** From a message on the queue to a stored finding, beside `terraform plan`. It has a recording of its own. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { db } from "../../lib/server/runtime";
import { addStack, indexResources, inSync, scanFinding } from "../integration/server/reports";
import { type Account, isRecorded, record, replay } from "./account";
import { serviceName } from "./code";
import { ACCOUNT, announcing, QUEUE_URL } from "./event-queue";
import { type Cost, medians } from "./measure";
import { prepareRuns, type Runs } from "./runs";
import { SERVICES, WHOLE } from "./stacks";
import { atMost, besidePlans, countAtMost } from "./table";
import type { Worker } from "./worker";

const RECORDING = "events";
const BURST = 10_000;
const OTHER_STACKS = 200;
const RESOURCES_EACH = 500;

type Cloud = ReturnType<typeof announcing>;

const groupOf = (service: number) => `/services/${serviceName(service % SERVICES)}`;

/** In the same account, region and service as the changes. */
async function addOtherStacks() {
  for (let stack = 0; stack < OTHER_STACKS; stack++) {
    const groups = Array.from({ length: RESOURCES_EACH }, (_, at) => {
      const id = `/other/${stack}/${at}`;
      return [
        `aws_cloudwatch_log_group.g${at}`,
        { id, arn: `arn:aws:logs:us-east-1:${ACCOUNT}:log-group:${id}` },
      ] as const;
    });
    const id = await addStack(`other-${stack}`);
    await scanFinding(
      id,
      groups.map(([address]) => inSync(address, { account: ACCOUNT })),
    );
    await indexResources(id, Object.fromEntries(groups));
  }
}

const named = (days: number) =>
  db().finding.findMany({ where: { field: "retention_in_days", summary: { endsWith: `→ ${days}` } } });

/** Resolves to the seconds until the worker has stored its answer. */
async function announce(cloud: Cloud, worker: Worker, service: number): Promise<number> {
  const [stored, started] = [worker.scansStored(), performance.now()];
  cloud.setRetention(groupOf(service), 7);
  while (worker.scansStored() === stored) await sleep(2);
  return (performance.now() - started) / 1000;
}

/** Each run changes another log group. */
function oneChange(account: Account, cloud: Cloud, worker: Worker): () => Promise<Cost> {
  let changes = 0;
  return () =>
    account.counting(async () => {
      const seconds = await announce(cloud, worker, changes++);
      const actors = (await named(7)).map(({ actor }) => (actor as { name?: string }).name);
      assert.deepEqual(actors, Array(changes).fill("dana"));
      return { seconds, megabytes: 0 };
    });
}

/** Resolves to the reads that it caused, once nothing is left to read. */
async function burst(cloud: Cloud): Promise<number> {
  const before = cloud.reads();
  for (let event = 0; event < BURST; event++) cloud.setRetention(groupOf(event), 14);
  while (!cloud.isDrained() || (await db().reread.count({ where: { since: { not: null } } })) > 0) await sleep(500);
  assert.equal((await named(14)).length, SERVICES);
  return cloud.reads() - before;
}

function withListener<T>(
  account: Account,
  runs: Runs,
  work: (change: () => Promise<Cost>, cloud: Cloud, worker: Worker) => Promise<T>,
  prepare?: () => Promise<void>,
): Promise<T> {
  const cloud = announcing(account);
  const listening = async (_: unknown, worker: Worker) => {
    await cloud.isPolled;
    // The first scan starts an audit of its repository.
    while ((await db().scan.count({ where: { finishedAt: null } })) > 0) await sleep(100);
    return work(oneChange(account, cloud, worker), cloud, worker);
  };
  return runs.withWorker([WHOLE], listening, { queueUrl: QUEUE_URL, prepare }).finally(cloud.stop);
}

export async function measureEvents(times: number, recordAgain = false): Promise<string[]> {
  if (recordAgain || !isRecorded(RECORDING)) {
    await record(async (account) => {
      const runs = await prepareRuns(account);
      await withListener(account, runs, async (_, cloud, worker) => announce(cloud, worker, 0));
      await runs.plan(WHOLE);
    }, RECORDING);
  }
  const account = await replay(RECORDING);
  try {
    const runs = await prepareRuns(account);
    const [alone, reads] = await withListener(account, runs, async (change, cloud) => {
      const [cost] = await medians(times, change);
      return [cost, await burst(cloud)] as const;
    });
    console.error(
      `One event took ${alone.seconds.toFixed(2)} s and ${alone.calls} calls. The burst took ${reads} reads.`,
    );
    const [large] = await withListener(account, runs, (change) => medians(times, change), addOtherStacks);
    const plans = await medians(
      times,
      () => runs.plan(WHOLE),
      () => runs.plan(WHOLE, "-parallelism=64"),
    );
    return [
      besidePlans("From an event to its finding, 501 resources", "seconds", [alone, ...plans], [10]),
      besidePlans("… its API calls", "calls", [alone, ...plans], [50]),
      atMost(2, "… with 100,000 more resources", "seconds", alone, large),
      countAtMost(200, "10,000 events about 50 resources", reads, "reads"),
    ];
  } finally {
    await account.stop();
  }
}
