import ipaddr from "ipaddr.js";
import { asInteger, asNumber, asText } from "../values/convert";
import { Undecidable, type Value } from "../values/value";
import { computes, fail, ONE_OR_MORE, type FunctionTable } from "./define";

interface Network {
  first: bigint;
  length: number;
  bits: 32 | 128;
}

function parseNetwork(value: Value): Network {
  // Terraform reads leading zeros as decimal.
  const cidr = asText(value).replace(/\b0+(?=\d+(\.|\/|$))/g, "");
  if (!/^(\d+(\.\d+){3}|[\da-fA-F.]*:[\da-fA-F:.]*)\/\d+$/.test(cidr) || !ipaddr.isValidCIDR(cidr))
    fail("the prefix is not a CIDR range");
  if (cidr.includes(":") && cidr.includes(".")) throw new Undecidable("Suture does not evaluate IPv4-mapped ranges");
  const [address, length] = ipaddr.parseCIDR(cidr);
  const network = { first: 0n, length, bits: address.kind() === "ipv4" ? 32 : 128 } as const;
  const whole = BigInt(`0x${Buffer.from(address.toByteArray()).toString("hex")}`);
  return { ...network, first: whole - (whole % sizeOf(network)) };
}

function sizeOf({ length, bits }: Network): bigint {
  return 1n << BigInt(bits - length);
}

function print(address: bigint, { bits }: Network): string {
  const parsed = ipaddr.fromByteArray([...Buffer.from(address.toString(16).padStart(bits / 4, "0"), "hex")]);
  return parsed instanceof ipaddr.IPv6 ? parsed.toRFC5952String() : parsed.toString();
}

function extend(network: Network, newBits: Value): Network {
  const length = network.length + asInteger(newBits);
  if (length < network.length) throw new Undecidable("the prefix is shortened");
  return length > network.bits ? fail("the prefix cannot be extended that far") : { ...network, length };
}

function asBigInt(value: Value): bigint {
  asInteger(value);
  return BigInt(asNumber(value).toFixed());
}

export const networkFunctions: FunctionTable = {
  cidrhost: computes(2, ([prefix, host]) => {
    const network = parseNetwork(prefix);
    const offset = asBigInt(host) < 0n ? sizeOf(network) + asBigInt(host) : asBigInt(host);
    if (offset < 0n || offset >= sizeOf(network)) fail("the range has no such host");
    return print(network.first + offset, network);
  }),
  cidrnetmask: computes(1, ([prefix]) => {
    const network = parseNetwork(prefix);
    return network.bits === 32 ? print((1n << 32n) - sizeOf(network), network) : fail("IPv6 has no netmask");
  }),
  cidrsubnet: computes(3, ([prefix, newBits, index]) => {
    const network = parseNetwork(prefix);
    const subnet = extend(network, newBits);
    const offset = asBigInt(index) * sizeOf(subnet);
    if (offset < 0n) throw new Undecidable("the subnet's number is negative");
    if (offset >= sizeOf(network)) fail("the range has no such subnet");
    return `${print(network.first + offset, network)}/${subnet.length}`;
  }),
  cidrsubnets: computes(ONE_OR_MORE, ([prefix, ...extensions]) => {
    const network = parseNetwork(prefix);
    let used = 0n;
    return extensions.map((newBits) => {
      const subnet = extend(network, newBits);
      const size = sizeOf(subnet);
      const offset = ((used + size - 1n) / size) * size;
      used = offset + size;
      if (subnet.length === network.length || used > sizeOf(network)) fail("the range has no room for a subnet");
      return `${print(network.first + offset, network)}/${subnet.length}`;
    });
  }),
};
