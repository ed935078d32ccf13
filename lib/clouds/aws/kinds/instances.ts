import type { Instance } from "@aws-sdk/client-ec2";
import { isBlank } from "../../../base/json";
import { block, lastSegment, text, type Attributes } from "../../../drift/attributes";
import type { CloudCall, Revert, RevertRequest } from "../../revert";
import { STOPS } from "../../costs";
import { awsKind } from "../define";
import { unsetIfEmpty } from "../mapping";
import { step, until } from "../steps";
import { EC2_TAGGING, fromPairs } from "../tags";

function shape(instance: Instance): Attributes {
  // The instance's own list joins the groups of all its interfaces; Terraform reads the first one's.
  const primary = instance.NetworkInterfaces?.find(
    (card) => card.Attachment?.DeviceIndex === 0 && !card.Attachment.NetworkCardIndex,
  );
  const groups =
    instance.NetworkInterfaces?.length === 1 ? instance.SecurityGroups : (primary?.Groups ?? instance.SecurityGroups);
  return {
    id: instance.InstanceId,
    ami: instance.ImageId,
    subnet_id: instance.SubnetId,
    instance_type: instance.InstanceType,
    instance_state: instance.State?.Name,
    instance_lifecycle: instance.InstanceLifecycle,
    root_device_type: instance.RootDeviceType,
    primary_network_interface_id: primary?.NetworkInterfaceId,
    interface_count: instance.NetworkInterfaces?.length,
    vpc_security_group_ids: (groups ?? []).map((group) => group.GroupId!),
    iam_instance_profile: lastSegment(instance.IamInstanceProfile?.Arn),
    source_dest_check: instance.SourceDestCheck ?? true,
    monitoring: ["enabled", "pending"].includes(instance.Monitoring?.State ?? ""),
    metadata_options: block(instance.MetadataOptions, (options) => ({ http_tokens: options.HttpTokens })),
    tags: fromPairs(instance.Tags),
  };
}

const existing = ({ Reservations = [] }: { Reservations?: { Instances?: Instance[] }[] }) =>
  Reservations.flatMap((reservation) => reservation.Instances ?? [])
    .filter((instance) => !["terminated", "shutting-down"].includes(instance.State?.Name ?? ""))
    .map(shape);

const isRunning = (live: Attributes): boolean => ["running", "pending"].includes(text(live.instance_state));

function reach(id: string, states: string[], summary: string): CloudCall {
  const read = step("ec2", "DescribeInstances", { InstanceIds: [id] }, summary);
  return until(read, "Reservations.Instances.State.Name", states);
}

/** The provider starts an instance that it has changed, even one that was stopped before. */
function restorePower(id: string, live: Attributes): CloudCall[] {
  const InstanceIds = [id];
  if (!isRunning(live)) return [step("ec2", "StopInstances", { InstanceIds }, "Leave the instance stopped")];
  return [
    reach(id, ["stopped", "running", "pending"], "Wait until it can be started"),
    step("ec2", "StartInstances", { InstanceIds }, "Start the instance"),
    reach(id, ["running"], "Wait until it is running"),
  ];
}

function resize({ id, live, value, refuse }: RevertRequest, { steps, always }: Revert) {
  if (live.instance_lifecycle === "spot") refuse("A Spot instance's type cannot be changed.");
  if (live.root_device_type === "instance-store")
    refuse("An instance that boots from instance store cannot be stopped.");
  if (isRunning(live)) {
    steps.push(step("ec2", "StopInstances", { InstanceIds: [id] }, "Stop the instance"));
    always.push(...restorePower(id, live));
  }
  const Value = value("instance_type");
  steps.push(
    reach(id, ["stopped"], "Wait until it has stopped"),
    step(
      "ec2",
      "ModifyInstanceAttribute",
      { InstanceId: id, InstanceType: { Value } },
      `Set the type to ${text(Value)}`,
    ),
  );
}

function changeProfile({ id, live, value, refuse }: RevertRequest) {
  const IamInstanceProfile = { Name: value("iam_instance_profile") };
  if (isBlank(live.iam_instance_profile)) {
    return step(
      "ec2",
      "AssociateIamInstanceProfile",
      { InstanceId: id, IamInstanceProfile },
      "Attach the instance profile",
    );
  }
  const AssociationId = live.profile_association ?? refuse("The profile's association could not be read.");
  return isBlank(IamInstanceProfile.Name)
    ? step("ec2", "DisassociateIamInstanceProfile", { AssociationId }, "Detach the instance profile")
    : step(
        "ec2",
        "ReplaceIamInstanceProfileAssociation",
        { AssociationId, IamInstanceProfile },
        "Replace the instance profile",
      );
}

