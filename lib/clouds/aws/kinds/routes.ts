import type { Route, RouteTable } from "@aws-sdk/client-ec2";
import { isBlank, type Json, type JsonObject } from "../../../base/json";
import { blocks, compact, text, type Attributes } from "../../../drift/attributes";
import type { Aws } from "../api";
import { awsKind } from "../define";
import { cidr } from "../mapping";
import { step } from "../steps";
import { EC2_TAGGING, fromPairs } from "../tags";

const DESTINATIONS = {
  cidr_block: "DestinationCidrBlock",
  ipv6_cidr_block: "DestinationIpv6CidrBlock",
  destination_prefix_list_id: "DestinationPrefixListId",
} as const;

const TARGETS = {
  gateway_id: "GatewayId",
  nat_gateway_id: "NatGatewayId",
  transit_gateway_id: "TransitGatewayId",
  vpc_peering_connection_id: "VpcPeeringConnectionId",
  egress_only_gateway_id: "EgressOnlyInternetGatewayId",
  network_interface_id: "NetworkInterfaceId",
  vpc_endpoint_id: "VpcEndpointId",
  local_gateway_id: "LocalGatewayId",
  carrier_gateway_id: "CarrierGatewayId",
  core_network_arn: "CoreNetworkArn",
} as const;

const MEMBERS = Object.entries({ ...DESTINATIONS, ...TARGETS });

const inline = (route: Attributes): JsonObject =>
  compact(Object.fromEntries(MEMBERS.map(([name]) => [name, cidr(route[name])])));
export const destinationOf = (route: Json): string =>
  Object.keys(DESTINATIONS)
    .map((name) => text((route as JsonObject)[name]))
    .join("");
const parameters = (route: Attributes, members = MEMBERS) =>
  compact(Object.fromEntries(members.map(([name, member]) => [member, route[name]])));

/** An `aws_route`, as its table's `route` block would spell it. */
export function routeOfResource(own: Attributes): JsonObject {
  return inline({ ...own, cidr_block: own.destination_cidr_block, ipv6_cidr_block: own.destination_ipv6_cidr_block });
}

function shapeRoute(raw: Route): JsonObject {
  const route = inline(
    Object.fromEntries(MEMBERS.map(([name, member]) => [name, (raw as Record<string, string>)[member]])),
  );
  const { gateway_id, ...rest } = route;
  return text(gateway_id).startsWith("vpce-") ? { ...rest, vpc_endpoint_id: gateway_id! } : route;
}

/** Not the routes of gateway endpoints, VPN propagation, VPC Lattice, or another account's appliance (FSx). */
const isOwn = (raw: Route, table: RouteTable) =>
  raw.Origin !== "EnableVgwRoutePropagation" &&
  raw.GatewayId !== "VpcLattice" &&
  !(raw.DestinationPrefixListId && raw.GatewayId?.startsWith("vpce-")) &&
  !(raw.NetworkInterfaceId && raw.InstanceOwnerId && table.OwnerId && raw.InstanceOwnerId !== table.OwnerId);

const shapeTable = (raw: RouteTable): Attributes => ({
  id: raw.RouteTableId,
  vpc_id: raw.VpcId,
  owner_id: raw.OwnerId,
  main: raw.Associations?.some((association) => association.Main),
  route: (raw.Routes ?? []).filter((route) => isOwn(route, raw)).map(shapeRoute),
  advertised_routes: (raw.Routes ?? [])
    .filter((route) => route.Origin === "Advertisement")
    .map((route) => destinationOf(shapeRoute(route))),
  tags: fromPairs(raw.Tags),
});

const allTables = (api: Aws) => api.all("ec2", "DescribeRouteTables", { MaxResults: 100 }, (page) => page.RouteTables);
const readTable = async (api: Aws, id: string) =>
  (await api.find("ec2", "DescribeRouteTables", { RouteTableIds: [id] }))?.RouteTables?.[0];
const ownRoutes = (routes: Json | undefined) =>
  blocks(routes)
    .map(inline)
    .filter((route) => route.gateway_id !== "local");

