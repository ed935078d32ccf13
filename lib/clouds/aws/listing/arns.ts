/** Reads a Terraform type and an import id from an ARN, where the ARN alone makes them sure. */
import type { TaggedResource } from "../../listing";
import { parseArn } from "../partition";

/**
 * By service, then by the ARN's last field: the type, and its import id where that is not `$1`. Each `*` matches a
 * name, `**` may hold slashes too, and `$arn` is the whole ARN. A third item is the parent's type; its id is `$1`.
 */
type Row = string | [type: string, importId: string, parent?: string];

const byArn = (type: string): Row => [type, "$arn"];

export const ARN_TYPES: Record<string, Record<string, Row>> = {
  acm: { "certificate/*": byArn("acm_certificate") },
  apigateway: {
    "/restapis/*": "api_gateway_rest_api",
    "/restapis/*/stages/*": ["api_gateway_stage", "$1/$2", "api_gateway_rest_api"],
    "/apis/*": "apigatewayv2_api",
    "/apis/*/stages/*": ["apigatewayv2_stage", "$1/$2", "apigatewayv2_api"],
  },
  athena: { "workgroup/*": "athena_workgroup" },
  backup: { "backup-vault:**": "backup_vault", "backup-plan:*": "backup_plan" },
  batch: {
    "compute-environment/*": byArn("batch_compute_environment"),
    "job-definition/**": byArn("batch_job_definition"),
    "job-queue/*": byArn("batch_job_queue"),
  },
  cloudtrail: { "trail/*": byArn("cloudtrail") },
  codebuild: { "project/*": byArn("codebuild_project") },
  codepipeline: { "*": "codepipeline" },
  "cognito-idp": { "userpool/*": "cognito_user_pool" },
  ec2: {
    "customer-gateway/*": "customer_gateway",
    "dhcp-options/*": "vpc_dhcp_options",
    "egress-only-internet-gateway/*": "egress_only_internet_gateway",
    "launch-template/*": "launch_template",
    "network-acl/*": "network_acl",
    "prefix-list/*": "ec2_managed_prefix_list",
    "transit-gateway/*": "ec2_transit_gateway",
    "vpc-flow-log/*": "flow_log",
    "vpc-peering-connection/*": "vpc_peering_connection",
    "vpn-connection/*": "vpn_connection",
    "vpn-gateway/*": "vpn_gateway",
  },
  ecs: { "cluster/*": "ecs_cluster", "capacity-provider/*": byArn("ecs_capacity_provider") },
  eks: {
    "cluster/*": "eks_cluster",
    "nodegroup/*/*/*": ["eks_node_group", "$1:$2", "eks_cluster"],
    "addon/*/*/*": ["eks_addon", "$1:$2", "eks_cluster"],
    "fargateprofile/*/*/*": ["eks_fargate_profile", "$1:$2", "eks_cluster"],
    "podidentityassociation/*/*": ["eks_pod_identity_association", "$1,$2", "eks_cluster"],
  },
  elasticache: {
    "cluster:*": "elasticache_cluster",
    "parametergroup:*": "elasticache_parameter_group",
    "replicationgroup:*": "elasticache_replication_group",
    "serverlesscache:*": "elasticache_serverless_cache",
    "subnetgroup:*": "elasticache_subnet_group",
    "user:*": "elasticache_user",
    "usergroup:*": "elasticache_user_group",
  },
  elasticfilesystem: { "file-system/*": "efs_file_system", "access-point/*": "efs_access_point" },
  elasticloadbalancing: { "loadbalancer/*": "elb" },
  es: { "domain/*": "opensearch_domain" },
  events: { "event-bus/**": "cloudwatch_event_bus", "rule/**": "cloudwatch_event_rule" },
  firehose: { "deliverystream/*": byArn("kinesis_firehose_delivery_stream") },
  glue: { "job/*": "glue_job", "crawler/*": "glue_crawler" },
  iam: { "oidc-provider/**": byArn("iam_openid_connect_provider"), "saml-provider/*": byArn("iam_saml_provider") },
  kinesis: { "stream/*": "kinesis_stream" },
  lambda: { "event-source-mapping:*": "lambda_event_source_mapping" },
  rds: {
    "cluster-pg:*": "rds_cluster_parameter_group",
    "og:*": "db_option_group",
    "pg:*": "db_parameter_group",
    "subgrp:*": "db_subnet_group",
  },
  redshift: { "cluster:*": "redshift_cluster" },
  route53: { "healthcheck/*": "route53_health_check" },
  route53resolver: { "resolver-endpoint/*": "route53_resolver_endpoint", "resolver-rule/*": "route53_resolver_rule" },
  scheduler: { "schedule-group/*": "scheduler_schedule_group" },
  ssm: { "document/*": "ssm_document" },
  states: { "stateMachine:*": byArn("sfn_state_machine"), "activity:*": byArn("sfn_activity") },
  wafv2: {
    "regional/webacl/*/*": ["wafv2_web_acl", "$2/$1/REGIONAL"],
    "global/webacl/*/*": ["wafv2_web_acl", "$2/$1/CLOUDFRONT"],
  },
};

