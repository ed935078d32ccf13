import { isBlank } from "../../../base/json";
import { at, blocks, text, type Attributes } from "../../../drift/attributes";
import { cannotWrite } from "../../adopt";
import { awsKind } from "../define";
import { unlessDefault, unsetIfEmpty } from "../mapping";
import { step, until } from "../steps";
import { fromPairs, tagCalls, toPairs } from "../tags";

const RECOVERY = "point_in_time_recovery.enabled";
const isProvisioned = (state: Attributes) => state.billing_mode !== "PAY_PER_REQUEST";

export const table = awsKind({
  type: "aws_dynamodb_table",
  service: "dynamodb",
  displayName: (live) => text(live.id),
  fields: [
    { name: "billing_mode", api: "BillingMode", default: "PROVISIONED" },
    { name: "read_capacity", api: "ReadCapacityUnits", take: unsetIfEmpty, when: isProvisioned, volatile: true },
    { name: "write_capacity", api: "WriteCapacityUnits", take: unsetIfEmpty, when: isProvisioned, volatile: true },
    { name: "deletion_protection_enabled", api: "DeletionProtectionEnabled", default: false },
    {
      name: "stream_enabled",
      api: "StreamEnabled",
      default: false,
      when: (state) => isBlank(state.replica),
      fixed: "a new stream has a new ARN, which its consumers would not know",
    },
    { name: RECOVERY, events: ["UpdateContinuousBackups"] },
    {
      name: "ttl.enabled",
      events: ["UpdateTimeToLive"],
      fixed: "it decides whether items are deleted. Apply it with Terraform",
    },
    {
      name: "global_secondary_index",
      api: "GlobalSecondaryIndexUpdates",
      rule: "set",
      reshaped: true,
      take: (indexes) => unsetIfEmpty(blocks(indexes).map((index) => text(index.name))),
      fixed: "Suture neither builds nor drops an index",
    },
  ],
  tagging: {
    read: async (api, live) =>
      fromPairs(await api.all("dynamodb", "ListTagsOfResource", { ResourceArn: text(live.arn) }, (page) => page.Tags)),
    write: tagCalls(
      ({ live }, tags, summary) =>
        step("dynamodb", "TagResource", { ResourceArn: live.arn, Tags: toPairs(tags) }, summary),
      ({ live }, TagKeys, summary) => step("dynamodb", "UntagResource", { ResourceArn: live.arn, TagKeys }, summary),
    ),
    permissions: { read: ["ListTagsOfResource"], write: ["TagResource", "UntagResource"] },
  },
  listsNamesOnly: true,
  list: (api) =>
    api.pages("dynamodb", "ListTables", {}, (page) =>
      page.TableNames?.map((id): Attributes => ({ id, arn: api.arn("dynamodb", `table/${id}`) })),
    ),
  async get(api, TableName) {
    const raw = (await api.find("dynamodb", "DescribeTable", { TableName }))?.Table;
    if (!raw) return undefined;
    const key = (type: string) => raw.KeySchema?.find((one) => one.KeyType === type)?.AttributeName;
    return {
      id: TableName,
      name: TableName,
      arn: raw.TableArn,
      hash_key: key("HASH"),
      range_key: key("RANGE"),
      attribute: (raw.AttributeDefinitions ?? []).map((one) => ({
        name: one.AttributeName!,
        type: one.AttributeType!,
      })),
      billing_mode: raw.BillingModeSummary?.BillingMode ?? "PROVISIONED",
      read_capacity: raw.ProvisionedThroughput?.ReadCapacityUnits,
      write_capacity: raw.ProvisionedThroughput?.WriteCapacityUnits,
      deletion_protection_enabled: raw.DeletionProtectionEnabled ?? false,
      stream_enabled: raw.StreamSpecification?.StreamEnabled ?? false,
      stream_view_type: raw.StreamSpecification?.StreamViewType,
      global_secondary_index: (raw.GlobalSecondaryIndexes ?? []).map((index) => ({ name: index.IndexName! })),
      intricate: !isBlank(raw.GlobalSecondaryIndexes) || !isBlank(raw.LocalSecondaryIndexes) || !isBlank(raw.Replicas),
    };
  },
  details: [
    {
      fields: [RECOVERY],
      async read(api, live) {
        const reply = await api.call("dynamodb", "DescribeContinuousBackups", { TableName: text(live.id) });
        const status = reply.ContinuousBackupsDescription?.PointInTimeRecoveryDescription?.PointInTimeRecoveryStatus;
        return { point_in_time_recovery: [{ enabled: status === "ENABLED" }] };
      },
    },
    {
      fields: ["ttl.enabled"],
      async read(api, live) {
        const raw = (await api.call("dynamodb", "DescribeTimeToLive", { TableName: text(live.id) }))
          .TimeToLiveDescription;
        return {
          ttl: [
            { enabled: raw?.TimeToLiveStatus?.startsWith("ENABL") ?? false, attribute_name: raw?.AttributeName ?? "" },
          ],
        };
      },
    },
  ],
  revert({ id: TableName, live, state, value, changes, refuse, leaveToProvider }, { steps }) {
    const active = until(
      step("dynamodb", "DescribeTable", { TableName }, "Wait until the table is active"),
      "Table.TableStatus",
      ["ACTIVE"],
      3600,
    );
    if (changes("billing_mode", "read_capacity", "write_capacity")) {
      const [BillingMode, ReadCapacityUnits, WriteCapacityUnits] = [
        "billing_mode",
        "read_capacity",
        "write_capacity",
      ].map(value);
      const provisioned = BillingMode === "PROVISIONED";
      if (provisioned && !(ReadCapacityUnits && WriteCapacityUnits))
        refuse("Provisioned billing needs its capacities. Revert them together.");
      if (!provisioned && !changes("billing_mode"))
        refuse("An on-demand table has no capacities. Revert billing_mode with them.");
      if (provisioned && changes("billing_mode") && !isBlank(live.global_secondary_index))
        leaveToProvider("Each of its indexes needs a capacity of its own.");
      const capacity = provisioned && {
        ProvisionedThroughput: {
          ReadCapacityUnits: Number(ReadCapacityUnits),
          WriteCapacityUnits: Number(WriteCapacityUnits),
        },
      };
      steps.push(
        step("dynamodb", "UpdateTable", { TableName, BillingMode, ...capacity }, "Restore billing and capacity"),
        active,
      );
    }
    if (changes("deletion_protection_enabled")) {
      steps.push(
        step(
          "dynamodb",
          "UpdateTable",
          { TableName, DeletionProtectionEnabled: value("deletion_protection_enabled") },
          "Set deletion protection",
        ),
        active,
      );
    }
    if (changes(RECOVERY)) {
      const PointInTimeRecoverySpecification = {
        PointInTimeRecoveryEnabled: value(RECOVERY),
        RecoveryPeriodInDays: value(RECOVERY)
          ? unlessDefault(at(state, "point_in_time_recovery.recovery_period_in_days"), 35)
          : undefined,
      };
      steps.push(
        step(
          "dynamodb",
          "UpdateContinuousBackups",
          { TableName, PointInTimeRecoverySpecification },
          "Set point-in-time recovery",
        ),
      );
    }
  },
  inventory: true,
  cloudFormationType: "AWS::DynamoDB::Table",
  adopt: {
    arguments: ["name", "hash_key", "range_key", "attribute", "stream_view_type"],
    blocks: ["attribute", "point_in_time_recovery", "ttl"],
    finish(body, live) {
      if (live.intricate) throw cannotWrite("a table's indexes and replicas");
      return body;
    },
  },
  reads: ["ListTables", "DescribeTable", "DescribeContinuousBackups", "DescribeTimeToLive"],
  writes: ["UpdateTable", "UpdateContinuousBackups"],
  deletedBy: ["DeleteTable"],
  notCompared: "index settings (their names are compared), replicas, encryption, table class",
});
