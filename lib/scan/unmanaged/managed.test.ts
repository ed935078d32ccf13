import { expect, test } from "vitest";
import { Managed } from "./managed";

const BUS = "arn:aws:events:eu-west-1:1:event-bus/orders";
const claim = (type: string, keys: Record<string, string>) => ({
  type,
  id: "x",
  field: "*",
  region: "eu-west-1",
  keys,
});
const managed = new Managed(
  [
    claim("aws_cloudwatch_event_target", { event_bus_name: BUS, rule: "late", target_id: "page" }),
    claim("aws_ecs_task_definition", { family: "web", revision: "3" }),
    claim("aws_default_network_acl", { arn: "arn:aws:ec2:eu-west-1:1:network-acl/acl-1" }),
    claim("aws_ec2_transit_gateway_vpc_attachment", { id: "tgw-attach-1" }),
  ],
  "1",
);

test("an identity matches a state's attributes, by name or by ARN, in its region alone", () => {
  const has = (region: string, target_id: string) =>
    managed.hasIdentity("aws_cloudwatch_event_target", region, { event_bus_name: "orders", rule: "late", target_id });
  expect([has("eu-west-1", "page"), has("eu-west-1", "mail"), has("us-east-1", "page")]).toEqual([true, false, false]);
});

test("a later revision of a managed family is managed", () => {
  const has = (family: string) =>
    managed.hasIdentity("aws_ecs_task_definition", "eu-west-1", { family, revision: 9 }, "revision");
  expect([has("web"), has("batch")]).toEqual([true, false]);
});

test("an ARN matches whatever type holds it, or the id that ends it", () => {
  expect(managed.hasArn("arn:aws:ec2:eu-west-1:1:network-acl/acl-1")).toBe(true);
  const mentions = (id: string) =>
    managed.mentions(`arn:aws:ec2:eu-west-1:1:transit-gateway-attachment/${id}`, "eu-west-1");
  expect([mentions("tgw-attach-1"), mentions("tgw-attach-2")]).toEqual([true, false]);
});
