import type { AutoScalingGroup } from "@aws-sdk/client-auto-scaling";
import { isBlank } from "../../../base/json";
import { block, blocks, record, strings, text, type Attributes } from "../../../drift/attributes";
import { RULES } from "../../../drift/rules";
import type { CloudCall, RevertRequest } from "../../revert";
import { awsKind } from "../define";
import { mapped, unsetIfEmpty, type MappedField } from "../mapping";
import { hasOwnerTag } from "../ownership";
import { changedParameters, setting, step } from "../steps";

const SETTINGS: MappedField<AutoScalingGroup>[] = [
  { name: "min_size", api: "MinSize" },
  { name: "max_size", api: "MaxSize" },
  { name: "desired_capacity", api: "DesiredCapacity", volatile: true },
  { name: "health_check_type", api: "HealthCheckType", take: unsetIfEmpty },
  { name: "health_check_grace_period", api: "HealthCheckGracePeriod", default: 300 },
  { name: "default_cooldown", api: "DefaultCooldown" },
];

const tagMap = (tag: Attributes["tag"]) =>
  Object.fromEntries(blocks(tag).map(({ key, value }) => [text(key), text(value)]));

const shape = (group: AutoScalingGroup): Attributes => ({
  ...mapped(SETTINGS, group),
  id: group.AutoScalingGroupName,
  name: group.AutoScalingGroupName,
  vpc_zone_identifier: group.VPCZoneIdentifier?.split(",").filter(Boolean) ?? [],
  availability_zones: group.VPCZoneIdentifier ? [] : group.AvailabilityZones,
  target_group_arns: group.TargetGroupARNs ?? [],
  launch_configuration: group.LaunchConfigurationName,
  launch_template: block(group.LaunchTemplate, (template) => ({
    id: template.LaunchTemplateId,
    version: template.Version,
  })),
  tag: (group.Tags ?? []).map(({ Key = "", Value = "", PropagateAtLaunch = false }) => ({
    key: Key,
    value: Value,
    propagate_at_launch: PropagateAtLaunch,
  })),
});

const groups = ({ AutoScalingGroups = [] }: { AutoScalingGroups?: AutoScalingGroup[] }) => AutoScalingGroups.map(shape);

function retag({ id, live, state, value }: RevertRequest): CloudCall[] {
  const [have, want] = [RULES.tags.entries!(tagMap(live.tag)), RULES.tags.entries!(value("tag"))];
  const known = [...blocks(state.tag), ...blocks(live.tag)];
  const tag = (Key: string) => ({ ResourceId: id, ResourceType: "auto-scaling-group", Key });
  const put = [...want]
    .filter(([key, text]) => have.get(key) !== text)
    .map(([key, Value]) => ({
      ...tag(key),
      Value,
      PropagateAtLaunch: known.find((one) => one.key === key)?.propagate_at_launch ?? false,
    }));
  const remove = [...have.keys()].filter((key) => !want.has(key)).map(tag);
  return [
    ...(put.length > 0 ? [step("autoscaling", "CreateOrUpdateTags", { Tags: put }, "Set the tags")] : []),
    ...(remove.length > 0 ? [step("autoscaling", "DeleteTags", { Tags: remove }, "Remove the added tags")] : []),
  ];
}

export const autoscalingGroup = awsKind({
  type: "aws_autoscaling_group",
  service: "autoscaling",
  fields: [
    ...SETTINGS,
    { name: "vpc_zone_identifier", rule: "set", api: "VPCZoneIdentifier", take: unsetIfEmpty },
    {
      name: "launch_template.version",
      api: "LaunchTemplate",
      take: unsetIfEmpty,
      when: (state) => !isBlank(state.launch_template),
    },
    {
      name: "target_group_arns",
      rule: "set",
      take: unsetIfEmpty,
      events: ["AttachLoadBalancerTargetGroups", "DetachLoadBalancerTargetGroups"],
    },
    {
      name: "tag",
      rule: "tags",
      default: {},
      reshaped: true,
      take: (tag) => (tag == null ? undefined : tagMap(tag)),
      // Provider 4 also had a `tags` list.
      when: (state) => isBlank(state.tags),
      events: ["CreateOrUpdateTags", "DeleteTags"],
    },
  ],
  list: (api) => api.pages("autoscaling", "DescribeAutoScalingGroups", { MaxRecords: 100 }, groups),
  get: async (api, id) =>
    groups(await api.call("autoscaling", "DescribeAutoScalingGroups", { AutoScalingGroupNames: [id] }))[0],
  revert(request, { steps, costs }) {
    const { id: AutoScalingGroupName, live, value, changes } = request;
    const input: Attributes = { ...changedParameters(SETTINGS, request) };
    if (changes("vpc_zone_identifier")) input.VPCZoneIdentifier = strings(value("vpc_zone_identifier")).join(",");
    if (changes("launch_template.version")) {
      costs.push(
        "AWS checks that the credentials may launch from the template. That needs ec2:RunInstances, which Suture's own policy leaves out.",
      );
      const LaunchTemplateId =
        blocks(live.launch_template)[0]?.id ?? request.refuse("The group no longer has a launch template.");
      input.LaunchTemplate = { LaunchTemplateId, Version: text(value("launch_template.version")) };
    }
    const size = Math.min(
      Math.max(Number(value("desired_capacity")), Number(value("min_size"))),
      Number(value("max_size")),
    );
    if (size !== Number(value("desired_capacity")))
      costs.push(`The desired capacity is outside the restored limits, so AWS will move it to ${size} instances.`);
    if (!isBlank(input))
      steps.push(step("autoscaling", "UpdateAutoScalingGroup", { AutoScalingGroupName, ...input }, setting(request)));
    const { extra, lacking } = request.delta("target_group_arns");
    if (lacking.length > 0)
      steps.push(
        step(
          "autoscaling",
          "AttachLoadBalancerTargetGroups",
          { AutoScalingGroupName, TargetGroupARNs: lacking },
          "Attach target groups",
        ),
      );
    if (extra.length > 0)
      steps.push(
        step(
          "autoscaling",
          "DetachLoadBalancerTargetGroups",
          { AutoScalingGroupName, TargetGroupARNs: extra },
          "Detach target groups",
        ),
      );
    if (changes("tag")) steps.push(...retag(request));
  },
  inventory: true,
  foreign: (live) => hasOwnerTag(record(tagMap(live.tag))),
  adopt: {
    arguments: ["name", "availability_zones", "launch_configuration", "launch_template"],
    blocks: ["launch_template", "tag"],
    finish: (body) => ({
      ...body,
      $ignore: [
        "force_delete",
        "force_delete_warm_pool",
        "ignore_failed_scaling_activities",
        "wait_for_capacity_timeout",
      ],
    }),
  },
  reads: ["DescribeAutoScalingGroups"],
  writes: [
    "UpdateAutoScalingGroup",
    "AttachLoadBalancerTargetGroups",
    "DetachLoadBalancerTargetGroups",
    "CreateOrUpdateTags",
    "DeleteTags",
  ],
  events: ["SetDesiredCapacity"],
  deletedBy: ["DeleteAutoScalingGroup"],
  notCompared: "mixed instances policy, warm pool, metrics, suspended processes, tag propagation",
});
