import { describe, expect, test } from "vitest";
import { fieldValue, findField, ruleOf, withoutClaimed } from "../drift/field-values";
import {
  KINDS,
  accountConfigSchema,
  claimsOf,
  costsOf,
  formatCrn,
  kindOf,
  parseCrn,
  accountRegionOf,
  planRevert,
} from ".";
import { awsClientConfig } from "./aws/client-config";
import { globalRegion } from "./aws/partition";
import { awsPolicy } from "./aws/policies";

const field = (type: string, name: string) => findField(kindOf(type), name).field;
const agree = (type: string, name: string, declared, live) =>
  ruleOf(field(type, name), declared).same(
    fieldValue(field(type, name), declared),
    fieldValue(field(type, name), live),
  );
const revert = (type: string, live, ...changes) =>
  planRevert(kindOf(type), { region: "eu-west-1", id: "it" }, live, changes);

test.each(KINDS.map((kind) => [kind.type, kind]))(
  "%s reads nothing from nothing, and can revert or says why not",
  (_, kind) => {
    for (const one of kind.fields) expect(fieldValue(one, {}), one.name).toBeUndefined();
    expect(kind.permissions.read).not.toEqual([]);
    if (kind.fields.some((one) => !one.fixed)) expect(kind.permissions.write).not.toEqual([]);
    if (kind.inventory) expect(kind.list).toBeDefined();
  },
);

test.each([
  [
    "aws_security_group",
    "ingress",
    { ingress: [{ protocol: "all", from_port: 0, to_port: 65535, ipv6_cidr_blocks: ["2001:DB8:0::/32"] }] },
    { ingress: [{ protocol: "-1", from_port: 0, to_port: 0, ipv6_cidr_blocks: ["2001:db8::/32"] }] },
  ],
  [
    "aws_security_group",
    "egress",
    { egress: [{ protocol: "TCP", from_port: "1", to_port: 1, security_groups: ["111111111111/sg-2"] }] },
    { egress: [{ protocol: "tcp", from_port: 1, to_port: 1, security_groups: ["sg-2"] }] },
  ],
  ["aws_db_instance", "engine_version", { engine_version: "15.3" }, { engine_version: "15.10" }],
  [
    "aws_db_instance",
    "allocated_storage",
    { allocated_storage: 20, max_allocated_storage: 100 },
    { allocated_storage: 35 },
  ],
  [
    "aws_ecs_service",
    "task_definition",
    { task_definition: "web:3" },
    { task_definition: "arn:aws:ecs:eu-west-1:1:task-definition/web:3" },
  ],
  [
    "aws_route53_record",
    "alias.name",
    { alias: [{ name: "dualstack.Web.elb.amazonaws.com" }] },
    { alias: [{ name: "dualstack.web.elb.amazonaws.com." }] },
  ],
  [
    "aws_lb_listener",
    "default_action",
    { default_action: [{ type: "forward", forward: [{ target_group: [{ arn: "a" }] }] }] },
    { default_action: [{ type: "forward", order: 1, target_group_arn: "a" }] },
  ],
  [
    "aws_s3_bucket_lifecycle_configuration",
    "rule",
    { rule: [{ id: "a", prefix: "x/", expiration: [{ days: 1, expired_object_delete_marker: false }] }] },
    { rule: [{ id: "a", filter: [{ and: [{ prefix: "x/" }] }], expiration: [{ days: 1 }] }] },
  ],
  [
    "aws_sqs_queue",
    "tags",
    { tags: { app: "mail" }, tags_all: { app: "mail", team: "core" } },
    { tags: { team: "core", app: "mail" } },
  ],
])("%s %s is not drift when AWS only spells it differently", (type, name, declared, live) => {
  expect(agree(type, name, declared, live)).toBe(true);
});

test("Cloud SQL may move within MySQL 8.0, and no further", () => {
  const moved = (live: string) =>
    !agree(
      "google_sql_database_instance",
      "database_version",
      { database_version: "MYSQL_8_0_36" },
      { database_version: live },
    );
  expect(["MYSQL_8_0_39", "MYSQL_8_0", "MYSQL_8_4"].map(moved)).toEqual([false, false, true]);
});

test("with automatic upgrades off, a later minor version is drift, and is never downgraded", () => {
  expect(
    agree(
      "aws_db_instance",
      "engine_version",
      { engine_version: "15.3", auto_minor_version_upgrade: false },
      { engine_version: "15.10" },
    ),
  ).toBe(false);
  expect(revert("aws_db_instance", { engine_version: "15.10" }, { field: "engine_version", value: "15.3" })).toEqual({
    offered: false,
    reason: expect.stringContaining("downgraded"),
  });
});

