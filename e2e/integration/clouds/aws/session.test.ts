import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { kindOf, openSession, testConnection } from "../../../../lib/clouds";
import { listOrganizationAccounts } from "../../../../lib/clouds/aws/organization";
import { severityOf } from "../../../../lib/report/severity";
import { scanInventory } from "../../../../lib/scan/unmanaged/inventory";
import { MOTO_ACCOUNT, awsError, startMoto, startProxy } from "../../../support";
import { unmanaged } from "../harness";
import { awsAccount } from "./account";
import { sdkCaller } from "./changes";

const region = "us-east-1";
const GROUP = kindOf("aws_cloudwatch_log_group");
const NAMES = Array.from({ length: 120 }, (_, index) => `/shop/${String(index).padStart(3, "0")}`);
const targets = (names: string[]) => names.map((id) => ({ region, id, state: { retention_in_days: 0 } }));
const statuses = (readings) => [...new Set(readings.map((reading) => reading.status))];

let moto, proxy, aws, account, session;
const count = (action: string) => proxy.calls.filter((call) => call.action === action).length;

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  aws = sdkCaller(moto.config());
  account = awsAccount(proxy.url);
  await aws("s3", "CreateBucket", { Bucket: "hand-made" });
});
beforeEach(() => {
  Object.assign(proxy, { calls: [], intercept: undefined });
  session = openSession(account, { backoffMs: 1 });
  return () => session.close();
});
afterAll(() => Promise.all([proxy?.stop(), moto?.stop()]));

test("a subscription that SNS still describes is gone once its topic no longer lists it", async () => {
  const { TopicArn } = await aws("sns", "CreateTopic", { Name: "news" });
  const Endpoint = `arn:aws:sqs:${region}:${MOTO_ACCOUNT}:inbox`;
  const { SubscriptionArn: id } = await aws("sns", "Subscribe", { TopicArn, Protocol: "sqs", Endpoint });
  const status = async () => (await session.readFresh(kindOf("aws_sns_topic_subscription"), { region, id })).status;
  let described;
  let isDenied = false;
  proxy.intercept = async (call, forward) => {
    if (call.action === "GetSubscriptionAttributes") return (described ??= await forward());
    if (isDenied && call.action === "ListSubscriptionsByTopic") return awsError(call, "AuthorizationError");
  };
  expect(await status()).toBe("found");
  await aws("sns", "Unsubscribe", { SubscriptionArn: id });
  expect(await status()).toBe("absent");
  await aws("sns", "DeleteTopic", { TopicArn });
  expect(await status()).toBe("absent");
  isDenied = true;
  expect(await status()).toBe("found");
});

test("a route table's read tells the routes that a route server advertised", async () => {
  proxy.intercept = async (call, forward) => {
    const reply = await forward();
    return { ...reply, body: String(reply.body).replaceAll(">CreateRouteTable<", ">Advertisement<") };
  };
  const [{ RouteTableId: id, Routes }] = (await aws("ec2", "DescribeRouteTables", {})).RouteTables;
  const { live } = await session.readFresh(kindOf("aws_route_table"), { region, id });
  expect(live.advertised_routes).toEqual([Routes[0].DestinationCidrBlock]);
});

