import { CreateBucketCommand, GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { CreateTopicCommand, SetTopicAttributesCommand, SNSClient } from "@aws-sdk/client-sns";
import { CreateQueueCommand, SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { readConfig } from "../../../lib/server/config";
import { sharedLimiter } from "../../../lib/server/connections/account-sessions";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db, openRuntime } from "../../../lib/server/runtime";
import { type Moto, startMoto, startPostgres, startProxy, tempFolder, terraformIn } from "../../support";
import type { Call } from "../../support/proxy";
import { accountAt, bucketAt } from "./accounts";
import { addUser } from "./installation";
import { registerAll, scansToFinish } from "./onboard";
import { startWorkerProcess } from "./processes";
import { startReceiver } from "./receiver";
import { stateWith } from "./reports";
import { trailMessage } from "./trail-message";

const STACKS = 6;
const PATIENCE = { timeout: 120_000, interval: 100 };

let moto: Moto;
let postgres: Awaited<ReturnType<typeof startPostgres>>;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let shared: Record<string, string>;
let stacks: string[];
let workers: Awaited<ReturnType<typeof startWorkerProcess>>[] = [];

/** Each has a data folder of its own, as on a machine of its own. */
const addWorker = async () =>
  void workers.push(await startWorkerProcess({ ...shared, SUTURE_DATA_DIR: await tempFolder() }));

async function workerHolding(lease: string) {
  const { owner } = await db().lease.findUniqueOrThrow({ where: { key: lease } });
  const holder = workers.find(({ pid }) => owner.includes(` ${pid} `))!;
  workers = workers.filter((worker) => worker !== holder);
  return holder;
}

/** Lets the first matching call reach the emulator, and keeps its answer back. */
function holdAnswer(matches: (call: Call) => boolean) {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const held = new Promise<void>((resolve) => {
    proxy.intercept = async (call, forward) => {
      if (!matches(call)) return;
      proxy.intercept = undefined;
      const reply = await forward();
      resolve();
      return released.then(() => reply);
    };
  });
  return { held, release };
}

const stateCall = (method: string, name: string) => (call: Call) =>
  call.method === method && new RegExp(`/${name}\\.tfstate(\\?|$)`).test(call.path);
const scansOf = async (stackId: string) => (await use.scans(SYSTEM, { stackId })).items;

beforeAll(async () => {
  [moto, postgres] = await Promise.all([startMoto(), startPostgres()]);
  proxy = await startProxy(moto.url);
  shared = {
    DATABASE_URL: await postgres.createDatabase(),
    SUTURE_ENCRYPTION_KEY: Buffer.alloc(32, 7).toString("base64"),
    SUTURE_LEASE_SECONDS: "8",
  };

  const folder = await tempFolder({ "main.tf": 'resource "terraform_data" "item" {\n  count = 2\n}\n' });
  const terraform = terraformIn(folder, { env: moto.env });
  await terraform.init();
  await terraform.apply();
  const s3 = new S3Client(moto.config());
  const Body = await terraform.exec("state", "pull");
  await s3.send(new CreateBucketCommand({ Bucket: "states" }));
  for (let index = 0; index < STACKS; index++)
    await s3.send(new PutObjectCommand({ Bucket: "states", Key: `s${index}.tfstate`, Body }));

  // All four race to migrate the empty database.
  await Promise.all([
    addWorker(),
    addWorker(),
    addWorker(),
    openRuntime(readConfig({ dataDir: await tempFolder() }, shared)),
  ]);
  await use.saveAccount(SYSTEM, accountAt(proxy.url));
  const backend = await use.saveBackend(SYSTEM, bucketAt(proxy.url, "states"));
  stacks = Object.values(await registerAll(backend.id, undefined, false)).map(({ id }) => id);
});

beforeEach(async () => {
  while (workers.length < 3) await addWorker();
});

afterAll(async () => {
  await Promise.all(workers.map((worker) => worker.stop("SIGKILL")));
  await closeRuntime();
  await Promise.all([proxy.stop(), moto.stop(), postgres.stop()]);
});

test("three workers fire each schedule once, and run each scan once", async () => {
  proxy.calls.length = 0;
  await db().stack.updateMany({ data: { schedule: "0 0 1 1 *", nextScanAt: new Date() } });
  await vi.waitFor(
    async () => expect(await db().scan.count({ where: { status: "succeeded" } })).toBe(STACKS),
    PATIENCE,
  );
  await scansToFinish();
  expect(await db().scan.findMany()).toMatchObject(stacks.map(() => ({ trigger: "schedule", attempts: 1 })));
  expect(proxy.calls.filter(stateCall("GET", "s\\d"))).toHaveLength(STACKS);
});

test("a limit on calls is shared by every worker's limiter", async () => {
  // With the clock stopped, the second's budget never renews.
  const clock = vi.spyOn(Date, "now").mockReturnValue(1990);
  let granted = 0;
  const calls = [sharedLimiter(), sharedLimiter(), sharedLimiter()].flatMap((limiter) =>
    Array.from({ length: 9 }, () => limiter("account", 12).then(() => granted++)),
  );
  await vi.waitUntil(
    () => db().rateWindow.findFirst({ where: { key: "calls:account@2000", used: { gt: 60 } } }),
    PATIENCE,
  );
  const withinOneSecond = granted;
  clock.mockRestore();
  await Promise.all(calls);
  expect([withinOneSecond, granted]).toEqual([12, 27]);
});

test("a scan whose worker is killed is finished by another", async () => {
  const { held } = holdAnswer(stateCall("GET", "s0"));
  const { id } = await use.queueScan(SYSTEM, { stackId: stacks[0]! });
  await held;
  await (await workerHolding(`scan:${stacks[0]}`)).stop("SIGKILL");
  await scansToFinish();
  expect(await db().scan.findUnique({ where: { id } })).toMatchObject({ status: "succeeded", attempts: 2 });
  expect(await scansOf(stacks[0]!)).toHaveLength(2);
});

test("a surgery whose worker is killed after its write is settled by another, and not written again", async () => {
  const approver = await addUser("approver");
  const { id } = await use.planSurgery(approver, {
    stackId: stacks[1]!,
    kind: "excise",
    targets: [{ target: "terraform_data.item[0]" }],
  });
  const reaches = (status: string) =>
    vi.waitFor(
      async () => expect(await db().surgery.findUnique({ where: { id } })).toMatchObject({ status }),
      PATIENCE,
    );
  await reaches("draft");
  const { hash } = await db().surgery.findUniqueOrThrow({ where: { id } });
  const { held } = holdAnswer(stateCall("PUT", "s1"));
  await use.requestSurgery(approver, { id, hash: hash! });
  await use.approveSurgery(approver, { id, hash: hash! });
  await held;
  await (await workerHolding(`surgery:${stacks[1]}`)).stop("SIGKILL");
  await reaches("succeeded");

  const s3 = new S3Client(moto.config());
  const { Body } = await s3.send(new GetObjectCommand({ Bucket: "states", Key: "s1.tfstate" }));
  expect(JSON.parse(await Body!.transformToString()).resources[0].instances).toMatchObject([{ index_key: 1 }]);
  expect(proxy.calls.filter(stateCall("PUT", "s1"))).toHaveLength(1);
  await expect(s3.send(new GetObjectCommand({ Bucket: "states", Key: "s1.tfstate.tflock" }))).rejects.toMatchObject({
    name: "NoSuchKey",
  });
  await scansToFinish();
});

test("a restart of the database loses no scan and stops no worker", async () => {
  const before = await db().scan.count();
  const { held, release } = holdAnswer(stateCall("GET", "s2"));
  await use.queueAllScans(SYSTEM, {});
  await held;
  await postgres.restart();
  release();
  await scansToFinish();
  expect([await db().scan.count(), await db().scan.count({ where: { status: "succeeded" } })]).toEqual([
    before + STACKS,
    before + STACKS,
  ]);
  for (const { pid } of workers) expect(process.kill(pid, 0)).toBe(true);
});

test("SIGTERM lets a running scan finish", async () => {
  const { held, release } = holdAnswer(stateCall("GET", "s3"));
  const { id } = await use.queueScan(SYSTEM, { stackId: stacks[3]! });
  await held;
  const worker = await workerHolding(`scan:${stacks[3]}`);
  const exited = worker.stop("SIGTERM");
  await vi.waitFor(() => expect(worker.output()).toContain("finishing running jobs"), PATIENCE);
  release();
  expect(await exited).toBe(0);
  expect(await db().scan.findUnique({ where: { id } })).toMatchObject({ status: "succeeded", attempts: 1 });
});

test("an event outlives the worker that took its message and the one that read its resource, and is told once", async () => {
  const sns = new SNSClient(moto.config());
  const { TopicArn } = await sns.send(new CreateTopicCommand({ Name: "orders" }));
  const Body = JSON.stringify(stateWith({ "aws_sns_topic.orders": { id: TopicArn, arn: TopicArn, display_name: "" } }));
  await new S3Client(moto.config()).send(new PutObjectCommand({ Bucket: "states", Key: "topics.tfstate", Body }));
  const { backendId } = await db().stack.findFirstOrThrow();
  const location = { type: "s3" as const, workspace: "default", bucket: "states", key: "topics.tfstate" };
  const topics = { name: "topics", backendId: backendId!, location, settings: { depth: "quick" as const } };
  const [id] = (await use.registerStacks(SYSTEM, { stacks: [topics], scan: true })).ids as [string];
  const receiver = await startReceiver();
  onTestFinished(async () => (receiver.stop(), void (await db().stack.delete({ where: { id } }))));
  await use.saveChannel(SYSTEM, { name: "hook", type: "webhook", url: receiver.url, events: ["findings"] });
  await scansToFinish();

  await sns.send(new SetTopicAttributesCommand({ TopicArn, AttributeName: "DisplayName", AttributeValue: "Renamed" }));
  const sqs = new SQSClient(moto.config());
  const { QueueUrl } = await sqs.send(
    new CreateQueueCommand({ QueueName: "events", Attributes: { VisibilityTimeout: "2" } }),
  );
  const MessageBody = trailMessage("123456789012", "sns:SetTopicAttributes", { topicArn: TopicArn });
  for (let copy = 0; copy < 2; copy++) await sqs.send(new SendMessageCommand({ QueueUrl, MessageBody }));

  const taking = holdAnswer(({ action }) => action === "ReceiveMessage");
  const listenTo = (url?: string) => db().account.updateMany({ data: { config: accountAt(proxy.url, url).config } });
  await listenTo(QueueUrl);
  onTestFinished(async () => void (await listenTo()));
  await taking.held;
  const reading = holdAnswer(({ action }) => action === "GetTopicAttributes");
  const { key } = await db().lease.findFirstOrThrow({ where: { key: { startsWith: "queue:" } } });
  await (await workerHolding(key)).stop("SIGKILL");
  await reading.held;
  await (await workerHolding(`scan:${id}`)).stop("SIGKILL");
  await vi.waitUntil(() => db().delivery.count({ where: { status: "sent" } }), PATIENCE);

  expect(await db().finding.findMany({ where: { stackId: id } })).toMatchObject([{ actor: { name: "dana" } }]);
  expect(await db().reread.findMany()).toMatchObject([{ dueAt: null, since: null }]);
  expect([await db().stackEvent.count(), await db().delivery.count(), receiver.received.length]).toEqual([1, 1, 1]);
  expect(receiver.received[0]!.body).toContain("dana");
});
