import { cpSync, writeFileSync } from "node:fs";
import { AuthorizeSecurityGroupIngressCommand, EC2Client } from "@aws-sdk/client-ec2";
import { CreateBucketCommand, DeleteObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { CreateTopicCommand, DeleteTopicCommand, SetTopicAttributesCommand, SNSClient } from "@aws-sdk/client-sns";
import { CreateQueueCommand, SQSClient } from "@aws-sdk/client-sqs";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { indexJob } from "../../../lib/server/events/name-index";
import { recordEvents } from "../../../lib/server/events/record";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db } from "../../../lib/server/runtime";
import { inventoryRunner } from "../../../lib/server/scans/inventory-runner";
import { scanJob } from "../../../lib/server/scans/job";
import { terraformRunner } from "../../../lib/server/scans/terraform-runner";
import { type Moto, startMoto, startProxy, tempFolder, tempRepository, terraformIn } from "../../support";
import { isWrite } from "../../support/proxy";
import { accountAt, bucketAt } from "./accounts";
import { changeIn, OMAR, pass, PIPELINE, stateWrite, workFor } from "./cloud-events";
import { everythingStored, openInstallation, runDue } from "./installation";

const ACCOUNT = "123456789012";
const change = changeIn(ACCOUNT);
const arnOf = (topic: string) => `arn:aws:sns:us-east-1:${ACCOUNT}:${topic}`;
const job = scanJob({ terraform: terraformRunner, inventory: inventoryRunner });
const work = (seconds = 0) => workFor(job, seconds);

const codeWith = (release: number) => `terraform {
  backend "s3" {
    bucket         = "states"
    key            = "app.tfstate"
    region         = "us-east-1"
    use_lockfile   = true
    use_path_style = true
  }
}

provider "aws" {
  region = "us-east-1"
}

resource "aws_sns_topic" "this" {
  for_each     = toset(["orders", "other", "gone", "locked"])
  name         = each.key
  display_name = each.key
}

resource "aws_sns_topic" "release" {
  count        = ${release}
  name         = "release-\${count.index}"
  display_name = "Release ${release}"
}

resource "aws_security_group" "web" {
  name = "web"
}
`;

let moto: Moto;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let repository: Awaited<ReturnType<typeof tempRepository>>;
let checkout: string;
let terraform: ReturnType<typeof terraformIn>;
let sns: SNSClient;
let queueUrl: string;
let release = 1;
let id: string;

const rename = (topic: string, AttributeValue: string) =>
  sns.send(new SetTopicAttributesCommand({ TopicArn: arnOf(topic), AttributeName: "DisplayName", AttributeValue }));
const findingsOn = (name: string) => db().finding.findMany({ where: { address: { contains: name } } });

async function register(depth: "quick" | "full" = "quick") {
  const account = await use.saveAccount(SYSTEM, accountAt(proxy.url, queueUrl));
  const backend = await use.saveBackend(SYSTEM, bucketAt(proxy.url, "states"));
  const config = { remote: { kind: "local" as const, path: repository.path }, branch: "main" };
  const { id: repositoryId } = await use.saveRepository(SYSTEM, { name: "infra", config });
  const location = { type: "s3" as const, workspace: "default", bucket: "states", key: "app.tfstate", lockfile: true };
  const stacks = [{ name: "app", root: "", backendId: backend.id, repositoryId, location, settings: { depth } }];
  [id] = (await use.registerStacks(SYSTEM, { stacks, scan: true })).ids as [string];
  await work();
  pass(2);
  proxy.calls.length = 0;
  return account.id;
}

/** With no first search, which would list the whole account. */
async function watchInventory(accountId: string) {
  const data = { name: "unmanaged", subject: "unmanaged", kind: "inventory", accountId, settings: { depth: "quick" } };
  await db().stack.create({ data });
}

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  sns = new SNSClient(moto.config());
  await new S3Client(moto.config()).send(new CreateBucketCommand({ Bucket: "states" }));
  queueUrl = (await new SQSClient(moto.config()).send(new CreateQueueCommand({ QueueName: "events" }))).QueueUrl!;
  repository = await tempRepository({ "main.tf": codeWith(release) });
  checkout = await tempFolder();
  cpSync(repository.path, checkout, { recursive: true });
  terraform = terraformIn(checkout, { env: { ...moto.env, ...proxy.env } });
  await terraform.init();
  await terraform.apply();
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
});

