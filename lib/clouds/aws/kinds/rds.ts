import type { DBCluster, DBInstance } from "@aws-sdk/client-rds";
import { isBlank } from "../../../base/json";
import { compact, text, type Attributes } from "../../../drift/attributes";
import type { Field } from "../../../drift/field";
import { compareVersions } from "../../../drift/rules/version";
import { SAVED_PLAN } from "../../provider-limits";
import type { CloudCall, RevertRequest } from "../../revert";
import { awsKind } from "../define";
import { REPLACES, lowerCase, mapped, unsetIfEmpty, type MappedField } from "../mapping";
import { changedParameters, setting, step, until } from "../steps";
import { fromPairs, tagCalls, toPairs, type Tagging } from "../tags";

const HOUR = 3600;

const TAGGING: Tagging = {
  write: tagCalls(
    ({ live }, tags, summary) =>
      step("rds", "AddTagsToResource", { ResourceName: live.arn, Tags: toPairs(tags) }, summary),
    ({ live }, TagKeys, summary) => step("rds", "RemoveTagsFromResource", { ResourceName: live.arn, TagKeys }, summary),
  ),
  permissions: { write: ["AddTagsToResource", "RemoveTagsFromResource"] },
};

const SECURITY_GROUPS: Field = {
  name: "vpc_security_group_ids",
  api: "VpcSecurityGroupIds",
  rule: "set",
  take: unsetIfEmpty,
};
const groupsOf = (raw: DBInstance | DBCluster) =>
  (raw.VpcSecurityGroups ?? [])
    .filter((group) => group.Status !== "removing")
    .map((group) => group.VpcSecurityGroupId!);

/** A member of a cluster takes these from the cluster. */
const standsAlone = (state: Attributes) => !text(state.engine).startsWith("aurora");

const INSTANCE: MappedField<DBInstance>[] = [
  { name: "engine", api: "Engine", take: lowerCase, fixed: REPLACES },
  {
    name: "engine_version",
    api: "EngineVersion",
    take: unsetIfEmpty,
    rule: (expected) => (text(expected.auto_minor_version_upgrade) === "false" ? "version" : "auto-version"),
  },
  { name: "instance_class", api: "DBInstanceClass" },
  {
    name: "allocated_storage",
    api: "AllocatedStorage",
    take: unsetIfEmpty,
    when: standsAlone,
    rule: (expected) => (Number(expected.max_allocated_storage) > 0 ? "at-least" : "exact"),
  },
  {
    name: "max_allocated_storage",
    api: "MaxAllocatedStorage",
    default: 0,
    alsoReads: ["allocated_storage"],
    // RDS answers with no limit when it equals the size.
    asApplied: (most, own) => (Number(most) === Number(own.allocated_storage) ? 0 : most),
  },
  { name: "storage_type", api: "StorageType", take: unsetIfEmpty },
  { name: "publicly_accessible", api: "PubliclyAccessible", default: false },
  { name: "multi_az", api: "MultiAZ" },
  { name: "backup_retention_period", api: "BackupRetentionPeriod" },
  { name: "deletion_protection", api: "DeletionProtection", default: false },
  { name: "auto_minor_version_upgrade", api: "AutoMinorVersionUpgrade", default: true },
];

const shapeInstance = (raw: DBInstance): Attributes => ({
  ...mapped(INSTANCE, raw),
  id: raw.DBInstanceIdentifier,
  identifier: raw.DBInstanceIdentifier,
  arn: raw.DBInstanceArn,
  status: raw.DBInstanceStatus,
  cluster: raw.DBClusterIdentifier,
  capacity_reservation: raw.DBCapacityReservationIdentifier,
  storage_encrypted: raw.StorageEncrypted,
  copy_tags_to_snapshot: raw.CopyTagsToSnapshot,
  iam_database_authentication_enabled: raw.IAMDatabaseAuthenticationEnabled,
  performance_insights_enabled: raw.PerformanceInsightsEnabled,
  monitoring_interval: raw.MonitoringInterval,
  enabled_cloudwatch_logs_exports: raw.EnabledCloudwatchLogsExports,
  pending: Object.entries(raw.PendingModifiedValues ?? {})
    .filter(([, value]) => !isBlank(value))
    .map(([name]) => name),
  vpc_security_group_ids: groupsOf(raw),
  tags: fromPairs(raw.TagList),
});

