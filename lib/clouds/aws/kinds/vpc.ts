import type { InternetGateway, NatGateway, Subnet, Vpc, VpcEndpoint } from "@aws-sdk/client-ec2";
import { isBlank } from "../../../base/json";
import { text, type Attributes } from "../../../drift/attributes";
import type { Detail } from "../../kind";
import type { Aws } from "../api";
import { awsKind } from "../define";
import { REPLACES, documentText, mapped, unsetIfEmpty, type MappedField } from "../mapping";
import { isDefaultVpc } from "../ownership";
import { changedParameters, setting, step } from "../steps";
import { EC2_TAGGING, fromPairs } from "../tags";

const PAGE = { MaxResults: 1000 };
const CIDR_BLOCK = { name: "cidr_block", api: "CidrBlock", take: unsetIfEmpty, fixed: REPLACES } as const;

const DNS = [
  { name: "enable_dns_support", api: "EnableDnsSupport", default: true },
  { name: "enable_dns_hostnames", api: "EnableDnsHostnames" },
] as const;

const shapeVpc = (raw: Vpc): Attributes => ({
  id: raw.VpcId,
  cidr_block: raw.CidrBlock,
  instance_tenancy: raw.InstanceTenancy ?? "default",
  default: raw.IsDefault,
  owner_id: raw.OwnerId,
  tags: fromPairs(raw.Tags),
});

/** Shared with this account through Resource Access Manager. */
const isShared = (live: Attributes, api: Aws) => !isBlank(live.owner_id) && live.owner_id !== api.account;

export const vpc = awsKind({
  type: "aws_vpc",
  aliases: ["aws_default_vpc"],
  service: "ec2",
  fields: [
    CIDR_BLOCK,
    ...DNS,
    {
      name: "instance_tenancy",
      default: "default",
      fixed: "AWS cannot make a VPC dedicated again",
      events: ["ModifyVpcTenancy"],
    },
  ],
  tagging: EC2_TAGGING,
  list: (api) => api.pages("ec2", "DescribeVpcs", PAGE, (page) => page.Vpcs?.map(shapeVpc)),
  get: async (api, id) => (await api.find("ec2", "DescribeVpcs", { VpcIds: [id] }))?.Vpcs?.map(shapeVpc)[0],
  details: DNS.map(({ name, api: member }): Detail<Aws> => ({
    fields: [name],
    async read(api, live) {
      const Attribute = member === "EnableDnsSupport" ? "enableDnsSupport" : "enableDnsHostnames";
      const reply = await api.call("ec2", "DescribeVpcAttribute", { VpcId: text(live.id), Attribute });
      return { [name]: reply[member]?.Value ?? false };
    },
  })),
  revert(request, { steps }) {
    // One attribute a call, and host names need DNS support.
    const changes = Object.entries(changedParameters([...DNS], request) ?? {});
    for (const [name, Value] of request.value("enable_dns_support") ? changes : changes.reverse()) {
      steps.push(step("ec2", "ModifyVpcAttribute", { VpcId: request.id, [name]: { Value } }, `Set ${name}`));
    }
  },
  inventory: true,
  foreign: (live, api) => live.default === true || isShared(live, api),
  adopt: { arguments: [] },
  reads: ["DescribeVpcs", "DescribeVpcAttribute"],
  writes: ["ModifyVpcAttribute"],
  deletedBy: ["DeleteVpc"],
  notCompared: "IPv6 ranges, address usage metrics",
});

const SUBNET: MappedField<Subnet>[] = [
  CIDR_BLOCK,
  { name: "map_public_ip_on_launch", api: "MapPublicIpOnLaunch", default: false },
  { name: "assign_ipv6_address_on_creation", api: "AssignIpv6AddressOnCreation", default: false },
];

