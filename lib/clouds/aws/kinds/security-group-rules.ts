import type { SecurityGroupRule } from "@aws-sdk/client-ec2";
import { isBlank, type Json, type JsonObject } from "../../../base/json";
import { compact, isTrue, items, lastSegment, strings, text, type Attributes } from "../../../drift/attributes";
import type { Field } from "../../../drift/field";
import { collect } from "../api";
import { awsKind, type AwsKind } from "../define";
import { cidr, mapped, type MappedField } from "../mapping";
import { allParameters, setting, step } from "../steps";
import { EC2_TAGGING, fromPairs } from "../tags";
import { hasPorts, permissionKey, protocolName, splitPermissions } from "./permissions";
import { listGroups, readGroup, ruleCalls, ruleSteps } from "./security-groups";

/** What a rule resource of any of the three types adds to its group. */
export function permissionsOfRule(own: Attributes): JsonObject[] {
  const rule = compact({
    protocol: own.protocol ?? own.ip_protocol,
    from_port: own.from_port,
    to_port: own.to_port,
    description: own.description,
    self: own.self,
    cidr_blocks: own.cidr_blocks ?? own.cidr_ipv4,
    ipv6_cidr_blocks: own.ipv6_cidr_blocks ?? own.cidr_ipv6,
    prefix_list_ids: own.prefix_list_ids ?? own.prefix_list_id,
    security_groups: own.source_security_group_id ?? own.referenced_security_group_id,
  });
  return splitPermissions([rule], text(own.security_group_id));
}

const RANGES = ["cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids"];

export const securityGroupRule = awsKind({
  type: "aws_security_group_rule",
  service: "ec2",
  // Its `id` is a hash that only the provider knows; this is its import id.
  identify(own) {
    const sources = [
      ...RANGES.flatMap((name) => strings(own[name])),
      isTrue(own.self) ? "self" : text(own.source_security_group_id),
    ];
    return [own.security_group_id, own.type, own.protocol, own.from_port, own.to_port, ...sources.filter(Boolean)]
      .map(text)
      .join("_");
  },
  fields: [
    ...RANGES.map((name): Field => ({
      name,
      rule: "set",
      default: [],
      take: (ranges) => (ranges == null ? undefined : items(ranges).map(cidr)),
    })),
    { name: "description", default: "" },
  ],
  async get(api, _id, state) {
    const groupId = text(state.security_group_id);
    const wanted = new Set(permissionsOfRule(state).map(permissionKey));
    const among = (group?: Attributes) =>
      splitPermissions(group?.[text(state.type)], groupId).filter((one) => wanted.has(permissionKey(one)));
    const listed = among(
      await api.indexed("security groups", groupId, async () =>
        (await collect(listGroups(api))).map((group) => [text(group.id), group]),
      ),
    );
    const present = listed.length > 0 ? listed : among(await readGroup(api, groupId));
    if (present.length === 0) return undefined;
    const { security_group_id, type, protocol, from_port, to_port, self, source_security_group_id } = state;
    return {
      ...{ security_group_id, type, protocol, from_port, to_port, self, source_security_group_id, present },
      ...Object.fromEntries(RANGES.map((name) => [name, present.flatMap((one) => items(one[name]))])),
      description: text(
        (present.find((one) => text(one.description) !== text(state.description)) ?? present[0])!.description,
      ),
    };
  },
  revert({ live, want }, { steps }) {
    const [have, wanted] = [items(live.present), permissionsOfRule({ ...live, ...want })];
    const absentFrom = (rules: Json[]) => (rule: Json) =>
      !rules.some((other) => JSON.stringify(other) === JSON.stringify(rule));
    steps.push(
      ...ruleSteps(
        text(live.security_group_id),
        text(live.type),
        have.filter(absentFrom(wanted)),
        wanted.filter(absentFrom(have)),
      ),
    );
  },
  reads: ["DescribeSecurityGroups"],
  writes: [...ruleCalls("ingress"), ...ruleCalls("egress")],
  deletedBy: ["RevokeSecurityGroupIngress", "RevokeSecurityGroupEgress"],
  eventMarks: (state) => (hasPorts(state.protocol) ? [`"fromPort":${text(state.from_port)},`] : ['"ipProtocol":"-1"']),
});

const port = (name: string, api: "FromPort" | "ToPort"): MappedField<SecurityGroupRule> => ({
  name,
  api,
  default: -1,
  alsoReads: ["ip_protocol"],
  take: (value, rule) => (value == null || hasPorts(rule.ip_protocol) ? value : -1),
});

const FIELDS: MappedField<SecurityGroupRule>[] = [
  { name: "ip_protocol", api: "IpProtocol", take: (protocol) => protocolName(protocol) || undefined },
  port("from_port", "FromPort"),
  port("to_port", "ToPort"),
  { name: "cidr_ipv4", api: "CidrIpv4", default: "" },
  { name: "cidr_ipv6", api: "CidrIpv6", default: "", take: (range) => (range == null ? undefined : cidr(range)) },
  { name: "prefix_list_id", api: "PrefixListId", default: "" },
  {
    name: "referenced_security_group_id",
    default: "",
    take: (group) => (group == null ? undefined : lastSegment(group)),
  },
  { name: "description", api: "Description", default: "" },
];

export const shapeRule = (raw: SecurityGroupRule): Attributes => ({
  ...mapped(FIELDS, raw),
  id: raw.SecurityGroupRuleId,
  security_group_id: raw.GroupId,
  referenced_security_group_id: raw.ReferencedGroupInfo?.GroupId,
  tags: fromPairs(raw.Tags),
});

function vpcRule(direction: "ingress" | "egress"): AwsKind {
  const rules = ({ SecurityGroupRules = [] }: { SecurityGroupRules?: SecurityGroupRule[] }) =>
    SecurityGroupRules.filter((raw) => Boolean(raw.IsEgress) === (direction === "egress")).map(shapeRule);
  return awsKind({
    type: `aws_vpc_security_group_${direction}_rule`,
    service: "ec2",
    fields: FIELDS,
    tagging: EC2_TAGGING,
    list: (api) => api.pages("ec2", "DescribeSecurityGroupRules", { MaxResults: 1000 }, rules),
    get: async (api, id) =>
      rules((await api.find("ec2", "DescribeSecurityGroupRules", { SecurityGroupRuleIds: [id] })) ?? {}).find(
        (rule) => rule.id === id,
      ),
    revert(request, { steps }) {
      const rule = compact({
        ...allParameters(FIELDS, request),
        ReferencedGroupId: request.value("referenced_security_group_id"),
      });
      const sources = [rule.CidrIpv4, rule.CidrIpv6, rule.PrefixListId, rule.ReferencedGroupId].filter(
        (source) => !isBlank(source),
      );
      if (sources.length !== 1)
        request.refuse("A rule has exactly one source. Revert its old and new source together.");
      const SecurityGroupRules = [{ SecurityGroupRuleId: request.id, SecurityGroupRule: rule }];
      steps.push(
        step(
          "ec2",
          "ModifySecurityGroupRules",
          { GroupId: request.live.security_group_id, SecurityGroupRules },
          setting(request),
        ),
      );
    },
    reads: ["DescribeSecurityGroupRules"],
    writes: ["ModifySecurityGroupRules"],
    deletedBy: [ruleCalls(direction)[1]],
    eventMarks: (state) => [text(state.id)],
  });
}

export const ingressRule = vpcRule("ingress");
export const egressRule = vpcRule("egress");
