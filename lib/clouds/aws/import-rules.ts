/** The parts that are adopted with an AWS resource, and what AWS chooses by itself. */
import { isBlank } from "../../base/json";
import { at, blocks, lastSegment, strings, text, type Attributes } from "../../drift/attributes";
import type { ImportedPart, ImportRuleOf } from "../import-rule";
import type { Aws } from "./api";
import { destinationOf } from "./kinds/routes";
import { accessKeys, attachments, inlinePolicies, userGroups } from "./parts/iam";
import { FUNCTION_PERMISSIONS, FUNCTION_URL } from "./parts/resource-policies";
import type { PartReader } from "./parts/types";

type Rule = ImportRuleOf<Aws>;
type Test = (live: Attributes) => boolean;

const always =
  (...names: string[]): Rule["omit"] =>
  () =>
    names;
const hasAny =
  (...paths: string[]): Test =>
  (live) =>
    paths.some((path) => !isBlank(at(live, path)) && at(live, path) !== false);

const reading =
  (...readers: PartReader[]): Rule["read"] =>
  async (api, id) =>
    Object.assign({}, ...(await Promise.all(readers.map(({ read }) => read!(api, id, {}))))) as Attributes;

/** A parent has at most one of each, which is imported by the parent's own id. */
function singles(prefix: string, parent: ImportedPart["parent"], tests: Record<string, Test>) {
  return (live: Attributes): ImportedPart[] =>
    Object.entries(tests).map(([name, isSet]) => ({
      type: `${prefix}_${name}`,
      id: text(live[parent[1]]),
      parent,
      isSet,
    }));
}

function policiesOf(holder: "role" | "user" | "group", live: Attributes): ImportedPart[] {
  const [name, parent] = [text(live.name), [holder, "name"] as ImportedPart["parent"]];
  const inline = blocks(live.inline_policy).flatMap((policy) => strings(policy.name));
  return [
    ...strings(live.managed_policy_arns).map((arn) => {
      return { type: `aws_iam_${holder}_policy_attachment`, id: `${name}/${arn}`, parent, label: lastSegment(arn) };
    }),
    ...inline.map((label) => ({ type: `aws_iam_${holder}_policy`, id: `${name}:${label}`, parent, label })),
  ];
}

const ENCRYPTION = "rule.apply_server_side_encryption_by_default";

const bucket: Rule = {
  // The provider still reads these with the bucket, and wants them written as resources of their own.
  omit: always(
    ...["cors_rule", "grant", "lifecycle_rule", "logging", "object_lock_configuration", "replication_configuration"],
    ...["server_side_encryption_configuration", "versioning", "website"],
  ),
  defaults: { bucket_namespace: "global" },
  parts: singles("aws_s3_bucket", ["bucket", "id"], {
    versioning: (live) => /^(Enabled|Suspended)$/.test(text(at(live, "versioning_configuration.status"))),
    policy: hasAny("policy"),
    public_access_block: () => true,
    ownership_controls: hasAny("rule"),
    // Every bucket has S3's own keys unless someone chose others.
    server_side_encryption_configuration: (live) =>
      hasAny("rule.bucket_key_enabled")(live) || text(at(live, `${ENCRYPTION}.sse_algorithm`)).includes("kms"),
    acl: (live) =>
      blocks(at(live, "access_control_policy.grant")).some(
        (grant) => at(grant, "grantee.id") !== at(live, "access_control_policy.owner.id"),
      ),
    lifecycle_configuration: hasAny("rule"),
    cors_configuration: hasAny("cors_rule"),
    website_configuration: hasAny("index_document", "redirect_all_requests_to"),
    logging: hasAny("target_bucket"),
    notification: hasAny("queue", "topic", "lambda_function", "eventbridge"),
    replication_configuration: hasAny("rule"),
    object_lock_configuration: hasAny("rule"),
    accelerate_configuration: (live) => live.status === "Enabled",
    request_payment_configuration: (live) => live.payer === "Requester",
  }),
  apart: [
    "aws_s3_bucket_inventory",
    "aws_s3_bucket_metric",
    "aws_s3_bucket_analytics_configuration",
    "aws_s3_bucket_intelligent_tiering_configuration",
  ],
};

const securityGroup: Rule = {
  omit: always("ingress", "egress"),
  async read(api, id) {
    const Filters = [{ Name: "group-id", Values: [id] }];
    const all = await api.all("ec2", "DescribeSecurityGroupRules", { Filters }, (page) => page.SecurityGroupRules);
    const rules = all.filter(({ GroupId }) => GroupId === id);
    return {
      rules: rules.map(({ SecurityGroupRuleId, IsEgress, IpProtocol, FromPort }) => ({
        id: SecurityGroupRuleId!,
        direction: IsEgress ? "egress" : "ingress",
        label: IpProtocol === "-1" ? "all" : `${IpProtocol} ${FromPort ?? ""}`,
      })),
    };
  },
  parts: ({ rules }) =>
    blocks(rules).map(({ id, direction, label }) => ({
      type: `aws_vpc_security_group_${text(direction)}_rule`,
      id: text(id),
      parent: ["security_group_id", "id"],
      label: text(label),
    })),
};

