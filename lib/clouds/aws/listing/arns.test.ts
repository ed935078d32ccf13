import { expect, test } from "vitest";
import { resourceAt } from "./arns";

const at = (service: string, resource: string) => resourceAt(`arn:aws:${service}:eu-west-1:111111111111:${resource}`);

test.each([
  ["eks", "nodegroup/shop/workers/1a2b", "aws_eks_node_group", "shop:workers"],
  ["events", "rule/orders/late", "aws_cloudwatch_event_rule", "orders/late"],
  ["elasticache", "replicationgroup:sessions", "aws_elasticache_replication_group", "sessions"],
  ["wafv2", "regional/webacl/edge/1a2b", "aws_wafv2_web_acl", "1a2b/edge/REGIONAL"],
  ["states", "stateMachine:pay", "aws_sfn_state_machine", "arn:aws:states:eu-west-1:111111111111:stateMachine:pay"],
  ["mq", "broker:jobs:b-1", "aws.mq.broker", undefined],
])("%s %s is a %s", (service, resource, type, importId) => {
  const found = at(service, resource);
  expect([found?.type, found?.importId]).toEqual([type, importId]);
});

test.each([
  ["ec2", "network-interface/eni-1"],
  ["ec2", "instance/i-1"],
  ["ecs", "task/shop/1a2b"],
  ["elasticloadbalancing", "loadbalancer/app/web/1a2b"],
  ["rds", "cluster-snapshot:nightly"],
])("%s %s is a by-product, or is listed another way", (service, resource) => {
  expect(at(service, resource)).toBeUndefined();
});
