/** Resources made by hand on moto, found through the real provider and the tagging API. */
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { formatText } from "../../../lib/report/text";
import type { Report } from "../../../lib/report/types";
import { serviceScope } from "../../../lib/scan/unmanaged/inventory";
import { MOTO_ACCOUNT, type Moto, startMoto, startProxy } from "../../support";
import { awsCaller } from "./changes";
import { searchAccount } from "./search";

const ROLE = `arn:aws:iam::${MOTO_ACCOUNT}:role/by-hand`;
const document = (statement: object) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "*", ...statement }] });

let moto: Moto;
let report: Report;

async function makeByHand(): Promise<void> {
  const { json, rest, query } = awsCaller(moto);
  const { CreateBucketCommand, PutBucketVersioningCommand, S3Client } = await import("@aws-sdk/client-s3");
  const s3 = new S3Client(moto.config());
  await s3.send(new CreateBucketCommand({ Bucket: "exports" }));
  await s3.send(new PutBucketVersioningCommand({ Bucket: "exports", VersioningConfiguration: { Status: "Enabled" } }));
  const trust = document({ Principal: { Service: "eks.amazonaws.com" } });
  await query("iam", { Action: "CreateRole", RoleName: "by-hand", AssumeRolePolicyDocument: trust });
  const PolicyDocument = document({ Resource: "*" });
  await query("iam", { Action: "PutRolePolicy", RoleName: "by-hand", PolicyName: "everything", PolicyDocument });
  await query("sns", { Action: "CreateTopic", Name: "pages" });
  await rest("eks", "POST", "/clusters", { name: "trial", roleArn: ROLE, resourcesVpcConfig: {} });
  await json("events", "PutRule", { Name: "nightly", ScheduleExpression: "rate(1 day)" });
  await json("events", "PutTargets", {
    Rule: "nightly",
    Targets: [{ Id: "page", Arn: `arn:aws:sns:us-east-1:${MOTO_ACCOUNT}:pages` }],
  });
  await json("events", "CreateEventBus", { Name: "orders", Tags: [{ Key: "Team", Value: "shop" }] });
  await query("elasticache", {
    Action: "CreateCacheCluster",
    CacheClusterId: "sessions",
    Engine: "memcached",
    CacheNodeType: "cache.t3.micro",
    NumCacheNodes: "1",
    "Tags.Tag.1.Key": "Team",
    "Tags.Tag.1.Value": "shop",
  });
  await json("glue", "CreateJob", {
    Name: "clean",
    Role: ROLE,
    Command: { Name: "glueetl", ScriptLocation: "s3://exports/job" },
  });
  await rest("apigateway", "POST", "/v2/apis", { name: "hooks", protocolType: "HTTP" });
  const template = (name: string, key: string) =>
    query("ec2", {
      Action: "CreateLaunchTemplate",
      LaunchTemplateName: name,
      "LaunchTemplateData.InstanceType": "t3.micro",
      "TagSpecification.1.ResourceType": "launch-template",
      "TagSpecification.1.Tag.1.Key": key,
      "TagSpecification.1.Tag.1.Value": "trial",
    });
  await template("workers", "Team");

  // These are not the user's.
  await template("karpenter", "karpenter.k8s.aws/cluster");
  await json("events", "PutRule", { Name: "AutoScalingManagedRule", ScheduleExpression: "rate(1 day)" });
  await query("iam", { Action: "CreateServiceLinkedRole", AWSServiceName: "autoscaling.amazonaws.com" });
}

beforeAll(async () => {
  moto = await startMoto();
  await makeByHand();
  report = await searchAccount(moto);
});
afterAll(() => moto?.stop());

const named = (name: string) => report.resources.find((resource) => resource.name === name)!;

test("all ten are listed, and nothing that AWS or a controller made", () => {
  expect(report.resources.map(({ type, name }) => `${type} ${name}`).sort()).toEqual([
    "aws_apigatewayv2_api hooks",
    "aws_cloudwatch_event_bus orders",
    "aws_cloudwatch_event_rule nightly",
    "aws_eks_cluster trial",
    "aws_elasticache_cluster sessions",
    "aws_glue_job clean",
    "aws_iam_role by-hand",
    "aws_launch_template workers",
    "aws_s3_bucket exports",
    "aws_sns_topic pages",
  ]);
  expect(named("trial").importAs).toEqual({
    identity: { account_id: MOTO_ACCOUNT, region: "us-east-1", name: "trial" },
  });
  expect(named("sessions")).toMatchObject({ importAs: { id: "sessions" }, region: "us-east-1", status: "unmanaged" });
});

test("parts are under their parent, but for those that every such resource has", () => {
  const parts = report.resources.flatMap(({ name, parts = [] }) => parts.map(({ type }) => `${name} ${type}`));
  expect(parts.sort()).toEqual([
    "by-hand aws_iam_role_policy",
    "exports aws_s3_bucket_versioning",
    "nightly aws_cloudwatch_event_target",
  ]);
});

test("each of the provider's 135 types was searched, or is named with a reason", () => {
  const [{ types, notSearched }] = report.searches!;
  const causesOf = (type: string) => notSearched.filter(({ types }) => types.includes(type)).map(({ cause }) => cause);
  expect(new Set([...types, ...notSearched.flatMap(({ types }) => types)]).size).toBeGreaterThan(135);
  // moto has no AppFlow.
  expect([types.includes("aws_appflow_flow"), causesOf("aws_appflow_flow")]).toEqual([false, ["failed"]]);
  expect(causesOf("aws_ssoadmin_account_assignment")).toEqual(["not-listable"]);
  expect(formatText(report)).toContain("the tagging API sees only those that have a tag");
});

test("a search of one service gives that service alone, and a managed rule's stray target by itself", async () => {
  const scope = serviceScope("aws", "events", "us-east-1");
  const owned = [{ type: "aws_cloudwatch_event_rule", id: "nightly", field: "*", keys: { name: "nightly" } }];
  const part = await searchAccount(moto, { scope, owned });
  expect(part.scope).toEqual(scope);
  expect(part.resources.map(({ crn }) => crn!.split(":").slice(4).join(" "))).toEqual([
    "aws_cloudwatch_event_bus orders",
    "aws_cloudwatch_event_target default/nightly/page",
  ]);
  expect(part.searches![0].types).toEqual(["aws_cloudwatch_event_rule", "aws_cloudwatch_event_target"]);
});

test("a listing that hangs costs only its type", async () => {
  const proxy = await startProxy(moto.url);
  onTestFinished(() => proxy.stop());
  proxy.intercept = ({ service }) => (service === "eks" ? new Promise(() => {}) : undefined);
  const types = ["aws_eks_cluster", "aws_elasticache_cluster"];
  const scope = { addresses: [], unmanaged: { region: "us-east-1", types } };
  const { resources, searches } = await searchAccount({ ...moto, url: proxy.url }, { scope }, 300);
  expect(resources.map(({ name }) => name)).toEqual(["sessions"]);
  expect(searches![0].notSearched[0]).toEqual({
    cause: "failed",
    reason: expect.stringContaining("gave no answer"),
    types: ["aws_eks_cluster"],
  });
});