const lambdaFunction: Rule = {
  omit: always("source_code_hash", "code_sha256"),
  defaults: { architectures: ["x86_64"], "ephemeral_storage.size": 512, tracing_config: [{ mode: "PassThrough" }] },
  standIns: (live) => (live.package_type === "Image" ? [] : ["filename"]),
  read: reading(FUNCTION_PERMISSIONS, FUNCTION_URL),
  parts(live) {
    const [name, parent] = [text(live.function_name), ["function_name", "function_name"] as ImportedPart["parent"]];
    return [
      ...blocks(live.permissions).map(({ Sid }) => {
        return { type: "aws_lambda_permission", id: `${name}/${text(Sid)}`, parent, label: text(Sid) };
      }),
      ...blocks(live.function_url).map(() => ({ type: "aws_lambda_function_url", id: name, parent })),
    ];
  },
  apart: ["aws_lambda_alias", "aws_lambda_event_source_mapping"],
};

const database: Rule = {
  remark: () =>
    "An import sets skip_final_snapshot to true. Set it to false and name a final_snapshot_identifier, or a destroy keeps no backup.",
};

export const AWS_IMPORT_RULES: Record<string, Rule> = {
  aws_s3_bucket: bucket,
  aws_security_group: securityGroup,
  aws_lambda_function: lambdaFunction,
  aws_db_instance: database,
  aws_rds_cluster: database,
  aws_iam_role: { omit: always("inline_policy"), parts: (live) => policiesOf("role", live) },
  aws_iam_group: {
    read: reading(attachments("Group"), inlinePolicies("Group")),
    parts: (live) => policiesOf("group", live),
    remark: () => "Its members are not adopted with it: a membership is adopted with its user.",
  },
  aws_iam_user: {
    read: reading(attachments("User"), inlinePolicies("User"), userGroups, accessKeys),
    parts: (live) => [
      ...policiesOf("user", live),
      ...strings(live.groups).map((label): ImportedPart => {
        return {
          type: "aws_iam_user_group_membership",
          id: `${text(live.name)}/${label}`,
          parent: ["user", "name"],
          label,
        };
      }),
    ],
    remark: ({ access_keys }) =>
      isBlank(access_keys) ? undefined : "Its access keys are not adopted, because AWS shows a key's secret only once.",
  },
  aws_route_table: {
    omit: always("route"),
    parts: ({ id, route }) =>
      blocks(route).map((one) => {
        const label = destinationOf(one);
        return { type: "aws_route", id: `${text(id)}_${label}`, parent: ["route_table_id", "id"], label };
      }),
    apart: ["aws_route_table_association"],
  },
  aws_ecr_repository: {
    defaults: { "encryption_configuration.encryption_type": "AES256" },
    parts: singles("aws_ecr", ["repository", "name"], {
      repository_policy: hasAny("policy"),
      lifecycle_policy: hasAny("policy"),
    }),
  },
  aws_sqs_queue: { defaults: { kms_data_key_reuse_period_seconds: 300, sqs_managed_sse_enabled: true } },
  aws_sns_topic: { apart: ["aws_sns_topic_subscription"] },
  aws_kms_key: { apart: ["aws_kms_alias", "aws_kms_grant"] },
  aws_secretsmanager_secret: { apart: ["aws_secretsmanager_secret_version", "aws_secretsmanager_secret_rotation"] },
  aws_ssm_parameter: {
    omit: always("arn", "insecure_value"),
    defaults: { data_type: "text", tier: "Standard", key_id: "alias/aws/ssm" },
    standIns: () => ["value"],
  },
  aws_cloudwatch_log_group: { defaults: { log_group_class: "STANDARD" } },
  aws_cloudwatch_event_rule: { apart: ["aws_cloudwatch_event_target"] },
  aws_route53_zone: { apart: ["aws_route53_record"] },
  aws_lb: { omit: always("subnet_mapping"), apart: ["aws_lb_listener", "aws_lb_listener_rule"] },
  aws_subnet: { defaults: { private_dns_hostname_type_on_launch: "ip-name" } },
  aws_instance: {
    omit: always(
      ...["private_ip", "security_groups", "cpu_options", "primary_network_interface", "network_interface"],
      ...["private_dns_name_options", "ebs_block_device", "ipv6_addresses"],
    ),
    defaults: {
      tenancy: "default",
      instance_initiated_shutdown_behavior: "stop",
      "maintenance_options.auto_recovery": "default",
      "capacity_reservation_specification.capacity_reservation_preference": "open",
    },
  },
};
