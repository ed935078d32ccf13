import { expect, test } from "vitest";
import type { ChangeEvent } from "../../../lib/clouds/events";
import { matchEvents } from "../../../lib/server/events/match";
import { recordEvents } from "../../../lib/server/events/record";
import { db } from "../../../lib/server/runtime";
import { changeIn, DANA } from "./cloud-events";
import { everythingStored, onEachDatabase } from "./installation";
import { ACCOUNT, addStack, indexResources } from "./reports";

const change = changeIn(ACCOUNT);
const arn = (service: string, resource: string, region = "us-east-1") =>
  `arn:aws:${service}:${region}:${ACCOUNT}:${resource}`;
const GROUP = "sg-0123456789abcdef0";
const RULE = "sgr-0123456789abcdef0";
const READ_ONLY = "arn:aws:iam::aws:policy/ReadOnlyAccess";
const many = (make: (index: number) => [string, object]) =>
  Object.fromEntries(Array.from({ length: 30 }, (_, at) => make(at)));

const ESTATE = {
  "aws_security_group.web": { id: GROUP, name: "web", arn: arn("ec2", `security-group/${GROUP}`) },
  "aws_subnet.a": { id: "subnet-0123456789", vpc_id: "vpc-0123456789", arn: arn("ec2", "subnet/subnet-0123456789") },
  "aws_iam_role.web": { id: "web", name: "web", arn: arn("iam", "role/web", "") },
  "aws_iam_role.other": { id: "other", name: "other", arn: arn("iam", "role/other", "") },
  "aws_iam_role_policy_attachment.web": { id: "web-2026", role: "web", policy_arn: READ_ONLY },
  "aws_iam_role_policy_attachment.other": { id: "other-2026", role: "other", policy_arn: READ_ONLY },
  "aws_iam_role_policy.other": { id: "other:logs", role: "other", name: "logs" },
  "aws_sqs_queue.web": { id: `https://sqs.us-east-1.amazonaws.com/${ACCOUNT}/web`, arn: arn("sqs", "web") },
  "aws_sqs_queue.west": { id: "https://sqs.us-west-2.amazonaws.com/1/web", arn: arn("sqs", "web", "us-west-2") },
  "aws_s3_bucket.assets": { id: "assets", arn: "arn:aws:s3:::assets" },
  "aws_s3_bucket_versioning.assets": { id: "assets", bucket: "assets" },
  "aws_cloudwatch_metric_alarm.cpu": { id: "cpu", arn: arn("cloudwatch", "alarm:cpu") },
  "aws_cloudwatch_log_group.app": { id: "/app", arn: arn("logs", "log-group:/app") },
  "aws_cloudwatch_log_metric_filter.errors": { id: "errors", name: "errors", log_group_name: "/app" },
  "aws_athena_workgroup.default": { id: "default", arn: arn("athena", "workgroup/default") },
  "aws_ssm_parameter.key": {
    id: "/key",
    type: "SecureString",
    value: "planted-secret",
    arn: arn("ssm", "parameter/key"),
  },
  "aws_route53_zone.main": { id: "Z0123456789ABC", arn: "arn:aws:route53:::hostedzone/Z0123456789ABC" },
  ...many((at) => [
    `aws_route53_record.r${at}`,
    { id: `Z_r${at}`, zone_id: "Z0123456789ABC", name: `r${at}.example.com` },
  ]),
  "google_compute_firewall.ssh": { id: "projects/shop/global/firewalls/ssh", name: "ssh", project: "shop" },
  "google_sql_database_instance.main": {
    id: "main",
    project: "shop",
    self_link: "https://sqladmin.googleapis.com/sql/v1beta4/projects/shop/instances/main",
  },
};

async function indexed(name: string, resources: Record<string, object>) {
  const id = await addStack(name);
  await indexResources(id, resources);
  return id;
}

const named = async (event: ChangeEvent) => [...(await matchEvents([event]))[0]!.addresses.values()].flat().sort();
const google = { cloud: "gcp" as const, account: "shop", region: "" };