function refuseWhatCannotBeUndone({ live, value, changes, refuse }: RevertRequest) {
  if (changes("engine_version")) {
    refuse(
      compareVersions(value("engine_version"), live.engine_version) < 0
        ? "A database engine cannot be downgraded. Accept the new version into the code."
        : "An engine upgrade cannot be undone. Apply it with Terraform.",
    );
  }
  if (Number(value("allocated_storage") ?? Infinity) < Number(live.allocated_storage)) {
    refuse("A database's storage cannot be made smaller. Accept the new size into the code.");
  }
  if (changes("backup_retention_period") && Number(value("backup_retention_period")) === 0)
    refuse(`Turning backups off would delete every automated backup. ${SAVED_PLAN}`);
  if (live.status === "stopped") refuse("The database is stopped, and RDS changes only a running one. Start it first.");
}

/** RDS stays "available" for a moment after a change is asked for, so the values are awaited first. */
function settle(read: (summary: string) => CloudCall, list: string, status: string, changed: Attributes): CloudCall[] {
  const awaited = Object.entries(changed).filter(
    ([name]) => !["VpcSecurityGroupIds", "MaxAllocatedStorage"].includes(name),
  );
  return [
    ...awaited.map(([name, value]) =>
      until(read(`Wait until ${name} has changed`), `${list}.${name}`, [value ?? null], HOUR),
    ),
    until(
      read("Wait until the database is available"),
      `${list}.${status}`,
      ["available", "storage-optimization"],
      HOUR,
    ),
  ];
}

export const dbInstance = awsKind({
  type: "aws_db_instance",
  service: "rds",
  // `id` is the name up to provider 4, and the resource id since.
  identify: (own) => text(own.identifier) || text(own.id),
  displayName: (live) => text(live.identifier),
  fields: [
    ...INSTANCE,
    SECURITY_GROUPS,
    {
      name: "identifier",
      api: "NewDBInstanceIdentifier",
      take: lowerCase,
      fixed: "renaming changes the database's address",
    },
  ],
  tagging: TAGGING,
  list: (api) =>
    api.pages("rds", "DescribeDBInstances", { MaxRecords: 100 }, (page) => page.DBInstances?.map(shapeInstance)),
  async get(api, id, state) {
    const named = (await api.find("rds", "DescribeDBInstances", { DBInstanceIdentifier: id }))?.DBInstances?.[0];
    if (named || isBlank(state.resource_id)) return named && shapeInstance(named);
    const Filters = [{ Name: "dbi-resource-id", Values: [text(state.resource_id)] }];
    const renamed = (await api.find("rds", "DescribeDBInstances", { Filters }))?.DBInstances;
    return renamed?.filter((raw) => raw.DbiResourceId === state.resource_id).map(shapeInstance)[0];
  },
  revert(request, { steps, costs }) {
    refuseWhatCannotBeUndone(request);
    const { live, changes } = request;
    if (changes("storage_type") && /^(io|gp3)/.test(text(request.value("storage_type"))))
      request.leaveToProvider("A storage type moves together with its IOPS and throughput.");
    // RDS releases a reservation that a change leaves out.
    const kept = compact({ DBCapacityReservationIdentifier: live.capacity_reservation });
    const DBInstanceIdentifier = live.identifier;
    const changed = changedParameters([...INSTANCE, SECURITY_GROUPS], request) ?? {};
    // RDS turns storage autoscaling off when the limit equals the size.
    if (changed.MaxAllocatedStorage === 0) changed.MaxAllocatedStorage = request.value("allocated_storage");
    if (!isBlank(live.pending))
      costs.push(`Also applies now what awaits the maintenance window: ${(live.pending as string[]).join(", ")}.`);
    steps.push(
      step(
        "rds",
        "ModifyDBInstance",
        { DBInstanceIdentifier, ...kept, ...changed, ApplyImmediately: true },
        setting(request),
      ),
      ...settle(
        (summary) => step("rds", "DescribeDBInstances", { DBInstanceIdentifier }, summary),
        "DBInstances",
        "DBInstanceStatus",
        changed,
      ),
    );
  },
  inventory: true,
  foreign: (live) => !isBlank(live.cluster),
  adopt: {
    arguments: [
      "identifier",
      "storage_encrypted",
      "copy_tags_to_snapshot",
      "iam_database_authentication_enabled",
      "performance_insights_enabled",
      "monitoring_interval",
      "enabled_cloudwatch_logs_exports",
    ],
    finish: (body) => ({ ...body, $ignore: ["skip_final_snapshot", "apply_immediately", "delete_automated_backups"] }),
  },
  reads: ["DescribeDBInstances"],
  writes: ["ModifyDBInstance"],
  deletedBy: ["DeleteDBInstance"],
  notCompared: "parameter and option groups, windows, monitoring, log exports",
});

