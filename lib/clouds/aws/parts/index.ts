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
import { FUNCTION_CODE } from "./function-code";
import { accessKeys, attachments, groupMembers, inlinePolicies, userGroups } from "./iam";
import { networkAclEntries } from "./network-acl";
import * as remove from "./removal";
import { FUNCTION_PERMISSIONS, FUNCTION_URL, REPOSITORY_POLICY, SECRET_POLICY } from "./resource-policies";

const rules = (name: string): PartOf<Aws> => ({
  name,
  owner: `aws_vpc_security_group_${name}_rule`,
  isBuiltIn: builtIn.isControllerOrDefaultRule(name),
  isUsuallyInline: true,
});

export const AWS_PARENTS: ParentOf<Aws>[] = [
  parentOf(securityGroup, [rules("ingress"), rules("egress")]),
  parentOf(routeTable, [
    {
      name: "route",
      owner: "aws_route",
      isBuiltIn: builtIn.isAdvertisedRoute,
      isUsuallyInline: true,
      read: async (api, id) => {
        const { route = [], advertised_routes } = (await routeTable.get(api, id, {})) ?? {};
        return { route, advertised_routes };
      },
    },
  ]),
  parentOf({ cloud: "aws", type: "aws_network_acl", aliases: ["aws_default_network_acl"] }, [
    { ...networkAclEntries("ingress"), owner: "aws_network_acl_rule", isBuiltIn: builtIn.isDefaultAclEntry },
    { ...networkAclEntries("egress"), owner: "aws_network_acl_rule", isBuiltIn: builtIn.isDefaultAclEntry },
  ]),
  parentOf(vpcEndpoint, [
    { name: "policy", owner: "aws_vpc_endpoint_policy", ...builtIn.ENDPOINT_POLICY },
    { name: "route_table_ids", owner: "aws_vpc_endpoint_route_table_association" },
    { name: "subnet_ids", owner: "aws_vpc_endpoint_subnet_association", heldBy: ["subnet_configuration"] },
  ]),

  parentOf(role, [
    { name: "managed_policy_arns", owner: "aws_iam_role_policy_attachment", isUsuallyInline: true },
    {
      name: "inline_policy",
      owner: "aws_iam_role_policy",
      removal: remove.inlinePolicies("Role"),
      isUsuallyInline: true,
    },
  ]),
  parentOf(user, [
    { ...attachments("User"), owner: "aws_iam_user_policy_attachment", removal: remove.attachments("User") },
    { ...inlinePolicies("User"), owner: "aws_iam_user_policy", removal: remove.inlinePolicies("User") },
    { ...userGroups, removal: remove.memberships("groups"), owner: "aws_iam_user_group_membership" },
    { ...accessKeys, owner: "aws_iam_access_key", removal: remove.accessKeys },
  ]),
  parentOf({ cloud: "aws", type: "aws_iam_group", global: true }, [
    { ...attachments("Group"), owner: "aws_iam_group_policy_attachment", removal: remove.attachments("Group") },
    { ...inlinePolicies("Group"), owner: "aws_iam_group_policy", removal: remove.inlinePolicies("Group") },
    { ...groupMembers, removal: remove.memberships("users"), owner: "aws_iam_user_group_membership" },
  ]),

  parentOf(bucket, [
    {
      ...BUCKET.policy,
      owner: "aws_s3_bucket_policy",
      removal: remove.bucketPolicy,
      isBuiltIn: builtIn.isLogDeliveryStatement,
    },
    { ...BUCKET.grant, owner: "aws_s3_bucket_acl", removal: remove.grants, isBuiltIn: builtIn.isOwnerOrCannedGrant },
    { ...BUCKET.lifecycle, owner: "aws_s3_bucket_lifecycle_configuration", removal: remove.lifecycleRules },
    { ...BUCKET.cors, owner: "aws_s3_bucket_cors_configuration" },
    { ...BUCKET.replication, owner: "aws_s3_bucket_replication_configuration" },
    { ...BUCKET.website, owner: "aws_s3_bucket_website_configuration" },
    {
      name: "versioning.enabled",
      owner: "aws_s3_bucket_versioning",
      default: false,
      isBuiltIn: builtIn.isForObjectLock,
      isUsuallyInline: true,
    },
  ]),
  parentOf(queue, [
    { name: "policy", owner: "aws_sqs_queue_policy", isUsuallyInline: true },
    { name: "redrive_policy", owner: "aws_sqs_queue_redrive_policy", isUsuallyInline: true },
  ]),
  parentOf(topic, [{ name: "policy", owner: "aws_sns_topic_policy", isUsuallyInline: true, ...builtIn.TOPIC_POLICY }]),
  parentOf(kmsKey, [{ name: "policy", owner: "aws_kms_key_policy", isUsuallyInline: true, ...builtIn.KEY_POLICY }]),
  parentOf(secret, [{ ...SECRET_POLICY, owner: "aws_secretsmanager_secret_policy", removal: remove.secretPolicy }]),
  parentOf(repository, [
    {
      ...REPOSITORY_POLICY,
      owner: "aws_ecr_repository_policy",
      removal: remove.repositoryPolicy,
      isBuiltIn: builtIn.isLambdaPullStatement,
    },
  ]),
  parentOf(
    lambdaFunction,
    [
      { ...FUNCTION_PERMISSIONS, owner: "aws_lambda_permission", removal: remove.functionPermissions },
      { ...FUNCTION_URL, owner: "aws_lambda_function_url" },
    ],
    FUNCTION_CODE,
  ),

  parentOf(autoscalingGroup, [
    {
      name: "target_group_arns",
      owner: "aws_autoscaling_attachment",
      heldBy: ["traffic_source"],
      isUsuallyInline: true,
    },
  ]),
  parentOf(table, [
    { name: "global_secondary_index", owner: "aws_dynamodb_global_secondary_index", isUsuallyInline: true },
  ]),
];
