/** The Terraform of the account's page, applied as it is given, and the events that then come through it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { CloudWatchLogsClient, PutRetentionPolicyCommand } from "@aws-sdk/client-cloudwatch-logs";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { GetQueueAttributesCommand, SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { cloudModule, type SetupFile } from "../../../lib/clouds";
import { post } from "../../../lib/sandbox/console-changes";
import type { ClientConfig } from "../../../lib/sandbox/moto";
import { SYSTEM } from "../../../lib/server/access/roles";
import { listenForEvents } from "../../../lib/server/events/sources/listener";
import { JOBS } from "../../../lib/server/jobs/all";
import { startWorker, type Worker } from "../../../lib/server/jobs/worker";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db } from "../../../lib/server/runtime";
import { awsError, emulatorEnvironment, type Moto, MOTO_ACCOUNT, startMoto, startProxy } from "../../support";
import { tempFolder, terraformIn, writeFiles } from "../../support";
import { accountAt, bucketAt } from "../server/accounts";
import { everythingStored, openInstallation } from "../server/installation";
import { registerAll, scansToFinish } from "../server/onboard";
import { PLANTED, trailKey, trailRecord } from "./records";

const ARCHIVE = "222222222222";
const ESTATE = `resource "aws_cloudwatch_log_group" "app" {
  for_each          = toset(["old", "web", "worker", "cron"])
  name              = "/app/\${each.key}"
  retention_in_days = 30
}
`;

let moto: Moto;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let archive: ClientConfig;
let worker: Worker;
let stopListening: () => Promise<void>;
let state: any;
const ids = { production: "", archive: "", stack: "" };
const urls = { production: "", archive: "" };

/** Several files share one apply, so all but the first lose their provider. */
async function rootOf(first: SetupFile, ...others: string[]) {
  const folder = await tempFolder();
  const rest = others.map((text) => text.replace(/^terraform \{.*?\nprovider .*?\n\}\n/s, ""));
  await writeFiles(folder, { "main.tf": first.terraform, "others.tf": rest.join("\n") });
  return folder;
}

async function apply(folder: string, { credentials }: ClientConfig, ...args: string[]) {
  const terraform = terraformIn(folder, { env: emulatorEnvironment(moto.url, credentials) });
  await terraform.init();
  await terraform.apply(...args);
  return JSON.parse(readFileSync(join(folder, "terraform.tfstate"), "utf8"));
}

const put = (config: ClientConfig, Bucket: string, Key: string, Body: string | Buffer) =>
  new S3Client(config).send(new PutObjectCommand({ Bucket, Key, Body }));

/** Gives the record that CloudTrail would write. */
async function shorten(name: string, more: object = {}) {
  const requestParameters = { logGroupName: `/app/${name}`, retentionInDays: 1 };
  await new CloudWatchLogsClient(moto.config()).send(new PutRetentionPolicyCommand(requestParameters));
  return trailRecord({ requestParameters: { ...requestParameters, note: PLANTED }, ...more });
}

function putOnBus(config: ClientConfig, record: object) {
  const entry = { Source: "aws.logs", DetailType: "AWS API Call via CloudTrail", Detail: JSON.stringify(record) };
  return post(config, "events", "/", { Entries: [entry] }, { "x-amz-target": "AWSEvents.PutEvents" });
}

const findingOn = async (name: string) =>
  (await use.findings(SYSTEM, {})).items.find(({ address }) => address === `aws_cloudwatch_log_group.app["${name}"]`);

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  archive = moto.config("us-east-1", await moto.keysFor(ARCHIVE));
  await openInstallation();
  await new S3Client(moto.config()).send(new CreateBucketCommand({ Bucket: "states" }));
  await new S3Client(archive).send(new CreateBucketCommand({ Bucket: "trail" }));

  const production = accountAt(proxy.url);
  production.config.regions.push("eu-west-1");
  const read = { method: "keys" as const, accessKeyId: archive.credentials.accessKeyId };
  const other = {
    ...accountAt(proxy.url),
    name: "archive",
    config: { ...accountAt(proxy.url).config, read, write: read },
  };
  ids.production = (await use.saveAccount(SYSTEM, production)).id;
  ids.archive = (await use.saveAccount(SYSTEM, other)).id;
  const backend = await use.saveBackend(SYSTEM, bucketAt(proxy.url, "states"));
  const [bridge, , member, buckets] = await use.eventSetup(SYSTEM, { id: ids.production });
  const [, trail] = await use.eventSetup(SYSTEM, { id: ids.archive });

  const states = await Promise.all([
    apply(await rootOf(bridge!, buckets!.terraform, ESTATE), moto.config(), `-var=member_accounts=["${ARCHIVE}"]`),
    apply(
      await rootOf(trail!, member!.terraform),
      archive,
      "-var=trail_bucket=trail",
      "-var=trail_key_arn=arn:aws:kms:us-east-1:222222222222:key/1",
    ),
  ]);
  [urls.production, urls.archive] = states.map(({ outputs }) => outputs.queue_url.value);
  state = { ...states[0], resources: states[0].resources.filter(({ name }: any) => name === "app") };
  await put(moto.config(), "states", "app.tfstate", JSON.stringify(state));
  await shorten("old");

  worker = await startWorker(JOBS);
  ids.stack = Object.values(await registerAll(backend.id, undefined, false))[0]!.id;
  await db().stack.update({ where: { id: ids.stack }, data: { settings: { depth: "quick" } } });
  await use.queueScan(SYSTEM, { stackId: ids.stack });
  await scansToFinish();
  for (const [name, account] of [
    ["production", production],
    ["archive", other],
  ] as const)
    await use.saveAccount(SYSTEM, {
      ...account,
      id: ids[name],
      config: { ...account.config, events: { queueUrl: urls[name] } },
    });
  stopListening = listenForEvents();
  // The state's first write is on the queue. Its scan must not be what finds a test's change.
  const isCalm = async () => {
    expect((await use.timeline(SYSTEM, { stackId: ids.stack, kind: "apply" })).total).toBe(1);
    expect(await db().reread.count({ where: { dueAt: { not: null } } })).toBe(0);
  };
  await vi.waitFor(isCalm, { timeout: 120_000, interval: 100 });
});

