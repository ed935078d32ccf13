/** What the provider's schema does not say about the types that it lists. A type that takes tags needs no row. */
import { isBlank, type JsonObject } from "../../../base/json";
import { at, blocks, isTrue, text, type Attributes } from "../../../drift/attributes";
import type { ChildType, ListingParent, TypeRules } from "../../listing";

type Under = ChildType["underManaged"];
type Config = string | NonNullable<ChildType["config"]>;

/** `config` is the argument that takes the parent's id, or makes the whole block. */
function under(parent: string, config: Config, underManaged: Under, more: TypeRules = {}): TypeRules {
  const block = typeof config === "string" ? ({ id }: ListingParent) => ({ [config]: id }) : config;
  return { ...more, child: { parent, config: block, underManaged } };
}

function naming(parent: string, parentIn: string, underManaged: Under, more: TypeRules = {}): TypeRules {
  return { ...more, child: { parent, parentIn, underManaged } };
}

function ofBucket(underManaged: Under, isBuiltIn?: TypeRules["isBuiltIn"]): TypeRules {
  return naming("aws_s3_bucket", "bucket", underManaged, { isBuiltIn });
}

const sameIdentity = ({ identity }: ListingParent): JsonObject => identity;
const ofApiResource = ({ identity }: ListingParent): JsonObject => ({ ...identity, resource_id: identity.id! });
const ofGroup = ({ id }: ListingParent): JsonObject => ({ filter: [{ name: "group-id", values: [id] }] });

const PUBLIC_ACCESS_BLOCKS = [
  "block_public_acls",
  "block_public_policy",
  "ignore_public_acls",
  "restrict_public_buckets",
];
const SCALED_SERVICES =
  "appstream cassandra comprehend custom-resource dynamodb ec2 ecs elasticache elasticmapreduce kafka lambda neptune rds sagemaker";
const RUNS: TypeRules = { skip: "They are records of past jobs." };

/** The provider does not show a rule's `ManagedBy`, so services' rules are known by name. */
const SERVICE_RULES =
  /^(.*\/)?(DO-NOT-DELETE|StepFunctionsGetEvents|SSMOpsItems|Schemas-events-|Events-Archive-|AWSControlTower|AwsBackup|Karpenter|.*ManagedRule)/;

function isDefaultTopicPolicy({ policy }: Attributes): boolean {
  const sids = text(policy).match(/"Sid":\s*"[^"]*"/g) ?? [];
  return text(policy).match(/"Effect"/g)?.length === 1 && sids.some((sid) => sid.includes("__default_statement_ID"));
}

