import { expect, test } from "vitest";
import type { Json } from "../base/json";
import { describeEntry } from "./entries";

test.each<[Json, string]>([
  [{ protocol: "tcp", from_port: 22, to_port: 22, cidr_blocks: ["0.0.0.0/0"], description: "" }, "tcp 22 · 0.0.0.0/0"],
  [{ protocol: "-1", from_port: 0, to_port: 0, self: true }, "all traffic · its own group"],
  [{ protocol: "-1", from_port: 0, to_port: 0, self: false, cidr_blocks: ["::/0"] }, "all traffic · ::/0"],
  [
    { Effect: "Allow", Action: ["a", "b"], Principal: { AWS: "*" }, Condition: { Bool: { x: "true" } } },
    'Allow a, b for * · Condition {"Bool":{"x":"true"}}',
  ],
  [{ cidr_block: "10.0.0.0/8", gateway_id: null }, "cidr_block 10.0.0.0/8"],
  [
    {
      ...{ name: "ssh", access: "Allow", direction: "Inbound", protocol: "Tcp", source_port_range: "*" },
      ...{ source_address_prefixes: ["10.0.0.1", "10.0.0.2"], destination_port_range: "22" },
      destination_address_prefix: "10.0.1.0/24",
    },
    "Allow Inbound Tcp 22 from 10.0.0.1, 10.0.0.2 · name ssh · destination_address_prefix 10.0.1.0/24",
  ],
])("%j reads as %s", (entry, text) => expect(describeEntry(entry)).toBe(text));
