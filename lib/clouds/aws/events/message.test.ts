import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { onBus, PLANTED, throughSns, trailKey, trailRecord } from "../../../../e2e/integration/events/records";
import type { ChangeEvent } from "../../events";
import { AWS_ACCOUNT } from "../account";
import { LARGEST_LOG_BYTES, parseLogFile } from "./log-file";
import { parseMessage } from "./message";
import { queueOf } from "./queue";

const eventOf = (more: object) => parseMessage(onBus(trailRecord(more))).events[0] as ChangeEvent;
const session = (role: string, name: string, more = {}) => ({
  type: "AssumedRole",
  arn: `arn:aws:sts::123456789012:assumed-role/${role}/${name}`,
  ...more,
});
const notice = (key: string, eventName = "ObjectCreated:Put") =>
  JSON.stringify({
    Records: [
      {
        eventSource: "aws:s3",
        eventName,
        eventTime: "2026-01-05T10:00:00.000Z",
        s3: { bucket: { name: "states" }, object: { key, sequencer: "0A" } },
      },
    ],
  });

test("a call becomes an event, with every word that may name a resource", () => {
  const event = eventOf({
    eventID: "e-1",
    eventTime: "2026-01-05T10:00:00Z",
    eventSource: "lambda.amazonaws.com",
    eventName: "UpdateFunctionConfiguration20150331v2",
    resources: [{ type: "AWS::Lambda::Function", ARN: "arn:fn" }],
    requestParameters: { functionName: "resize", vpcConfig: { subnetIds: ["subnet-1"] }, timeout: 3 },
    responseElements: { role: "arn:role" },
  });
  expect(event).toMatchObject({ id: "e-1", account: "123456789012", region: "us-east-1", service: "lambda" });
  expect(event).toMatchObject({ action: "UpdateFunctionConfiguration", time: "2026-01-05T10:00:00.000Z" });
  expect(event.candidates).toEqual(["arn:fn", "resize", "arn:role", "subnet-1"]);
  expect(eventOf({ eventSource: "iam.amazonaws.com" }).region).toBe("");
  expect(Date.parse(eventOf({ eventTime: "2999-01-01T00:00:00Z" }).time)).toBeLessThanOrEqual(Date.now());
});

test.each([
  ["a failed call", onBus(trailRecord({ errorCode: "AccessDenied" }))],
  ["a failure inside the response", onBus(trailRecord({ responseElements: { errorCode: "Invalid" } }))],
  ["a read by another name", onBus(trailRecord({ eventName: "Decrypt", readOnly: true }))],
  ["an old read", onBus(trailRecord({ eventName: "DescribeLogGroups", readOnly: undefined }))],
  ["a data event", onBus(trailRecord({ eventName: "PutObject", eventCategory: "Data" }))],
  ["a routine call", onBus(trailRecord({ eventName: "CreateLogStream" }))],
  ["a sign-in", onBus(trailRecord({ eventSource: "signin.amazonaws.com" }), "AWS Console Sign In via CloudTrail")],
  ["another of EventBridge's events", onBus({ state: "running" }, "EC2 Instance State-change Notification")],
  ["S3's test", JSON.stringify({ Service: "Amazon S3", Event: "s3:TestEvent" })],
  ["CloudTrail's test", throughSns("CloudTrail validation message.")],
  ["CloudTrail's raw test", "CloudTrail validation message."],
  ["a digest", notice(trailKey("a").replace("/CloudTrail/", "/CloudTrail-Digest/"))],
  ["a deleted object", notice("prod.tfstate", "ObjectRemoved:Delete")],
])("%s gives nothing, and is not malformed", (_, body) => {
  expect({ files: [], ...parseMessage(body) }).toEqual({ events: [], files: [] });
});

test.each([
  [session("AWSReservedSSO_Admin_01", "on-call@example.com"), "on-call@example.com"],
  [session("AWSReservedSSO_Admin_01", "10000000042"), "10000000042"],
  [session("deploy", "hop-2", { sessionContext: { sourceIdentity: "on-call" } }), "on-call"],
  [session("admin", "on-call"), "on-call"],
  [session("deploy", "botocore-session-1767607200"), "deploy"],
  [session("web-server", "i-0abc123"), "web-server"],
  [{ type: "IAMUser", userName: "on-call", arn: "arn:aws:iam::123456789012:user/on-call" }, "on-call"],
  [{ type: "FederatedUser", arn: "arn:aws:sts::123456789012:federated-user/on-call" }, "on-call"],
  [{ type: "Root", userName: "alias" }, "root"],
  [{ type: "AWSService", invokedBy: "autoscaling.amazonaws.com" }, "autoscaling.amazonaws.com"],
  [{ type: "IAMUser", userName: "on\n-\u0000call\u202e" }, "on-call"],
  [{ type: "AWSAccount", principalId: "AIDA" }, undefined],
])("the person behind %j is %s", (userIdentity, person) => {
  expect(eventOf({ userIdentity }).actor.person).toBe(person);
});