beforeEach(async () => {
  await openInstallation();
});

afterEach(async () => {
  proxy.intercept = undefined;
  await closeRuntime();
});

afterAll(async () => {
  vi.useRealTimers();
  await Promise.all([proxy.stop(), moto.stop()]);
});

test("an event becomes a finding with its actor from a read of that resource alone, and other findings stay open", async () => {
  await rename("other", "Earlier");
  await register("full");
  await use.saveChannel(SYSTEM, { name: "hook", type: "webhook", url: proxy.url, events: ["findings"] });
  // A reread that fetched the code would trip over this.
  await repository.commit("Break the code", { "main.tf": "{" });

  await rename("orders", "Renamed");
  const event = change("sns:SetTopicAttributes", [arnOf("orders"), "DisplayName", "Renamed"]);
  await recordEvents([event]);
  await work().finally(() => repository.commit("Mend the code", { "main.tf": codeWith(release) }));
  const [finding] = await findingsOn("orders");
  const { inspection } = await use.finding(SYSTEM, { id: finding!.id });
  expect(inspection.resource.changes).toMatchObject([
    {
      field: "display_name",
      live: "Renamed",
      source: { file: "main.tf" },
      actor: { name: "dana@example.com", via: "console", time: event.time, event: "SetTopicAttributes" },
    },
  ]);
  expect(JSON.stringify(await db().delivery.findMany())).toContain(
    `by dana@example.com in the console at ${event.time}`,
  );
  const reads = proxy.calls.filter(({ service }) => service !== "s3" && service !== "sts");
  expect(reads.filter(({ body }) => !body.includes("orders"))).toEqual([]);

  await rename("orders", "orders");
  await recordEvents([change("sns:SetTopicAttributes", [arnOf("orders")])]);
  await work(5);
  expect([...(await findingsOn("orders")), ...(await findingsOn("other"))]).toMatchObject([
    { state: "resolved" },
    { state: "open" },
  ]);
});

test("after an upgrade the index is filled, and a stray rule and a deletion are found with their actors", async () => {
  await register();
  await db().resourceName.deleteMany();
  await db().indexedState.deleteMany();
  await runDue(indexJob);
  expect(await indexJob.due()).toEqual([]);

  const { crn } = (await use.resource(SYSTEM, { stackId: id, key: "aws_security_group.web" })).inspection.resource;
  const GroupId = crn!.split(":").at(-1)!;
  const rule = { GroupId, IpProtocol: "tcp", FromPort: 22, ToPort: 22, CidrIp: "0.0.0.0/0" };
  await new EC2Client(moto.config()).send(new AuthorizeSecurityGroupIngressCommand(rule));
  await sns.send(new DeleteTopicCommand({ TopicArn: arnOf("gone") }));
  await recordEvents([
    change("ec2:AuthorizeSecurityGroupIngress", [GroupId, "tcp"]),
    change("sns:DeleteTopic", [arnOf("gone")]),
  ]);
  await work();
  expect([...(await findingsOn("web")), ...(await findingsOn("gone"))]).toMatchObject([
    { field: "ingress", actor: { event: "AuthorizeSecurityGroupIngress" } },
    { status: "missing", actor: { event: "DeleteTopic" } },
  ]);
});

test("a write to the state scans the stack once its lock is gone, and an event that names nothing reads its service", async () => {
  await register();
  const s3 = new S3Client(moto.config());
  const lock = { Bucket: "states", Key: "app.tfstate.tflock" };
  const scans = async () => (await use.scans(SYSTEM, { stackId: id })).items.map(({ trigger }) => trigger);
  expect(await recordEvents([stateWrite("states", lock.Key), stateWrite("other", "app.tfstate")])).toMatchObject({
    matched: 0,
  });
  await s3.send(new PutObjectCommand({ ...lock, Body: "{}" }));
  await recordEvents([stateWrite("states", "app.tfstate")]);
  await work(60);
  expect(await scans()).toEqual(["onboarding"]);
  await s3.send(new DeleteObjectCommand(lock));
  await work(60);
  expect(await scans()).toEqual(["event", "onboarding"]);

  await rename("locked", "Renamed");
  proxy.calls.length = 0;
  for (let minute = 0; minute < 20; minute++) {
    await recordEvents([change("sns:SetTopicAttributes", ["unknown"])]);
    await work(60);
  }
  expect(await findingsOn("locked")).toMatchObject([{ state: "open", actor: {} }]);
  expect(proxy.calls.filter(({ service }) => service === "ec2")).toEqual([]);
  expect(
    proxy.calls.filter(({ action, body }) => action === "GetTopicAttributes" && body.includes("locked")),
  ).toHaveLength(4);
});

