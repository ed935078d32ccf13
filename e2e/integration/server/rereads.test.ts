/** What the server does between an event and a finding, with a made-up cloud. The real one is in events.test.ts. */
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { UserError } from "../../../lib/base/user-error";
import type { ChangeEvent } from "../../../lib/clouds/events";
import type { ResourceResult } from "../../../lib/report/types";
import { SYSTEM } from "../../../lib/server/access/roles";
import { recordEvents } from "../../../lib/server/events/record";
import { isReread } from "../../../lib/server/events/rereads";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db } from "../../../lib/server/runtime";
import { enqueueScans } from "../../../lib/server/scans/enqueue";
import { scanJob } from "../../../lib/server/scans/job";
import { pruneHistory } from "../../../lib/server/schedule/retention";
import { changeIn, OMAR, pass, PIPELINE, workFor } from "./cloud-events";
import { openInstallation } from "./installation";
import { ACCOUNT, addStack, change, drifted, indexResources, inSync, reportOf } from "./reports";

const NAMES = Array.from({ length: 50 }, (_, at) => `q${at}`);
const [A, B] = ["aws_sqs_queue.q0", "aws_sqs_queue.q1"];
const event = (name = "q0", rest?: Partial<ChangeEvent>, action = "SetQueueAttributes") =>
  changeIn(ACCOUNT)(`sqs:${action}`, [name], rest);
const delay = (address: string, live = 5) => drifted(address, change("delay_seconds", { live }));

let id: string;
let cloud: Map<string, ResourceResult>;
/** The addresses of each scan, or `whole`. */
let reads: (string[] | "whole")[];
let backend: { isLocked?: boolean; isDown?: boolean; meanwhile?(): Promise<unknown> };

const job = scanJob({
  async terraform({ scan, rereads }) {
    const addresses = rereads.map(({ target }) => target);
    const scope = isReread(scan) ? { addresses } : undefined;
    reads.push(scope ? addresses : "whole");
    if (backend.isDown) throw new UserError("The backend is down.");
    const resources = [...cloud.values()].filter(({ address }) => !scope || addresses.includes(address!));
    const report = { ...reportOf(resources), scope, ...(scan.sealedInput && { startedAt: scan.requestedBy! }) };
    await backend.meanwhile?.();
    return {
      report,
      evidence: { files: {}, diffs: [] },
      whyStale: async () => (backend.isLocked ? "locked" : undefined),
    };
  },
});

const work = (seconds = 0) => workFor(job, seconds);

async function announce(...events: ChangeEvent[]) {
  await recordEvents(events);
  await work();
}

async function scanWhole(trigger: "manual" | "schedule" = "manual") {
  await enqueueScans([id], { trigger });
  await job.run(id, new AbortController().signal);
  pass(2);
}

const set = (...resources: ResourceResult[]) => resources.forEach((one) => cloud.set(one.address!, one));
const open = () => db().finding.findMany({ where: { state: "open" }, orderBy: { address: "asc" } });
const names = async () => (await open()).map(({ actor }) => (actor as { name?: string }).name);
const stackRow = () => db().stack.findUniqueOrThrow({ where: { id } });

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  await openInstallation();
  id = await addStack("app");
  const queues = NAMES.map(
    (name) => [`aws_sqs_queue.${name}`, { id: name, arn: `arn:aws:sqs:us-east-1:${ACCOUNT}:${name}` }] as const,
  );
  await indexResources(id, Object.fromEntries(queues));
  cloud = new Map(queues.map(([address]) => [address, inSync(address)]));
  [reads, backend] = [[], {}];
  await scanWhole();
  reads = [];
});

afterEach(async () => {
  vi.useRealTimers();
  await closeRuntime();
});

test("a reread that finds drift is no scan of the stack, and one that finds nothing leaves no trace", async () => {
  await db().stack.update({ where: { id }, data: { nextScanAt: new Date(Date.now() + 3_600_000) } });
  const before = await stackRow();
  await announce(event("q1"));
  await work(600);
  expect([await stackRow(), await db().scan.count(), reads]).toEqual([before, 1, [[B], [B], [B]]]);

  set(delay(A));
  await announce(event());
  expect(await open()).toMatchObject([{ address: A }]);
  expect(await stackRow()).toEqual({ ...before, scanCount: 2, lastRereadAt: new Date() });
  expect(await use.scans(SYSTEM, { stackId: id })).toMatchObject({ total: 1, items: [{ trigger: "manual" }] });
  expect(await use.scanActivity(SYSTEM, {})).toMatchObject({ total: 0, finishedAt: new Date() });
});

test("a change that the cloud shows late is found by a later look, with its name", async () => {
  await announce(event());
  await work(10);
  set(delay(A));
  await work(30);
  expect(await names()).toEqual(["dana@example.com"]);
});

test("a long burst of events about 50 resources causes at most 200 reads, and the last change is found", async () => {
  for (let batch = 0; batch < 20; batch++) {
    if (batch === 19) set(delay(A));
    await recordEvents(NAMES.map((name) => event(name)));
    await work(5);
  }
  await work(3600);
  expect(reads.flat().length).toBeLessThanOrEqual(200);
  expect(await names()).toEqual(["dana@example.com"]);
});

test("an event that comes during a read is read again", async () => {
  backend.meanwhile = async () => {
    backend.meanwhile = undefined;
    set(delay(A, 9));
    await recordEvents([event()]);
  };
  set(delay(A));
  await announce(event());
  await work(5);
  expect(await open()).toMatchObject([{ summary: "old → 9" }]);
});

