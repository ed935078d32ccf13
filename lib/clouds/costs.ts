/** What a change costs, by type and field, whoever makes it: our calls, a provider or a saved plan. */
import { isBlank, type Json } from "../base/json";
import { at, isTrue, items, text, type Attributes } from "../drift/attributes";
import { canonical } from "../drift/rules";
import { maskText } from "../secrets/mask";

export interface FieldMove {
  /** As a report names it. */
  field: string;
  from: Json;
  to: Json;
  sensitive?: boolean;
}

/** Types without `aws_`, and fields, each separated by spaces. A field covers those inside it, and `*` all but tags. */
export type Row = [types: string, fields: string, says: string | ((move: FieldMove, live: Attributes) => Said)];
type Said = string | false;

export const isLowered = ({ from, to }: FieldMove): boolean => !isBlank(to) && Number(to) < Number(from);
const isSwitchedOff = ({ to }: FieldMove): boolean => !isTrue(to);
const losesItems = ({ from, to }: FieldMove): boolean =>
  items(from).some((item) => !items(to).some((kept) => canonical(kept) === canonical(item)));
const when = (test: (move: FieldMove, live: Attributes) => boolean, sentence: string): Row[2] => {
  return (move, live) => test(move, live) && sentence;
};
const resized = (what: string, unit: string): Row[2] => {
  return ({ from, to }) => `The ${what} goes from ${text(from)} to ${text(to)} ${unit}.`;
};

/** The fields that change only while the machine is stopped. */
export const STOPS = {
  instance: "instance_type user_data user_data_base64 capacity_reservation_specification cpu_options placement_group",
  google_compute_instance:
    "machine_type min_cpu_platform service_account enable_display shielded_instance_config advanced_machine_features scheduling network_interface",
  digitalocean_droplet: "size",
};

const isOff = (live: Attributes): boolean =>
  /^(stopp|terminated|off)/i.test(text(live.instance_state ?? live.current_status ?? live.status));
const isOn = (_: FieldMove, live: Attributes): boolean => !isOff(live);

const DATABASES = "db_instance rds_cluster rds_cluster_instance docdb_cluster neptune_cluster";
const WORKLOADS =
  "kubernetes_deployment kubernetes_deployment_v1 kubernetes_stateful_set kubernetes_stateful_set_v1 kubernetes_daemonset kubernetes_daemon_set_v1";
const ROUTE_TARGETS =
  "gateway_id nat_gateway_id transit_gateway_id vpc_peering_connection_id network_interface_id vpc_endpoint_id egress_only_gateway_id carrier_gateway_id local_gateway_id core_network_arn";

