/** The parts of AWS resources: what could be a resource of its own, and is drift when no stack declares it. */
import { parentOf, type ParentOf, type PartOf } from "../../part";
import type { Aws } from "../api";
import { autoscalingGroup } from "../kinds/autoscaling";
import { table } from "../kinds/dynamodb";
import { repository } from "../kinds/ecr";
import { role, user } from "../kinds/iam";
import { kmsKey, secret } from "../kinds/keys";
import { lambdaFunction } from "../kinds/lambda";
import { routeTable } from "../kinds/routes";
import { bucket } from "../kinds/s3";
import { securityGroup } from "../kinds/security-groups";
import { topic } from "../kinds/sns";
import { queue } from "../kinds/sqs";
import { vpcEndpoint } from "../kinds/vpc";
import { BUCKET } from "./bucket";
import * as builtIn from "./built-in";
import * as declare from "./declarations";
import { FUNCTION_CODE } from "./function-code";
import { accessKeys, attachments, groupMembers, inlinePolicies, userGroups } from "./iam";
import { networkAclEntries } from "./network-acl";
import * as remove from "./removal";
import { FUNCTION_PERMISSIONS, FUNCTION_URL, REPOSITORY_POLICY, SECRET_POLICY } from "./resource-policies";

const rules = (name: "ingress" | "egress"): PartOf<Aws> => ({
  name,
  owner: `aws_vpc_security_group_${name}_rule`,
  isBuiltIn: builtIn.isControllerOrDefaultRule(name),
  isUsuallyInline: true,
  ...declare.rules(name),
});

const aclEntries = (name: "ingress" | "egress"): PartOf<Aws> => ({
  ...networkAclEntries(name),
  owner: "aws_network_acl_rule",
  isBuiltIn: builtIn.isDefaultAclEntry,
  declare: [declare.aclEntries(name)],
  // The default ACL's resource removes every entry that it does not list.
  isInlineWhenAlone: (type) => type === "aws_default_network_acl",
});

const OF_ENDPOINT: [string, string] = ["vpc_endpoint_id", "id"];
const ofBucket = declare.whole(declare.OF_BUCKET);