test("a finding names only the one person whose event fits its change", async () => {
  const [C, D] = ["aws_sqs_queue.q2", "aws_sqs_queue.q3"];
  const yesterday = new Date(Date.now() - 86_400_000).toISOString();
  set(delay(A), delay(B), delay(C), delay(D));
  await announce(
    ...[event("q0"), event("q0", { actor: OMAR }, "TagQueue")],
    event("q1", { time: yesterday }),
    ...[event("q2"), event("q2", { actor: OMAR })],
    event("q3", {}, "TagQueue"),
  );
  expect(await names()).toEqual(["dana@example.com", undefined, undefined, undefined]);

  await work(120);
  set(delay(A, 6));
  await announce(event("q0", { actor: OMAR }));
  expect((await open())[0]!.actor).toMatchObject({ name: "omar", via: "cli", event: "SetQueueAttributes" });
  set(delay(A, 7));
  await scanWhole();
  expect((await names())[0]).toBeUndefined();
});

test("an event that says Terraform delays its own resource's finding by ten minutes, and no other", async () => {
  set(delay(A), delay(B));
  await announce(event("q0", { actor: PIPELINE }), event("q1"));
  await work(300);
  await scanWhole("schedule");
  expect((await use.resource(SYSTEM, { stackId: id, key: A })).inspection.resource.status).toBe("unchecked");
  await work(290);
  expect(await open()).toMatchObject([{ address: B }]);
  await work(70);
  expect(await open()).toMatchObject([{ address: A }, { address: B }]);
});

test("a revert that the cloud shows late raises nothing, and does not delay the next person's change", async () => {
  set(delay(A));
  await announce(event("q0", { actor: { via: "suture", person: "suture" } }));
  set(inSync(A));
  await work(6);
  expect(await db().finding.count()).toBe(0);
  set(delay(A));
  await announce(event());
  await work(5);
  expect(await names()).toEqual(["dana@example.com"]);
});

test("a lock that never goes holds a finding back for an hour", async () => {
  backend.isLocked = true;
  set(delay(A));
  await announce(event());
  await work(20);
  pass(3570);
  await work();
  expect(await open()).toEqual([]);
  await work(70);
  expect(await names()).toEqual(["dana@example.com"]);
});

test("a failing reread is tried again without failing the stack, and at last left to a scan of the whole", async () => {
  backend.isDown = true;
  set(delay(A));
  await announce(event());
  expect([(await stackRow()).health, await db().scan.count()]).toEqual(["ok", 1]);
  backend.isDown = false;
  await work(10);
  expect(await names()).toEqual(["dana@example.com"]);

  [backend.isDown, reads] = [true, []];
  await announce(event("q1"));
  await work(3600);
  expect([reads, (await stackRow()).lastError]).toEqual([[[B], [B], [B], "whole"], "The backend is down."]);
});

test("a deep stack's reread stores nothing, and asks for a plan only when something differs", async () => {
  await db().stack.update({ where: { id }, data: { settings: { depth: "deep" } } });
  await announce(event("q1"));
  set(delay(A));
  await announce(event());
  expect(reads).toEqual([[B], [A], "whole"]);
  expect(await names()).toEqual(["dana@example.com"]);
  expect(await db().scan.count({ where: { scope: { not: null } } })).toBe(0);
});

test("a whole scan that is asked for during a reread is not merged into it, and an older plan overwrites neither", async () => {
  const planned = new Date().toISOString();
  pass(5);
  await announce(event());
  set(delay(A), delay(B));
  await enqueueScans([id], { trigger: "upload", input: {}, requestedBy: planned });
  await work();
  expect(await open()).toMatchObject([{ address: B }]);

  backend.meanwhile = () => ((backend.meanwhile = undefined), enqueueScans([id], { trigger: "manual" }));
  await announce(event("q2"));
  expect(reads.slice(-2)).toEqual([["aws_sqs_queue.q2"], "whole"]);
});

test("a stack says what a schedule found unannounced, only with events on, and takes it back for a late event", async () => {
  const warnings = async () => (await use.stack(SYSTEM, { id })).warnings;
  set(delay("aws_sqs_queue.q9"));
  await scanWhole("schedule");
  expect(await warnings()).toEqual([]);

  const account = await db().account.create({ data: { name: "main", cloud: "aws", cloudId: ACCOUNT, config: {} } });
  await db().eventQueue.create({ data: { address: "queue" } });
  await db().lastEvent.create({
    data: { accountId: account.id, address: "queue", happenedAt: new Date(), receivedAt: new Date() },
  });
  await scanWhole("schedule");
  const late = event();
  set(delay(A), delay(B));
  await recordEvents([event("q1")]);
  pass(2);
  await scanWhole("schedule");
  expect(await warnings()).toMatchObject([
    { kind: "unannounced", message: expect.stringContaining(`announced: ${A}.`) },
  ]);

  await announce(late);
  expect([await warnings(), await names()]).toEqual([[], ["dana@example.com", "dana@example.com", undefined]]);
});

test("retention removes old events and spent rereads, and keeps what the latest results need", async () => {
  for (const live of [5, 6]) {
    set(delay(A, live));
    await announce(event());
    await work(60);
  }
  pass(400 * 86_400);
  await pruneHistory();
  const left = [db().stackEvent.count(), db().seenEvent.count(), db().reread.count()];
  expect(await Promise.all(left)).toEqual([0, 0, 0]);
  expect((await use.resource(SYSTEM, { stackId: id, key: A })).inspection.resource.changes).toMatchObject([
    { live: 6 },
  ]);

  set(delay(A, 7));
  await announce(event());
  await scanWhole();
  pass(2 * 86_400);
  await pruneHistory();
  expect(await db().scan.findMany()).toMatchObject([{ scope: null }]);
});