onEachDatabase("matching events", () => {
  test("an id, an ARN or a name finds its resource in that account and region, and a part finds its parent", async () => {
    await indexed("app", ESTATE);
    await indexed("rules", {
      "aws_vpc_security_group_ingress_rule.ssh": {
        id: RULE,
        security_group_id: GROUP,
        arn: arn("ec2", `security-group-rule/${RULE}`),
      },
    });
    const groupAndRule = ["aws_security_group.web", "aws_vpc_security_group_ingress_rule.ssh"];
    const cases: [ChangeEvent, string[]][] = [
      [change("ec2:AuthorizeSecurityGroupIngress", [GROUP, "tcp"]), groupAndRule],
      [change("ec2:ModifySecurityGroupRules", [RULE]), groupAndRule],
      [change("ec2:CreateTags", [GROUP], { account: "222222222222" }), []],
      [change("ec2:CreateTags", [GROUP], { region: "eu-west-1" }), []],
      [change("ec2:CreateTags", ["i-0123456789", "Name", "web"]), []],
      [change("ec2:ModifyVpcAttribute", ["vpc-0123456789"]), []],
      [
        change("iam:DetachRolePolicy", ["web", READ_ONLY], { region: "" }),
        ["aws_iam_role.web", "aws_iam_role_policy_attachment.web"],
      ],
      [change("iam:PutRolePolicy", ["web", "logs"]), ["aws_iam_role.web", "aws_iam_role_policy_attachment.web"]],
      [change("sqs:SetQueueAttributes", [`https://queue.amazonaws.com/${ACCOUNT}/web`]), ["aws_sqs_queue.web"]],
      [change("tagging:TagResources", [arn("sqs", "web")]), ["aws_sqs_queue.web"]],
      [change("s3:PutBucketVersioning", ["assets"]), ["aws_s3_bucket.assets", "aws_s3_bucket_versioning.assets"]],
      [change("monitoring:PutMetricAlarm", ["cpu"]), ["aws_cloudwatch_metric_alarm.cpu"]],
      [
        change("logs:DeleteMetricFilter", ["/app", "errors"]),
        ["aws_cloudwatch_log_group.app", "aws_cloudwatch_log_metric_filter.errors"],
      ],
      [change("athena:StartQueryExecution", ["default", "true", ACCOUNT]), []],
      [
        change("route53:ChangeResourceRecordSets", ["/hostedzone/Z0123456789ABC", "r7.example.com."]),
        ["aws_route53_record.r7", "aws_route53_zone.main"],
      ],
      [
        change("compute:v1.compute.firewalls.patch", ["projects/shop/global/firewalls/ssh"], google),
        ["google_compute_firewall.ssh"],
      ],
      [
        change("cloudsql:cloudsql.instances.update", ["projects/shop/instances/main"], google),
        ["google_sql_database_instance.main"],
      ],
    ];
    for (const [event, expected] of cases) expect(await named(event), event.action).toEqual(expected);
  });

  test("the index follows the state, and goes with its stack", async () => {
    const id = await indexed("app", ESTATE);
    const { "aws_sqs_queue.web": queue, "aws_iam_role.web": role } = ESTATE;
    await indexResources(id, { "aws_sqs_queue.moved": queue, "aws_iam_role.web": role });
    const events = [
      change("sqs:PurgeQueue", ["web"]),
      change("iam:TagRole", ["web"]),
      change("ec2:CreateTags", [GROUP]),
    ];
    expect(await Promise.all(events.map(named))).toEqual([["aws_sqs_queue.moved"], ["aws_iam_role.web"], []]);
    await recordEvents(events);
    await db().stack.delete({ where: { id } });
    expect(await recordEvents([change("iam:TagRole", ["web"])])).toEqual({ fresh: 1, matched: 0 });
    expect([await db().resourceName.count(), await db().reread.count(), await db().stackEvent.count()]).toEqual([
      0, 0, 0,
    ]);
  });

  test("an event is recorded once, whoever records it, and none of its parameters is", async () => {
    await indexed("app", ESTATE);
    const event = change("ssm:PutParameter", ["/key", "rotated-secret"], { actor: { ...DANA, person: "da\0na" } });
    const others = [change("ssm:PutParameter", ["/elsewhere"]), change("ssm:CreateDocument", ["new"])];
    const results = await Promise.all([[event, event, ...others], [event], [...others, event]].map(recordEvents));
    expect(results.reduce((sum, { fresh }) => sum + fresh, 0)).toBe(3);
    expect(await db().stackEvent.findMany()).toMatchObject([
      { action: "PutParameter", addresses: ["aws_ssm_parameter.key"], actor: { person: "dana", via: "console" } },
    ]);
    expect(await db().reread.findMany({ orderBy: { target: "asc" } })).toMatchObject([
      { target: "* ssm us-east-1", asked: 1 },
      { target: "aws_ssm_parameter.key", asked: 1 },
    ]);
    expect(await everythingStored()).not.toMatch(/planted-secret|rotated-secret|elsewhere/);
  });
});