const PROFILE_CALLS = [
  "AssociateIamInstanceProfile",
  "DisassociateIamInstanceProfile",
  "ReplaceIamInstanceProfileAssociation",
];

export const instance = awsKind({
  type: "aws_instance",
  service: "ec2",
  alsoKnownAs: (state) => text(state.primary_network_interface_id),
  fields: [
    { name: "instance_type", api: "InstanceType", events: ["ModifyInstanceAttribute"] },
    { name: "vpc_security_group_ids", rule: "set", api: "groupSet", take: unsetIfEmpty },
    {
      name: "iam_instance_profile",
      take: (name) => (name == null ? undefined : lastSegment(name)),
      events: PROFILE_CALLS,
    },
    {
      name: "source_dest_check",
      api: "SourceDestCheck",
      // No default: the provider leaves it alone when the code gives the instance an interface of its own.
    },
    { name: "monitoring", events: ["MonitorInstances", "UnmonitorInstances"] },
    { name: "metadata_options.http_tokens", api: "HttpTokens", take: unsetIfEmpty },
  ],
  tagging: EC2_TAGGING,
  list: (api) => api.pages("ec2", "DescribeInstances", { MaxResults: 1000 }, existing),
  get: async (api, id) => existing((await api.find("ec2", "DescribeInstances", { InstanceIds: [id] })) ?? {})[0],
  details: [
    {
      // Only a revert needs it, and a revert reads by id.
      fields: ["iam_instance_profile"],
      async read(api, live) {
        if (api.bulk || isBlank(live.iam_instance_profile)) return {};
        const Filters = [{ Name: "instance-id", Values: [text(live.id)] }];
        const reply = await api
          .call("ec2", "DescribeIamInstanceProfileAssociations", { Filters })
          .catch(() => undefined);
        const current = reply?.IamInstanceProfileAssociations?.find(
          (one) => one.InstanceId === live.id && !one.State?.startsWith("dis"),
        );
        return { profile_association: current?.AssociationId };
      },
    },
  ],
  revert(request, revert) {
    const { id: InstanceId, live, value, changes } = request;
    const { steps } = revert;
    if (changes("vpc_security_group_ids")) {
      const [Groups, summary] = [value("vpc_security_group_ids"), "Set the security groups"];
      if (isBlank(Groups)) request.refuse("An instance needs at least one security group.");
      steps.push(
        Number(live.interface_count) > 1
          ? step(
              "ec2",
              "ModifyNetworkInterfaceAttribute",
              { NetworkInterfaceId: live.primary_network_interface_id, Groups },
              summary,
            )
          : step("ec2", "ModifyInstanceAttribute", { InstanceId, Groups }, summary),
      );
    }
    if (changes("iam_instance_profile")) steps.push(changeProfile(request));
    if (changes("source_dest_check")) {
      const SourceDestCheck = { Value: value("source_dest_check") };
      steps.push(
        step("ec2", "ModifyInstanceAttribute", { InstanceId, SourceDestCheck }, "Set the source and destination check"),
      );
    }
    if (changes("monitoring")) {
      const action = value("monitoring") ? "MonitorInstances" : "UnmonitorInstances";
      steps.push(step("ec2", action, { InstanceIds: [InstanceId] }, "Set detailed monitoring"));
    }
    if (changes("metadata_options.http_tokens")) {
      const HttpTokens = value("metadata_options.http_tokens");
      steps.push(
        step("ec2", "ModifyInstanceMetadataOptions", { InstanceId, HttpTokens }, "Set whether metadata needs a token"),
      );
    }
    if (changes("instance_type")) resize(request, revert);
  },
  power: { fields: STOPS.instance, restore: restorePower },
  inventory: true,
  adopt: {
    arguments: ["ami", "subnet_id"],
    // Part of a `metadata_options` block would put the rest back to the provider's defaults.
    finish: ({ metadata_options, ...body }) => ({ ...body, $ignore: ["user_data", "user_data_replace_on_change"] }),
  },
  reads: ["DescribeInstances", "DescribeIamInstanceProfileAssociations"],
  writes: [
    ...["StopInstances", "StartInstances", "ModifyInstanceAttribute", "ModifyNetworkInterfaceAttribute"],
    ...["MonitorInstances", "UnmonitorInstances", "ModifyInstanceMetadataOptions", ...PROFILE_CALLS, "iam:PassRole"],
  ],
  deletedBy: ["TerminateInstances"],
  notCompared: "user data, block devices, termination and stop protection, shutdown behaviour, CPU credits",
});