const shapeSubnet = (raw: Subnet): Attributes => ({
  ...mapped(SUBNET, raw),
  id: raw.SubnetId,
  vpc_id: raw.VpcId,
  availability_zone: raw.AvailabilityZone,
  ipv6_cidr_block: raw.Ipv6CidrBlockAssociationSet?.find((one) => one.Ipv6CidrBlockState?.State === "associated")
    ?.Ipv6CidrBlock,
  default: raw.DefaultForAz,
  owner_id: raw.OwnerId,
  tags: fromPairs(raw.Tags),
});

export const subnet = awsKind({
  type: "aws_subnet",
  service: "ec2",
  fields: SUBNET,
  tagging: EC2_TAGGING,
  list: (api) => api.pages("ec2", "DescribeSubnets", PAGE, (page) => page.Subnets?.map(shapeSubnet)),
  get: async (api, id) => (await api.find("ec2", "DescribeSubnets", { SubnetIds: [id] }))?.Subnets?.map(shapeSubnet)[0],
  revert(request, { steps }) {
    for (const [name, Value] of Object.entries(changedParameters(SUBNET, request) ?? {})) {
      steps.push(step("ec2", "ModifySubnetAttribute", { SubnetId: request.id, [name]: { Value } }, `Set ${name}`));
    }
  },
  inventory: true,
  foreign: (live, api) => live.default === true || isShared(live, api),
  adopt: { arguments: ["vpc_id", "availability_zone", "ipv6_cidr_block"] },
  reads: ["DescribeSubnets"],
  writes: ["ModifySubnetAttribute"],
  deletedBy: ["DeleteSubnet"],
  notCompared: "IPv6 range, DNS64, private host name options",
});

const shapeGateway = (raw: InternetGateway): Attributes => ({
  id: raw.InternetGatewayId,
  vpc_id: raw.Attachments?.[0]?.VpcId ?? "",
  owner_id: raw.OwnerId,
  tags: fromPairs(raw.Tags),
});

export const internetGateway = awsKind({
  type: "aws_internet_gateway",
  service: "ec2",
  fields: [{ name: "vpc_id", take: unsetIfEmpty, events: ["AttachInternetGateway", "DetachInternetGateway"] }],
  tagging: EC2_TAGGING,
  list: (api) => api.pages("ec2", "DescribeInternetGateways", PAGE, (page) => page.InternetGateways?.map(shapeGateway)),
  get: async (api, id) =>
    (await api.find("ec2", "DescribeInternetGateways", { InternetGatewayIds: [id] }))?.InternetGateways?.map(
      shapeGateway,
    )[0],
  revert({ id: InternetGatewayId, live, value }, { steps }) {
    if (live.vpc_id) {
      steps.push(
        step("ec2", "DetachInternetGateway", { InternetGatewayId, VpcId: live.vpc_id }, "Detach the gateway", [
          "Gateway.NotAttached",
        ]),
      );
    }
    if (value("vpc_id")) {
      steps.push(
        step("ec2", "AttachInternetGateway", { InternetGatewayId, VpcId: value("vpc_id") }, "Attach the gateway", [
          "Resource.AlreadyAssociated",
        ]),
      );
    }
  },
  inventory: true,
  foreign: async (live, api) => isShared(live, api) || isDefaultVpc(api, text(live.vpc_id)),
  adopt: { arguments: [] },
  reads: ["DescribeInternetGateways", "DescribeVpcs"],
  writes: ["AttachInternetGateway", "DetachInternetGateway"],
  deletedBy: ["DeleteInternetGateway"],
});

const natGateways = ({ NatGateways = [] }: { NatGateways?: NatGateway[] }): Attributes[] =>
  NatGateways.filter((raw) => !["deleted", "deleting", "failed"].includes(raw.State ?? "")).map((raw) => ({
    id: raw.NatGatewayId,
    subnet_id: raw.SubnetId,
    allocation_id: (raw.NatGatewayAddresses?.find((one) => one.IsPrimary) ?? raw.NatGatewayAddresses?.[0])
      ?.AllocationId,
    connectivity_type: raw.ConnectivityType ?? "public",
    tags: fromPairs(raw.Tags),
  }));

