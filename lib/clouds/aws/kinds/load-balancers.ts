import type { LoadBalancer, TargetGroup } from "@aws-sdk/client-elastic-load-balancing-v2";
import { isBlank } from "../../../base/json";
import { at, blocks, compact, text, type Attributes } from "../../../drift/attributes";
import type { Field } from "../../../drift/field";
import type { RevertRequest } from "../../revert";
import { awsKind } from "../define";
import { REPLACES, mapped, unsetIfEmpty, type MappedField } from "../mapping";
import { changedParameters, setting, step } from "../steps";
import { fromPairs, tagCalls, toPairs, type Tagging } from "../tags";

export const ELB = "elasticloadbalancing";

export const ELB_TAGGING: Tagging = {
  read: async (api, live) =>
    fromPairs((await api.call(ELB, "DescribeTags", { ResourceArns: [text(live.id)] })).TagDescriptions?.[0]?.Tags),
  write: tagCalls(
    ({ id }, tags, summary) => step(ELB, "AddTags", { ResourceArns: [id], Tags: toPairs(tags) }, summary),
    ({ id }, TagKeys, summary) => step(ELB, "RemoveTags", { ResourceArns: [id], TagKeys }, summary),
  ),
  permissions: { read: ["DescribeTags"], write: ["AddTags", "RemoveTags"] },
};

const changedAttributes = (fields: Field[], request: RevertRequest) =>
  Object.entries(changedParameters(fields, request) ?? {}).map(([Key, value]) => ({ Key, Value: text(value) }));

const isApplication = (state: Attributes) => (state.load_balancer_type ?? "application") === "application";

const ATTRIBUTES: MappedField<Record<string, string>>[] = [
  { name: "enable_deletion_protection", api: "deletion_protection.enabled", default: false },
  { name: "idle_timeout", api: "idle_timeout.timeout_seconds", default: 60, when: isApplication },
  {
    name: "drop_invalid_header_fields",
    api: "routing.http.drop_invalid_header_fields.enabled",
    default: false,
    when: isApplication,
  },
  { name: "enable_http2", api: "routing.http2.enabled", default: true, when: isApplication },
  { name: "access_logs.enabled", api: "access_logs.s3.enabled", default: false },
];

const shapeBalancer = (raw: LoadBalancer): Attributes => ({
  id: raw.LoadBalancerArn,
  name: raw.LoadBalancerName,
  load_balancer_type: raw.Type,
  internal: raw.Scheme === "internal",
  security_groups: raw.SecurityGroups ?? [],
  subnets: (raw.AvailabilityZones ?? []).map((zone) => zone.SubnetId!),
  has_addresses: raw.AvailabilityZones?.some((zone) => zone.LoadBalancerAddresses?.some((it) => it.AllocationId)),
  // The calls that set subnets and security groups reset these unless they are sent along.
  source_nat_prefix: raw.EnablePrefixForIpv6SourceNat === "on" ? "on" : undefined,
  private_link_rules: raw.EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic === "off" ? "off" : undefined,
});

export const loadBalancer = awsKind({
  type: "aws_lb",
  aliases: ["aws_alb"],
  service: ELB,
  fields: [
    { name: "security_groups", rule: "set", take: unsetIfEmpty, events: ["SetSecurityGroups"] },
    { name: "subnets", rule: "set", take: unsetIfEmpty, events: ["SetSubnets"] },
    ...ATTRIBUTES,
  ],
  tagging: ELB_TAGGING,
  list: (api) => api.pages(ELB, "DescribeLoadBalancers", {}, (page) => page.LoadBalancers?.map(shapeBalancer)),
  get: async (api, id) =>
    (await api.find(ELB, "DescribeLoadBalancers", { LoadBalancerArns: [id] }))?.LoadBalancers?.map(shapeBalancer)[0],
  details: [
    {
      fields: ATTRIBUTES.map((field) => field.name),
      async read(api, live) {
        const raw = fromPairs(
          (await api.call(ELB, "DescribeLoadBalancerAttributes", { LoadBalancerArn: text(live.id) })).Attributes,
        );
        const attributes = mapped(ATTRIBUTES, raw);
        const logs = compact({
          enabled: at(attributes, "access_logs.enabled"),
          bucket: raw["access_logs.s3.bucket"],
          prefix: raw["access_logs.s3.prefix"],
        });
        return { ...attributes, access_logs: [logs] };
      },
    },
  ],
  revert(request, { steps }) {
    const { id: LoadBalancerArn, live, changes, value } = request;
    if (changes("security_groups")) {
      steps.push(
        step(
          ELB,
          "SetSecurityGroups",
          {
            LoadBalancerArn,
            SecurityGroups: value("security_groups"),
            EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic: live.private_link_rules,
          },
          "Set the security groups",
        ),
      );
    }
    if (changes("subnets")) {
      const hasAddresses = blocks(request.state.subnet_mapping).some(
        (it) => it.allocation_id || it.private_ipv4_address || it.ipv6_address,
      );
      if (hasAddresses || live.has_addresses) request.leaveToProvider("Its subnets have addresses of their own.");
      steps.push(
        step(
          ELB,
          "SetSubnets",
          { LoadBalancerArn, Subnets: value("subnets"), EnablePrefixForIpv6SourceNat: live.source_nat_prefix },
          "Set the subnets",
        ),
      );
    }
    const Attributes = changedAttributes(ATTRIBUTES, request);
    if (Attributes.length > 0)
      steps.push(step(ELB, "ModifyLoadBalancerAttributes", { LoadBalancerArn, Attributes }, setting(request)));
  },
  inventory: true,
  adopt: { arguments: ["name", "load_balancer_type", "internal"], blocks: ["access_logs"] },
  reads: ["DescribeLoadBalancers", "DescribeLoadBalancerAttributes"],
  writes: ["SetSecurityGroups", "SetSubnets", "ModifyLoadBalancerAttributes"],
  deletedBy: ["DeleteLoadBalancer"],
  notCompared: "address type, the rarer attributes, connection logs, capacity reservations",
});