describe("unmanaged resources", () => {
  test("leave out default VPC parts, service-linked roles, scaling groups' instances and CloudFormation's", async () => {
    await aws("iam", "CreateServiceLinkedRole", { AWSServiceName: "autoscaling.amazonaws.com" });
    const TagSpecifications = [
      { ResourceType: "instance", Tags: [{ Key: "aws:autoscaling:groupName", Value: "workers" }] },
    ];
    await aws("ec2", "RunInstances", { ImageId: "ami-12c6146b", MinCount: 1, MaxCount: 1, TagSpecifications });
    const Resources = { Jobs: { Type: "AWS::SQS::Queue", Properties: { QueueName: "jobs" } } };
    await aws("cloudformation", "CreateStack", { StackName: "jobs", TemplateBody: JSON.stringify({ Resources }) });
    expect(await unmanaged(awsAccount(proxy.url, [region, "eu-west-1"]))).toEqual({
      crns: [`crn:aws:${MOTO_ACCOUNT}:us-east-1:aws_s3_bucket:hand-made`],
      gaps: [],
    });
  });

  test("say what makes a bucket public, and when that could not be read", async () => {
    const policy = (Bucket: string, rest = {}) => {
      const Statement = [
        { Effect: "Allow", Principal: "*", Action: "s3:GetObject", Resource: `arn:aws:s3:::${Bucket}/*`, ...rest },
      ];
      return aws("s3", "PutBucketPolicy", { Bucket, Policy: JSON.stringify({ Version: "2012-10-17", Statement }) });
    };
    const names = ["by-policy", "by-acl", "in-vpc", "blocked"];
    for (const Bucket of names) await aws("s3", "CreateBucket", { Bucket });
    onTestFinished(async () => void (await Promise.all(names.map((Bucket) => aws("s3", "DeleteBucket", { Bucket })))));
    await policy("by-policy", { Condition: { Bool: { "aws:SecureTransport": "true" } } });
    await policy("in-vpc", { Condition: { StringEquals: { "aws:SourceVpc": "vpc-1" } } });
    await policy("blocked");
    const PublicAccessBlockConfiguration = { RestrictPublicBuckets: true };
    await aws("s3", "PutPublicAccessBlock", { Bucket: "blocked", PublicAccessBlockConfiguration });
    await aws("s3", "PutBucketAcl", { Bucket: "by-acl", ACL: "public-read" });

    const rated = async () => {
      const request = { name: "unmanaged", session, owned: [], unreadStates: [], locations: [], notBefore: Date.now() };
      const { resources } = await scanInventory(request);
      return names.map((name) => resources.find((resource) => resource.name === name)!);
    };
    expect((await rated()).map((bucket) => severityOf(bucket).severity)).toEqual([
      "critical",
      "critical",
      "low",
      "low",
    ]);
    proxy.intercept = (call) => (call.path.includes("?acl") ? awsError(call, "AccessDenied") : undefined);
    expect((await rated())[1]).toMatchObject({
      status: "unmanaged",
      notes: [expect.stringContaining("s3:GetBucketAcl")],
    });
  });

  test("name a type that could not be listed, and keep the rest", async () => {
    proxy.intercept = (call) =>
      ["ListRoles", "ListStacks"].includes(call.action) ? awsError(call, "AccessDenied") : undefined;
    const { crns, gaps } = await unmanaged(account);
    expect(crns).toContain(`crn:aws:${MOTO_ACCOUNT}:us-east-1:aws_s3_bucket:hand-made`);
    expect(gaps).toContainEqual(
      expect.objectContaining({ type: "aws_iam_role", reason: expect.stringContaining("iam:ListRoles") }),
    );
    expect(gaps).toContainEqual(
      expect.objectContaining({ type: "aws_sqs_queue", reason: expect.stringContaining("cloudformation:ListStacks") }),
    );
  });
});