/** What a kind or the provider lists whole, or shows as a part. By service, as the start of the ARN's last field. */
const LISTED_ELSEWHERE: Record<string, RegExp> = {
  aoss: /^collection/,
  appflow: /^flow/,
  autoscaling: /^autoScalingGroup/,
  cloudfront: /^distribution/,
  cloudwatch: /^alarm/,
  config: /^config-rule/,
  dynamodb: /^table/,
  ec2: /^(elastic-ip|instance|internet-gateway|natgateway|route-table|security-group|security-group-rule|subnet|volume|vpc|vpc-endpoint)\//,
  ecr: /^repository/,
  ecs: /^(service|task-definition)/,
  elasticloadbalancing: /^(loadbalancer|targetgroup|listener)/,
  iam: /^(role|user|policy|instance-profile)/,
  kafka: /^cluster/,
  kms: /^key/,
  lambda: /^(function|layer)/,
  logs: /^log-group/,
  rds: /^(db|cluster):/,
  route53: /^hostedzone/,
  s3: /^[^/]+$/,
  secretsmanager: /^secret/,
  sns: /^/,
  sqs: /^/,
  ssm: /^(parameter|association)/,
};

/** What a resource makes as it runs, and passes its tags on to; and another tool's own records. */
const BY_PRODUCTS =
  /snapshot|^backup$|recovery-?point|execution|(^|-)(job|run|task|session|build|image|fleet|reservation)$|^(network-interface|spot-instances-request|container-instance|managed-instance|task-set|auto-backup|access-entry|stack|stackset|changeSet|opsitem|ri|reserved-instances?)$/i;

function patternOf(glob: string): RegExp {
  return new RegExp(`^${glob.replace(/\*\*?/g, (stars) => (stars === "**" ? "(.+)" : "([^/:]+)"))}$`);
}

export function typeOfRow(row: Row): string {
  return `aws_${typeof row === "string" ? row : row[0]}`;
}

/** Undefined for an ARN that the search leaves to another listing, or that nobody would declare. */
export function resourceAt(arn: string): Omit<TaggedResource, "tags"> | undefined {
  const parsed = parseArn(arn);
  if (!parsed) return undefined;
  const { service, region, resource } = parsed;
  for (const [glob, row] of Object.entries(Object.hasOwn(ARN_TYPES, service) ? ARN_TYPES[service]! : {})) {
    const match = patternOf(glob).exec(resource);
    if (!match) continue;
    const [, template, parent] = typeof row === "string" ? [row, "$1"] : row;
    const importId = template.replace(/\$(arn|\d)/g, (_, name: string) =>
      name === "arn" ? arn : match[Number(name)]!,
    );
    // A web ACL's rules are listed by its ARN.
    const id = service === "wafv2" ? arn : importId;
    return {
      arn,
      type: typeOfRow(row),
      id,
      importId,
      region,
      ...(parent && { parent: { type: `aws_${parent}`, id: match[1]! } }),
    };
  }
  const word = /^\/?([\w-]+)[/:]/.exec(resource)?.[1] ?? "resource";
  const isListed = Object.hasOwn(LISTED_ELSEWHERE, service) && LISTED_ELSEWHERE[service]!.test(resource);
  return isListed || BY_PRODUCTS.test(word) ? undefined : { arn, type: `aws.${service}.${word}`, id: arn, region };
}
