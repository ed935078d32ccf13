import type { LogGroup, MetricFilter, MetricTransformation } from "@aws-sdk/client-cloudwatch-logs";
import { isBlank } from "../../../base/json";
import { text, type Attributes } from "../../../drift/attributes";
import { orAbsent } from "../api";
import { awsKind } from "../define";
import { mapped, type MappedField } from "../mapping";
import { allParameters, setting, step } from "../steps";
import { tagCalls } from "../tags";

const groups = ({ logGroups = [] }: { logGroups?: LogGroup[] }): Attributes[] =>
  logGroups.map((raw) => ({
    id: raw.logGroupName,
    name: raw.logGroupName,
    arn: raw.arn?.replace(/:\*$/, ""),
    retention_in_days: raw.retentionInDays ?? 0,
    kms_key_id: raw.kmsKeyId ?? "",
  }));

export const logGroup = awsKind({
  type: "aws_cloudwatch_log_group",
  service: "logs",
  displayName: (live) => text(live.id),
  fields: [
    // The delivery class has a fixed retention, which the provider ignores.
    {
      name: "retention_in_days",
      default: 0,
      when: (state) => state.log_group_class !== "DELIVERY",
      events: ["PutRetentionPolicy", "DeleteRetentionPolicy"],
    },
    { name: "kms_key_id", default: "", events: ["AssociateKmsKey", "DisassociateKmsKey"] },
  ],
  tagging: {
    bulkType: "logs",
    read: async (api, live) =>
      (await api.call("logs", "ListTagsForResource", { resourceArn: text(live.arn) })).tags ?? {},
    write: tagCalls(
      ({ live }, tags, summary) => step("logs", "TagResource", { resourceArn: live.arn, tags }, summary),
      ({ live }, tagKeys, summary) => step("logs", "UntagResource", { resourceArn: live.arn, tagKeys }, summary),
    ),
    permissions: { read: ["ListTagsForResource"], write: ["TagResource", "UntagResource"] },
  },
  list: (api) => api.pages("logs", "DescribeLogGroups", {}, groups),
  async get(api, id) {
    for await (const page of api.pages("logs", "DescribeLogGroups", { logGroupNamePrefix: id }, groups)) {
      const group = page.find((one) => one.id === id);
      if (group) return group;
    }
    return undefined;
  },
  revert({ id: logGroupName, value, changes }, { steps }) {
    if (changes("retention_in_days")) {
      const retentionInDays = Number(value("retention_in_days"));
      steps.push(
        retentionInDays > 0
          ? step(
              "logs",
              "PutRetentionPolicy",
              { logGroupName, retentionInDays },
              `Keep events for ${retentionInDays} days`,
            )
          : step("logs", "DeleteRetentionPolicy", { logGroupName }, "Keep events for ever"),
      );
    }
    if (!changes("kms_key_id")) return;
    const kmsKeyId = value("kms_key_id");
    steps.push(
      isBlank(kmsKeyId)
        ? step("logs", "DisassociateKmsKey", { logGroupName }, "Stop using the key")
        : step("logs", "AssociateKmsKey", { logGroupName, kmsKeyId }, "Set the key"),
    );
  },
  inventory: true,
  // Services make these by themselves on first use.
  foreign: (live) => /^(\/aws\/|\/aws-glue\/|API-Gateway-Execution-Logs_|RDSOSMetrics$)/.test(text(live.id)),
  cloudFormationType: "AWS::Logs::LogGroup",
  adopt: { arguments: ["name"] },
  reads: ["DescribeLogGroups"],
  writes: ["PutRetentionPolicy", "DeleteRetentionPolicy", "AssociateKmsKey", "DisassociateKmsKey"],
  deletedBy: ["DeleteLogGroup"],
});

const TRANSFORMATION: MappedField<MetricTransformation>[] = [
  { name: "metric_transformation.name", api: "metricName" },
  { name: "metric_transformation.namespace", api: "metricNamespace" },
  { name: "metric_transformation.value", api: "metricValue" },
  { name: "metric_transformation.default_value", api: "defaultValue", rule: "quantity", default: "" },
  { name: "metric_transformation.unit", api: "unit", default: "None" },
  { name: "metric_transformation.dimensions", api: "dimensions", rule: "map", default: {} },
];

const filters = ({ metricFilters = [] }: { metricFilters?: MetricFilter[] }): Attributes[] =>
  metricFilters.map((raw) => ({
    ...mapped(TRANSFORMATION, raw.metricTransformations?.[0] ?? ({} as MetricTransformation)),
    name: raw.filterName,
    log_group_name: raw.logGroupName,
    pattern: raw.filterPattern ?? "",
    apply_on_transformed_logs: raw.applyOnTransformedLogs,
    field_selection_criteria: raw.fieldSelectionCriteria,
    emit_system_field_dimensions: raw.emitSystemFieldDimensions,
  }));

export const metricFilter = awsKind({
  type: "aws_cloudwatch_log_metric_filter",
  service: "logs",
  identify: (own) => `${text(own.log_group_name)}:${text(own.name)}`,
  fields: [
    { name: "pattern", take: (pattern) => (pattern == null ? undefined : text(pattern).trim()) },
    ...TRANSFORMATION,
  ],
  list: (api) => api.pages("logs", "DescribeMetricFilters", {}, filters),
  async get(api, id) {
    const [logGroupName, name] = id.split(":");
    const found = await orAbsent(
      api.all("logs", "DescribeMetricFilters", { logGroupName, filterNamePrefix: name }, filters),
    );
    return found?.find((filter) => filter.name === name);
  },
  revert(request, { steps }) {
    const { live, value } = request;
    const { defaultValue, dimensions, metricValue, ...rest } = allParameters(TRANSFORMATION, request);
    const transformation = {
      ...rest,
      metricValue: text(metricValue),
      ...(defaultValue !== undefined && { defaultValue: Number(defaultValue) }),
      ...(!isBlank(dimensions) && { dimensions }),
    };
    const input = {
      logGroupName: live.log_group_name,
      filterName: live.name,
      filterPattern: value("pattern"),
      metricTransformations: [transformation],
      applyOnTransformedLogs: live.apply_on_transformed_logs,
      fieldSelectionCriteria: live.field_selection_criteria,
      emitSystemFieldDimensions: live.emit_system_field_dimensions,
    };
    steps.push(step("logs", "PutMetricFilter", input, setting(request)));
  },
  adopt: { arguments: ["name", "log_group_name"], blocks: ["metric_transformation"] },
  reads: ["DescribeMetricFilters"],
  writes: ["PutMetricFilter"],
  deletedBy: ["DeleteMetricFilter", "DeleteLogGroup"],
  eventMarks: (state) => [JSON.stringify(text(state.name))],
});
