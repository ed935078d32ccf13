/** How Accept writes each stray as a resource of its own, and the id that Terraform imports it by. */
import type { Json, JsonObject } from "../../../base/json";
import { UserError } from "../../../base/user-error";
import { blocks, compact, lastSegment, strings, text } from "../../../drift/attributes";
import type { Declaration, PartOf } from "../../part";
import type { Aws } from "../api";
import { describePermission, hasPorts, permissionKey } from "../kinds/permissions";
import { destinationOf } from "../kinds/routes";
import { permissionsOfRule, shapeRule } from "../kinds/security-group-rules";
import { importId as queueImportId } from "../kinds/sqs";

type Way = Declaration<Aws>;
type Row = Pick<PartOf<Aws>, "declare" | "exclusiveLists">;
type Direction = "ingress" | "egress";
type Holder = "role" | "user" | "group";

function ruleLabel(direction: Direction, { protocol, from_port, to_port }: JsonObject): string {
  const ports = ["tcp", "udp"].includes(text(protocol)) ? [...new Set([from_port, to_port])] : [];
  return [direction, protocol === "-1" ? "all" : protocol, ...ports].map(text).join(" ");
}

const vpcRule = (direction: Direction): Way => ({
  alike: ["aws_vpc_security_group_ingress_rule", "aws_vpc_security_group_egress_rule"],
  parent: ["security_group_id", "id"],
  isTagged: true,
  async read(api, id) {
    const Filters = [{ Name: "group-id", Values: [id] }];
    const all = await api.all("ec2", "DescribeSecurityGroupRules", { Filters }, (page) => page.SecurityGroupRules);
    const own = all.filter((raw) => raw.GroupId === id && Boolean(raw.IsEgress) === (direction === "egress"));
    return { rules: own.map((raw) => compact(shapeRule(raw))) };
  },
  resources: ({ items, details }) =>
    blocks(items).map((item) => {
      const isIt = (rule: JsonObject) => permissionsOfRule(rule).map(permissionKey).includes(permissionKey(item));
      const { id, ip_protocol, from_port, to_port, ...rest } = blocks(details.rules).find(isIt) ?? {};
      if (!id) throw new UserError(`EC2 no longer lists the rule for ${describePermission(item)}`);
      const ports = hasPorts(ip_protocol) && { from_port, to_port };
      return {
        importId: text(id),
        label: ruleLabel(direction, item),
        arguments: compact({ ip_protocol, ...ports, ...rest }),
      };
    }),
});

const classicRule = (direction: Direction): Way => ({
  type: "aws_security_group_rule",
  parent: ["security_group_id", "id"],
  resources: ({ parent, items }) =>
    blocks(items).map((item) => {
      const { protocol, from_port, to_port, security_groups, description, ...ranges } = item;
      const source = ranges.self ? "self" : Object.values({ security_groups, ...ranges }).flatMap(strings)[0];
      return {
        importId: [parent, direction, protocol, from_port, to_port, source].map(text).join("_"),
        label: ruleLabel(direction, item),
        arguments: compact({
          ...{ type: direction, protocol, from_port, to_port, ...ranges },
          source_security_group_id: strings(security_groups)[0],
          description,
        }),
      };
    }),
});

export const rules = (direction: Direction): Row => ({
  declare: [vpcRule(direction), classicRule(direction)],
  exclusiveLists: (security_group_id) => [
    { type: "aws_vpc_security_group_rules_exclusive", where: { security_group_id }, argument: `${direction}_rule_ids` },
  ],
});

export const routes: Way = {
  parent: ["route_table_id", "id"],
  resources: ({ parent, items }) =>
    blocks(items).map((route) => {
      const { cidr_block, ipv6_cidr_block, ...rest } = route;
      const destination = destinationOf(route);
      return {
        importId: `${parent}_${destination}`,
        label: destination.endsWith("/0") ? "default" : `to ${destination}`,
        arguments: compact({
          destination_cidr_block: cidr_block,
          destination_ipv6_cidr_block: ipv6_cidr_block,
          ...rest,
        }),
      };
    }),
};