export const routeTable = awsKind({
  type: "aws_route_table",
  aliases: ["aws_default_route_table"],
  service: "ec2",
  fields: [
    {
      name: "route",
      rule: "set",
      reshaped: true,
      asBlocks: blocks,
      itemKey: destinationOf,
      take: (routes) => (routes == null ? undefined : ownRoutes(routes)),
      // Provider 4 could name an instance, where AWS answers with its interface.
      when: (state) => blocks(state.route).every((route) => isBlank(route.instance_id)),
    },
  ],
  tagging: EC2_TAGGING,
  list: (api) =>
    api.pages("ec2", "DescribeRouteTables", { MaxResults: 100 }, (page) => page.RouteTables?.map(shapeTable)),
  get: (api, id) => readTable(api, id).then((raw) => raw && shapeTable(raw)),
  revert({ id: RouteTableId, delta }, { steps }) {
    const { extra, lacking } = delta("route");
    const among = (routes: Json[], route: Json) =>
      routes.some((other) => destinationOf(other) === destinationOf(route));
    for (const route of blocks(lacking)) {
      const [input, summary] = [{ RouteTableId, ...parameters(route) }, `Restore the route to ${destinationOf(route)}`];
      steps.push(
        among(extra, route)
          ? step("ec2", "ReplaceRoute", input, summary)
          : step("ec2", "CreateRoute", input, summary, ["RouteAlreadyExists"]),
      );
    }
    for (const route of blocks(extra).filter((one) => !among(lacking, one))) {
      const input = { RouteTableId, ...parameters(route, Object.entries(DESTINATIONS)) };
      steps.push(
        step("ec2", "DeleteRoute", input, `Remove the route to ${destinationOf(route)}`, ["InvalidRoute.NotFound"]),
      );
    }
  },
  inventory: true,
  foreign: (live, api) => live.main === true || (live.owner_id ?? api.account) !== api.account,
  adopt: { arguments: ["vpc_id"], blocks: ["route"], finish: (body) => ({ ...body, route: ownRoutes(body.route) }) },
  reads: ["DescribeRouteTables"],
  writes: ["CreateRoute", "ReplaceRoute", "DeleteRoute"],
  deletedBy: ["DeleteRouteTable"],
  notCompared: "route propagation",
});

export const route = awsKind({
  type: "aws_route",
  service: "ec2",
  identify: (own) => `${text(own.route_table_id)}_${destinationOf(routeOfResource(own))}`,
  // The interface is computed when the target is an instance.
  fields: Object.keys(TARGETS).map((name) => (name === "network_interface_id" ? { name } : { name, default: "" })),
  async get(api, id) {
    const [tableId = "", destination] = id.split("_");
    const find = (table?: RouteTable) =>
      table?.Routes?.map(shapeRoute).find((one) => destinationOf(one) === destination);
    const listed = await api.indexed("route tables", tableId, async () =>
      (await allTables(api)).map((raw) => [raw.RouteTableId!, raw]),
    );
    const found = find(listed) ?? find(await readTable(api, tableId));
    return (
      found && {
        ...found,
        route_table_id: tableId,
        destination_cidr_block: found.cidr_block,
        destination_ipv6_cidr_block: found.ipv6_cidr_block,
      }
    );
  },
  revert({ live, value, refuse }, { steps }) {
    const target = compact(Object.fromEntries(Object.keys(TARGETS).map((name) => [name, value(name)])));
    if (Object.keys(target).length !== 1)
      refuse("A route has exactly one target. Revert its old and new target together.");
    const input = { RouteTableId: live.route_table_id, ...parameters(live, Object.entries(DESTINATIONS)) };
    const to = target.gateway_id === "local" ? { LocalTarget: true } : parameters(target);
    steps.push(step("ec2", "ReplaceRoute", { ...input, ...to }, "Restore the route's target"));
  },
  reads: ["DescribeRouteTables"],
  writes: ["ReplaceRoute"],
  deletedBy: ["DeleteRoute"],
  eventMarks: (state) => [destinationOf(routeOfResource(state))],
});

const associations = (tables: RouteTable[]) =>
  tables
    .flatMap((table) => (table.Associations ?? []).map((raw) => ({ ...raw, RouteTableId: table.RouteTableId })))
    .filter((raw) => raw.AssociationState?.State !== "disassociated")
    .map((raw): Attributes => ({ id: raw.RouteTableAssociationId, route_table_id: raw.RouteTableId }));

export const routeTableAssociation = awsKind({
  type: "aws_route_table_association",
  service: "ec2",
  fields: [{ name: "route_table_id", fixed: "another table gives the association another id" }],
  list: (api) =>
    api.pages("ec2", "DescribeRouteTables", { MaxResults: 100 }, (page) => associations(page.RouteTables ?? [])),
  async get(api, id) {
    const Filters = [{ Name: "association.route-table-association-id", Values: [id] }];
    const tables = await api.all("ec2", "DescribeRouteTables", { Filters }, (page) => page.RouteTables);
    return associations(tables).find((association) => association.id === id);
  },
  reads: ["DescribeRouteTables"],
  deletedBy: ["DisassociateRouteTable", "ReplaceRouteTableAssociation"],
  eventMarks: (state) => [text(state.id)],
});
