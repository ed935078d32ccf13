import { CloudFrontClient, CreateDistributionCommand } from "@aws-sdk/client-cloudfront";
import { EC2Client, RunInstancesCommand } from "@aws-sdk/client-ec2";
import { CreateRoleCommand, IAMClient } from "@aws-sdk/client-iam";
import { CreateFunctionCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { CreateDBInstanceCommand, RDSClient } from "@aws-sdk/client-rds";
import { CreateHostedZoneCommand, Route53Client } from "@aws-sdk/client-route-53";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { AWS, Check, Stack } from "../../../lib/sdk";
import { awsError, isWrite, type Moto, startMoto, startProxy, suture } from "../../support";
import { EXAMPLES, projectWith } from "./project";

const REGION = "eu-west-1";
let moto: Moto;
let proxy: Awaited<ReturnType<typeof startProxy>>;

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  const config = moto.config(REGION);
  const launch = (Value: string, count: number) =>
    new EC2Client(config).send(
      new RunInstancesCommand({
        ImageId: "ami-12c6146b",
        InstanceType: "t3.small",
        MinCount: count,
        MaxCount: count,
        TagSpecifications: [{ ResourceType: "instance", Tags: [{ Key: "Name", Value }] }],
      }),
    );
  await launch("web", 1);
  await launch("twin", 2);
  await new RDSClient(config).send(
    new CreateDBInstanceCommand({
      DBInstanceIdentifier: "orders",
      Engine: "postgres",
      EngineVersion: "15.10",
      DBInstanceClass: "db.t3.micro",
      AllocatedStorage: 20,
      PubliclyAccessible: false,
      MasterUsername: "shop",
      MasterUserPassword: "hunter2hunter2",
    }),
  );
  const trust = {
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Principal: { Service: "lambda.amazonaws.com" }, Action: "sts:AssumeRole" }],
  };
  const { Role } = await new IAMClient(config).send(
    new CreateRoleCommand({ RoleName: "sender", AssumeRolePolicyDocument: JSON.stringify(trust) }),
  );
  await new LambdaClient(config).send(
    new CreateFunctionCommand({
      FunctionName: "sender",
      Role: Role!.Arn,
      Runtime: "nodejs22.x",
      Handler: "index.run",
      MemorySize: 512,
      Timeout: 10,
      Code: { ZipFile: Buffer.from("code") },
      Environment: { Variables: { SMTP_HOST: "hunter2.example.com" } },
    }),
  );
  await new S3Client({ ...config, forcePathStyle: true }).send(
    new CreateBucketCommand({ Bucket: "mail-archive", CreateBucketConfiguration: { LocationConstraint: REGION } }),
  );
  await new Route53Client(config).send(new CreateHostedZoneCommand({ Name: "example.com", CallerReference: "zone" }));
  await new CloudFrontClient(config).send(
    new CreateDistributionCommand({
      DistributionConfig: {
        CallerReference: "cdn",
        Comment: "",
        Aliases: { Quantity: 1, Items: ["assets.example.com"] },
        Enabled: true,
        Origins: {
          Quantity: 1,
          Items: [
            { Id: "origin", DomainName: "mail-archive.s3.amazonaws.com", S3OriginConfig: { OriginAccessIdentity: "" } },
          ],
        },
        DefaultCacheBehavior: { TargetOriginId: "origin", ViewerProtocolPolicy: "allow-all" },
      },
    }),
  );
});
afterEach(() => void (proxy.intercept = undefined));
afterAll(() => Promise.all([proxy?.stop(), moto?.stop()]));

function diffOf(resources: object) {
  class Estate extends Stack {}
  Check({ aws: { region: REGION, endpoint: proxy.url, accessKeyId: "test", secretAccessKey: "test" } })(Estate);
  return Object.assign(new Estate(), resources).diff();
}