describe("rules that other resources own", () => {
  const rule = (port: number) => ({ protocol: "tcp", from_port: port, to_port: port, cidr_blocks: ["10.0.0.0/8"] });
  const live = { id: "it", ingress: [rule(8443), rule(5432), rule(22)] };

  test("are left out of the group's own", () => {
    const claims = claimsOf("aws_vpc_security_group_ingress_rule", {
      security_group_id: "it",
      ip_protocol: "tcp",
      from_port: 5432,
      to_port: 5432,
      cidr_ipv4: "10.0.0.0/8",
      description: "database",
    });
    const ingress = field("aws_security_group", "ingress");
    expect(withoutClaimed(ingress, fieldValue(ingress, live), claims)).toEqual([rule(8443), rule(22)]);
  });

  test("survive a revert of the group", () => {
    const { plan } = revert("aws_security_group", live, {
      field: "ingress",
      value: [rule(8443)],
      added: [rule(22)],
      removed: [],
    });
    expect(plan.steps).toMatchObject([
      { action: "RevokeSecurityGroupIngress", input: { IpPermissions: [{ FromPort: 22 }] } },
    ]);
  });
});

test("a resize stops and starts only an instance that was running", () => {
  const resize = (instance_state) =>
    revert("aws_instance", { instance_type: "t3.large", instance_state }, { field: "instance_type", value: "t3.small" })
      .plan;
  const costs = (instance_state) =>
    costsOf("aws_instance", [{ field: "instance_type", from: "a", to: "b" }], { instance_state });
  expect(resize("running").always).toMatchObject([{}, { action: "StartInstances" }, {}]);
  expect(costs("running")).toEqual([expect.stringContaining("Stops the instance")]);
  expect([resize("stopped").always, costs("stopped")]).toEqual([[], []]);
});

test("a plan holds a placeholder for a secret, and a number where the code had a string", () => {
  const live = { timeout: 30, environment: [{ variables: { KEY: "live-secret", OTHER: "kept-secret" } }] };
  const { plan, secrets } = revert(
    "aws_lambda_function",
    live,
    { field: "environment.variables.KEY", value: "old-secret" },
    { field: "timeout", value: "5" },
  );
  expect(plan.steps[0].input).toEqual({
    FunctionName: "it",
    Timeout: 5,
    Environment: { Variables: { $secret: "environment.variables" } },
  });
  expect(secrets).toEqual({ "environment.variables": { KEY: "old-secret", OTHER: "kept-secret" } });
});

test("a CRN survives colons in its id and its project, and anything else is refused", () => {
  const parts = { cloud: "gcp", account: "example.com:shop", region: "", type: "google_x", id: "a:b/c" };
  expect(parseCrn(formatCrn(parts))).toEqual(parts);
  for (const text of ["", "crn:aws:1:eu-west-1:aws_vpc", "crn:nimbus:1::x:y"])
    expect(() => parseCrn(text)).toThrow(/is not a CRN/);
});

test("partitions reach places, global services and policies", () => {
  expect(accountRegionOf("aws_vpc", { arn: "arn:aws-cn:ec2:cn-north-1:111111111111:vpc/vpc-1" })).toEqual({
    account: "111111111111",
    region: "cn-north-1",
  });
  expect([globalRegion("cn-northwest-1", "iam"), globalRegion("us-gov-east-1", "route53")]).toEqual([
    "cn-north-1",
    "us-gov-west-1",
  ]);
  expect(JSON.stringify(awsPolicy("write", "aws-us-gov"))).not.toContain("arn:aws:");
});

test("a FIPS account's calls go to FIPS endpoints", async () => {
  const { STSClient, GetCallerIdentityCommand } = await import("@aws-sdk/client-sts");
  const config = await awsClientConfig({
    auth: { method: "keys", accessKeyId: "a" },
    secret: { secretAccessKey: "b" },
    region: "us-east-1",
    fips: true,
  });
  const requestHandler = { handle: ({ hostname }) => Promise.reject(new Error(hostname)) };
  const client = new STSClient({ ...config, requestHandler, maxAttempts: 1, ignoreConfiguredEndpointUrls: true });
  await expect(client.send(new GetCallerIdentityCommand({}))).rejects.toThrow("sts-fips.us-east-1.amazonaws.com");
});

test("the read policy cannot write or read a secret, and both fit in a managed policy", () => {
  const [{ Action }] = awsPolicy("read").Statement;
  expect(
    Action.filter((action) => !/:(Describe|Get|List|Lookup)/.test(action) || /GetSecretValue|GetObject/.test(action)),
  ).toEqual([]);
  for (const access of ["read", "write"]) expect(JSON.stringify(awsPolicy(access)).length).toBeLessThan(6144);
});

test("an endpoint may not carry a password", () => {
  const config = { cloud: "digitalocean", read: { method: "token" } };
  expect(accountConfigSchema.safeParse({ ...config, endpoint: "https://me:secret@example.com" }).success).toBe(false);
  expect(accountConfigSchema.safeParse({ ...config, endpoint: "https://example.com" }).success).toBe(true);
});
