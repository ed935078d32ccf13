/** Reverts through the real provider, and the removal of stray parts. Each test has resources of its own. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { type LocalStack, openLocalStack } from "../../../lib/stack/local/open";
import { planSurgery, planUndo } from "../../../lib/surgery/plan/planner";
import type { Plan } from "../../../lib/surgery/plan/schema";
import { formatPlan } from "../../../lib/surgery/plan/text";
import { awsError, MOTO_ACCOUNT, runOrThrow, startMoto, startProxy, tempRepository, terraformIn } from "../../support";
import { stubEnvs } from "../../support/stubs";
import { executeInMemory, memoryVault } from "../../support/surgery";
import { sdkCaller } from "../clouds/aws/changes";
import { surgeon } from "./surgeon";

const logGroup = (name: string, days = 7) => `resource "aws_cloudwatch_log_group" "${name}" {
  name              = "${name}"
  retention_in_days = ${days}
  tags              = { Team = "core", Seen = "never" }
  lifecycle { ignore_changes = [tags["Seen"]] }
}
`;
const MAIN = `provider "aws" {
  max_retries = 1
}
${["stale", "denied", "killed"].map((name) => logGroup(name)).join("")}
resource "aws_ssm_parameter" "password" {
  name  = "password"
  type  = "SecureString"
  value = "planted-hunter2"
}
resource "aws_vpc" "main" { cidr_block = "10.9.0.0/16" }
resource "aws_subnet" "main" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.9.1.0/24"
}
resource "aws_internet_gateway" "main" { vpc_id = aws_vpc.main.id }
resource "aws_nat_gateway" "main" {
  subnet_id         = aws_subnet.main.id
  connectivity_type = "private"
}
resource "aws_route" "out" {
  route_table_id         = aws_vpc.main.main_route_table_id
  destination_cidr_block = "0.0.0.0/0"
  nat_gateway_id         = aws_nat_gateway.main.id
}
resource "aws_instance" "web" {
  ami           = "ami-12c6146b"
  instance_type = "t3.small"
}
resource "aws_iam_role" "app" {
  name               = "app"
  description        = "Runs the app"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Principal = { Service = "ec2.amazonaws.com" }, Action = "sts:AssumeRole" }] })
}
resource "aws_iam_role_policy" "own" {
  name   = "own"
  role   = aws_iam_role.app.name
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:ListBucket", Resource = "*" }] })
}
resource "aws_iam_user" "deploy" { name = "deploy" }
resource "aws_s3_bucket" "files" { bucket = "files" }
resource "aws_secretsmanager_secret" "token" { name = "token" }
resource "aws_ecr_repository" "images" { name = "images" }
`;
const tagged = (tags: string) => `provider "aws" {
  alias = "tagged"
  default_tags { tags = ${tags} }
}
resource "aws_cloudwatch_log_group" "tagged" {
  provider = aws.tagged
  name     = "tagged"
}
`;
const allow = (statement: object) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "*", Resource: "*", ...statement }] });

let moto, proxy, repository, sdk, stack: LocalStack;
const vault = memoryVault();

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  repository = await tempRepository({
    "main.tf": MAIN,
    "held.tf": logGroup("held") + tagged('{ Env = "prod" }'),
    ".gitignore": ".terraform\n*.tfstate*\n",
  });
  const terraform = terraformIn(repository.path, { env: moto.env });
  await terraform.init();
  await terraform.apply("-parallelism=30");
  await repository.commit("Keep logs for longer", {
    "held.tf": logGroup("held", 30) + tagged('{ Env = "prod", Cost = "new" }'),
  });
  sdk = sdkCaller(moto.config());
  stubEnvs({ ...moto.env, ...proxy.env });
  stack = await openLocalStack(repository.path);
});
afterEach(() => void (proxy.intercept = undefined));
afterAll(async () => {
  stack?.close();
  await Promise.all([proxy?.stop(), moto?.stop()]);
});

const planOf = (target: string, ...fields: string[]) =>
  planSurgery(stack, { kind: "revert", targets: [{ target, fields }] }, vault);
const fieldsOf = ({ subjects }: Plan) => subjects.flatMap(({ changes }) => changes.map(({ field }) => field)).sort();
async function applied(plan: Plan, entries = []) {
  const { status, message } = await executeInMemory(plan, stack, vault, entries);
  expect(status, message).toBe("succeeded");
  return plan;
}
const undo = async (plan: Plan) => applied(await planUndo(stack, plan, vault));
const stored = (type: string) =>
  JSON.parse(readFileSync(join(repository.path, "terraform.tfstate"), "utf8")).resources.find((it) => it.type === type)
    .instances[0].attributes;

const arnOf = (group: string) => `arn:aws:logs:us-east-1:${MOTO_ACCOUNT}:log-group:${group}`;
const keep = (logGroupName: string, retentionInDays: number) =>
  sdk("logs", "PutRetentionPolicy", { logGroupName, retentionInDays });
const daysOf = async (logGroupNamePrefix: string) =>
  (await sdk("logs", "DescribeLogGroups", { logGroupNamePrefix })).logGroups[0].retentionInDays;

const resize = (Value: string) =>
  sdk("ec2", "ModifyInstanceAttribute", { InstanceId: stored("aws_instance").id, InstanceType: { Value } });
async function power() {
  const [{ InstanceType, State }] = (await sdk("ec2", "DescribeInstances", {})).Reservations[0].Instances;
  return `${InstanceType} ${State.Name}`;
}

/** Of the providers that this test's own process started. */
async function killProviders() {
  const rows = (await runOrThrow("ps", ["-A", "-o", "pid=,ppid=,args="]))
    .split("\n")
    .map((row) => row.trim().split(/\s+/));
  const under = (parent: string) =>
    rows.filter(([, ppid]) => ppid === parent).flatMap((row) => [row, ...under(row[0])]);
  for (const [pid, , program] of under(String(process.pid)))
    if (program.includes("terraform-provider-aws")) process.kill(Number(pid), "SIGKILL");
}