test("a rule in .suture.yml covers what an event finds, until a commit takes it out", async () => {
  const rule = 'ignore: [{ address: "aws_sns_topic.this*", field: display_name, reason: Renamed by the portal }]';
  await repository.commit("Ignore names", { ".suture.yml": rule });
  await register().finally(() => repository.commit("Watch names", { ".suture.yml": "{}" }));
  await rename("orders", "By the portal");
  await recordEvents([change("sns:SetTopicAttributes", [arnOf("orders")])]);
  await work();
  expect(await findingsOn("orders")).toMatchObject([{ state: "ignored" }]);

  await use.queueScan(SYSTEM, { stackId: id });
  await work();
  expect(await findingsOn("orders")).toMatchObject([{ state: "open" }]);
  await rename("orders", "orders");
});

test("a resource that is made by hand is found by a search of its service alone, and its deletion resolves that", async () => {
  await watchInventory(await register());
  await sns.send(new CreateTopicCommand({ Name: "by-hand" }));
  proxy.calls.length = 0;
  await recordEvents([
    change("sns:CreateTopic", ["by-hand", arnOf("by-hand"), "planted-secret"]),
    change("sns:CreateTopic", ["another", arnOf("another")], { actor: OMAR }),
    change("sns:CreatePlatformApplication", [arnOf("by-hand")], { actor: OMAR }),
  ]);
  await work();
  expect(await findingsOn("by-hand")).toMatchObject([
    { status: "unmanaged", state: "open", actor: { name: "dana@example.com", event: "CreateTopic", via: "console" } },
  ]);
  expect(await everythingStored()).not.toContain("planted-secret");
  expect(proxy.calls.filter(({ service }) => service === "ec2" || service === "iam")).toEqual([]);

  await sns.send(new DeleteTopicCommand({ TopicArn: arnOf("by-hand") }));
  await recordEvents([change("sns:DeleteTopic", [arnOf("by-hand")])]);
  await work(30);
  expect(await findingsOn("by-hand")).toMatchObject([{ state: "resolved" }]);
});

test.each([[[]], [["-lock=false"]]])("a real apply %j, read after each of its calls, raises nothing", async (flags) => {
  await watchInventory(await register());
  const code = codeWith(++release);
  writeFileSync(`${checkout}/main.tf`, code);
  await repository.commit("Release", { "main.tf": code });
  let turn = Promise.resolve();
  proxy.intercept = async (call, forward) => {
    if (!isWrite(call) || !String(call.headers["user-agent"]).includes("Terraform")) return;
    const reply = await forward();
    const words = [...new URLSearchParams(call.body).values()];
    const event = call.action
      ? change(`${call.service}:${call.action}`, words, { actor: PIPELINE })
      : stateWrite("states", new URL(call.path, proxy.url).pathname.replace("/states/", ""));
    await (turn = turn.then(() => recordEvents([event])).then(() => work(20)));
    return reply;
  };
  await terraform.apply(...flags);
  await work(3600);

  expect(await db().stackEvent.count({ where: { action: "SetTopicAttributes" } })).toBeGreaterThan(0);
  expect(await findingsOn("release")).toEqual([]);
  expect(await db().reread.count({ where: { since: { not: null } } })).toBe(0);
  const added = `aws_sns_topic.release[${release - 1}]`;
  expect((await use.resource(SYSTEM, { stackId: id, key: added })).inspection.resource.status).toBe("in-sync");
  expect(await recordEvents([change("sns:TagResource", [arnOf(`release-${release - 1}`)])])).toMatchObject({
    matched: 1,
  });
});
