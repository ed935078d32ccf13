/** Our own calls against the services' documents, where no emulator shows the fault. */
import { describe, expect, test, vi } from "vitest";
import { costsOf, kindOf, planRevert, providerLimitOn } from ".";
import { toCloudError } from "./aws/errors";
import { awsPolicy } from "./aws/policies";
import { runCall } from "./run-call";
import { CloudError, createTransport } from "./transport";

function offer(type: string, live: any, want: object, state: any = {}): any {
  const changes = Object.entries(want).map(([field, value]) => ({ field, value }));
  return planRevert(kindOf(type)!, { region: "eu-west-1", id: "it", state }, live, changes);
}
const sent = (...given: Parameters<typeof offer>) => offer(...given).plan.steps[0].input;

/** The sweep's reading, when every call gives this reply. */
function read(type: string, reply: object, id = "it") {
  const answer = async () => reply;
  const api = { call: answer, find: answer, batched: answer, all: async (_s, _a, _i, pick) => pick(reply) };
  return kindOf(type)!.get(api as never, id, {});
}

describe("a call sends what it would otherwise reset", () => {
  test("a volume's speed with its type", () => {
    const live = { type: "gp3", iops: 12_000, throughput: 500 };
    expect(sent("aws_ebs_volume", live, { type: "io2" })).toEqual({ VolumeId: "it", VolumeType: "io2", Iops: 12_000 });
    const state = { type: "gp3", iops: 4000, throughput: 250 };
    expect(sent("aws_ebs_volume", { type: "gp2", iops: 100 }, { type: "gp3" }, state)).toMatchObject({
      Iops: 4000,
      Throughput: 250,
    });
  });

  test("all of an alarm but AWS's own records", async () => {
    const kept = {
      EvaluationWindow: { WallClockWindow: { Timezone: "UTC" } },
      WarmUpConfiguration: { a: 1 },
      Unit: "Count",
    };
    const alarm = { AlarmName: "it", AlarmArn: "arn", StateValue: "OK", EvaluationState: "x", Threshold: 9, ...kept };
    const input = sent(
      "aws_cloudwatch_metric_alarm",
      await read("aws_cloudwatch_metric_alarm", { MetricAlarms: [alarm] }),
      { threshold: 1 },
    );
    expect(input).toMatchObject({ ...kept, Threshold: 1 });
    expect(Object.keys(input).filter((name) => /Arn|State/.test(name))).toEqual([]);
  });

  test("a metric filter's selection", async () => {
    const kept = { fieldSelectionCriteria: '@aws.account = "1"', emitSystemFieldDimensions: ["@aws.region"] };
    const live = await read(
      "aws_cloudwatch_log_metric_filter",
      { metricFilters: [{ filterName: "it", ...kept }] },
      "app:it",
    );
    expect(sent("aws_cloudwatch_log_metric_filter", live, { pattern: "ERROR" })).toMatchObject(kept);
  });

  test("a load balancer's settings for PrivateLink and source NAT", async () => {
    const kept = { EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic: "off", EnablePrefixForIpv6SourceNat: "on" };
    const { plan } = offer("aws_lb", await read("aws_lb", { LoadBalancers: [kept] }), {
      security_groups: ["a"],
      subnets: ["b"],
    });
    expect({ ...plan.steps[0].input, ...plan.steps[1].input }).toMatchObject(kept);
  });

  const RECOVERY = { point_in_time_recovery: [{ recovery_period_in_days: 7 }] };
  const ALIAS = { alias: [{ name: "green.example.com" }], raw: { AliasTarget: {} } };
  test.each([
    ["aws_kms_key", {}, { enable_key_rotation: true }, { rotation_period_in_days: 90 }, '"RotationPeriodInDays":90'],
    ["aws_dynamodb_table", {}, { "point_in_time_recovery.enabled": true }, RECOVERY, '"RecoveryPeriodInDays":7'],
    ["aws_ssm_parameter", { value: "a", tier: "Advanced" }, { value: "b" }, {}, '"Tier":"Advanced"'],
    [
      "aws_route53_record",
      ALIAS,
      { "alias.name": "dualstack.blue.example.com" },
      ALIAS,
      '"dualstack.blue.example.com"',
    ],
    [
      "aws_ecs_service",
      { raw: { healthCheckGracePeriodSeconds: 90 } },
      { desired_count: 2 },
      {},
      'GracePeriodSeconds":90',
    ],
    ["aws_db_instance", { capacity_reservation: "held" }, { multi_az: true }, {}, 'ReservationIdentifier":"held"'],
  ])("%s", (type, live, want, state, expected) =>
    expect(JSON.stringify(sent(type, live, want, state))).toContain(expected),
  );
});