describe("through the provider", () => {
  test("one tag is reverted and undone, and the other tags and an unapplied commit stay as they are", async () => {
    const resourceArn = arnOf("held");
    const tags = { Team: "ops", Seen: "today", Other: "x", Blank: "" };
    await sdk("logs", "TagResource", { resourceArn, tags });
    const live = async () => [(await sdk("logs", "ListTagsForResource", { resourceArn })).tags, await daysOf("held")];

    const plan = await applied(await planOf("aws_cloudwatch_log_group.held", "tags.Team"));
    expect(plan.subjects[0].changes).toEqual([{ field: "tags.Team", from: "ops", to: "core" }]);
    expect(await live()).toEqual([{ ...tags, Team: "core" }, 7]);
    await undo(plan);
    expect(await live()).toEqual([tags, 7]);

    const all = await applied(await planOf("aws_cloudwatch_log_group.held"));
    expect(all.warnings).toEqual(
      expect.arrayContaining([expect.stringMatching(/^retention_in_days is left alone: the code has changed/)]),
    );
    expect(await live()).toEqual([{ Team: "core", Seen: "today" }, 7]);
    await sdk("logs", "TagResource", { resourceArn, tags: { Team: "third" } });
    await expect(planUndo(stack, all, vault)).rejects.toThrow(
      "tags.Team of aws_cloudwatch_log_group.held has changed again",
    );
  });

  test("a default tag is put back and taken off again, and one that a commit adds is not deployed", async () => {
    const resourceArn = arnOf("tagged");
    await sdk("logs", "UntagResource", { resourceArn, tagKeys: ["Env"] });
    const live = async () => (await sdk("logs", "ListTagsForResource", { resourceArn })).tags ?? {};
    const plan = await applied(await planOf("aws_cloudwatch_log_group.tagged"));
    expect(await live()).toEqual({ Env: "prod" });
    await undo(plan);
    expect(await live()).toEqual({});
  });

  test("the preview says what it costs, and the plan is stale once the value has moved", async () => {
    await keep("stale", 90);
    const plan = await planOf("aws_cloudwatch_log_group.stale");
    expect(formatPlan(plan, [])).toMatch(
      /retention_in_days: 90 → 7[^]*hashicorp\/aws \d[^]*older than 7 days are deleted/,
    );
    await keep("stale", 60);
    expect(await executeInMemory(plan, stack, vault)).toMatchObject({ status: "stale" });
    expect(await daysOf("stale")).toBe(60);
  });

  test("a denial names the action, and the plan runs once that is allowed", async () => {
    await keep("denied", 90);
    const [plan, entries] = [await planOf("aws_cloudwatch_log_group.denied"), []];
    const said = "User: x is not authorized to perform: logs:PutRetentionPolicy on resource: y";
    proxy.intercept = (call) =>
      call.action === "PutRetentionPolicy" ? awsError(call, "AccessDeniedException", 400, said) : undefined;
    expect(await executeInMemory(plan, stack, vault, entries)).toMatchObject({
      status: "failed",
      retryable: true,
      message: expect.stringContaining("the credentials lack logs:PutRetentionPolicy."),
    });
    proxy.intercept = undefined;
    await applied(plan, entries);
    expect(await daysOf("denied")).toBe(7);
  });

  test("a route's old and new target move together, though only one was named", async () => {
    const { route_table_id: RouteTableId, nat_gateway_id } = stored("aws_route");
    const GatewayId = stored("aws_internet_gateway").id;
    const route = async () =>
      (await sdk("ec2", "DescribeRouteTables", { RouteTableIds: [RouteTableId] })).RouteTables[0].Routes.at(-1);
    await sdk("ec2", "ReplaceRoute", { RouteTableId, DestinationCidrBlock: "0.0.0.0/0", GatewayId });
    const both = ["gateway_id", "nat_gateway_id"];
    const byCalls = await planSurgery(
      { ...stack, isQuick: true },
      { kind: "revert", targets: [{ target: "aws_route.out" }] },
      vault,
    );
    expect(fieldsOf(byCalls)).toEqual(both);
    expect(fieldsOf(await planOf("aws_route.out", "gateway_id"))).toEqual(both);
    const plan = await applied(await planOf("aws_route.out", "nat_gateway_id"));
    expect([fieldsOf(plan), (await route()).NatGatewayId]).toEqual([both, nat_gateway_id]);
    await undo(plan);
    expect((await route()).GatewayId).toBe(GatewayId);
  });

  test("a secret is restored and undone, and is in neither the plans nor the journal", async () => {
    await sdk("ssm", "PutParameter", {
      Name: "password",
      Type: "SecureString",
      Value: "planted-other",
      Overwrite: true,
    });
    const value = async () =>
      (await sdk("ssm", "GetParameter", { Name: "password", WithDecryption: true })).Parameter.Value;
    const entries = [];
    const plan = await applied(await planOf("aws_ssm_parameter.password"), entries);
    expect(await value()).toBe("planted-hunter2");
    expect(JSON.stringify([plan, entries, await undo(plan)])).not.toContain("planted");
    expect(await value()).toBe("planted-other");
  });

  test("kill -9 of Suture in mid-apply is settled by the next run", async () => {
    await keep("killed", 90);
    const cli = await surgeon(repository.path, { ...moto.env, ...proxy.env });
    const { file } = await cli.plan("revert", "aws_cloudwatch_log_group.killed");
    let isApplying = false;
    proxy.intercept = ({ action }) =>
      action === "PutRetentionPolicy" ? ((isApplying = true), new Promise(() => {})) : undefined;
    await cli.killWhen(() => isApplying, file);
    proxy.intercept = undefined;
    expect(await daysOf("killed")).toBe(90);
    await cli.apply(file);
    expect(await daysOf("killed")).toBe(7);
  });

  test("kill -9 of the provider after it stopped an instance starts it again, and the next run finishes", async () => {
    await resize("t3.large");
    const [plan, entries] = [await planOf("aws_instance.web"), []];
    expect(plan.warnings).toEqual([expect.stringContaining("Stops the instance")]);
    proxy.intercept = async ({ action }, forward) => {
      if (action !== "StopInstances") return undefined;
      const reply = await forward();
      await killProviders();
      return reply;
    };
    expect(await executeInMemory(plan, stack, vault, entries)).toMatchObject({ status: "failed", retryable: true });
    expect(await power()).toBe("t3.large running");
    proxy.intercept = undefined;
    await applied(plan, entries);
    expect(await power()).toBe("t3.small running");
  });
});