export const aclEntries = (direction: Direction): Way => ({
  parent: ["network_acl_id", "id"],
  resources: ({ parent, items }) =>
    blocks(items).map(({ rule_no, action, protocol, from_port, to_port, ...rest }) => {
      const egress = direction === "egress";
      const ports = ["tcp", "udp"].includes(text(protocol)) && { from_port, to_port };
      // The provider knows ICMPv6 by another name.
      const named = protocol === "icmpv6" ? "58" : protocol;
      return {
        importId: [parent, rule_no, named, egress].map(text).join(":"),
        label: `${direction} ${text(rule_no)}`,
        arguments: compact({ rule_number: rule_no, egress, rule_action: action, protocol: named, ...ports, ...rest }),
      };
    }),
});

/** Joins the parent to another resource, whose id is the item. */
export const association = (parent: Way["parent"], argument: string): Way => ({
  parent,
  resources: ({ parent: id, items }) =>
    strings(items).map((item) => ({
      importId: `${id}/${item}`,
      label: lastSegment(item),
      arguments: { [argument]: item },
    })),
});

export const attachments = (holder: Holder): Row => ({
  declare: [association([holder, "name"], "policy_arn")],
  exclusiveLists: (name, arn) => [
    {
      type: `aws_iam_${holder}_policy_attachments_exclusive`,
      where: { [`${holder}_name`]: name },
      argument: "policy_arns",
    },
    { type: "aws_iam_policy_attachment", where: { policy_arn: text(arn) }, argument: `${holder}s` },
  ],
});

export const inlinePolicies = (holder: Holder): Row => ({
  declare: [
    {
      parent: [holder, "name"],
      resources: ({ parent, items }) => strings(items).map((name) => ({ importId: `${parent}:${name}`, label: name })),
    },
  ],
  exclusiveLists: (name) => [
    { type: `aws_iam_${holder}_policies_exclusive`, where: { [`${holder}_name`]: name }, argument: "policy_names" },
  ],
});

export function memberships(holder: "user" | "group"): Row {
  const pair = (own: string, other: Json) =>
    holder === "user" ? { user: own, group: text(other) } : { user: text(other), group: own };
  const way: Way = {
    parent: [holder === "user" ? "user" : "groups", "name"],
    resources: ({ parent, items }) =>
      items.map((item) => {
        const { user, group } = pair(parent, item);
        return { importId: `${user}/${group}`, label: text(item), arguments: { user, groups: [group] } };
      }),
  };
  return {
    declare: [way],
    exclusiveLists: (name, item) => [
      { type: "aws_iam_group_membership", where: { group: pair(name, item).group }, argument: "users" },
    ],
  };
}

/** One resource holds the whole part, and is imported by the parent's id. Without `body`, the provider reads it. */
export function whole(parent: Way["parent"], body?: (live: Json) => JsonObject, blocks?: string[]): Way[] {
  return [
    {
      parent,
      isSingle: true,
      resources: ({ parent: importId, live }) => [{ importId, arguments: body?.(live), blocks }],
    },
  ];
}

export const document = (parent: Way["parent"], argument = "policy"): Way[] =>
  whole(parent, (live) => ({ [argument]: typeof live === "string" ? live : JSON.stringify(live) }));

export const queueDocument = (argument: string): Way[] =>
  document(["queue_url", "id"], argument).map((way) => ({ ...way, importedAs: queueImportId }));

export const OF_BUCKET: Way["parent"] = ["bucket", "id"];

export const versioning = whole(OF_BUCKET, () => ({ versioning_configuration: [{ status: "Enabled" }] }), [
  "versioning_configuration",
]);

export const functionPermissions: Way = {
  parent: ["function_name", "function_name"],
  resources: ({ parent, items }) =>
    blocks(items).map(({ Sid }) => ({ importId: `${parent}/${text(Sid)}`, label: text(Sid) })),
};