const ON_DEMAND = { billing_mode: "PAY_PER_REQUEST", global_secondary_index: [{ name: "by-day" }] };
const CAPACITY = { read_capacity: 5, write_capacity: 5 };
test.each([
  ["aws_db_instance", { backup_retention_period: 14 }, { backup_retention_period: 0 }, {}, "every automated backup"],
  ["aws_db_instance", { storage_type: "gp3" }, { storage_type: "io1" }, {}, "through its provider"],
  ["aws_lb", {}, { subnets: ["a"] }, { subnet_mapping: [{ allocation_id: "eipalloc-1" }] }, "through its provider"],
  ["aws_dynamodb_table", ON_DEMAND, { billing_mode: "PROVISIONED", ...CAPACITY }, {}, "through its provider"],
  ["aws_dynamodb_table", ON_DEMAND, CAPACITY, {}, "Revert billing_mode with them"],
  [
    "aws_ecs_service",
    { raw: { deploymentController: { type: "CODE_DEPLOY" } } },
    { task_definition: "web:3" },
    {},
    "CODE_DEPLOY",
  ],
])("a call that would do harm, or fail, is not offered: %s %j", (type, live, want, state, reason) => {
  expect(offer(type, live, want, state)).toEqual({ offered: false, reason: expect.stringContaining(reason) });
});

test("a shorter recovery window is a cost, and none at all is refused", () => {
  const move = { field: "backup_retention_period", from: 35, to: 1 };
  expect(costsOf("aws_rds_cluster", [move], {})).toEqual([
    expect.stringContaining("recovery window from 35 to 1 days"),
  ]);
  expect(costsOf("aws_rds_cluster", [{ ...move, sensitive: true }], {}).join()).toMatch(/^Shortens\D+$/);
  expect(costsOf("aws_rds_cluster", [{ ...move, from: 1, to: 35 }], {})).toEqual([]);
  expect(providerLimitOn("aws_db_instance", [{ ...move, to: 0 }], {})).toContain("every automated backup");
});

test("the policies allow keys for encrypted instances and secrets, and listing an organisation", () => {
  expect(JSON.stringify(awsPolicy("write"))).toMatch(/secretsmanager\.\*.*kms:CreateGrant.*kms:GrantIsForAWSResource/);
  expect(awsPolicy("read").Statement[0].Action).toContain("organizations:ListAccounts");
});

test("a wait ends soon when it never could succeed", async () => {
  const driver = { send: vi.fn(async () => ({ state: "stopped" })), whyHopeless: () => "It stopped again." };
  const wait = {
    service: "ec2",
    action: "a",
    input: {},
    summary: "",
    until: { path: "state", oneOf: ["running"], timeoutSeconds: 900 },
  };
  await expect(runCall(driver as never, createTransport({ backoffMs: 1 }), wait, "", {})).rejects.toThrow(
    "stopped again",
  );
});

test("a refused bucket tagging points to the provider", () => {
  const refused = Object.assign(new Error("No."), {
    name: "BadRequest",
    $fault: "client",
    $metadata: { httpStatusCode: 400 },
  });
  expect((toCloudError(refused, "s3", "PutBucketTagging", "eu-west-1") as Error).message).toContain("attribute-based");
});

test("a throttled key is slowed until its calls pass", async () => {
  let rate = 0;
  const transport = createTransport({ backoffMs: 1, limiter: async (_, perSecond) => void (rate = perSecond) });
  const attempt = async () => (rate > 10 ? Promise.reject(new CloudError("Slow down.", "throttled")) : "read");
  const replies = await Promise.all(
    Array.from({ length: 400 }, () => transport.send({ key: "tags", perSecond: 200 }, attempt)),
  );
  expect(new Set(replies)).toEqual(new Set(["read"]));
  expect(transport.calls).toBeLessThan(480);
});
