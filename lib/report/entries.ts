import type { Json } from "../base/json";

type Entry = { [key: string]: Json };

function leaves(value: Json | undefined): string[] {
  if (value === null || value === undefined || value === "") return [];
  return typeof value === "object" ? Object.values(value).flatMap(leaves) : [String(value)];
}

function labelled(entry: Entry): string[] {
  return Object.entries(entry)
    .filter(([, value]) => leaves(value).length > 0)
    .map(
      ([key, value]) =>
        `${key} ${typeof value === "object" && !Array.isArray(value) ? JSON.stringify(value) : leaves(value).join(", ")}`,
    );
}

function firewallRule({
  protocol,
  from_port: from,
  to_port: to,
  cidr_blocks,
  ipv6_cidr_blocks,
  security_groups,
  prefix_list_ids,
  self,
  ...rest
}: Entry): string {
  const ports = String(protocol) === "-1" ? "all traffic" : `${protocol} ${from === to ? from : `${from}–${to}`}`;
  const own = String(self) === "true" ? "its own group" : null;
  const peers = [cidr_blocks, ipv6_cidr_blocks, security_groups, prefix_list_ids, own].flatMap(leaves).join(", ");
  return [ports, peers, ...labelled(rest)].filter(Boolean).join(" · ");
}

/** `Allow Inbound Tcp 22 from * · name ssh · priority 200`. A source port or a destination of "any" goes unsaid. */
function azureRule({ access, direction, protocol, ...rest }: Entry): string {
  const take = (name: string): string => {
    const values = [rest[name], rest[`${name}s`], rest[`${name}es`]].flatMap(leaves);
    for (const ending of ["", "s", "es"]) delete rest[name + ending];
    return values.join(", ");
  };
  const [ports, sources] = [take("destination_port_range"), take("source_address_prefix")];
  for (const name of ["source_port_range", "destination_address_prefix"]) if (rest[name] === "*") delete rest[name];
  const head = [access, direction, protocol, ports, sources && `from ${sources}`].filter(Boolean).join(" ");
  return [head, ...labelled(rest)].join(" · ");
}

function policyStatement({ Effect, Action, Principal, Resource, ...rest }: Entry): string {
  const part = (word: string, value: Json | undefined): string | false =>
    leaves(value).length > 0 && `${word} ${leaves(value).join(", ")}`;
  return [
    [Effect, ...[part("", Action), part(" for", Principal), part(" on", Resource)]].filter(Boolean).join(""),
    ...labelled(rest),
  ].join(" · ");
}

/** One member of a set or policy, on one line, with nothing left out. */
export function describeEntry(entry: Json): string {
  if (typeof entry === "string") return entry;
  if (entry === null || typeof entry !== "object" || Array.isArray(entry)) return JSON.stringify(entry);
  if ("protocol" in entry && "from_port" in entry) return firewallRule(entry);
  if ("protocol" in entry && "access" in entry && "direction" in entry) return azureRule(entry);
  return "Effect" in entry ? policyStatement(entry) : labelled(entry).join(" · ");
}
