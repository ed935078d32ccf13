import type { NetworkAclEntry } from "@aws-sdk/client-ec2";
import type { JsonObject } from "../../../base/json";
import { at, blocks, compact, isTrue, text, type Attributes } from "../../../drift/attributes";
import { protocolName } from "../kinds/permissions";
import { cidr } from "../mapping";
import type { PartReader } from "./types";

/** AWS ends every list with entries of these numbers, which deny the rest and cannot be changed. */
const FIRST_FIXED_ENTRY = 32_767;

function entryOf(block: Attributes): JsonObject {
  const protocol = protocolName(block.protocol);
  const numbers = (...names: string[]) => Object.fromEntries(names.map((name) => [name, Number(block[name] ?? 0)]));
  return compact({
    ...numbers("rule_no"),
    action: text(block.action).toLowerCase(),
    protocol,
    ...(["tcp", "udp"].includes(protocol) ? numbers("from_port", "to_port") : { from_port: 0, to_port: 0 }),
    ...(protocol.startsWith("icmp") && numbers("icmp_type", "icmp_code")),
    cidr_block: block.cidr_block,
    ipv6_cidr_block: cidr(block.ipv6_cidr_block),
  });
}

const fromApi = (raw: NetworkAclEntry): JsonObject =>
  entryOf({
    rule_no: raw.RuleNumber,
    action: raw.RuleAction,
    protocol: raw.Protocol,
    from_port: raw.PortRange?.From,
    to_port: raw.PortRange?.To,
    icmp_type: raw.IcmpTypeCode?.Type,
    icmp_code: raw.IcmpTypeCode?.Code,
    cidr_block: raw.CidrBlock,
    ipv6_cidr_block: raw.Ipv6CidrBlock,
  });

export const networkAclEntries = (name: "ingress" | "egress"): PartReader => ({
  name,
  rule: "set",
  reshaped: true,
  take: (entries) => entries && blocks(entries).map(entryOf),
  itemKey: (entry) => text(at(entry, "rule_no")),
  events: ["CreateNetworkAclEntry", "ReplaceNetworkAclEntry"],
  permissions: ["ec2:DescribeNetworkAcls"],
  async read(api, id) {
    const all = await api.all("ec2", "DescribeNetworkAcls", { MaxResults: 1000 }, (page) => page.NetworkAcls);
    const acl = all.find(({ NetworkAclId }) => NetworkAclId === id);
    const entries = (acl?.Entries ?? []).filter(
      (raw) => isTrue(raw.Egress) === (name === "egress") && raw.RuleNumber! < FIRST_FIXED_ENTRY,
    );
    return acl && { [name]: entries.map(fromApi), is_default: acl.IsDefault };
  },
});