const isChecked = (state: Attributes) => state.target_type !== "lambda";
const isOverHttp = (state: Attributes) => isChecked(state) && at(state, "health_check.protocol") !== "TCP";

const HEALTH_CHECK: MappedField<TargetGroup>[] = [
  { name: "health_check.path", api: "HealthCheckPath", take: unsetIfEmpty, when: isOverHttp },
  {
    name: "health_check.port",
    api: "HealthCheckPort",
    defaultInBlock: "traffic-port",
    take: unsetIfEmpty,
    when: isChecked,
  },
  {
    name: "health_check.interval",
    api: "HealthCheckIntervalSeconds",
    defaultInBlock: 30,
    take: unsetIfEmpty,
    when: isChecked,
  },
  { name: "health_check.timeout", api: "HealthCheckTimeoutSeconds", take: unsetIfEmpty, when: isChecked },
  {
    name: "health_check.healthy_threshold",
    api: "HealthyThresholdCount",
    defaultInBlock: 3,
    take: unsetIfEmpty,
    when: isChecked,
  },
  {
    name: "health_check.unhealthy_threshold",
    api: "UnhealthyThresholdCount",
    defaultInBlock: 3,
    take: unsetIfEmpty,
    when: isChecked,
  },
];

const DELAY = [
  { name: "deregistration_delay", api: "deregistration_delay.timeout_seconds", default: 300, when: isChecked },
];

function shapeGroup(raw: TargetGroup): Attributes {
  const [check] = blocks(mapped(HEALTH_CHECK, raw).health_check);
  return {
    id: raw.TargetGroupArn,
    name: raw.TargetGroupName,
    port: raw.Port,
    protocol: raw.Protocol,
    vpc_id: raw.VpcId,
    target_type: raw.TargetType,
    grpc: raw.ProtocolVersion === "GRPC",
    health_check: [
      compact({ ...check, protocol: raw.HealthCheckProtocol, matcher: raw.Matcher?.HttpCode ?? raw.Matcher?.GrpcCode }),
    ],
  };
}

export const targetGroup = awsKind({
  type: "aws_lb_target_group",
  aliases: ["aws_alb_target_group"],
  service: ELB,
  fields: [
    { name: "port", when: isChecked, fixed: REPLACES },
    ...HEALTH_CHECK,
    { name: "health_check.matcher", take: unsetIfEmpty, when: isOverHttp },
    ...DELAY,
  ],
  tagging: ELB_TAGGING,
  list: (api) => api.pages(ELB, "DescribeTargetGroups", {}, (page) => page.TargetGroups?.map(shapeGroup)),
  get: async (api, id) =>
    (await api.find(ELB, "DescribeTargetGroups", { TargetGroupArns: [id] }))?.TargetGroups?.map(shapeGroup)[0],
  details: [
    {
      fields: ["deregistration_delay"],
      read: async (api, live) =>
        mapped(
          DELAY,
          fromPairs(
            (await api.call(ELB, "DescribeTargetGroupAttributes", { TargetGroupArn: text(live.id) })).Attributes,
          ),
        ),
    },
  ],
  revert(request, { steps }) {
    const { id: TargetGroupArn, live, changes, value } = request;
    const check: Attributes = { ...changedParameters(HEALTH_CHECK, request) };
    if (changes("health_check.matcher"))
      check.Matcher = { [live.grpc ? "GrpcCode" : "HttpCode"]: text(value("health_check.matcher")) };
    if (!isBlank(check))
      steps.push(step(ELB, "ModifyTargetGroup", { TargetGroupArn, ...check }, "Restore the health check"));
    const Attributes = changedAttributes(DELAY, request);
    if (Attributes.length > 0)
      steps.push(
        step(ELB, "ModifyTargetGroupAttributes", { TargetGroupArn, Attributes }, "Set the deregistration delay"),
      );
  },
  inventory: true,
  adopt: {
    arguments: ["name", "protocol", "vpc_id", "target_type"],
    blocks: ["health_check"],
    finish: (body) => ({ ...body, $ignore: ["lambda_multi_value_headers_enabled", "proxy_protocol_v2", "slow_start"] }),
  },
  reads: ["DescribeTargetGroups", "DescribeTargetGroupAttributes"],
  writes: ["ModifyTargetGroup", "ModifyTargetGroupAttributes"],
  deletedBy: ["DeleteTargetGroup"],
  notCompared: "stickiness, the balancing algorithm, the rarer attributes",
});