export const AWS_PARENTS: ParentOf<Aws>[] = [
  parentOf(securityGroup, [rules("ingress"), rules("egress")]),
  parentOf(routeTable, [
    {
      name: "route",
      owner: "aws_route",
      declare: [declare.routes],
      isBuiltIn: builtIn.isAdvertisedRoute,
      isUsuallyInline: true,
      read: async (api, id) => {
        const { route = [], advertised_routes } = (await routeTable.get(api, id, {})) ?? {};
        return { route, advertised_routes };
      },
    },
  ]),
  parentOf({ cloud: "aws", type: "aws_network_acl", aliases: ["aws_default_network_acl"] }, [
    aclEntries("ingress"),
    aclEntries("egress"),
  ]),
  parentOf(vpcEndpoint, [
    {
      name: "policy",
      owner: "aws_vpc_endpoint_policy",
      declare: declare.document(OF_ENDPOINT),
      ...builtIn.ENDPOINT_POLICY,
    },
    {
      name: "route_table_ids",
      owner: "aws_vpc_endpoint_route_table_association",
      declare: [declare.association(OF_ENDPOINT, "route_table_id")],
    },
    {
      name: "subnet_ids",
      owner: "aws_vpc_endpoint_subnet_association",
      declare: [declare.association(OF_ENDPOINT, "subnet_id")],
      heldBy: ["subnet_configuration"],
    },
  ]),

  parentOf(role, [
    {
      name: "managed_policy_arns",
      owner: "aws_iam_role_policy_attachment",
      ...declare.attachments("role"),
      isUsuallyInline: true,
    },
    {
      name: "inline_policy",
      owner: "aws_iam_role_policy",
      ...declare.inlinePolicies("role"),
      removal: remove.inlinePolicies("Role"),
      isUsuallyInline: true,
    },
  ]),
  parentOf(user, [
    {
      ...attachments("User"),
      owner: "aws_iam_user_policy_attachment",
      ...declare.attachments("user"),
      removal: remove.attachments("User"),
    },
    {
      ...inlinePolicies("User"),
      owner: "aws_iam_user_policy",
      ...declare.inlinePolicies("user"),
      removal: remove.inlinePolicies("User"),
    },
    {
      ...userGroups,
      removal: remove.memberships("groups"),
      owner: "aws_iam_user_group_membership",
      ...declare.memberships("user"),
    },
    {
      ...accessKeys,
      owner: "aws_iam_access_key",
      declare:
        "AWS shows a key's secret only once, so Terraform could not hand it to anything. Declare a new aws_iam_access_key, move its users to that and delete this one, or ignore the finding",
      removal: remove.accessKeys,
    },
  ]),
  parentOf({ cloud: "aws", type: "aws_iam_group", global: true }, [
    {
      ...attachments("Group"),
      owner: "aws_iam_group_policy_attachment",
      ...declare.attachments("group"),
      removal: remove.attachments("Group"),
    },
    {
      ...inlinePolicies("Group"),
      owner: "aws_iam_group_policy",
      ...declare.inlinePolicies("group"),
      removal: remove.inlinePolicies("Group"),
    },
    {
      ...groupMembers,
      removal: remove.memberships("users"),
      owner: "aws_iam_user_group_membership",
      ...declare.memberships("group"),
    },
  ]),

  parentOf(bucket, [
    {
      ...BUCKET.policy,
      owner: "aws_s3_bucket_policy",
      declare: declare.document(declare.OF_BUCKET),
      removal: remove.bucketPolicy,
      isBuiltIn: builtIn.isLogDeliveryStatement,
    },
    {
      ...BUCKET.grant,
      owner: "aws_s3_bucket_acl",
      declare: ofBucket,
      removal: remove.grants,
      isBuiltIn: builtIn.isOwnerOrCannedGrant,
    },
    {
      ...BUCKET.lifecycle,
      owner: "aws_s3_bucket_lifecycle_configuration",
      declare: ofBucket,
      removal: remove.lifecycleRules,
    },
    { ...BUCKET.cors, owner: "aws_s3_bucket_cors_configuration", declare: ofBucket },
    { ...BUCKET.replication, owner: "aws_s3_bucket_replication_configuration", declare: ofBucket },
    { ...BUCKET.website, owner: "aws_s3_bucket_website_configuration", declare: ofBucket },
    {
      name: "versioning.enabled",
      owner: "aws_s3_bucket_versioning",
      declare: declare.versioning,
      default: false,
      isBuiltIn: builtIn.isForObjectLock,
      isUsuallyInline: true,
    },
  ]),
  parentOf(queue, [
    {
      name: "policy",
      owner: "aws_sqs_queue_policy",
      declare: declare.queueDocument("policy"),
      isUsuallyInline: true,
    },
    {
      name: "redrive_policy",
      owner: "aws_sqs_queue_redrive_policy",
      declare: declare.queueDocument("redrive_policy"),
      isUsuallyInline: true,
    },
  ]),
  parentOf(topic, [
    {
      name: "policy",
      owner: "aws_sns_topic_policy",
      declare: declare.document(["arn", "arn"]),
      isUsuallyInline: true,
      ...builtIn.TOPIC_POLICY,
    },
  ]),
  parentOf(kmsKey, [
    {
      name: "policy",
      owner: "aws_kms_key_policy",
      declare: declare.document(["key_id", "id"]),
      isUsuallyInline: true,
      ...builtIn.KEY_POLICY,
    },
  ]),
  parentOf(secret, [
    {
      ...SECRET_POLICY,
      owner: "aws_secretsmanager_secret_policy",
      declare: declare.document(["secret_arn", "arn"]),
      removal: remove.secretPolicy,
    },
  ]),
  parentOf(repository, [
    {
      ...REPOSITORY_POLICY,
      owner: "aws_ecr_repository_policy",
      declare: declare.document(["repository", "name"]),
      removal: remove.repositoryPolicy,
      isBuiltIn: builtIn.isLambdaPullStatement,
    },
  ]),
  parentOf(
    lambdaFunction,
    [
      {
        ...FUNCTION_PERMISSIONS,
        owner: "aws_lambda_permission",
        declare: [declare.functionPermissions],
        removal: remove.functionPermissions,
      },
      { ...FUNCTION_URL, owner: "aws_lambda_function_url", declare: declare.whole(["function_name", "function_name"]) },
    ],
    FUNCTION_CODE,
  ),

  parentOf(autoscalingGroup, [
    {
      name: "target_group_arns",
      owner: "aws_autoscaling_attachment",
      declare:
        "Terraform cannot import an aws_autoscaling_attachment. Declare one beside the others: applying it changes nothing in the cloud",
      isInlineWhenAlone: () => true,
      heldBy: ["traffic_source"],
      isUsuallyInline: true,
    },
  ]),
  parentOf(table, [
    {
      name: "global_secondary_index",
      owner: "aws_dynamodb_global_secondary_index",
      declare:
        "an index also needs the types of its keys. Declare it beside the table's other indexes, and import it as TABLE,INDEX",
      isInlineWhenAlone: () => true,
      isUsuallyInline: true,
    },
  ]),
];