test.each([
  ["Mozilla/5.0 (Macintosh)", {}, { via: "console" }],
  ["AWS Internal", { sessionCredentialFromConsole: "true" }, { via: "console" }],
  ["[S3Console/0.4, aws-internal/3]", {}, { via: "console" }],
  ["aws-cli/2.17.0 exec-env/CloudShell", { sessionCredentialFromConsole: "true" }, { via: "cli" }],
  ["APN/1.0 HashiCorp/1.0 Terraform/1.9.0 terraform-provider-aws/6.0.0", {}, { via: "terraform" }],
  ["APN/1.0 HashiCorp/1.0 Terraform/1.9.0 terraform-provider-aws/6.0.0 app/suture", {}, { via: "suture" }],
  ["aws-sdk-js/3.0.0 ua/2.1 app/suture", {}, { via: "suture" }],
  ["aws-sdk-js/3.0.0 app/suture-fan", {}, { via: "tool", tool: "aws-sdk-js" }],
  ["APN/1.0 Pulumi/3.0 terraform-provider-aws/dev", {}, { via: "tool", tool: "Pulumi" }],
  ["Boto3/1.34.0 md/Botocore#1.34.0", {}, { via: "tool", tool: "Boto3" }],
  [
    "AWS Internal",
    { sessionCredentialFromConsole: "true", userIdentity: { invokedBy: "cloudformation.amazonaws.com" } },
    { via: "tool", tool: "cloudformation.amazonaws.com" },
  ],
])("a call by %s is told by its means", (userAgent, more, means) => {
  const { via, tool } = eventOf({ userAgent, sessionCredentialFromConsole: undefined, ...more }).actor;
  expect({ via, tool }).toEqual(means);
});

test("a log file is found in each kind of notice", () => {
  const key = `prefix/${trailKey("a")}`;
  const notices = [
    JSON.stringify({ s3Bucket: "states", s3ObjectKey: [key] }),
    notice(key),
    onBus({ bucket: { name: "states" }, object: { key } }, "Object Created"),
  ];
  for (const body of [...notices, ...notices.map(throughSns)])
    expect(parseMessage(body)).toEqual({ events: [], files: [{ bucket: "states", key }] });
  const elsewhere = { s3Bucket: "arn:aws:s3:us-east-1:123456789012:accesspoint/a", s3ObjectKey: [key] };
  expect(parseMessage(JSON.stringify(elsewhere))).toEqual({ events: [], files: [], malformed: "It names no bucket." });
});

test("a state's write has its key decoded, and one id by either route", () => {
  const key = "env:/blue green/prod.tfstate";
  const [written] = parseMessage(notice("env%3A/blue+green/prod.tfstate")).events;
  expect(written).toMatchObject({ kind: "state", bucket: "states", key });
  for (const spelling of [key, "env%3A/blue+green/prod.tfstate"]) {
    const detail = { bucket: { name: "states" }, object: { key: spelling, sequencer: "0A" } };
    expect(parseMessage(onBus(detail, "Object Created")).events).toContainEqual(written);
  }
});

test("a log file's good records outlast a bad one, and a bad file says why", async () => {
  const file = gzipSync(JSON.stringify({ Records: [trailRecord(), 7, trailRecord({ readOnly: true })] }));
  expect(await parseLogFile(file)).toEqual({ events: [expect.anything()], malformed: expect.stringMatching(/record/) });
  expect((await parseLogFile(file.subarray(0, 40))).malformed).toMatch(/not a whole gzip/);
  expect((await parseLogFile(gzipSync("{}"))).malformed).toMatch(/no records/);
  const bomb = gzipSync(Buffer.alloc(LARGEST_LOG_BYTES + 1), { level: 1 });
  expect((await parseLogFile(bomb)).malformed).toMatch(/limit of 64 MB/);
});

test("a queue's URL gives its region, and must be a standard queue's", () => {
  const parse = (queueUrl: string) =>
    AWS_ACCOUNT.schema.safeParse({
      cloud: "aws",
      regions: ["us-east-1"],
      read: { method: "ambient" },
      events: { queueUrl },
    });
  const regionOf = (host: string) => queueOf(parse(` https://${host}/123456789012/q\r\n`).data!).region;
  expect(
    ["sqs.eu-west-1.amazonaws.com", "cn-north-1.queue.amazonaws.com.cn", "queue.amazonaws.com"].map(regionOf),
  ).toEqual(["eu-west-1", "cn-north-1", "us-east-1"]);
  for (const url of [
    "arn:aws:sqs:us-east-1:123456789012:q",
    "https://a@b/123456789012/q",
    "https://b/123456789012/q.fifo",
  ])
    expect(parse(url).error?.message).toMatch(/standard queue's URL/);
});

test("whatever a message holds, it parses the same wrapped or with a BOM, and its parameters stay in `candidates`", () => {
  const fields = fc.constantFrom(...Object.keys(trailRecord()), "resources");
  const records = fc.dictionary(fields, fc.jsonValue(), { maxKeys: 3 }).map((more) => onBus(trailRecord(more)));
  const shapes = fc
    .dictionary(fc.constantFrom("Records", "s3Bucket", "s3ObjectKey", "detail", "detail-type"), fc.jsonValue())
    .map((value) => JSON.stringify(value));
  const cut = fc.tuple(records, fc.nat(400)).map(([body, length]) => body.slice(0, length));
  const withoutTimes = (body: string) =>
    JSON.stringify(parseMessage(body), (key, value) => (key === "time" ? 0 : value));
  const holds = (body: string) => {
    expect([withoutTimes(throughSns(body)), withoutTimes(`\uFEFF${body}\r\n`)]).toEqual([
      withoutTimes(body),
      withoutTimes(body),
    ]);
    const kept = JSON.stringify(parseMessage(body), (key, value) => (key === "candidates" ? undefined : value));
    expect(kept).not.toContain(PLANTED);
  };
  fc.assert(fc.property(fc.oneof(records, shapes, cut, fc.string()), holds), { seed: 1, numRuns: 400 });
});

test("a name is found at any depth", () => {
  const deep = `${"[".repeat(50_000)}"sg-1"${"]".repeat(50_000)}`;
  const body = onBus(trailRecord({ requestParameters: "DEEP" })).replace('"DEEP"', deep);
  expect((parseMessage(body).events[0] as ChangeEvent).candidates).toEqual(["sg-1"]);
});
