/** The parts that AWS or a known controller makes. Nobody is expected to declare them. */
import type { Json, JsonObject } from "../../../base/json";
import { at, blocks, isTrue, strings, text, type Attributes } from "../../../drift/attributes";
import type { Part } from "../../../drift/field";
import { canonical } from "../../../drift/rules";
import { sameStatement } from "../../../drift/rules/policy";
import { destinationOf } from "../kinds/routes";
import { parseArn } from "../partition";
import { cannedGrants } from "./bucket";

type Test = NonNullable<Part["isBuiltIn"]>;
type DefaultPolicy = Required<Pick<Part, "isBuiltIn" | "initialStatements">>;

/** The descriptions of the AWS Load Balancer Controller, Kubernetes' own load balancers, and EKS. */
const CONTROLLER_RULE = /^(elbv2\.k8s\.aws\/targetGroupBinding=|kubernetes\.io\/rule\/nlb\/|Allows EFA traffic, )/;

const isEverywhere = (...ranges: (Json | undefined)[]): boolean =>
  ranges.flatMap(strings).some((range) => range === "0.0.0.0/0" || range === "::/0");

/** A VPC's default group begins by admitting itself and reaching everything. */
export function isControllerOrDefaultRule(direction: string): Test {
  return (item, group) => {
    const rule = item as JsonObject;
    if (CONTROLLER_RULE.test(text(rule.description))) return true;
    if (group.name !== "default" || rule.protocol !== "-1") return false;
    return direction === "ingress" ? isTrue(rule.self) : isEverywhere(rule.cidr_blocks, rule.ipv6_cidr_blocks);
  };
}

export const isAdvertisedRoute: Test = (route, table) =>
  strings(table.advertised_routes).includes(destinationOf(route));

export const isDefaultAclEntry: Test = (item, acl) => {
  const { rule_no, action, protocol, cidr_block, ipv6_cidr_block } = item as JsonObject;
  const allowsAll = action === "allow" && protocol === "-1" && isEverywhere(cidr_block, ipv6_cidr_block);
  return Boolean(acl.is_default ?? acl.default_network_acl_id) && allowsAll && (rule_no === 100 || rule_no === 101);
};

/** CloudFront grants itself this when it is told to write its logs to a bucket. */
const CLOUDFRONT_LOGS = "c4c1ede66af53448b93c283ce9448c4ba468c9432aa01d700d3878632f77d2d0";

export const isOwnerOrCannedGrant: Test = (item, bucket) => {
  const { id } = item as JsonObject;
  // A plan does not name the owner, who is then taken to be the first account with full control.
  const inControl = blocks(bucket.grant).find((one) => one.id && strings(one.permissions).includes("FULL_CONTROL"));
  if (id === CLOUDFRONT_LOGS || (id !== undefined && id === (bucket.acl_owner ?? inControl?.id))) return true;
  // Stores that imitate S3 give their owner no id.
  if (!id && !at(item, "uri")) return true;
  return cannedGrants(bucket.acl).some((grant) => canonical(grant) === canonical(item));
};

/** A bucket that is made with Object Lock has versioning from the start. */
export const isForObjectLock: Test = (_, bucket) =>
  isTrue(bucket.object_lock_enabled) || blocks(bucket.object_lock_configuration).length > 0;

const isOnlyFor = (statement: Json, service: string): boolean =>
  canonical(at(statement, "Principal") ?? null) === canonical({ Service: [service] });

/** Flow logs and other vended logs add these to their bucket's policy. */
export const isLogDeliveryStatement: Test = (statement) =>
  /^AWSLogDelivery/.test(text(at(statement, "Sid"))) && isOnlyFor(statement, "delivery.logs.amazonaws.com");

/** Lambda adds this when a function is made from one of the repository's images. */
export const isLambdaPullStatement: Test = (statement) =>
  at(statement, "Sid") === "LambdaECRImageRetrievalPolicy" && isOnlyFor(statement, "lambda.amazonaws.com");

const accountOf = ({ arn }: Attributes): string => parseArn(text(arn))?.account ?? "";
const TOPIC_ACTIONS = [
  ...["GetTopicAttributes", "SetTopicAttributes", "AddPermission", "RemovePermission", "DeleteTopic"],
  ...["Subscribe", "ListSubscriptionsByTopic", "Publish"],
];

function topicStatement(topic: Attributes, accountKey = "AWS:SourceOwner"): JsonObject {
  return {
    Sid: "__default_statement_ID",
    Effect: "Allow",
    Principal: { AWS: "*" },
    Action: TOPIC_ACTIONS.map((action) => `SNS:${action}`),
    Resource: text(topic.arn),
    Condition: { StringEquals: { [accountKey]: accountOf(topic) } },
  };
}

/** The default's actions and its condition's key have changed over the years. It admits only the topic's account. */
export const TOPIC_POLICY: DefaultPolicy = {
  initialStatements: (topic) => [topicStatement(topic)],
  isBuiltIn: (statement, topic) =>
    ["AWS:SourceOwner", "AWS:SourceAccount"].some((key) => {
      const initial = topicStatement(topic, key);
      return sameStatement({ ...(statement as JsonObject), Action: initial.Action! }, initial);
    }),
};

function defaultPolicy(statementOf: (parent: Attributes) => JsonObject): DefaultPolicy {
  return {
    initialStatements: (parent) => [statementOf(parent)],
    isBuiltIn: (statement, parent) => sameStatement({ ...(statement as JsonObject), Sid: "" }, statementOf(parent)),
  };
}

export const KEY_POLICY = defaultPolicy((key) => ({
  Effect: "Allow",
  Principal: { AWS: `arn:${text(key.arn).split(":")[1]}:iam::${accountOf(key)}:root` },
  Action: "kms:*",
  Resource: "*",
}));

export const ENDPOINT_POLICY = defaultPolicy(() => ({ Effect: "Allow", Principal: "*", Action: "*", Resource: "*" }));