export const TYPE_RULES: Record<string, TypeRules> = {
  aws_api_gateway_resource: under("aws_api_gateway_rest_api", "rest_api_id", "skipped", {
    isBuiltIn: ({ path }) => path === "/",
  }),
  aws_api_gateway_method: under("aws_api_gateway_resource", ofApiResource, "skipped"),
  aws_api_gateway_integration: under("aws_api_gateway_resource", ofApiResource, "skipped"),
  aws_api_gateway_method_response: under("aws_api_gateway_method", sameIdentity, "skipped"),
  aws_api_gateway_integration_response: under("aws_api_gateway_integration", sameIdentity, "skipped"),
  aws_apigatewayv2_route: under("aws_apigatewayv2_api", "api_id", "skipped"),
  aws_appautoscaling_policy: { configs: SCALED_SERVICES.split(" ").map((name) => ({ service_namespace: name })) },
  aws_appflow_connector_profile: { isStandalone: true },
  aws_arczonalshift_zonal_autoshift_configuration: {
    isStandalone: true,
    isBuiltIn: (live) => live.zonal_autoshift_status !== "ENABLED",
  },
  aws_athena_workgroup: { builtInNames: /^primary$/ },
  aws_backup_plan: { isBuiltIn: ({ name }) => text(name).startsWith("aws/") },
  aws_backup_vault: { builtInNames: /^aws\// },
  aws_batch_job_definition: { revision: "arn" },
  aws_cloudfront_key_value_store: { isStandalone: true },
  aws_cloudwatch_event_rule: {
    builtInNames: SERVICE_RULES,
    limit: "Rules of other event buses than the default one are found only by their tags.",
  },
  aws_cloudwatch_event_target: under(
    "aws_cloudwatch_event_rule",
    ({ id }) => {
      const slash = id.lastIndexOf("/");
      return { event_bus_name: slash < 0 ? "default" : id.slice(0, slash), rule: id.slice(slash + 1) };
    },
    "unmanaged",
  ),
  aws_cloudwatch_log_metric_filter: under("aws_cloudwatch_log_group", "log_group_name", "unmanaged"),
  aws_cloudwatch_log_subscription_filter: under("aws_cloudwatch_log_group", "log_group_name", "unmanaged"),
  aws_config_config_rule: { builtInNames: /^(securityhub-|OrgConfigRule-|FMManaged)|-conformance-pack-/ },
  aws_config_remediation_configuration: under(
    "aws_config_config_rule",
    ({ id }) => ({ config_rule_names: [id] }),
    "unmanaged",
  ),
  aws_db_subnet_group: { builtInNames: /^default-vpc-/ },
  aws_dynamodb_global_secondary_index: under("aws_dynamodb_table", "table_name", "covered"),
  aws_ecr_repository_policy: naming("aws_ecr_repository", "repository", "covered"),
  aws_ecs_cluster: { builtInNames: /_Batch_[\da-f-]{36}$|^AWSBatch-/ },
  aws_ecs_task_definition: { revision: "revision" },
  // A replication group makes its members.
  aws_elasticache_cluster: { isBuiltIn: (live) => !isBlank(live.replication_group_id) },
  aws_glue_catalog: { builtInNames: /^(\d{12}|s3tablescatalog)$/ },
  aws_iam_access_key: naming("aws_iam_user", "user", "covered"),
  aws_iam_group_policy_attachment: { skip: "They belong to IAM groups, which the provider cannot list." },
  aws_iam_role_policy: under("aws_iam_role", "role_name", "covered"),
  aws_iam_role_policy_attachment: naming("aws_iam_role", "role", "covered"),
  aws_iam_user_policy_attachment: naming("aws_iam_user", "user", "covered"),
  aws_kms_alias: { isStandalone: true, builtInNames: /^alias\/aws\// },
  aws_lambda_layer_version: { isStandalone: true, revision: "version" },
  aws_lambda_permission: under("aws_lambda_function", "function_name", "covered"),
  aws_lb_listener: under("aws_lb", "load_balancer_arn", "unmanaged"),
  aws_lb_listener_rule: under("aws_lb_listener", "listener_arn", "unmanaged", {
    isBuiltIn: ({ priority }) => Number(priority) === 99999,
  }),
  aws_lb_target_group_attachment: under("aws_lb_target_group", "target_group_arn", "skipped"),
  aws_msk_topic: under("aws_msk_cluster", "cluster_arn", "skipped", { builtInNames: /\/__/ }),
  aws_organizations_aws_service_access: { skip: "They are settings of the organisation." },
  aws_route: under("aws_route_table", "route_table_id", "covered", {
    isBuiltIn: (live) => live.gateway_id === "local" || live.origin === "EnableVgwRoutePropagation",
  }),
  aws_route53_record: under("aws_route53_zone", "zone_id", "covered", {
    isBuiltIn: ({ type, records }) => type === "SOA" || (type === "NS" && /awsdns/.test(JSON.stringify(records))),
  }),
  aws_route53_resolver_rule: {
    builtInNames: /^rslvr-autodefined-/,
    isBuiltIn: (live, account) => (live.owner_id ?? account) !== account,
  },
  aws_route53_resolver_rule_association: { isStandalone: true, builtInNames: /^rslvr-autodefined-/ },
  aws_route53_vpc_association_authorization: under("aws_route53_zone", "zone_id", "skipped"),
  aws_route53_zone_association: under("aws_vpc", "vpc_id", "skipped"),
  aws_route_table_association: under("aws_route_table", "route_table_id", "skipped"),
  aws_s3_bucket_acl: ofBucket("covered", (live) => blocks(at(live, "access_control_policy.grant")).length <= 1),
  aws_s3_bucket_lifecycle_configuration: ofBucket("covered"),
  aws_s3_bucket_logging: ofBucket("skipped"),
  aws_s3_bucket_ownership_controls: ofBucket(
    "skipped",
    (live) => at(live, "rule.object_ownership") === "BucketOwnerEnforced",
  ),
  aws_s3_bucket_policy: ofBucket("covered"),
  aws_s3_bucket_public_access_block: ofBucket("skipped", (live) =>
    PUBLIC_ACCESS_BLOCKS.every((name) => isTrue(live[name])),
  ),
  aws_s3_bucket_server_side_encryption_configuration: ofBucket(
    "skipped",
    (live) => (at(live, "rule.apply_server_side_encryption_by_default.sse_algorithm") ?? "AES256") === "AES256",
  ),
  aws_s3_bucket_versioning: ofBucket("covered", (live) => at(live, "versioning_configuration.status") === "Disabled"),
  // Stores that imitate S3 answer with their ordinary buckets.
  aws_s3_directory_bucket: { builtInNames: /(?<!--x-s3)$/ },
  aws_s3_object: { skip: "They are data, which Suture does not read." },
  aws_s3files_access_point: under("aws_s3files_file_system", "file_system_id", "unmanaged"),
  aws_s3files_file_system_policy: under("aws_s3files_file_system", "file_system_id", "unmanaged"),
  aws_s3files_mount_target: under("aws_s3files_file_system", "file_system_id", "unmanaged"),
  aws_s3files_synchronization_configuration: under("aws_s3files_file_system", "file_system_id", "skipped"),
  aws_sagemaker_hyper_parameter_tuning_job: RUNS,
  aws_sagemaker_training_job: RUNS,
  aws_secretsmanager_secret_version: { skip: "They are data, which Suture does not read." },
  aws_securityhub_insight: { isStandalone: true },
  aws_sns_topic_policy: naming("aws_sns_topic", "arn", "covered", { isBuiltIn: isDefaultTopicPolicy }),
  aws_sns_topic_subscription: under("aws_sns_topic", "topic_arn", "unmanaged", {
    builtInNames: /^(PendingConfirmation|Deleted)$/,
    isBuiltIn: (live, account) => (live.owner_id || account) !== account || text(live.endpoint).includes(".chatbot."),
  }),
  aws_sqs_queue_policy: {
    child: {
      parent: "aws_sqs_queue",
      parentIn: "queue_url",
      parentId: (url) => url.split("/").at(-1)!,
      underManaged: "covered",
    },
  },
  aws_ssm_association: {
    isBuiltIn: (live) => /^(AWS-?QuickSetup|Inspector|SystemAssociation|GuardDuty)/.test(text(live.association_name)),
  },
  aws_ssm_document: { builtInNames: /^(AWS|Amazon|SSM-SessionManagerRunShell$)/ },
  aws_ssm_patch_group: { isStandalone: true },
  aws_volume_attachment: under("aws_instance", "instance_id", "skipped", { builtInNames: /^\/dev\/(xvda|sda1)\// }),
  aws_vpc_endpoint_route_table_association: naming("aws_vpc_endpoint", "vpc_endpoint_id", "covered"),
  aws_vpc_security_group_egress_rule: under("aws_security_group", ofGroup, "covered"),
  aws_vpc_security_group_ingress_rule: under("aws_security_group", ofGroup, "covered"),
  aws_wafv2_web_acl_rule: under("aws_wafv2_web_acl", "web_acl_arn", "skipped"),
  aws_workmail_domain: under("aws_workmail_organization", "organization_id", "skipped"),
  aws_workmail_group: under("aws_workmail_organization", "organization_id", "skipped"),
  aws_workmail_user: under("aws_workmail_organization", "organization_id", "skipped"),
};