const CLUSTER: MappedField<DBCluster>[] = [
  { name: "engine", api: "Engine", take: lowerCase, fixed: REPLACES },
  // Whether Aurora upgrades by itself is a setting of its instances, which the cluster's code does not show.
  { name: "engine_version", api: "EngineVersion", take: unsetIfEmpty, rule: "auto-version" },
  { name: "backup_retention_period", api: "BackupRetentionPeriod" },
  { name: "preferred_backup_window", api: "PreferredBackupWindow", take: unsetIfEmpty },
  { name: "deletion_protection", api: "DeletionProtection", default: false },
  { name: "copy_tags_to_snapshot", api: "CopyTagsToSnapshot", default: false },
];

const shapeCluster = (raw: DBCluster): Attributes => ({
  ...mapped(CLUSTER, raw),
  id: raw.DBClusterIdentifier,
  cluster_identifier: raw.DBClusterIdentifier,
  arn: raw.DBClusterArn,
  status: raw.Status,
  engine_mode: raw.EngineMode,
  iam_database_authentication_enabled: raw.IAMDatabaseAuthenticationEnabled,
  enabled_cloudwatch_logs_exports: raw.EnabledCloudwatchLogsExports,
  vpc_security_group_ids: groupsOf(raw),
  tags: fromPairs(raw.TagList),
});

export const rdsCluster = awsKind({
  type: "aws_rds_cluster",
  service: "rds",
  displayName: (live) => text(live.id),
  fields: [...CLUSTER, SECURITY_GROUPS],
  tagging: TAGGING,
  list: (api) =>
    api.pages("rds", "DescribeDBClusters", { MaxRecords: 100 }, (page) => page.DBClusters?.map(shapeCluster)),
  get: async (api, id) =>
    (await api.find("rds", "DescribeDBClusters", { DBClusterIdentifier: id }))?.DBClusters?.map(shapeCluster)[0],
  revert(request, { steps, costs }) {
    const { id: DBClusterIdentifier, changes, live } = request;
    refuseWhatCannotBeUndone({ ...request, value: (name) => (changes(name) ? request.value(name) : live[name]) });
    const changed = changedParameters([...CLUSTER, SECURITY_GROUPS], request) ?? {};
    costs.push("Also applies now any change that awaits the maintenance window.");
    steps.push(
      step("rds", "ModifyDBCluster", { DBClusterIdentifier, ...changed, ApplyImmediately: true }, setting(request)),
      ...settle(
        (summary) => step("rds", "DescribeDBClusters", { DBClusterIdentifier }, summary),
        "DBClusters",
        "Status",
        changed,
      ),
    );
  },
  inventory: true,
  foreign: (live) => ["docdb", "neptune"].includes(text(live.engine)),
  adopt: {
    arguments: [
      "cluster_identifier",
      "engine_mode",
      "iam_database_authentication_enabled",
      "enabled_cloudwatch_logs_exports",
    ],
    finish: (body) => ({
      ...body,
      $ignore: [
        "skip_final_snapshot",
        "enable_global_write_forwarding",
        "enable_local_write_forwarding",
        "delete_automated_backups",
      ],
    }),
  },
  reads: ["DescribeDBClusters"],
  writes: ["ModifyDBCluster"],
  deletedBy: ["DeleteDBCluster"],
  notCompared: "parameter group, serverless scaling, log exports, IAM authentication",
});
