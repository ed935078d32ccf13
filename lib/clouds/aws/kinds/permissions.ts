/**
 * Security group rules, one source each. Terraform and AWS group the same rules differently, so both are taken
 * apart before they are compared.
 */
import type { IpPermission } from "@aws-sdk/client-ec2";
import type { Json, JsonObject } from "../../../base/json";
import { blocks, compact, isTrue, lastSegment, strings, text, type Attributes } from "../../../drift/attributes";
import { canonical } from "../../../drift/rules";
import { cidr } from "../mapping";

const PROTOCOLS: Record<string, string> = { all: "-1", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6" };
const SOURCES = ["cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups"];

export function protocolName(protocol: Json | undefined): string {
  const name = text(protocol).toLowerCase();
  return PROTOCOLS[name] ?? name;
}

/** AWS drops the ports of any other protocol. */
export function hasPorts(protocol: Json | undefined): boolean {
  return ["tcp", "udp", "icmp", "icmpv6"].includes(protocolName(protocol));
}

/** From `ingress` or `egress` blocks. A group that names itself is `self`. */
export function splitPermissions(rules: Json | undefined, groupId: string): JsonObject[] {
  return blocks(rules).flatMap((rule) => {
    const protocol = protocolName(rule.protocol);
    const port = (value: Json | undefined) => (hasPorts(protocol) ? Number(value ?? -1) : 0);
    const sources = SOURCES.flatMap((name) =>
      strings(rule[name]).map((source): JsonObject => {
        if (name !== "security_groups") return { [name]: [cidr(source)] };
        // Another account's group may be written `account/group`.
        return lastSegment(source) === groupId ? { self: true } : { [name]: [lastSegment(source)] };
      }),
    );
    if (isTrue(rule.self)) sources.push({ self: true });
    const ports = { from_port: port(rule.from_port), to_port: port(rule.to_port) };
    return sources.map((source) => compact({ protocol, ...ports, ...source, description: rule.description }));
  });
}

/** The reverse. Terraform's refresh gathers the sources that no block has, so they must be declared together. */
export function joinPermissions(permissions: Json[]): JsonObject[] {
  const joined = new Map<string, JsonObject>();
  for (const { description, from_port, to_port, protocol, ...sources } of blocks(permissions)) {
    const head = compact({ description, from_port, to_port, protocol });
    const rule = joined.get(canonical(head)) ?? { ...head };
    for (const [name, source] of Object.entries(sources))
      rule[name] = name === "self" ? source : [...strings(rule[name]), ...strings(source)];
    joined.set(canonical(head), rule);
  }
  return [...joined.values()];
}

/** AWS allows one rule for a protocol, ports and source, whatever its description. */
export function permissionKey(permission: Json): string {
  return canonical({ ...(permission as JsonObject), description: null });
}

/** As an import groups them: one block for each protocol, ports and description. */
export function fromApi(permissions: IpPermission[] = [], groupId: string): JsonObject[] {
  const grouped = new Map<string, JsonObject>();
  for (const { IpProtocol = "-1", FromPort, ToPort, ...raw } of permissions) {
    const absent = hasPorts(IpProtocol) ? -1 : 0;
    const add = (name: string, source = "", description = "") => {
      const head = { protocol: IpProtocol, from_port: FromPort ?? absent, to_port: ToPort ?? absent, description };
      if (!grouped.has(canonical(head))) grouped.set(canonical(head), head);
      const rule = grouped.get(canonical(head))!;
      if (source === groupId) rule.self = true;
      else rule[name] = [...strings(rule[name]), source];
    };
    raw.IpRanges?.forEach((one) => add("cidr_blocks", one.CidrIp, one.Description));
    raw.Ipv6Ranges?.forEach((one) => add("ipv6_cidr_blocks", one.CidrIpv6, one.Description));
    raw.PrefixListIds?.forEach((one) => add("prefix_list_ids", one.PrefixListId, one.Description));
    raw.UserIdGroupPairs?.forEach((one) => add("security_groups", one.GroupId, one.Description));
  }
  return [...grouped.values()];
}

export function toApi(permission: Attributes, groupId: string): JsonObject {
  const Description = text(permission.description) || undefined;
  const each = (name: string, member: string) =>
    strings(permission[name]).map((source) => compact({ [member]: source, Description }));
  return compact({
    IpProtocol: permission.protocol,
    ...(hasPorts(permission.protocol) && { FromPort: permission.from_port, ToPort: permission.to_port }),
    IpRanges: each("cidr_blocks", "CidrIp"),
    Ipv6Ranges: each("ipv6_cidr_blocks", "CidrIpv6"),
    PrefixListIds: each("prefix_list_ids", "PrefixListId"),
    UserIdGroupPairs: permission.self
      ? [compact({ GroupId: groupId, Description })]
      : each("security_groups", "GroupId"),
  });
}

export function describePermission(permission: Attributes): string {
  const { protocol, from_port, to_port } = permission;
  const ports = from_port === to_port ? text(from_port) : `${text(from_port)}-${text(to_port)}`;
  const source = permission.self ? "the group itself" : SOURCES.flatMap((name) => strings(permission[name])).join();
  return `${protocol === "-1" ? "all traffic" : `${text(protocol)} ${ports}`} (${source})`;
}
