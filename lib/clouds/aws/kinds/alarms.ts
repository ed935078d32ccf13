import type { MetricAlarm } from "@aws-sdk/client-cloudwatch";
import { isBlank, type JsonObject } from "../../../base/json";
import { compact, record, text, type Attributes } from "../../../drift/attributes";
import { cannotWrite } from "../../adopt";
import { awsKind } from "../define";
import { mapped, plain, type MappedField } from "../mapping";
import { allParameters, setting, step } from "../steps";
import { fromPairs, tagCalls, toPairs } from "../tags";

const isSimple = (state: Attributes) => isBlank(state.metric_query);

const SETTINGS: MappedField<MetricAlarm>[] = [
  { name: "comparison_operator", api: "ComparisonOperator" },
  {
    name: "threshold",
    api: "Threshold",
    rule: "quantity",
    default: 0,
    when: (state) => isBlank(state.threshold_metric_id),
  },
  { name: "evaluation_periods", api: "EvaluationPeriods" },
  { name: "metric_name", api: "MetricName", when: isSimple },
  { name: "namespace", api: "Namespace", when: isSimple },
  { name: "period", api: "Period", when: isSimple },
  { name: "statistic", api: "Statistic", default: "", when: isSimple },
  { name: "treat_missing_data", api: "TreatMissingData", default: "missing" },
  {
    name: "actions_enabled",
    api: "ActionsEnabled",
    default: true,
    events: ["PutMetricAlarm", "EnableAlarmActions", "DisableAlarmActions"],
  },
  { name: "alarm_actions", api: "AlarmActions", rule: "set", default: [] },
  { name: "ok_actions", api: "OKActions", rule: "set", default: [] },
  { name: "insufficient_data_actions", api: "InsufficientDataActions", rule: "set", default: [] },
  { name: "alarm_description", api: "AlarmDescription", default: "" },
];

/** PutMetricAlarm overwrites the whole alarm, so it gets back all that is neither compared nor AWS's own record. */
const isKept = (name: string): boolean =>
  !/^(Alarm(Name|Arn|ConfigurationUpdatedTimestamp)|State\w+|EvaluationState|Dimensions)$/.test(name) &&
  !SETTINGS.some(({ api }) => api === name);

const alarms = ({ MetricAlarms = [] }: { MetricAlarms?: MetricAlarm[] }): Attributes[] =>
  MetricAlarms.map((raw) => {
    const { DatapointsToAlarm, ExtendedStatistic, Unit } = raw;
    return {
      ...mapped(SETTINGS, raw),
      id: raw.AlarmName,
      alarm_name: raw.AlarmName,
      arn: raw.AlarmArn,
      dimensions: Object.fromEntries((raw.Dimensions ?? []).map(({ Name = "", Value = "" }) => [Name, Value])),
      datapoints_to_alarm: DatapointsToAlarm,
      extended_statistic: ExtendedStatistic,
      unit: Unit,
      kept: compact(plain(Object.fromEntries(Object.entries(raw).filter(([name]) => isKept(name))))),
    };
  });

export const metricAlarm = awsKind({
  type: "aws_cloudwatch_metric_alarm",
  service: "cloudwatch",
  displayName: (live) => text(live.id),
  fields: [...SETTINGS, { name: "dimensions", rule: "map", default: {}, when: isSimple }],
  tagging: {
    read: async (api, live) =>
      fromPairs((await api.call("cloudwatch", "ListTagsForResource", { ResourceARN: text(live.arn) })).Tags),
    write: tagCalls(
      ({ live }, tags, summary) =>
        step("cloudwatch", "TagResource", { ResourceARN: live.arn, Tags: toPairs(tags) }, summary),
      ({ live }, TagKeys, summary) => step("cloudwatch", "UntagResource", { ResourceARN: live.arn, TagKeys }, summary),
    ),
    permissions: { read: ["ListTagsForResource"], write: ["TagResource", "UntagResource"] },
  },
  list: (api) => api.pages("cloudwatch", "DescribeAlarms", { MaxRecords: 100 }, alarms),
  get: async (api, id) => alarms(await api.call("cloudwatch", "DescribeAlarms", { AlarmNames: [id] }))[0],
  revert(request, { steps }) {
    const Dimensions = Object.entries(record(request.value("dimensions"))).map(([Name, Value]) => ({ Name, Value }));
    const input: Attributes = {
      ...(request.live.kept as JsonObject),
      ...allParameters(SETTINGS, request),
      ...compact({ Dimensions }),
    };
    if (input.ThresholdMetricId) delete input.Threshold;
    if (input.EvaluationCriteria)
      request.leaveToProvider("Its query takes the place of the settings that Suture reads.");
    if (input.Statistic) delete input.ExtendedStatistic;
    steps.push(step("cloudwatch", "PutMetricAlarm", { AlarmName: request.id, ...input }, setting(request)));
  },
  inventory: true,
  foreign: (live) => text(live.id).startsWith("TargetTracking-"),
  cloudFormationType: "AWS::CloudWatch::Alarm",
  adopt: {
    arguments: ["alarm_name", "datapoints_to_alarm", "extended_statistic", "unit"],
    finish(body, live) {
      if (isBlank(live.metric_name)) throw cannotWrite("an alarm's metric queries");
      return body;
    },
  },
  reads: ["DescribeAlarms"],
  writes: ["PutMetricAlarm"],
  deletedBy: ["DeleteAlarms"],
  notCompared: "metric queries, data points to alarm, percentiles, unit",
});
