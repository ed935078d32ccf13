import type { SecurityGroup } from "@aws-sdk/client-ec2";
import type { Json } from "../../../base/json";
import { blocks, text, type Attributes } from "../../../drift/attributes";
import type { Field } from "../../../drift/field";
import type { CloudCall } from "../../revert";
import type { Aws } from "../api";
import { awsKind } from "../define";
import { EC2_TAGGING, fromPairs } from "../tags";
import { describePermission, fromApi, joinPermissions, permissionKey, splitPermissions, toApi } from "./permissions";

const DIRECTIONS = ["ingress", "egress"] as const;

export function ruleCalls(direction: string): [authorize: string, revoke: string, describe: string] {
  const name = direction === "ingress" ? "Ingress" : "Egress";
  return [`AuthorizeSecurityGroup${name}`, `RevokeSecurityGroup${name}`, `UpdateSecurityGroupRuleDescriptions${name}`];
}

/** Restores before it removes, so that traffic which both allow is never cut. */
export function ruleSteps(GroupId: string, direction: string, extra: Json[], lacking: Json[]): CloudCall[] {
  const [authorize, revoke, describe] = ruleCalls(direction);
  const among = (rules: Json[], rule: Json) => rules.some((other) => permissionKey(other) === permissionKey(rule));
  const call = (action: string, verb: string, rule: Attributes, tolerate?: string[]): CloudCall => ({
    service: "ec2",
    action,
    input: { GroupId, IpPermissions: [toApi(rule, GroupId)] },
    summary: `${verb} ${direction} ${describePermission(rule)}`,
    tolerate,
  });
  return [
    ...blocks(lacking).map((rule) =>
      among(extra, rule)
        ? call(describe, "Restore the description of", rule)
        : call(authorize, "Allow", rule, ["InvalidPermission.Duplicate"]),
    ),
    ...blocks(extra)
      .filter((rule) => !among(lacking, rule))
      .map((rule) => call(revoke, "Revoke", rule, ["InvalidPermission.NotFound"])),
  ];
}

const shape = (raw: SecurityGroup): Attributes => ({
  id: raw.GroupId,
  name: raw.GroupName,
  description: raw.Description,
  vpc_id: raw.VpcId,
  ingress: fromApi(raw.IpPermissions, raw.GroupId!),
  egress: fromApi(raw.IpPermissionsEgress, raw.GroupId!),
  tags: fromPairs(raw.Tags),
});

export function listGroups(api: Aws): AsyncIterable<Attributes[]> {
  return api.pages("ec2", "DescribeSecurityGroups", { MaxResults: 1000 }, (page) => page.SecurityGroups?.map(shape));
}

export async function readGroup(api: Aws, id: string): Promise<Attributes | undefined> {
  return (await api.find("ec2", "DescribeSecurityGroups", { GroupIds: [id] }))?.SecurityGroups?.map(shape)[0];
}

export const securityGroup = awsKind({
  type: "aws_security_group",
  aliases: ["aws_default_security_group"],
  service: "ec2",
  fields: DIRECTIONS.map((name): Field => ({
    name,
    rule: "set",
    reshaped: true,
    asBlocks: joinPermissions,
    itemKey: permissionKey,
    take: (rules, group) => (rules == null ? undefined : splitPermissions(rules, text(group.id))),
    events: [...ruleCalls(name), "ModifySecurityGroupRules"],
  })),
  tagging: EC2_TAGGING,
  list: listGroups,
  get: readGroup,
  revert({ id, delta }, { steps }) {
    for (const direction of DIRECTIONS) {
      const { extra, lacking } = delta(direction);
      steps.push(...ruleSteps(id, direction, extra, lacking));
    }
  },
  inventory: true,
  foreign: (live) => live.name === "default",
  adopt: {
    arguments: ["name", "description", "vpc_id"],
    blocks: [...DIRECTIONS],
    finish: (body) => ({ ...body, $ignore: ["revoke_rules_on_delete"] }),
  },
  reads: ["DescribeSecurityGroups"],
  writes: DIRECTIONS.flatMap(ruleCalls),
  deletedBy: ["DeleteSecurityGroup"],
});