afterAll(async () => {
  await Promise.all([stopListening?.(), worker?.stop()]);
  await closeRuntime();
  await Promise.all([proxy.stop(), moto.stop()]);
});

test("an event on the bus becomes a finding with its actor, and other findings stay open", async () => {
  const before = await findingOn("old");
  await putOnBus(moto.config(), await shorten("web"));
  await expect
    .poll(() => findingOn("web"))
    .toMatchObject({
      field: "retention_in_days",
      changedBy: { name: "on-call@example.com", via: "console", event: "PutRetentionPolicy" },
    });
  expect(await findingOn("old")).toMatchObject({ id: before!.id, state: "open", changedBy: null });
  expect(await use.accountEvents(SYSTEM, { id: ids.production })).toMatchObject({ state: "listening", lastEvent: {} });
  expect(await everythingStored()).not.toContain(PLANTED);
});

test("events come from another region and another account, and failed calls do not", async () => {
  const seen = (record: { eventID: string }) => db().seenEvent.count({ where: { id: { endsWith: record.eventID } } });
  const unrelated = { eventSource: "glue.amazonaws.com", requestParameters: {} };
  const failed = trailRecord({ errorCode: "AccessDenied" });
  const records = [trailRecord({ ...unrelated, awsRegion: "eu-west-1" }), trailRecord(unrelated, ARCHIVE)];
  await putOnBus(moto.config(), failed);
  await putOnBus(moto.config("eu-west-1"), records[0]!);
  await putOnBus(archive, records[1]!);
  await expect.poll(() => Promise.all([...records, failed].map(seen))).toEqual([1, 1, 0]);
});

test("a trail's log file becomes a finding, past a malformed message, and its notice is deleted", async () => {
  const sqs = new SQSClient(archive);
  await sqs.send(new SendMessageCommand({ QueueUrl: urls.archive, MessageBody: `{"cut short ${PLANTED}` }));
  const Records = [await shorten("worker", { userAgent: "aws-cli/2.17.0" }), trailRecord({}, "999999999999")];
  await put(archive, "trail", trailKey("a").replace("CloudTrail", "CloudTrail-Digest"), "not read");
  await put(archive, "trail", trailKey("a"), gzipSync(JSON.stringify({ Records })));
  await expect.poll(() => findingOn("worker")).toMatchObject({ changedBy: { via: "cli" } });

  const AttributeNames = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"] as any;
  const left = async () => {
    const { Attributes } = await sqs.send(new GetQueueAttributesCommand({ QueueUrl: urls.archive, AttributeNames }));
    return Object.values(Attributes!).reduce((sum, count) => sum + Number(count), 0);
  };
  await expect.poll(left).toBe(1);
  expect((await use.accountEvents(SYSTEM, { id: ids.archive })).malformed.total).toBe(1);
  expect(await db().seenEvent.count({ where: { account: "999999999999" } })).toBe(0);
});

test("a write to the state starts a scan", async () => {
  await shorten("cron");
  // A write soon after the last one would wait its turn.
  await db().reread.updateMany({ data: { readAt: new Date(0) } });
  await put(moto.config(), "states", "app.tfstate", JSON.stringify({ ...state, serial: state.serial + 1 }));
  await expect.poll(() => findingOn("cron")).toMatchObject({ state: "open" });
  expect((await use.timeline(SYSTEM, { stackId: ids.stack, kind: "apply" })).total).toBe(2);
});

test("the connection test checks the queue, and never calls the host of its URL", async () => {
  const elsewhere = await startProxy(moto.url);
  onTestFinished(() => void ((proxy.intercept = undefined), elsewhere.stop()));
  const account = accountAt(proxy.url);
  const check = (queueUrl: string) =>
    use.testAccount(SYSTEM, { ...account, config: { ...account.config, events: { queueUrl } } });
  const queueUrl = `${elsewhere.url}/${MOTO_ACCOUNT}/suture-events-unread`;
  expect(await check(queueUrl)).toMatchObject({ readsEvents: true });
  expect(elsewhere.calls).toEqual([]);
  await expect(check(`${moto.url}/${MOTO_ACCOUNT}/absent`)).rejects.toThrow(/queue does not exist in us-east-1/);
  proxy.intercept = (call) => (call.body.includes("-unread") ? awsError(call, "AccessDenied") : undefined);
  await expect(check(queueUrl)).rejects.toThrow(/lack sqs:ReceiveMessage.*Attach the policy suture-events/);
});

test("Google's Terraform is valid, whatever a bucket is called", async () => {
  const config = { cloud: "gcp" as const, project: "shop-prod", regions: [], read: { method: "key" as const } };
  const backends = [{ type: "gcs", bucket: 'a"${b}%{c}' }];
  const [logs, buckets] = cloudModule("gcp").events!.setup({ config, cloudId: "shop-prod", backends });
  const terraform = terraformIn(await rootOf(logs!, buckets!.terraform));
  await terraform.init();
  expect(JSON.parse(await terraform.exec("validate", "-json"))).toMatchObject({ valid: true, diagnostics: [] });
});