test("a saved plan says that it stops an instance, and starts it again when its apply fails", async () => {
  await resize("t3.large");
  const plan = await planSurgery(
    stack,
    { kind: "revert", deep: true, targets: [{ target: "aws_instance.web" }] },
    vault,
  );
  expect(plan.warnings).toEqual([expect.stringContaining("Stops the instance")]);
  proxy.intercept = async (call, forward) =>
    call.action === "StopInstances" ? (await forward(), awsError(call, "InvalidParameterValue", 400)) : undefined;
  expect(await executeInMemory(plan, stack, vault)).toMatchObject({
    status: "failed",
    message: expect.stringContaining("InvalidParameterValue"),
  });
  expect(await power()).toBe("t3.large running");
});

describe("stray parts", () => {
  test("one request reverts a field through the provider and deletes an inline policy, and is undone whole", async () => {
    const [RoleName, PolicyDocument] = ["app", allow({})];
    await sdk("iam", "UpdateRole", { RoleName, Description: "Edited" });
    await sdk("iam", "PutRolePolicy", { RoleName, PolicyName: "stray", PolicyDocument });
    const live = async () => [
      (await sdk("iam", "GetRole", { RoleName })).Role.Description,
      (await sdk("iam", "ListRolePolicies", { RoleName })).PolicyNames,
    ];
    const plan = await applied(await planOf("aws_iam_role.app"));
    expect(plan.operation).toMatchObject({
      resources: [{ provider: {} }, { steps: [{ action: "DeleteRolePolicy" }] }],
    });
    expect(await live()).toEqual(["Runs the app", ["own"]]);
    await undo(plan);
    expect(await live()).toEqual(["Edited", ["own", "stray"]]);
    const back = await sdk("iam", "GetRolePolicy", { RoleName, PolicyName: "stray" });
    expect(JSON.parse(decodeURIComponent(back.PolicyDocument))).toEqual(JSON.parse(PolicyDocument));
  });

  test("an access key is deactivated and never deleted, and an undo leaves an inactive one inactive", async () => {
    const UserName = "deploy";
    const { AccessKeyId } = (await sdk("iam", "CreateAccessKey", { UserName })).AccessKey;
    await sdk("iam", "UpdateAccessKey", { UserName, AccessKeyId, Status: "Inactive" });
    await expect(planOf("aws_iam_user.deploy")).rejects.toThrow("inactive already");
    await sdk("iam", "CreateAccessKey", { UserName });
    await sdk("iam", "PutUserPolicy", { UserName, PolicyName: "stray", PolicyDocument: allow({}) });
    const live = async () => [
      ...(await sdk("iam", "ListAccessKeys", { UserName })).AccessKeyMetadata.map(({ Status }) => Status),
      ...(await sdk("iam", "ListUserPolicies", { UserName })).PolicyNames,
    ];
    const plan = await applied(await planOf("aws_iam_user.deploy"));
    expect(await live()).toEqual(["Inactive", "Inactive"]);
    await undo(plan);
    expect(await live()).toEqual(["Inactive", "Active", "stray"]);
  });

  test("resource policies, a public grant and a lifecycle rule are removed, and put back as they were", async () => {
    const [Bucket, Policy] = ["files", allow({ Principal: "*" })];
    const rule = { ID: "purge", Status: "Enabled", Filter: { Tag: { Key: "a", Value: "b" } }, Expiration: { Days: 1 } };
    await sdk("s3", "PutBucketAcl", { Bucket, ACL: "public-read" });
    await sdk("s3", "PutBucketLifecycleConfiguration", { Bucket, LifecycleConfiguration: { Rules: [rule] } });
    await sdk("s3", "PutBucketPolicy", { Bucket, Policy });
    await sdk("secretsmanager", "PutResourcePolicy", { SecretId: "token", ResourcePolicy: Policy });
    await sdk("ecr", "SetRepositoryPolicy", { repositoryName: "images", policyText: Policy });
    const read = (service: string, action: string, input: object, member: string) =>
      sdk(service as never, action, input).then(
        (reply) => reply[member],
        () => undefined,
      );
    const live = async () => ({
      grants: (await read("s3", "GetBucketAcl", { Bucket }, "Grants")).map(({ Permission }) => Permission),
      rules: await read("s3", "GetBucketLifecycleConfiguration", { Bucket }, "Rules"),
      bucket: await read("s3", "GetBucketPolicy", { Bucket }, "Policy"),
      secret: await read("secretsmanager", "GetResourcePolicy", { SecretId: "token" }, "ResourcePolicy"),
      images: await read("ecr", "GetRepositoryPolicy", { repositoryName: "images" }, "policyText"),
    });
    const before = await live();
    const targets = ["aws_s3_bucket.files", "aws_secretsmanager_secret.token", "aws_ecr_repository.images"];
    const plan = await applied(
      await planSurgery(stack, { kind: "revert", targets: targets.map((target) => ({ target })) }, vault),
    );
    expect(await live()).toEqual({ grants: ["FULL_CONTROL"] });
    await undo(plan);
    expect(await live()).toEqual(before);
  });
});