describe("reading", () => {
  beforeAll(() => Promise.all(NAMES.map((logGroupName) => aws("logs", "CreateLogGroup", { logGroupName }))));

  test("follows every page, and confirms an absence by id", async () => {
    const readings = await session.read(GROUP, targets([...NAMES, "/shop/gone"]));
    expect([statuses(readings.slice(0, -1)), readings.at(-1).status]).toEqual([["found"], "absent"]);
    expect(proxy.calls.filter((call) => call.body.includes("/shop/gone"))).toHaveLength(1);
    expect(count("DescribeLogGroups")).toBe(4);
  });

  test("reads a few by id, and lists once for stacks that are swept together", async () => {
    await session.read(GROUP, targets(NAMES.slice(0, 2)));
    expect(proxy.calls.filter((call) => call.body.includes("logGroupNamePrefix"))).toHaveLength(2);

    proxy.calls = [];
    const notBefore = Date.now();
    await Promise.all(
      [0, 5, 10, 15].map((from) => session.read(GROUP, targets(NAMES.slice(from, from + 5)), { notBefore })),
    );
    expect(count("DescribeLogGroups")).toBe(1);
  });

  test("does not serve a state from a listing that began before it was read", async () => {
    const read = async () =>
      (await session.read(GROUP, targets(NAMES.slice(0, 20)), { notBefore: Date.now() }))[0].live.retention_in_days;
    expect(await read()).toBe(0);
    await aws("logs", "PutRetentionPolicy", { logGroupName: NAMES[0], retentionInDays: 7 });
    expect(await read()).toBe(7);
  });

  test("waits out throttling, and gives up without calling anything absent", async () => {
    let refusals = 3;
    proxy.intercept = (call) =>
      call.service === "logs" && refusals-- > 0 ? awsError(call, "ThrottlingException", 400) : undefined;
    expect(statuses(await session.read(GROUP, targets(NAMES)))).toEqual(["found"]);

    refusals = Infinity;
    const readings = await session.read(GROUP, targets(NAMES));
    expect(new Set(readings.map((reading) => reading.failure))).toEqual(new Set(["throttled"]));
  });

  test("a denial on page two fails what was not seen, naming the permission", async () => {
    proxy.intercept = (call) =>
      call.service === "logs" && call.body !== "{}" ? awsError(call, "AccessDeniedException", 400) : undefined;
    const readings = await session.read(GROUP, targets(NAMES));
    expect([statuses(readings.slice(0, 50)), statuses(readings.slice(50))]).toEqual([["found"], ["failed"]]);
    expect(readings.at(-1)).toMatchObject({
      failure: "denied",
      reason: expect.stringContaining("logs:DescribeLogGroups"),
    });
  });

  test("a denied detail leaves only its field unread, and another service is still read", async () => {
    proxy.intercept = (call) =>
      call.action === "ListTagsForResource" ? awsError(call, "AccessDeniedException", 400) : undefined;
    const reading = await session.readFresh(GROUP, { region, id: NAMES[1] });
    expect(reading).toMatchObject({
      status: "found",
      unread: { tags: expect.stringContaining("logs:ListTagsForResource") },
    });
    expect(await session.readFresh(kindOf("aws_s3_bucket"), { region, id: "hand-made" })).toMatchObject({
      status: "found",
    });
  });

  test("a bare 404 and a dropped connection prove no absence", async () => {
    for (const reply of [{ status: 404, body: "Not Found" }, "drop"]) {
      proxy.intercept = (call) => (call.service === "sts" ? undefined : reply);
      for (const type of ["aws_s3_bucket", "aws_lambda_function", "aws_vpc", "aws_iam_role", "aws_sns_topic"]) {
        expect((await session.readFresh(kindOf(type), { region, id: "x" })).status, type).toBe("failed");
      }
    }
  });

  test("the tagging API never has the last word on a difference", async () => {
    const stale = {
      ResourceTagMappingList: [
        {
          ResourceARN: `arn:aws:logs:${region}:${MOTO_ACCOUNT}:log-group:${NAMES[1]}`,
          Tags: [{ Key: "old", Value: "" }],
        },
      ],
    };
    proxy.intercept = (call) =>
      call.action === "GetResources" ? { status: 200, body: JSON.stringify(stale) } : undefined;
    const readings = await session.read(
      GROUP,
      NAMES.slice(0, 20).map((id) => ({ region, id, state: { tags: {} } })),
    );
    expect([readings[1].live.tags, count("ListTagsForResource")]).toEqual([{}, 1]);
  });

  test("a database is matched in the state of provider 4 and of later ones, and after a rename", async () => {
    const kind = kindOf("aws_db_instance");
    const input = {
      DBInstanceIdentifier: "orders",
      Engine: "postgres",
      DBInstanceClass: "db.t3.micro",
      AllocatedStorage: 20,
    };
    const { DbiResourceId } = (await aws("rds", "CreateDBInstance", input)).DBInstance;
    const states = [
      { id: "orders" },
      { id: DbiResourceId, identifier: "orders" },
      { id: DbiResourceId, resource_id: DbiResourceId, identifier: "before" },
    ];
    const readings = await session.read(
      kind,
      states.map((state) => ({ region, id: kind.identify(state), state })),
    );
    expect(readings.map((reading) => reading.live?.identifier)).toEqual(["orders", "orders", "orders"]);
  });

  test("asks the limiter before each call, and stops when aborted", async () => {
    const [keys, controller] = [[], new AbortController()];
    const limited = openSession(account, {
      signal: controller.signal,
      limiter: async (key) => void (keys.push(key) === 2 && controller.abort(new Error("Cancelled"))),
    });
    await expect(limited.read(GROUP, targets(NAMES))).rejects.toThrow("Cancelled");
    limited.close();
    expect(keys[1]).toBe(`aws:${MOTO_ACCOUNT}:us-east-1:logs`);
  });

  test("a read session cannot write, nor can an account without write credentials", async () => {
    await expect(
      session.run({ service: "logs", action: "DeleteLogGroup", input: {}, summary: "" }, region),
    ).rejects.toThrow(/read session/);
    expect(() => openSession({ config: { ...account.config, write: undefined } }, { access: "write" })).toThrow(
      /no write credentials/,
    );
  });
});