export const natGateway = awsKind({
  type: "aws_nat_gateway",
  service: "ec2",
  fields: [
    { name: "subnet_id", fixed: REPLACES },
    { name: "connectivity_type", default: "public", fixed: REPLACES },
  ],
  tagging: EC2_TAGGING,
  list: (api) => api.pages("ec2", "DescribeNatGateways", PAGE, natGateways),
  get: async (api, id) => natGateways((await api.find("ec2", "DescribeNatGateways", { NatGatewayIds: [id] })) ?? {})[0],
  inventory: true,
  adopt: { arguments: ["allocation_id"] },
  reads: ["DescribeNatGateways"],
  deletedBy: ["DeleteNatGateway"],
  notCompared: "secondary addresses",
});

const ENDPOINT_SETS = {
  route_table_ids: "RouteTableIds",
  subnet_ids: "SubnetIds",
  security_group_ids: "SecurityGroupIds",
};

const endpoints = ({ VpcEndpoints = [] }: { VpcEndpoints?: VpcEndpoint[] }): Attributes[] =>
  VpcEndpoints.filter((raw) => raw.State?.toLowerCase() !== "deleted").map((raw) => ({
    id: raw.VpcEndpointId,
    vpc_id: raw.VpcId,
    service_name: raw.ServiceName,
    vpc_endpoint_type: raw.VpcEndpointType,
    policy: raw.PolicyDocument,
    private_dns_enabled: raw.PrivateDnsEnabled ?? false,
    route_table_ids: raw.RouteTableIds ?? [],
    subnet_ids: raw.SubnetIds ?? [],
    security_group_ids: (raw.Groups ?? []).map((group) => group.GroupId!),
    requester_managed: raw.RequesterManaged,
    tags: fromPairs(raw.Tags),
  }));

export const vpcEndpoint = awsKind({
  type: "aws_vpc_endpoint",
  service: "ec2",
  fields: [
    { name: "policy", rule: "policy", api: "Policy", take: unsetIfEmpty },
    { name: "private_dns_enabled", api: "PrivateDnsEnabled", when: (state) => state.vpc_endpoint_type === "Interface" },
    ...Object.entries(ENDPOINT_SETS).map(([name, api]) => ({
      name,
      api: api.slice(0, -1),
      rule: "set" as const,
      take: unsetIfEmpty,
    })),
  ],
  tagging: EC2_TAGGING,
  list: (api) => api.pages("ec2", "DescribeVpcEndpoints", PAGE, endpoints),
  get: async (api, id) => endpoints((await api.find("ec2", "DescribeVpcEndpoints", { VpcEndpointIds: [id] })) ?? {})[0],
  revert(request, { steps }) {
    const { changes, value } = request;
    const input: Attributes = {};
    if (changes("policy"))
      Object.assign(
        input,
        isBlank(value("policy")) ? { ResetPolicy: true } : { PolicyDocument: documentText(value("policy")) },
      );
    if (changes("private_dns_enabled")) input.PrivateDnsEnabled = value("private_dns_enabled");
    for (const [name, member] of Object.entries(ENDPOINT_SETS)) {
      const { extra, lacking } = request.delta(name);
      if (lacking.length > 0) input[`Add${member}`] = lacking;
      if (extra.length > 0) input[`Remove${member}`] = extra;
    }
    steps.push(step("ec2", "ModifyVpcEndpoint", { VpcEndpointId: request.id, ...input }, setting(request)));
  },
  inventory: true,
  foreign: (live) => live.requester_managed === true,
  adopt: { arguments: ["vpc_id", "service_name", "vpc_endpoint_type"] },
  reads: ["DescribeVpcEndpoints"],
  writes: ["ModifyVpcEndpoint"],
  deletedBy: ["DeleteVpcEndpoints"],
  notCompared: "DNS options, address type",
});
