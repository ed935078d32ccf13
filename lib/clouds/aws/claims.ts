/** Resources that own a part of another, whether or not Suture can read them. */
import type { Json } from "../../base/json";
import { at, blocks, strings, text, type Attributes } from "../../drift/attributes";
import type { Claim } from "../../drift/field";
import { routeOfResource } from "./kinds/routes";
import { permissionsOfRule } from "./kinds/security-group-rules";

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
  (own) => [claim("aws_sqs_queue", text(own.queue_url).split("/").at(-1), field)];
const rule =
  (direction?: string): Claimer =>
  (own) => [claim("aws_security_group", own.security_group_id, direction ?? text(own.type), permissionsOfRule(own))];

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
  aws_iam_role_policy: item("aws_iam_role", "role", "inline_policy", "name"),
  aws_iam_role_policies_exclusive: (own) => [
    claim("aws_iam_role", own.role_name, "inline_policy", strings(own.policy_names)),
  ],
  aws_iam_role_policy_attachment: item("aws_iam_role", "role", "managed_policy_arns", "policy_arn"),
  aws_iam_role_policy_attachments_exclusive: (own) => [
    claim("aws_iam_role", own.role_name, "managed_policy_arns", strings(own.policy_arns)),
  ],
  aws_iam_policy_attachment: (own) =>
    strings(own.roles).map((role) => claim("aws_iam_role", role, "managed_policy_arns", [text(own.policy_arn)])),
  aws_s3_bucket_versioning: whole("aws_s3_bucket", "bucket", "versioning.enabled"),
  aws_sqs_queue_policy: queue("policy"),
  aws_sqs_queue_redrive_policy: queue("redrive_policy"),
  aws_sns_topic_policy: whole("aws_sns_topic", "arn", "policy"),
  aws_kms_key_policy: (own) => [claim("aws_kms_key", text(own.key_id).split("/").at(-1), "policy")],
  aws_kms_replica_key: whole("aws_kms_key", "key_id", "*"),
  aws_kms_external_key: whole("aws_kms_key", "id", "*"),
  aws_dynamodb_global_secondary_index: item("aws_dynamodb_table", "table_name", "global_secondary_index", "index_name"),
  aws_dynamodb_tag: (own) => [
    claim("aws_dynamodb_table", text(own.resource_arn).split("/").at(-1), "tags", [text(own.key)]),
  ],
  aws_dynamodb_table_replica: (own) => [claim("aws_dynamodb_table", text(own.arn).split("/").at(-1), "*")],
  aws_ecs_tag: item("aws_ecs_service", "resource_arn", "tags", "key"),
};

export function awsClaims(type: string, attributes: Attributes): Claim[] {
  return Object.hasOwn(CLAIMERS, type) ? CLAIMERS[type]!(attributes) : [];
}
