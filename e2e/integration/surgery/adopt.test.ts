/** Hand-made resources are adopted on one branch by the real provider, and real Terraform judges the result. */
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { EC2 } from "@aws-sdk/client-ec2";
import { IAM } from "@aws-sdk/client-iam";
import { S3 } from "@aws-sdk/client-s3";
import { SQS } from "@aws-sdk/client-sqs";
import { SSM } from "@aws-sdk/client-ssm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { startMoto, tempFolder, tempRepository, terraformIn } from "../../support";
import { pending } from "../../support/pending";
import { accountAt } from "../server/accounts";
import { addUser, everythingStored, onSqlite, work } from "../server/installation";

const SECRET = "typed-into-the-console";
const REGIONS = ["us-east-1", "eu-west-1", "us-west-2"];

const provider = (region: string, alias = "") =>
  `provider "aws" {\n${alias && `  alias             = "${alias}"\n`}  region            = "${region}"\n  s3_use_path_style = true\n}\n`;

// Most of its resources are in another region than its provider's.
const code = (states: string) => `terraform {
  backend "local" {
    path = "${states}/prod.tfstate"
  }
}
${provider("us-east-1")}${provider("us-west-2", "west")}
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}
resource "aws_cloudwatch_log_group" "twin" {
  for_each = toset(["a", "b"])
  region   = "eu-west-1"
  name     = each.key
}
`;

const allow = (Action: string, more: object) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, ...more }] });

let moto;
beforeAll(async () => void (moto = await startMoto()));
afterAll(() => moto?.stop());

async function makeByHand() {
  const config = moto.config();
  const [s3, iam, sqs, ec2] = [
    new S3({ ...config, forcePathStyle: true }),
    new IAM(config),
    new SQS(config),
    new EC2(config),
  ];
  const [Bucket, RoleName] = ["hand-bucket", "hand-Role"];
  const objects = `arn:aws:s3:::${Bucket}/*`;
  await s3.createBucket({ Bucket });
  await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: "Enabled" } });
  await s3.putBucketTagging({
    Bucket,
    Tagging: {
      TagSet: [
        { Key: "cost centre", Value: "${7}" },
        { Key: "db_password", Value: SECRET },
      ],
    },
  });
  await s3.putPublicAccessBlock({ Bucket, PublicAccessBlockConfiguration: { BlockPublicAcls: true } });
  const Rules = [{ ApplyServerSideEncryptionByDefault: { SSEAlgorithm: "aws:kms" as const } }];
  await s3.putBucketEncryption({ Bucket, ServerSideEncryptionConfiguration: { Rules } });

  const AssumeRolePolicyDocument = allow("sts:AssumeRole", { Principal: { Service: "lambda.amazonaws.com" } });
  const { Role } = await iam.createRole({ RoleName, AssumeRolePolicyDocument });
  const { Policy } = await iam.createPolicy({
    PolicyName: "hand-read",
    PolicyDocument: allow("s3:GetObject", { Resource: objects }),
  });
  await iam.attachRolePolicy({ RoleName, PolicyArn: Policy.Arn });
  await iam.putRolePolicy({
    RoleName,
    PolicyName: "write",
    PolicyDocument: allow("s3:PutObject", { Resource: objects }),
  });
  await s3.putBucketPolicy({
    Bucket,
    Policy: allow("s3:GetObject", { Principal: { AWS: Role.Arn }, Resource: objects }),
  });

  const arnOf = (name: string) => `arn:aws:sqs:us-east-1:123456789012:${name}`;
  await sqs.createQueue({ QueueName: "hand-dead" });
  const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: arnOf("hand-dead"), maxReceiveCount: 3 });
  await sqs.createQueue({ QueueName: "hand-jobs", Attributes: { DelaySeconds: "9", RedrivePolicy } });

  const { Vpcs } = await ec2.describeVpcs({ Filters: [{ Name: "cidr", Values: ["10.0.0.0/16"] }] });
  const { GroupId } = await ec2.createSecurityGroup({
    GroupName: "hand-web",
    Description: "Web",
    VpcId: Vpcs[0].VpcId,
  });
  const https = { IpProtocol: "tcp", FromPort: 443, ToPort: 443, IpRanges: [{ CidrIp: "10.0.0.0/8" }] };
  await ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions: [https] });

  const key = (AttributeName: string) => [{ AttributeName, KeyType: "HASH" as const }];
  await new DynamoDB(config).createTable({
    TableName: "hand-orders",
    BillingMode: "PAY_PER_REQUEST",
    KeySchema: key("id"),
    AttributeDefinitions: ["id", "day"].map((AttributeName) => ({ AttributeName, AttributeType: "S" })),
    GlobalSecondaryIndexes: [{ IndexName: "by-day", KeySchema: key("day"), Projection: { ProjectionType: "ALL" } }],
  });
  await new SSM(config).putParameter({ Name: "/hand/key", Type: "SecureString", Value: SECRET });
  for (const region of REGIONS)
    await new CloudWatchLogs({ ...config, region }).createLogGroup({ logGroupName: "hand-logs" });
  await new CloudWatchLogs(config).createLogGroup({ logGroupName: "hand-gone" });
}

