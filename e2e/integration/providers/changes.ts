/** What a person might do in the console to each resource named `it`, and the fields that a scan then names. */
import type { Moto } from "../../support";
import { sdkCaller } from "../clouds/aws/changes";

/** `own` and `other(address)` are attributes from the state. */
type Make = (own: any, aws: ReturnType<typeof awsCaller>, other: (address: string) => any) => Promise<unknown>;

export interface Change {
  /** `missing` for one that is deleted. */
  fields: string[];
  make: Make;
  /** Only a replacement undoes it. */
  replaces?: true;
}

const TARGETS = {
  "cognito-idp": "AWSCognitoIdentityProviderService",
  events: "AWSEvents",
  glue: "AWSGlue",
  wafv2: "AWSWAF_20190729",
};

/** Suture has no SDK for most of these services. moto checks no signature, so a plain request does. */
export function awsCaller(moto: Moto) {
  async function send(service: string, method: string, path: string, body: string, headers: object): Promise<any> {
    const authorization = `AWS4-HMAC-SHA256 Credential=sandbox/20260101/us-east-1/${service}/aws4_request, Signature=0`;
    const reply = await fetch(moto.url + path, { method, body, headers: { authorization, ...headers } });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${service} ${method} ${path}: ${reply.status} ${text}`);
    return text.startsWith("{") ? JSON.parse(text) : text;
  }
  return {
    sdk: sdkCaller(moto.config()),
    json: (service: keyof typeof TARGETS, action: string, input: object) =>
      send(service, "POST", "/", JSON.stringify(input), {
        "content-type": "application/x-amz-json-1.1",
        "x-amz-target": `${TARGETS[service]}.${action}`,
      }),
    rest: (service: string, method: string, path: string, input: object) =>
      send(service, method, path, JSON.stringify(input), { "content-type": "application/json" }),
    query: (service: string, input: Record<string, string>) =>
      send(service, "POST", "/", String(new URLSearchParams(input)), {
        "content-type": "application/x-www-form-urlencoded",
      }),
  };
}

const change = (fields: string | string[], make: Make): Change => ({ fields: [fields].flat(), make });
const document = (statement: object) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "*", ...statement }] });
const OPEN = document({ Principal: "*", Resource: "*" });
const patch = (path: string, value: string) => ({ patchOperations: [{ op: "replace", path, value }] });
const ssh = {
  Protocol: "6",
  RuleAction: "allow",
  Egress: false,
  CidrBlock: "0.0.0.0/0",
  PortRange: { From: 22, To: 22 },
};

async function updateWaf(aws: Parameters<Make>[1], what: string, { id, name }: any, input: object) {
  const named = { Id: id, Name: name, Scope: "REGIONAL" };
  const { LockToken } = await aws.json("wafv2", `Get${what}`, named);
  return aws.json("wafv2", `Update${what}`, { ...named, LockToken, ...input });
}

export const CHANGES: Record<string, Change> = {
  "aws_iam_group.it": change("missing", ({ name }, { sdk }) => sdk("iam", "DeleteGroup", { GroupName: name })),
  "aws_iam_group_policy.it": change("policy", ({ group, name }, { sdk }) =>
    sdk("iam", "PutGroupPolicy", { GroupName: group, PolicyName: name, PolicyDocument: document({ Resource: "*" }) }),
  ),
  "aws_iam_group_membership.it": change("users", ({ group }, { sdk }) =>
    sdk("iam", "RemoveUserFromGroup", { GroupName: group, UserName: "second" }),
  ),
  "aws_iam_group_policy_attachment.it": change("missing", ({ group, policy_arn }, { sdk }) =>
    sdk("iam", "DetachGroupPolicy", { GroupName: group, PolicyArn: policy_arn }),
  ),
  "aws_iam_instance_profile.it": change("role", ({ name, role }, { sdk }) =>
    sdk("iam", "RemoveRoleFromInstanceProfile", { InstanceProfileName: name, RoleName: role }),
  ),
  "aws_iam_openid_connect_provider.it": change("thumbprint_list", ({ arn }, { sdk }) =>
    sdk("iam", "UpdateOpenIDConnectProviderThumbprint", {
      OpenIDConnectProviderArn: arn,
      ThumbprintList: ["a".repeat(40)],
    }),
  ),
  "aws_iam_account_password_policy.it": change(["minimum_password_length", "require_symbols"], (_, { sdk }) =>
    sdk("iam", "UpdateAccountPasswordPolicy", { MinimumPasswordLength: 6, AllowUsersToChangePassword: true }),
  ),
  "aws_kms_alias.it": change("target_key_id", ({ name }, { sdk }, other) =>
    sdk("kms", "UpdateAlias", { AliasName: name, TargetKeyId: other("aws_kms_key.keys[1]").key_id }),
  ),
  "aws_secretsmanager_secret_policy.it": change("policy", ({ secret_arn }, { sdk }) =>
    sdk("secretsmanager", "PutResourcePolicy", { SecretId: secret_arn, ResourcePolicy: OPEN }),
  ),
  "aws_cognito_user_pool.it": change("auto_verified_attributes", ({ id, tags_all }, { json }) =>
    json("cognito-idp", "UpdateUserPool", {
      UserPoolId: id,
      UserPoolTags: tags_all,
      DeletionProtection: "INACTIVE",
      AutoVerifiedAttributes: ["phone_number"],
    }),
  ),
  "aws_cognito_user_pool_client.it": change("callback_urls", ({ id, user_pool_id }, { json }) =>
    json("cognito-idp", "UpdateUserPoolClient", {
      UserPoolId: user_pool_id,
      ClientId: id,
      CallbackURLs: ["https://elsewhere.example.com"],
    }),
  ),
  "aws_cognito_user_group.it": change(["description", "precedence"], ({ name, user_pool_id }, { json }) =>
    json("cognito-idp", "UpdateGroup", {
      UserPoolId: user_pool_id,
      GroupName: name,
      Description: "All",
      Precedence: 5,
    }),
  ),
  "aws_wafv2_ip_set.it": change("addresses", (own, aws) =>
    updateWaf(aws, "IPSet", own, { Addresses: [...own.addresses, "203.0.113.0/24"] }),
  ),
  "aws_wafv2_web_acl.it": change(["default_action.allow", "default_action.block"], (own, aws) =>
    updateWaf(aws, "WebACL", own, {
      DefaultAction: { Allow: {} },
      VisibilityConfig: { CloudWatchMetricsEnabled: false, MetricName: "front", SampledRequestsEnabled: false },
    }),
  ),
  "aws_wafv2_regex_pattern_set.it": change("regular_expression", (own, aws) =>
    updateWaf(aws, "RegexPatternSet", own, {
      RegularExpressionList: [{ RegexString: "^/v7" }, { RegexString: "^/x" }],
    }),
  ),

  "aws_network_acl.it": change("ingress", ({ id }, { sdk }) =>
    sdk("ec2", "CreateNetworkAclEntry", { NetworkAclId: id, RuleNumber: 90, ...ssh }),
  ),
  "aws_network_acl_rule.it": {
    ...change("cidr_block", ({ network_acl_id }, { sdk }) =>
      sdk("ec2", "ReplaceNetworkAclEntry", { NetworkAclId: network_acl_id, RuleNumber: 100, ...ssh }),
    ),
    replaces: true,
  },
  "aws_vpc_dhcp_options.it": change("tags.stray", ({ id }, { sdk }) =>
    sdk("ec2", "CreateTags", { Resources: [id], Tags: [{ Key: "stray", Value: "yes" }] }),
  ),
  "aws_ec2_managed_prefix_list.it": change("entry", ({ id, name, version }, { sdk }) =>
    sdk("ec2", "ModifyManagedPrefixList", {
      PrefixListId: id,
      PrefixListName: name,
      CurrentVersion: version,
      AddEntries: [{ Cidr: "203.0.113.0/24", Description: "Home" }],
    }),
  ),
  "aws_launch_template.it": change(["instance_type", "metadata_options.http_tokens"], ({ id, user_data }, { sdk }) =>
    sdk("ec2", "CreateLaunchTemplateVersion", {
      LaunchTemplateId: id,
      LaunchTemplateData: {
        InstanceType: "m5.large",
        UserData: user_data,
        MetadataOptions: { HttpTokens: "optional" },
      },
    }),
  ),
  "aws_eks_cluster.it": change("enabled_cluster_log_types", ({ name }, { rest }) =>
    rest("eks", "POST", `/clusters/${name}/update-config`, {
      logging: { clusterLogging: [{ types: ["api"], enabled: true }] },
    }),
  ),
  "aws_eks_node_group.it": change("scaling_config.max_size", ({ cluster_name, node_group_name }, { rest }) =>
    rest("eks", "POST", `/clusters/${cluster_name}/node-groups/${node_group_name}/update-config`, {
      scalingConfig: { minSize: 1, desiredSize: 3, maxSize: 9 },
    }),
  ),
  "aws_ecr_repository_policy.it": change("policy", ({ repository }, { sdk }) =>
    sdk("ecr", "SetRepositoryPolicy", {
      repositoryName: repository,
      policyText: document({ Principal: "*", Action: "ecr:BatchGetImage" }),
    }),
  ),
  "aws_ecr_lifecycle_policy.it": {
    ...change("policy", ({ repository, policy }, { sdk }) =>
      sdk("ecr", "PutLifecyclePolicy", { repositoryName: repository, lifecyclePolicyText: policy.replace("30", "1") }),
    ),
    replaces: true,
  },
  "aws_route53_health_check.it": change("failure_threshold", ({ id }, { sdk }) =>
    sdk("route53", "UpdateHealthCheck", { HealthCheckId: id, FailureThreshold: 9 }),
  ),

  "aws_s3_bucket_cors_configuration.it": change("cors_rule.allowed_origins", ({ bucket }, { sdk }) =>
    sdk("s3", "PutBucketCors", {
      Bucket: bucket,
      CORSConfiguration: { CORSRules: [{ AllowedMethods: ["GET"], AllowedOrigins: ["*"] }] },
    }),
  ),
  "aws_s3_bucket_logging.it": change("target_prefix", ({ bucket, target_bucket }, { sdk }) =>
    sdk("s3", "PutBucketLogging", {
      Bucket: bucket,
      BucketLoggingStatus: { LoggingEnabled: { TargetBucket: target_bucket, TargetPrefix: "elsewhere/" } },
    }),
  ),
  "aws_s3_bucket_website_configuration.it": change("index_document.suffix", ({ bucket }, { sdk }) =>
    sdk("s3", "PutBucketWebsite", { Bucket: bucket, WebsiteConfiguration: { IndexDocument: { Suffix: "home.html" } } }),
  ),
  "aws_s3_bucket_ownership_controls.it": change("rule.object_ownership", ({ bucket }, { sdk }) =>
    sdk("s3", "PutBucketOwnershipControls", {
      Bucket: bucket,
      OwnershipControls: { Rules: [{ ObjectOwnership: "ObjectWriter" }] },
    }),
  ),
  "aws_s3_bucket_accelerate_configuration.it": change("status", ({ bucket }, { sdk }) =>
    sdk("s3", "PutBucketAccelerateConfiguration", { Bucket: bucket, AccelerateConfiguration: { Status: "Suspended" } }),
  ),
  "aws_glue_catalog_database.it": change("description", ({ name }, { json }) =>
    json("glue", "UpdateDatabase", { Name: name, DatabaseInput: { Name: name, Description: "Edited" } }),
  ),
  "aws_glue_catalog_table.it": change("parameters.classification", async ({ name, database_name }, { json }) => {
    const { Table } = await json("glue", "GetTable", { DatabaseName: database_name, Name: name });
    const Parameters = { ...Table.Parameters, classification: "json" };
    const TableInput = { Name: name, StorageDescriptor: Table.StorageDescriptor, Parameters };
    return json("glue", "UpdateTable", { DatabaseName: database_name, TableInput });
  }),
  "aws_glue_workflow.it": change("description", ({ name }, { json }) =>
    json("glue", "UpdateWorkflow", { Name: name, Description: "Edited" }),
  ),
  "aws_backup_vault.it": change("missing", ({ name }, { rest }) =>
    rest("backup", "DELETE", `/backup-vaults/${name}`, {}),
  ),
  "aws_ssm_maintenance_window.it": change("missing", ({ id }, { sdk }) =>
    sdk("ssm", "DeleteMaintenanceWindow", { WindowId: id }),
  ),
  "aws_resourcegroups_group.it": change("description", ({ name }, { rest }) =>
    rest("resource-groups", "POST", "/update-group", { GroupName: name, Description: "Edited" }),
  ),

  "aws_sns_topic_policy.it": change("policy", ({ arn }, { sdk }) =>
    sdk("sns", "SetTopicAttributes", { TopicArn: arn, AttributeName: "Policy", AttributeValue: OPEN }),
  ),
  "aws_cloudwatch_event_bus.it": change("tags.team", ({ arn }, { json }) =>
    json("events", "TagResource", {
      ResourceARN: arn,
      Tags: [
        { Key: "team", Value: "ops" },
        { Key: "reviewed", Value: "today" },
      ],
    }),
  ),
  "aws_cloudwatch_event_rule.it": change("state", ({ name }, { json }) =>
    json("events", "DisableRule", { Name: name }),
  ),
  "aws_cloudwatch_event_target.it": change("input", ({ rule, target_id, arn }, { json }) =>
    json("events", "PutTargets", {
      Rule: rule,
      Targets: [{ Id: target_id, Arn: arn, Input: '{"key":"planted-live"}' }],
    }),
  ),
  "aws_cloudwatch_event_archive.it": change("retention_days", ({ name }, { json }) =>
    json("events", "UpdateArchive", { ArchiveName: name, RetentionDays: 1 }),
  ),
  "aws_cloudwatch_log_resource_policy.it": change("policy_document", ({ policy_name }, { sdk }) =>
    sdk("logs", "PutResourcePolicy", { policyName: policy_name, policyDocument: OPEN }),
  ),
  "aws_scheduler_schedule.it": change("schedule_expression", ({ name, target: [target] }, { rest }) =>
    rest("scheduler", "PUT", `/schedules/${name}`, {
      ScheduleExpression: "rate(1 minute)",
      ScheduleExpressionTimezone: "UTC",
      State: "ENABLED",
      FlexibleTimeWindow: { Mode: "OFF" },
      Target: { Arn: target.arn, RoleArn: target.role_arn },
    }),
  ),
  "aws_ses_template.it": change("subject", ({ name, text, html }, { query }) =>
    query("ses", {
      Action: "UpdateTemplate",
      "Template.TemplateName": name,
      "Template.SubjectPart": "Edited",
      "Template.TextPart": text,
      "Template.HtmlPart": html,
    }),
  ),
  "aws_api_gateway_rest_api.it": change("description", ({ id }, { rest }) =>
    rest("apigateway", "PATCH", `/restapis/${id}`, patch("/description", "Edited")),
  ),
  "aws_api_gateway_request_validator.it": change("name", ({ id, rest_api_id }, { rest }) =>
    rest("apigateway", "PATCH", `/restapis/${rest_api_id}/requestvalidators/${id}`, patch("/name", "edited")),
  ),
  "aws_api_gateway_api_key.it": change("enabled", ({ id }, { rest }) =>
    rest("apigateway", "PATCH", `/apikeys/${id}`, patch("/enabled", "false")),
  ),
  "aws_api_gateway_usage_plan.it": change("description", ({ id }, { rest }) =>
    rest("apigateway", "PATCH", `/usageplans/${id}`, patch("/description", "Edited")),
  ),
  "aws_apigatewayv2_api.it": change("cors_configuration.allow_origins", ({ id }, { rest }) =>
    rest("apigateway", "PATCH", `/v2/apis/${id}`, { corsConfiguration: { allowOrigins: ["*"] } }),
  ),
  "aws_apigatewayv2_integration.it": change("integration_uri", ({ id, api_id }, { rest }) =>
    rest("apigateway", "PATCH", `/v2/apis/${api_id}/integrations/${id}`, { integrationUri: "https://x.example.com" }),
  ),
  "aws_apigatewayv2_route.it": change("authorization_type", ({ id, api_id }, { rest }) =>
    rest("apigateway", "PATCH", `/v2/apis/${api_id}/routes/${id}`, { authorizationType: "NONE" }),
  ),
};