// prettier-ignore
const COSTS: Row[] = [
  ["instance", STOPS.instance, when(isOn, "Stops the instance and starts it again. Data on instance store is lost, and a public address that is not elastic changes.")],
  ["google_compute_instance google_compute_instance_from_template", STOPS.google_compute_instance, when(isOn, "Stops the VM and starts it again. An ephemeral external address changes.")],
  ["digitalocean_droplet", STOPS.digitalocean_droplet, when(isOn, "Shuts the Droplet down and starts it again.")],
  ["digitalocean_droplet", "size", when((_, live) => isTrue(live.resize_disk), "Resizes the disk too, which can never be made smaller again.")],
  ["proxmox_virtual_environment_vm proxmox_vm_qemu", "*", when((_, live) => isTrue(live.reboot_after_update ?? live.automatic_reboot), "May restart the VM.")],
  ["azurerm_linux_virtual_machine azurerm_windows_virtual_machine", "size", "Restarts the VM."],
  ["ebs_volume", "size type iops throughput", "AWS limits how often a volume may be modified."],
  ["eip", "instance network_interface", "Whatever has the address now loses it."],
  ["autoscaling_group", "desired_capacity", resized("group", "instances")],
  ["autoscaling_group", "max_size", ({ to }, live) => Number(to) < Number(live.desired_capacity) && `Instances beyond ${text(to)} are terminated.`],
  ["autoscaling_group", "launch_template launch_configuration mixed_instances_policy", when((_, live) => !isBlank(live.instance_refresh), "Starts an instance refresh, which replaces the running instances.")],
  ["launch_template", "*", "Adds a version to the template. Running instances stay as they are."],
  ["ecs_service", "task_definition network_configuration platform_version load_balancer", "Starts a deployment, which replaces the running tasks."],
  ["ecs_service", "desired_count", resized("service", "tasks")],
  ["eks_node_group", "version release_version launch_template", "Replaces the group's nodes, and moves their pods."],
  ["eks_node_group", "scaling_config.desired_size", resized("group", "nodes")],
  ["lambda_function", "*", when((_, live) => isTrue(live.publish), "Publishes a new version of the function.")],
  ["google_cloud_run_v2_service google_cloud_run_service", "template", "Deploys a new revision."],
  ["google_cloudfunctions_function google_cloudfunctions2_function", "*", "Builds and deploys the function again."],
  [WORKLOADS, "spec.template", "Replaces the running pods."],
  ["kubernetes_manifest", "manifest.spec.template", when((_, live) => /^(Deployment|StatefulSet|DaemonSet)$/.test(text(at(live, "manifest.kind"))), "Replaces the running pods.")],

  [DATABASES, "instance_class engine_version port storage_type multi_az", "May restart the database: connections drop for some minutes."],
  [DATABASES, "backup_retention_period", (move) => isLowered(move) && (Number(move.to) === 0
    ? "Turns backups off, and deletes every automated backup for good."
    : `Shortens the recovery window from ${text(move.from)} to ${text(move.to)} days. Older backups are deleted for good.`)],
  ["db_instance", "backup_retention_period", when(({ from, to }) => !Number(from) || !Number(to), "May restart the database: connections drop for some minutes.")],
  [DATABASES, "*", when((_, live) => isTrue(live.apply_immediately), "Also applies now any change that awaits the maintenance window.")],
  ["elasticache_cluster elasticache_replication_group", "node_type engine_version num_cache_nodes num_cache_clusters", "Replaces cache nodes: connections drop, and cached data may be lost."],
  ["elasticache_cluster elasticache_replication_group", "snapshot_retention_limit", when(isLowered, "Older snapshots are deleted for good.")],
  ["google_sql_database_instance", "settings.tier settings.database_flags settings.availability_type", "Restarts the database: connections drop for some minutes."],
  ["google_sql_database_instance", "settings.ip_configuration.ipv4_enabled", when(isSwitchedOff, "Clients of the public address are cut off.")],
  ["google_sql_database_instance", "settings.backup_configuration", "Backups and logs beyond the restored settings are deleted for good."],
  ["digitalocean_database_cluster", "version", "An upgrade cannot be undone."],
  ["digitalocean_database_cluster", "version size node_count region", "The cluster fails over to new nodes: connections drop briefly."],
  ["dynamodb_table", "billing_mode read_capacity write_capacity", "Requests beyond the restored capacity are throttled, and AWS limits such changes each day."],
  ["dynamodb_table", "point_in_time_recovery.enabled", when(isSwitchedOff, "The table's recovery points are lost.")],
  ["dynamodb_table", "point_in_time_recovery.recovery_period_in_days", when(isLowered, "Shortens the recovery window. Older recovery points are lost.")],
  ["dynamodb_table", "global_secondary_index replica", "An index or replica that the code lacks is deleted with its data, and a changed index is built again."],
  ["dynamodb_table", "ttl.enabled", when(({ to }) => isTrue(to), "Items whose time has passed are deleted for good.")],

  ["cloudwatch_log_group", "retention_in_days", ({ from, to }) => Number(to) > 0 && Number(to) < (Number(from) || Infinity) && `Log events older than ${text(to)} days are deleted for good.`],
  ["cloudwatch_event_archive", "retention_days", ({ from, to }) => Number(to) > 0 && Number(to) < (Number(from) || Infinity) && `Events older than ${text(to)} days are deleted for good.`],
  ["sqs_queue", "message_retention_seconds", when(isLowered, "Messages older than the restored retention are deleted.")],
  ["kinesis_stream", "retention_period", when(isLowered, "Records older than the restored retention are lost.")],
  ["s3_bucket_lifecycle_configuration s3_bucket google_storage_bucket", "rule lifecycle_rule", when(({ to }) => !isBlank(to), "Objects that a restored rule expires are deleted for good.")],
  ["s3_bucket_server_side_encryption_configuration", "rule", "Objects written meanwhile keep the encryption that they were written with."],
  ["ssm_parameter", "*", "Adds a version to the parameter's history."],
  ["kms_key", "is_enabled", when(isSwitchedOff, "Nothing can be encrypted or decrypted with a disabled key.")],
  ["kms_alias", "target_key_id", "What is encrypted through the alias uses the other key from then on."],
  ["secretsmanager_secret", "replica", when(losesItems, "A replica that the code lacks is deleted.")],

  ["iam_role", "assume_role_policy", "Sessions that were already granted last until they expire."],
  ["iam_role iam_user iam_group", "inline_policy managed_policy_arns groups users", when(losesItems, "What a removed policy or membership allowed, or denied, ends at once.")],
  ["iam_user", "access_keys", when(losesItems, "Whatever uses the key stops working. It is only deactivated, so the finding stays until you delete it.")],
  ["s3_bucket secretsmanager_secret ecr_repository sqs_queue sns_topic kms_key", "policy grant", "Whoever has access only through what is removed loses it."],
  ["lambda_function", "permissions", "Whatever calls the function through this permission is refused. An undo cannot bring it back."],
  ["s3_bucket", "versioning.enabled", when(isSwitchedOff, "Objects that are overwritten or deleted from then on cannot be recovered.")],
  ["iam_user iam_group", "path", "Its ARN changes with its path."],
  ["security_group default_security_group", "ingress egress", when(losesItems, "New connections that only a revoked rule allows are refused.")],
  ["network_acl default_network_acl", "ingress egress", "Open connections that the restored entries do not allow are cut off."],
  ["route_table default_route_table", "route", "Traffic on the changed routes takes another path at once."],
  ["route", ROUTE_TARGETS, "Traffic on this route takes another path at once."],
  ["internet_gateway", "vpc_id", ({ from }) => !isBlank(from) && `${text(from)} loses its way to the internet.`],
  ["lb alb", "subnets subnet_mapping", "Connections through a subnet that is removed are closed."],
  ["lb_listener alb_listener", "port protocol", "Clients of the current port and protocol are cut off."],
  ["route53_record", "*", "Resolvers keep the current answer until its time to live has passed."],
  ["cloudfront_distribution", "*", "Takes some minutes to reach every edge location."],
];

export function isAmong(fields: string, field: string): boolean {
  if (fields === "*") return !/^(tags|labels)(\.|$)/.test(field);
  return fields.split(" ").some((name) => `${field}.`.startsWith(`${name}.`));
}

export function sentencesOf(rows: Row[], type: string, moves: FieldMove[], live: Attributes): string[] {
  const said = rows
    .filter(([types]) => types.split(" ").includes(type.replace(/^aws_/, "")))
    .flatMap(([, fields, says]) =>
      moves
        .filter(({ field }) => isAmong(fields, field))
        .map((move) => (typeof says === "string" ? says : masked(says(move, live), move))),
    );
  return [...new Set(said.filter((sentence) => sentence !== false))];
}

function masked(said: Said, { from, to, sensitive }: FieldMove): Said {
  return said && sensitive ? maskText(said, [from, to].map(text).filter(Boolean)) : said;
}

export function costsOf(type: string, moves: FieldMove[], live: Attributes): string[] {
  return sentencesOf(COSTS, type, moves, live);
}