onSqlite("adoption", () => {
  // A thorough run comes here once for each database.
  beforeAll(() => moto.reset());

  test("many resources go on one branch that imports them and changes nothing, and wait there for the apply", async () => {
    const states = await tempFolder({
      "other.tfstate": JSON.stringify({ version: 4, serial: 1, lineage: "other", outputs: {}, resources: [] }),
    });
    const [repository, elsewhere] = [
      await tempRepository({ ".gitignore": ".terraform*\n", "main.tf": code(states) }),
      await tempRepository({ "main.tf": provider("us-east-1") }),
    ];
    const terraform = terraformIn(repository.path, { env: moto.env });
    await terraform.init();
    await terraform.apply();
    await makeByHand();

    const given = accountAt(moto.url);
    const account = await use.saveAccount(SYSTEM, {
      ...given,
      name: "main",
      config: { ...given.config, regions: REGIONS },
    });
    await use.saveBackend(SYSTEM, { name: "states", config: { type: "local", folder: states } });
    const ids: Record<string, string> = {};
    for (const [name, { path }] of Object.entries({ prod: repository, other: elsewhere })) {
      await use.saveRepository(SYSTEM, { name, config: { remote: { kind: "local", path }, branch: "main" } });
      ids[name] = (
        await use.addStack(SYSTEM, { name, backend: "states", state: `${name}.tfstate`, repository: name, root: "" })
      ).id;
    }
    const { stackId: inventory } = await use.watchUnmanaged(SYSTEM, account);
    // Only the adoption needs a provider.
    const setDepth = (depth: string) => db().stack.updateMany({ data: { settings: { depth } } });
    await setDepth("quick");
    await work("scan");

    const operator = await addUser("operator");
    const unmanaged = () =>
      db().finding.findMany({
        where: { stackId: inventory, search: { contains: "hand" } },
        orderBy: { address: "asc" },
      });
    const summaries = async () => [
      ...new Set((await unmanaged()).filter(({ resolvedAt }) => !resolvedAt).map(({ summary }) => summary)),
    ];
    const findings = await unmanaged();
    const bucket = findings.find(({ type }) => type === "aws_s3_bucket");
    async function draft(stackId: string, chosen = findings) {
      const { items } = await use.planRepairs(operator, {
        kind: "adopt",
        stackId,
        findingIds: chosen.map(({ id }) => id),
      });
      expect(items).toHaveLength(1);
      await work("surgery-plan");
      return use.surgery(operator, items[0]);
    }
    async function scan(stackId = ids.prod) {
      await use.queueScan(SYSTEM, { stackId });
      await work("scan", "surgery-review", "scan");
    }

    await new CloudWatchLogs(moto.config()).deleteLogGroup({ logGroupName: "hand-gone" });
    await setDepth("full");
    const { id, hash, status, message, plan } = await draft(ids.prod);
    expect(status, message).toBe("draft");
    expect(plan.leftOut).toEqual([
      { target: expect.stringContaining("hand-gone"), why: expect.stringContaining("does not exist") },
    ]);
    expect(plan.warnings).toContainEqual(expect.stringMatching(/^aws_ssm_parameter.hand_key: .*secret.*: value/));
    await use.requestSurgery(operator, { id, hash });
    await use.approveSurgery(await addUser("approver"), { id, hash });
    await work("surgery");
    const done = await use.surgery(operator, { id });
    expect(done.status, done.message).toBe("succeeded");
    await setDepth("quick");
    expect((await draft(ids.other, [bucket])).message).toContain("waits for a merge");

    await repository.git("merge", done.branch);
    await terraform.exec("fmt", "-check", "-diff");
    const imported = [
      ...["", "_2", "_3"].map((suffix) => `aws_cloudwatch_log_group.hand_logs${suffix}`),
      ...["aws_dynamodb_table.hand_orders", "aws_iam_policy.hand_read", "aws_iam_role.hand_role"],
      ...["aws_iam_role_policy.hand_role_write", "aws_iam_role_policy_attachment.hand_role_hand_read"],
      ...["", "_policy", "_public_access_block", "_server_side_encryption_configuration", "_versioning"].map(
        (part) => `aws_s3_bucket${part}.hand_bucket`,
      ),
      ...[
        "aws_security_group.hand_web",
        "aws_sqs_queue.hand_dead",
        "aws_sqs_queue.hand_jobs",
        "aws_ssm_parameter.hand_key",
      ],
      ...["aws_vpc_security_group_egress_rule.hand_web_all", "aws_vpc_security_group_ingress_rule.hand_web_tcp_443"],
    ];
    expect((await pending(terraform)).sort()).toEqual(imported.map((address) => `import no-op ${address}`).sort());

    const names = (await readdir(repository.path)).filter((name) => name.startsWith("aws_"));
    const written = (await Promise.all(names.map((name) => readFile(join(repository.path, name), "utf8")))).join("");
    const squeezed = written.replace(/\s+/g, " ");
    for (const line of [
      'id = "hand-logs@eu-west-1" } resource "aws_cloudwatch_log_group" "hand_logs" { region = "eu-west-1" name = "hand-logs" }',
      'resource "aws_cloudwatch_log_group" "hand_logs_2" { name = "hand-logs" }',
      'resource "aws_cloudwatch_log_group" "hand_logs_3" { provider = aws.west name = "hand-logs" }',
      "vpc_id = aws_vpc.main.id",
      "policy_arn = aws_iam_policy.hand_read.arn",
      "AWS = aws_iam_role.hand_role.arn",
      'Resource = "${aws_s3_bucket.hand_bucket.arn}/*"',
      "deadLetterTargetArn = aws_sqs_queue.hand_dead.arn",
      "delay_seconds = 9",
    ])
      expect(squeezed).toContain(line);
    expect(written).not.toMatch(/max_session_duration|visibility_timeout_seconds|name_prefix|tags_all/);
    expect(written + (await everythingStored())).not.toContain(SECRET);

    await scan();
    expect(await summaries()).toEqual(["Adopted by prod, waiting for an apply"]);
    expect((await draft(ids.other, [bucket])).message).toContain("Another stack has adopted it");

    await repository.git("revert", "--no-edit", "HEAD");
    await scan();
    expect(await summaries()).toEqual(["In no state"]);
    expect(await use.findingRepairs(operator, bucket)).toMatchObject([{ stage: "not-imported" }]);

    await repository.git("revert", "--no-edit", "HEAD");
    await terraform.apply();
    await scan(inventory);
    expect(await summaries()).toEqual([]);
  }, 600_000);
});
