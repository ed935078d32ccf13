/** The quick scan, on one estate that real Terraform applied. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { AutoScalingClient, UpdateAutoScalingGroupCommand } from "@aws-sdk/client-auto-scaling";
import { CloudWatchLogsClient, PutRetentionPolicyCommand } from "@aws-sdk/client-cloudwatch-logs";
import * as EC2 from "@aws-sdk/client-ec2";
import { CreateServiceLinkedRoleCommand, IAMClient } from "@aws-sdk/client-iam";
import { LambdaClient, UpdateFunctionConfigurationCommand } from "@aws-sdk/client-lambda";
import * as S3 from "@aws-sdk/client-s3";
import { DeleteTopicCommand, SNSClient, TagResourceCommand } from "@aws-sdk/client-sns";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { actorJob } from "../../../lib/server/findings/actor-job";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db } from "../../../lib/server/runtime";
import * as rig from "../../support";
import { scanJson } from "../../support/scan";
import { awsCaller } from "../providers/changes";
import { everythingStored, openInstallation, runDue } from "../server/installation";
import { BUCKET, ESTATE, PASSWORD, PIPELINE_VARIABLES } from "./estate";
import { registerStack, scanForFindings } from "./installation";

const INSTANCE = 'module.web["eu"].aws_instance.this';
const WEB_LOGS = 'module.web["eu"].aws_cloudwatch_log_group.logs';
const topic = (name: string) => `arn:aws:sns:us-east-1:${rig.MOTO_ACCOUNT}:${name}`;

let moto: rig.Moto;
let proxy: Awaited<ReturnType<typeof rig.startProxy>>;
let repository: rig.Repository;
let terraform: rig.Terraform;
let folder: string;
let firstCommit: string;
let resizeCommit: string;

const scan = (...flags: string[]) => scanJson(folder, { ...moto.env, ...proxy.env }, "--quick", ...flags);
const setRetention = (logGroupName: string, retentionInDays: number) =>
  new CloudWatchLogsClient(moto.config()).send(new PutRetentionPolicyCommand({ logGroupName, retentionInDays }));
const setOutside = (Value: string) =>
  new SSMClient(moto.config()).send(
    new PutParameterCommand({ Name: "outside", Type: "String", Value, Overwrite: true }),
  );
const idOf = (resource: { crn?: string }) => resource.crn!.split(":").at(-1)!;

async function edit(subject: string, file: string, from: string, to: string) {
  const text = await readFile(join(repository.path, file), "utf8");
  return repository.commit(subject, { [file]: text.replace(from, to) });
}

beforeAll(async () => {
  moto = await rig.startMoto();
  proxy = await rig.startProxy(moto.url);
  await new S3.S3Client(moto.config()).send(new S3.CreateBucketCommand({ Bucket: BUCKET }));
  await setOutside("before");
  repository = await rig.tempRepository(ESTATE);
  firstCommit = await repository.git("rev-parse", "HEAD");
  resizeCommit = await edit("Grow the web server", "stack/terraform.tfvars", "t3.small", "t3.medium");
  folder = join(repository.path, "stack");
  terraform = rig.terraformIn(folder, { env: { ...moto.env, ...PIPELINE_VARIABLES } });
  await terraform.init();
  await terraform.apply();
});
afterEach(() => void (proxy.intercept = undefined));
afterAll(() => Promise.all([proxy?.stop(), moto?.stop()]));

describe("as applied", () => {
  test("it is clean, though the pipeline overrode defaults and a data source reads differently", async () => {
    await setOutside("after");
    const { code, report, withStatus, resource } = await scan();
    expect(withStatus("unchecked").sort()).toEqual([
      "aws_glue_catalog_database.sales",
      "aws_launch_configuration.pool",
    ]);
    expect(report.summary).toMatchObject({ drift: 0, missing: 0, orphaned: 0, "in-sync": 13 });
    expect([code, report.hasDrift, report.stackName]).toEqual([0, false, "stack"]);
    expect(resource(INSTANCE).compared).toContain("instance_type");
    expect(report.knowledge!.wanted.map(({ variable }) => variable).join()).toMatch(/workers/);
  });

  test("defaults count once the inputs are said to be complete", async () => {
    const { withStatus } = await scan("--inputs-complete");
    expect(withStatus("missing")).toEqual(['aws_cloudwatch_log_group.worker["default"]']);
    expect(withStatus("orphaned")).toHaveLength(2);
    const given = await scan("--inputs-complete", "--var", 'workers=["red","green"]', "--var", "worker_retention=90");
    expect(given.code).toBe(0);
  });

  test("only a hand-made bucket is unmanaged", async () => {
    await new IAMClient(moto.config()).send(
      new CreateServiceLinkedRoleCommand({ AWSServiceName: "elasticache.amazonaws.com" }),
    );
    await new S3.S3Client(moto.config()).send(new S3.CreateBucketCommand({ Bucket: "hand-made" }));
    const { code, withStatus, report } = await scan("--unmanaged");
    expect(withStatus("unmanaged").filter((crn) => !crn!.includes("aws_ssm_parameter:outside"))).toEqual([
      expect.stringMatching(/^crn:aws:123456789012:[\w-]*:aws_s3_bucket:hand-made$/),
    ]);
    expect([code, report.hasDrift]).toEqual([2, false]);
  });

  test("nothing is called unmanaged while another state in the backend cannot be read", async () => {
    const [s3, object] = [new S3.S3Client(moto.config()), { Bucket: BUCKET, Key: "sealed.tfstate" }];
    const Body = JSON.stringify({
      serial: 1,
      lineage: "x",
      meta: {},
      encrypted_data: "AAAA",
      encryption_version: "v0",
    });
    await s3.send(new S3.PutObjectCommand({ ...object, Body }));
    const { report } = await scan("--unmanaged");
    await s3.send(new S3.DeleteObjectCommand(object));
    expect(report.summary.unmanaged).toBe(0);
    expect(report.diagnostics.map(({ message }) => message).join()).toMatch(/may be wrong.*sealed\.tfstate/);
  });
});

describe("after changes in the console", () => {
  let result: Awaited<ReturnType<typeof scan>>;

  beforeAll(async () => {
    const { resource } = await scan();
    const [ec2, sns] = [new EC2.EC2Client(moto.config()), new SNSClient(moto.config())];
    await ec2.send(
      new EC2.ModifyInstanceAttributeCommand({
        InstanceId: idOf(resource(INSTANCE)),
        InstanceType: { Value: "t3.large" },
      }),
    );
    const ssh = { IpProtocol: "tcp", FromPort: 22, ToPort: 22, CidrIp: "0.0.0.0/0" };
    await ec2.send(
      new EC2.AuthorizeSecurityGroupIngressCommand({ GroupId: idOf(resource("aws_security_group.a")), ...ssh }),
    );
    await setRetention("web", 3);
    const Tags = [
      { Key: "team", Value: "ops" },
      { Key: "backup:plan", Value: "daily" },
    ];
    await sns.send(new TagResourceCommand({ ResourceArn: topic("mail"), Tags }));
    await sns.send(new DeleteTopicCommand({ TopicArn: topic("doomed") }));
    await new AutoScalingClient(moto.config()).send(
      new UpdateAutoScalingGroupCommand({ AutoScalingGroupName: "pool", DesiredCapacity: 5, MaxSize: 9 }),
    );
    const Environment = { Variables: { SMTP: `${PASSWORD}-rotated` } };
    await new LambdaClient(moto.config()).send(
      new UpdateFunctionConfigurationCommand({ FunctionName: "mailer", Timeout: 60, Environment }),
    );
    await awsCaller(moto).json("glue", "UpdateDatabase", {
      Name: "sales",
      DatabaseInput: { Name: "sales", Description: "Edited" },
    });
    proxy.calls.length = 0;
    result = await scan();
  });

  const CHANGED = [
    `${INSTANCE} instance_type`,
    `${WEB_LOGS} retention_in_days`,
    "aws_security_group.a ingress",
    "aws_sns_topic.mail tags.team",
    "aws_autoscaling_group.pool max_size",
    "aws_lambda_function.mailer timeout",
    "aws_lambda_function.mailer environment.variables.SMTP",
  ];
  const all = (cause: string) => Object.fromEntries(CHANGED.map((name) => [name, cause]));

  test("each change is found, once, and the scan wrote nothing", () => {
    expect(result.causes).toEqual(all("cloud"));
    expect(result.withStatus("missing")).toEqual(["aws_sns_topic.doomed"]);
    expect([result.code, result.report.hasDrift]).toEqual([2, true]);
    expect(proxy.calls.length).toBeGreaterThan(10);
    expect(proxy.calls.filter(rig.isWrite)).toEqual([]);
  });

  test("a value is traced to its attribute and its literal, each with its commit", () => {
    expect(result.resource(INSTANCE).changes[0]).toMatchObject({
      declared: "t3.medium",
      state: "t3.medium",
      live: "t3.large",
      source: { file: "modules/web/main.tf", line: 5, commit: firstCommit },
      origin: { file: "stack/terraform.tfvars", line: 2, commit: resizeCommit },
    });
    expect(result.report.commits[resizeCommit]!.subject).toBe("Grow the web server");
  });

  test("of two resources with one name, the module's is blamed", () => {
    expect(result.resource(WEB_LOGS).changes[0]!.source).toMatchObject({ file: "modules/web/main.tf", line: 10 });
  });

  test("a default tag points at the provider block, and an unset attribute at its own", () => {
    expect(result.resource("aws_sns_topic.mail").changes[0]!.origin).toMatchObject({
      file: "stack/providers.tf",
      line: 14,
    });
    const timeout = result.resource("aws_lambda_function.mailer").changes.find(({ field }) => field === "timeout");
    expect(timeout).toMatchObject({
      declared: 3,
      live: 60,
      unset: true,
      source: { file: "stack/compute.tf", line: 27 },
    });
  });

  test("an ignored capacity is shown as ignored, and an opened port as the one addition", () => {
    expect(result.resource("aws_autoscaling_group.pool").ignored).toMatchObject([
      { field: "desired_capacity", declared: 2, live: 5 },
    ]);
    expect(result.resource("aws_security_group.a").changes[0]).toMatchObject({
      added: [{ from_port: 22 }],
      removed: [],
    });
  });

  test("the text shows values, lines and a count, and no output holds the password", async () => {
    const text = await rig.suture(["scan", folder, "--quick"], { env: moto.env });
    expect(text.stdout).toContain("instance_type: t3.medium → t3.large");
    expect(text.stdout).toContain(`stack/terraform.tfvars:2 (${resizeCommit.slice(0, 7)})`);
    expect(text.stdout).toMatch(
      /15 resources, 6 drifted, 1 missing, 2 unchecked, 6 in sync \(2 compared only in part\)\.\n$/,
    );
    expect([text.stdout, text.stderr, result.stdout, result.stderr].join()).not.toContain(PASSWORD);
  });

  test("terraform plan names the same resources, and its JSON gives the same findings and the type with no reader", async () => {
    const plan: any = await terraform.plan("-lock=false");
    const planned = plan.resource_changes
      .filter(({ change }: any) => change.actions[0] !== "no-op")
      .map(({ address }: any) => address);
    const scanned = [...result.withStatus("drift"), ...result.withStatus("missing"), "aws_glue_catalog_database.sales"];
    expect(scanned.sort()).toEqual(planned.sort());

    const file = join(await rig.tempFolder({ "plan.json": JSON.stringify(plan) }), "plan.json");
    const deep = await scanJson(folder, {}, "--plan", file);
    expect(deep.causes).toEqual({ ...all("cloud"), "aws_glue_catalog_database.sales description": "cloud" });
    expect(deep.report.summary).toMatchObject({ missing: 1, unchecked: 0 });
    expect(deep.resource("aws_glue_catalog_database.sales").changes[0]).toMatchObject({
      declared: "Sales figures",
      live: "Edited",
      source: { file: "stack/main.tf", line: 33, commit: firstCommit },
    });
    expect(deep.stdout + deep.stderr).not.toContain(PASSWORD);
  });

  function auditLogWithOneEvent() {
    const instanceId = idOf(result.resource(INSTANCE));
    const [eventName, eventTime] = ["ModifyInstanceAttribute", new Date(Date.now() - 60_000).toISOString()];
    const record = {
      eventName,
      eventTime,
      eventSource: "ec2.amazonaws.com",
      userIdentity: { type: "IAMUser", userName: "on-call" },
      requestParameters: { instanceId, instanceType: { value: "t3.large" } },
    };
    const event = { EventId: "1", EventName: eventName, EventTime: Date.parse(eventTime) / 1000, Username: "on-call" };
    proxy.intercept = (call) => {
      if (call.service !== "cloudtrail") return undefined;
      if (!call.body.includes(instanceId)) return rig.awsError(call, "AccessDeniedException");
      return { status: 200, body: JSON.stringify({ Events: [{ ...event, CloudTrailEvent: JSON.stringify(record) }] }) };
    };
  }

  test("an actor is named only where the audit log has the event, and a failed look-up fails nothing", async () => {
    auditLogWithOneEvent();
    const { code, report } = await scan("--who");
    const actors = report.resources.flatMap(({ changes }) =>
      changes.flatMap(({ field, actor }) => (actor ? [[field, actor.name]] : [])),
    );
    expect([code, actors]).toEqual([2, [["instance_type", "on-call"]]]);
  });

  test("a worker finds the same by sweep and by deep scan, names the actor afterwards, writes nothing and stores no password", async () => {
    const env: Record<string, string> = { ...moto.env, ...proxy.env };
    for (const name of ["PATH", "TF_CLI_CONFIG_FILE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"])
      vi.stubEnv(name, env[name]);
    proxy.calls.length = 0;
    await openInstallation();
    onTestFinished(closeRuntime);
    const [auth, secret, endpoint] = [
      { method: "keys" as const, accessKeyId: "worker" },
      { secretAccessKey: "worker" },
      proxy.url,
    ];
    await use.saveAccount(SYSTEM, {
      name: "aws",
      config: { cloud: "aws", regions: ["us-east-1"], endpoint, read: auth },
      secrets: { read: secret },
    });
    const id = await registerStack({
      backend: { config: { type: "s3", bucket: BUCKET, region: "us-east-1", endpoint, auth }, secrets: secret },
      location: { type: "s3", workspace: "default", bucket: BUCKET, key: "stack.tfstate" },
      repository: repository.path,
      root: "stack",
    });
    const variables = Object.entries(PIPELINE_VARIABLES)
      .map(([name, value]) => `${name}='${value}'`)
      .join("\n");
    const found = async (depth: "quick" | "deep") => {
      await use.updateStack(SYSTEM, { id, variables, settings: { depth } });
      await use.queueScan(SYSTEM, { stackId: id });
      return (await scanForFindings()).map(({ address, field }) => `${address} ${field}`.trim()).sort();
    };
    const swept = [...CHANGED, "aws_sns_topic.doomed"].sort();
    expect(await found("quick")).toEqual(swept);

    expect(proxy.calls.filter(({ service }) => service === "cloudtrail")).toEqual([]);
    auditLogWithOneEvent();
    await runDue(actorJob);
    const { changes } = (await use.resource(SYSTEM, { stackId: id, key: INSTANCE })).inspection.resource;
    expect(changes.filter(({ actor }) => actor)).toMatchObject([
      { field: "instance_type", actor: { name: "on-call" } },
    ]);
    const later = await db().finding.findMany({ where: { actorDueAt: { gt: new Date() } } });
    expect([await actorJob.due(), later.length]).toEqual([[], swept.length - 1]);

    expect(await found("deep")).toEqual([...swept, "aws_glue_catalog_database.sales description"].sort());
    expect(await everythingStored()).not.toContain(PASSWORD);
    expect(proxy.calls.filter(rig.isWrite)).toEqual([]);
  });

  test("a denied service is unchecked, naming the permission, and the rest are scanned", async () => {
    proxy.intercept = (call) => (call.service === "sns" ? rig.awsError(call, "AuthorizationError") : undefined);
    const { code, resource } = await scan();
    for (const name of ["mail", "doomed"]) {
      expect(resource(`aws_sns_topic.${name}`)).toMatchObject({
        status: "unchecked",
        failed: true,
        reason: expect.stringContaining("sns:"),
      });
    }
    expect([code, resource(INSTANCE).status]).toEqual([1, "drift"]);
  });

  test("nothing is missing while the state is locked", async () => {
    const [s3, lock] = [new S3.S3Client(moto.config()), { Bucket: BUCKET, Key: "stack.tfstate.tflock" }];
    await s3.send(new S3.PutObjectCommand({ ...lock, Body: "{}" }));
    const { resource } = await scan();
    await s3.send(new S3.DeleteObjectCommand(lock));
    expect(resource("aws_sns_topic.doomed")).toMatchObject({
      status: "unchecked",
      reason: expect.stringContaining("locked"),
    });
  });

  test("nothing is missing when the state changes during the scan", async () => {
    const [s3, state] = [new S3.S3Client(moto.config()), { Bucket: BUCKET, Key: "stack.tfstate" }];
    const text = await (await s3.send(new S3.GetObjectCommand(state))).Body!.transformToString();
    proxy.intercept = async (call) =>
      void (call.service === "sts" && (await s3.send(new S3.PutObjectCommand({ ...state, Body: `${text}\n` }))));
    expect((await scan()).report.summary.missing).toBe(0);
  });

  test("another account's credentials make everything unchecked, and nothing missing", async () => {
    const { report, resource, code } = await scanJson(
      folder,
      rig.emulatorEnvironment(moto.url, await moto.keysFor("999999999999")),
      "--quick",
    );
    expect([code, report.summary.unchecked]).toEqual([1, 15]);
    expect(resource(INSTANCE).reason).toMatch(/123456789012.*999999999999/);
  });

  test("expired credentials and a wrong bucket are named", async () => {
    const wrongBucket = await rig.suture(["scan", folder, "--backend-config", "bucket=no-such-bucket"], {
      env: moto.env,
    });
    expect(wrongBucket).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^Error: .*no-such-bucket/),
    });
    proxy.intercept = (call) => rig.awsError(call, "ExpiredToken", 400, "The provided token has expired.");
    const expired = await rig.suture(["scan", folder], { env: { ...moto.env, ...proxy.env } });
    expect(expired).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/^Error: .*expired/i) });
  });

  describe("and a refresh that hides them", () => {
    beforeAll(() => terraform.apply("-refresh-only"));

    test("they are still found, as masked", async () => {
      const { causes, withStatus } = await scan();
      expect(causes).toEqual(all("masked"));
      expect(withStatus("missing")).toEqual(["aws_sns_topic.doomed"]);
    });

    test("a newer commit is unapplied, with a change in the cloud a conflict, and with that value a note", async () => {
      await edit("Keep logs longer", "stack/terraform.tfvars", "retention = 30", "retention = 60");
      expect((await scan()).causes).toEqual({
        ...all("masked"),
        "aws_cloudwatch_log_group.logs retention_in_days": "unapplied",
      });
      await setRetention("root", 7);
      expect((await scan()).resource("aws_cloudwatch_log_group.logs").changes).toMatchObject([
        { declared: 60, state: 30, live: 7, cause: "conflict" },
      ]);

      await setRetention("root", 60);
      expect((await scan()).resource("aws_cloudwatch_log_group.logs")).toMatchObject({
        status: "in-sync",
        notes: [expect.stringContaining("stale")],
      });
    });

    test("a shallow clone cannot tell, and says so", async () => {
      const clone = await rig.tempFolder();
      await repository.git("clone", "--quiet", "--depth=1", `file://${repository.path}`, clone);
      expect((await scanJson(join(clone, "stack"), moto.env, "--quick")).causes).toEqual(all("undetermined"));
    });
  });
});
