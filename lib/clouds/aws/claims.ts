/** Resources that own a part of another, whether or not Suture can read them. */
import type { Json } from "../../base/json";
import { at, blocks, isTrue, lastSegment, strings, text, type Attributes } from "../../drift/attributes";
import type { Claim } from "../../drift/field";
import { recordId } from "./kinds/route53";
import { routeOfResource } from "./kinds/routes";
import { permissionsOfRule } from "./kinds/security-group-rules";
import { cannedGrants } from "./parts/bucket";

type Claimer = (attributes: Attributes) => Claim[];

const claim = (type: string, id: Json | undefined, field: string, items?: Json[]): Claim => ({
  type,
  id: text(id),
  field,
  items,
});
const whole =
  (type: string, by: string, field: string): Claimer =>
  (own) => [claim(type, own[by], field)];
const item =
  (type: string, by: string, field: string, from: string): Claimer =>
  (own) => [claim(type, own[by], field, [text(own[from])])];
const queue =
  (field: string): Claimer =>
  (own) => [claim("aws_sqs_queue", lastSegment(own.queue_url), field)];
const rule =
  (direction?: string): Claimer =>
  (own) => [claim("aws_security_group", own.security_group_id, direction ?? text(own.type), permissionsOfRule(own))];

const exclusive =
  (claimer: Claimer): Claimer =>
  (own) =>
    claimer(own).map((one) => ({ ...one, isExclusive: true }));

function policiesOf(holder: string): Record<string, Claimer> {
  const type = `aws_iam_${holder}`;
  const listed = (field: string, from: string): Claimer =>
    exclusive((own) => [claim(type, own[`${holder}_name`], field, strings(own[from]))]);
  return {
    [`${type}_policy`]: item(type, holder, "inline_policy", "name"),
    [`${type}_policy_attachment`]: item(type, holder, "managed_policy_arns", "policy_arn"),
    [`${type}_policies_exclusive`]: listed("inline_policy", "policy_names"),
    [`${type}_policy_attachments_exclusive`]: listed("managed_policy_arns", "policy_arns"),
  };
}

/** A membership is a part of its user and of its group. */
function memberships(users: Json | undefined, groups: Json | undefined): Claim[] {
  return [
    ...strings(users).map((user) => claim("aws_iam_user", user, "groups", strings(groups))),
    ...strings(groups).map((group) => claim("aws_iam_group", group, "users", strings(users))),
  ];
}

/** It may be given as an ARN, and with an alias. */
const functionName = (own: Attributes): string => text(own.function_name).split("function:").at(-1)!.split(":")[0]!;
const permissions = (own: Attributes, ...ids: string[]): Claim =>
  claim(
    "aws_lambda_function",
    functionName(own),
    "permissions",
    ids.map((Sid) => ({ Sid })),
  );

const EC2_TYPES: Record<string, string> = {
  i: "aws_instance",
  vol: "aws_ebs_volume",
  eipalloc: "aws_eip",
  vpc: "aws_vpc",
  subnet: "aws_subnet",
  rtb: "aws_route_table",
  igw: "aws_internet_gateway",
  nat: "aws_nat_gateway",
  vpce: "aws_vpc_endpoint",
  sg: "aws_security_group",
};

const volumes: Claimer = (own) =>
  [...blocks(own.root_block_device), ...blocks(own.ebs_block_device)].map(({ volume_id }) =>
    claim("aws_ebs_volume", volume_id, "*"),
  );