describe("who changed it", () => {
  const at = (minute: number) => new Date(Date.UTC(2026, 0, 1, 9, minute));
  const event = (minute: number, Username: string, EventName: string, record: object) => ({
    ...{
      EventId: `event-${minute}`,
      EventName,
      Username,
      EventSource: "ec2.amazonaws.com",
      EventTime: +at(minute) / 1000,
    },
    CloudTrailEvent: JSON.stringify({
      userIdentity: { arn: `arn:aws:iam::${MOTO_ACCOUNT}:user/${Username}` },
      ...record,
    }),
  });
  const resize = { requestParameters: { instanceType: { value: "t3.large" } } };
  const find = (field: string | undefined, ...Events) => {
    proxy.intercept = (call) =>
      call.action === "LookupEvents" ? { status: 200, body: JSON.stringify({ Events }) } : undefined;
    const fresh = openSession(account, { limiter: async () => {} });
    return fresh
      .findActor({ kind: kindOf("aws_instance"), target: { region, id: "i-1" }, field, from: at(0), to: at(30) })
      .finally(() => fresh.close());
  };

  test("is the latest successful event about that field, within the window", async () => {
    const events = [
      event(40, "later", "ModifyInstanceAttribute", resize),
      event(25, "starter", "StartInstances", {}),
      event(20, "refused", "ModifyInstanceAttribute", { ...resize, errorCode: "Client.UnauthorizedOperation" }),
      event(15, "other-field", "ModifyInstanceAttribute", { requestParameters: { sourceDestCheck: { value: false } } }),
      event(12, "tagger", "CreateTags", { requestParameters: { tagSet: { items: [{ key: "Team" }] } } }),
      event(10, "on-call", "ModifyInstanceAttribute", resize),
    ];
    expect(await find("instance_type", ...events)).toMatchObject({
      name: "on-call",
      event: "ModifyInstanceAttribute",
      time: at(10).toISOString(),
    });
    expect([(await find("tags.Team", ...events))?.name, await find("tags.Name", ...events)]).toEqual([
      "tagger",
      undefined,
    ]);
    expect([
      await find(undefined, ...events),
      (await find(undefined, event(5, "cleaner", "TerminateInstances", {})))?.name,
    ]).toEqual([undefined, "cleaner"]);
  });

  test("is nobody when two people's events fit since the last apply, or when a revert came last", async () => {
    const by = (minute: number, name: string, userAgent = "aws-cli/2") =>
      event(minute, name, "ModifyInstanceAttribute", { ...resize, userAgent });
    expect(await find("instance_type", by(20, "dana"), by(10, "omar"))).toBeUndefined();
    expect(await find("instance_type", by(20, "suture", "aws-sdk-js app/suture"), by(10, "omar"))).toBeUndefined();
    const afterApply = await find("instance_type", by(20, "dana"), by(15, "ci", "Terraform/1.11"), by(10, "omar"));
    expect(afterApply?.name).toBe("dana");
  });

  test("is nobody when Terraform made the change, or when CloudTrail fails", async () => {
    expect(
      await find(
        "instance_type",
        event(10, "ci", "ModifyInstanceAttribute", { ...resize, userAgent: "HashiCorp/1.0 Terraform/1.11" }),
      ),
    ).toBeUndefined();
    proxy.intercept = (call) =>
      call.action === "LookupEvents" ? awsError(call, "AccessDeniedException", 400) : undefined;
    expect(
      await session.findActor({ kind: kindOf("aws_vpc"), target: { region, id: "vpc-1" }, to: at(30) }),
    ).toBeUndefined();
  });
});

describe("accounts", () => {
  test.each([
    ["ExpiredToken", /have expired/],
    ["InvalidClientTokenId", /rejected the credentials/],
  ])("the connection test explains %s", async (code, message) => {
    proxy.intercept = (call) => awsError(call, code);
    await expect(testConnection(account)).rejects.toThrow(message);
  });

  test("a role is assumed with its external id, and a refusal names the role", async ({ onTestFinished }) => {
    Object.assign(process.env, { AWS_ACCESS_KEY_ID: "testing", AWS_SECRET_ACCESS_KEY: "testing" });
    onTestFinished(() => ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].forEach((name) => delete process.env[name]));
    const read = { method: "role", roleArn: "arn:aws:iam::222222222222:role/suture", externalId: "shop" };
    const assumed = { config: { ...account.config, read } };
    expect(await testConnection(assumed)).toMatchObject({ account: "222222222222", partition: "aws" });
    expect(proxy.calls[0].body).toContain("ExternalId=shop");
    proxy.intercept = (call) => awsError(call, "AccessDenied");
    await expect(testConnection(assumed)).rejects.toThrow(/Could not assume .*role\/suture.*external id/);
  });

  test("global services are called in the account's own partition", async () => {
    const government = openSession(awsAccount(proxy.url, ["us-gov-east-1"]));
    await government.readFresh(kindOf("aws_iam_role"), { region: "", id: "x" });
    government.close();
    expect(proxy.calls.at(-1).headers.authorization).toContain("/us-gov-west-1/iam/");
    await expect(testConnection(awsAccount(proxy.url, [region, "cn-north-1"]))).rejects.toThrow(/different partitions/);
  });

  test("an organization's active accounts are listed", async () => {
    await expect(listOrganizationAccounts(account)).rejects.toThrow(/no organization/);
    await aws("organizations", "CreateOrganization", {});
    const create = async (AccountName) =>
      (await aws("organizations", "CreateAccount", { AccountName, Email: `${AccountName}@example.com` }))
        .CreateAccountStatus.AccountId;
    const [staging, closed] = [await create("staging"), await create("closed")];
    await aws("organizations", "CloseAccount", { AccountId: closed });
    expect((await listOrganizationAccounts(account)).map((member) => member.id)).toEqual([MOTO_ACCOUNT, staging]);
  });
});