test("every kind and field is in sync, and nothing is written", async () => {
  // moto leaves the aliases out of its list of distributions.
  proxy.intercept = async (call, forward) => {
    if (call.service !== "cloudfront" || !/\/distribution(\?|$)/.test(call.path)) return undefined;
    const aliases = "<Aliases><Quantity>1</Quantity><Items><CNAME>assets.example.com</CNAME></Items></Aliases>";
    return { status: 200, body: String((await forward()).body).replace("<DistributionSummary>", `$&${aliases}`) };
  };
  const diff = await diffOf({
    web: AWS.EC2("web").instanceType("t3.small"),
    db: AWS.RDS("orders")
      .engine("postgres")
      .engineVersion("15")
      .instanceClass("db.t3.micro")
      .storage(20)
      .publicAccess(false),
    sender: AWS.Lambda("sender")
      .runtime("nodejs22.x")
      .handler("index.run")
      .memory(512)
      .timeout(10)
      .env({ SMTP_HOST: "hunter2.example.com" }),
    bucket: AWS.S3("mail-archive"),
    bucketFromElsewhere: AWS.S3("mail-archive", { region: "us-east-1" }),
    zone: AWS.Route53("Example.com."),
    cdn: AWS.CloudFront("assets.example.com"),
  });
  expect(diff.resources.filter(({ status }) => status !== "in-sync")).toEqual([]);
  expect(diff).toMatchObject({ hasDrift: false, resources: { length: 7 } });
  expect(proxy.calls.filter(isWrite)).toEqual([]);
});

test("every field drifts under its method's name, and no value of env is shown", async () => {
  const diff = await diffOf({
    web: AWS.EC2("web").instanceType("t3.large"),
    db: AWS.RDS("orders").engine("mysql").engineVersion("16").instanceClass("db.t3.large").storage(50).publicAccess(),
    sender: AWS.Lambda("sender")
      .runtime("python3.13")
      .handler("main.run")
      .memory(128)
      .timeout(3)
      .env({ KEY: "hunter2" }),
  });
  expect(diff.resources.flatMap(({ changes }) => changes.map(Object.values))).toEqual([
    ["instanceType", "t3.large", "t3.small"],
    ["engine", "mysql", "postgres"],
    ["engineVersion", "16", "15.10"],
    ["instanceClass", "db.t3.large", "db.t3.micro"],
    ["storage", 50, 20],
    ["publicAccess", true, false],
    ["runtime", "python3.13", "nodejs22.x"],
    ["handler", "main.run", "index.run"],
    ["memory", 128, 512],
    ["timeout", 3, 10],
    ["env", { KEY: "(sensitive)" }, { SMTP_HOST: "(sensitive)" }],
  ]);
});

test("what is absent is missing; what is ambiguous or denied is unchecked", async () => {
  const absent = Object.values(AWS).map((build) => build("nothing"));
  expect((await diffOf({ absent })).resources.map(({ status }) => status)).toEqual(Array(6).fill("missing"));

  proxy.intercept = (call) => (call.action === "DescribeDBInstances" ? awsError(call, "AccessDenied", 403) : undefined);
  const diff = await diffOf({ twin: AWS.EC2("twin"), db: AWS.RDS("nothing") });
  expect(diff).toMatchObject({
    hasDrift: false,
    resources: [
      { status: "unchecked", reason: expect.stringContaining('2 resources have the name "twin"') },
      { status: "unchecked", reason: expect.stringContaining("rds:DescribeDBInstances") },
    ],
  });
});

test.each([false, true])(
  "the manual's decorated stack scans, with experimentalDecorators %s",
  async (experimentalDecorators) => {
    const project = await projectWith({
      "mail.ts": EXAMPLES["mail.ts"]!,
      "tsconfig.json": JSON.stringify({ compilerOptions: { experimentalDecorators } }),
    });
    const { code, stdout } = await suture(["scan", "mail.ts", "--json"], { cwd: project.path, env: moto.env });
    const lineOf = (text: string) => EXAMPLES["mail.ts"]!.split("\n").findIndex((line) => line.includes(text)) + 1;
    expect(code).toBe(2);
    expect(JSON.parse(stdout).resources).toMatchObject([
      {
        address: "sender",
        crn: expect.stringContaining(`${REGION}:aws_lambda_function:sender`),
        changes: [
          { field: "memory", declared: 256, live: 512, source: { file: "mail.ts", line: lineOf(".memory(") } },
          { field: "env", declared: "(sensitive)", live: "(sensitive)" },
        ],
      },
      { address: "archive", status: "in-sync" },
      { address: "legacy", status: "adopted" },
    ]);
    expect(stdout).not.toContain("hunter2");
  },
);