const CLAIMERS: Record<string, Claimer> = {
  aws_security_group_rule: rule(),
  aws_vpc_security_group_ingress_rule: rule("ingress"),
  aws_vpc_security_group_egress_rule: rule("egress"),
  aws_route: (own) => [claim("aws_route_table", own.route_table_id, "route", [routeOfResource(own)])],
  aws_ec2_tag: (own) => {
    const type = EC2_TYPES[text(own.resource_id).split("-")[0]!];
    return type ? [claim(type, own.resource_id, "tags", [text(own.key)])] : [];
  },
  aws_instance: volumes,
  aws_spot_instance_request: (own) => [claim("aws_instance", own.spot_instance_id, "*"), ...volumes(own)],
  aws_eip_association: whole("aws_eip", "allocation_id", "instance"),
  aws_internet_gateway_attachment: whole("aws_internet_gateway", "internet_gateway_id", "vpc_id"),
  aws_vpc_endpoint_policy: whole("aws_vpc_endpoint", "vpc_endpoint_id", "policy"),
  aws_vpc_endpoint_private_dns: whole("aws_vpc_endpoint", "vpc_endpoint_id", "private_dns_enabled"),
  aws_vpc_endpoint_route_table_association: item(
    "aws_vpc_endpoint",
    "vpc_endpoint_id",
    "route_table_ids",
    "route_table_id",
  ),
  aws_vpc_endpoint_subnet_association: item("aws_vpc_endpoint", "vpc_endpoint_id", "subnet_ids", "subnet_id"),
  aws_vpc_endpoint_security_group_association: item(
    "aws_vpc_endpoint",
    "vpc_endpoint_id",
    "security_group_ids",
    "security_group_id",
  ),
  aws_autoscaling_attachment: (own) => [
    claim(
      "aws_autoscaling_group",
      own.autoscaling_group_name,
      "target_group_arns",
      strings(own.lb_target_group_arn || own.alb_target_group_arn),
    ),
  ],
  aws_autoscaling_traffic_source_attachment: (own) => [
    claim(
      "aws_autoscaling_group",
      own.autoscaling_group_name,
      "target_group_arns",
      strings(at(own, "traffic_source.identifier")),
    ),
  ],
  aws_autoscaling_group_tag: (own) => [
    claim("aws_autoscaling_group", own.autoscaling_group_name, "tag", strings(at(own, "tag.key"))),
  ],
  ...policiesOf("role"),
  ...policiesOf("user"),
  ...policiesOf("group"),
  aws_iam_policy_attachment: exclusive((own) =>
    ["role", "user", "group"].flatMap((holder) =>
      strings(own[`${holder}s`]).map((name) =>
        claim(`aws_iam_${holder}`, name, "managed_policy_arns", strings(own.policy_arn)),
      ),
    ),
  ),
  aws_iam_user_group_membership: (own) => memberships(own.user, own.groups),
  aws_iam_group_membership: exclusive((own) => memberships(own.users, own.group)),
  aws_iam_access_key: item("aws_iam_user", "user", "access_keys", "id"),
  aws_network_acl_rule: (own) => [
    claim("aws_network_acl", own.network_acl_id, isTrue(own.egress) ? "egress" : "ingress", [
      { rule_no: text(own.rule_number) },
    ]),
  ],
  // An instance's claims are also looked up by its primary interface.
  aws_network_interface_sg_attachment: item(
    "aws_instance",
    "network_interface_id",
    "vpc_security_group_ids",
    "security_group_id",
  ),
  aws_lambda_permission: (own) => [permissions(own, text(own.statement_id || own.id))],
  aws_lambda_function_url(own) {
    if (own.qualifier) return [];
    // The provider opens a URL that has no authorization with permissions of these names.
    const opening =
      own.authorization_type === "NONE" ? ["FunctionURLAllowPublicAccess", "FunctionURLAllowInvokeAction"] : [];
    return [claim("aws_lambda_function", functionName(own), "function_url"), permissions(own, ...opening)];
  },
  aws_ecr_repository_policy: whole("aws_ecr_repository", "repository", "policy"),
  aws_secretsmanager_secret_policy: whole("aws_secretsmanager_secret", "secret_arn", "policy"),
  aws_s3_bucket_policy: whole("aws_s3_bucket", "bucket", "policy"),
  aws_s3_bucket_acl: (own) => [
    claim("aws_s3_bucket", own.bucket, "grant", own.acl ? cannedGrants(own.acl) : undefined),
  ],
  aws_s3_bucket_lifecycle_configuration: whole("aws_s3_bucket", "bucket", "lifecycle_rule"),
  aws_s3_bucket_cors_configuration: whole("aws_s3_bucket", "bucket", "cors_rule"),
  aws_s3_bucket_replication_configuration: whole("aws_s3_bucket", "bucket", "replication_configuration"),
  aws_s3_bucket_website_configuration: whole("aws_s3_bucket", "bucket", "website"),
  aws_s3_bucket_versioning: whole("aws_s3_bucket", "bucket", "versioning.enabled"),
  aws_sqs_queue_policy: queue("policy"),
  aws_sqs_queue_redrive_policy: queue("redrive_policy"),
  aws_sns_topic_policy: whole("aws_sns_topic", "arn", "policy"),
  aws_kms_key_policy: (own) => [claim("aws_kms_key", lastSegment(own.key_id), "policy")],
  aws_kms_replica_key: whole("aws_kms_key", "key_id", "*"),
  aws_kms_external_key: whole("aws_kms_key", "id", "*"),
  aws_dynamodb_global_secondary_index: item("aws_dynamodb_table", "table_name", "global_secondary_index", "index_name"),
  aws_dynamodb_tag: (own) => [claim("aws_dynamodb_table", lastSegment(own.resource_arn), "tags", [text(own.key)])],
  aws_dynamodb_table_replica: (own) => [claim("aws_dynamodb_table", lastSegment(own.arn), "*")],
  aws_route53_records_exclusive: (own) =>
    blocks(own.resource_record_set).map(({ name, type, set_identifier }) =>
      claim("aws_route53_record", recordId(own.zone_id, name, type, set_identifier), "*"),
    ),
  aws_ecs_tag: item("aws_ecs_service", "resource_arn", "tags", "key"),
};

export function hasAwsClaims(type: string): boolean {
  return Object.hasOwn(CLAIMERS, type);
}

export function awsClaims(type: string, attributes: Attributes): Claim[] {
  return hasAwsClaims(type) ? CLAIMERS[type]!(attributes) : [];
}
