import type { Address, Volume } from "@aws-sdk/client-ec2";
import { isBlank, type Json } from "../../../base/json";
import { at, text, type Attributes } from "../../../drift/attributes";
import type { RevertRequest } from "../../revert";
import { awsKind } from "../define";
import { mapped, unsetIfEmpty, type MappedField } from "../mapping";
import { changedParameters, setting, step, until } from "../steps";
import { EC2_TAGGING, fromPairs } from "../tags";

const hasIops = (type: unknown) => ["gp3", "io1", "io2"].includes(String(type));

const FIELDS: MappedField<Volume>[] = [
  { name: "size", api: "Size", take: unsetIfEmpty },
  { name: "type", api: "VolumeType", take: unsetIfEmpty },
  { name: "iops", api: "Iops", take: unsetIfEmpty, when: (state) => hasIops(state.type) },
  { name: "throughput", api: "Throughput", take: unsetIfEmpty, when: (state) => state.type === "gp3" },
];

const shapeVolume = (volume: Volume): Attributes => ({
  ...mapped(FIELDS, volume),
  id: volume.VolumeId,
  availability_zone: volume.AvailabilityZone,
  goes_with_instance: volume.Attachments?.some(
    ({ DeleteOnTermination, Device }) => DeleteOnTermination || /^\/dev\/(sda1|xvda)$/.test(Device ?? ""),
  ),
  tags: fromPairs(volume.Tags),
});

const volumes = ({ Volumes = [] }: { Volumes?: Volume[] }) =>
  Volumes.filter((volume) => !volume.State?.startsWith("delet")).map(shapeVolume);

/** A change of type resets what it leaves out to 3,000 IOPS and 125 MiB/s. */
function speedOf({ live, state, value, changes, leaveToProvider }: RevertRequest): Attributes {
  const type = value("type");
  const wanted = (name: string): Json =>
    (changes(name) ? value(name) : hasIops(live.type) && live[name]) ||
    (state.type === type && state[name]) ||
    leaveToProvider(`The volume's ${name} as ${text(type)} is not known.`);
  return {
    ...(hasIops(type) && { Iops: wanted("iops") }),
    ...(type === "gp3" && { Throughput: wanted("throughput") }),
  };
}

export const ebsVolume = awsKind({
  type: "aws_ebs_volume",
  service: "ec2",
  fields: FIELDS,
  tagging: EC2_TAGGING,
  list: (api) => api.pages("ec2", "DescribeVolumes", { MaxResults: 500 }, volumes),
  get: async (api, id) => volumes((await api.find("ec2", "DescribeVolumes", { VolumeIds: [id] })) ?? {})[0],
  revert(request, { steps }) {
    if (Number(request.value("size")) < Number(request.live.size)) request.refuse("A volume cannot be made smaller.");
    const changed = { ...changedParameters(FIELDS, request), ...(request.changes("type") && speedOf(request)) };
    const read = step("ec2", "DescribeVolumes", { VolumeIds: [request.id] }, "Wait until the volume shows the change");
    steps.push(step("ec2", "ModifyVolume", { VolumeId: request.id, ...changed }, setting(request)));
    steps.push(...Object.entries(changed).map(([name, value]) => until(read, `Volumes.${name}`, [value ?? null])));
  },
  inventory: true,
  foreign: (live) => live.goes_with_instance === true,
  adopt: { arguments: ["availability_zone"], finish: (body) => ({ ...body, $ignore: ["final_snapshot"] }) },
  reads: ["DescribeVolumes"],
  writes: ["ModifyVolume"],
  deletedBy: ["DeleteVolume"],
});

const shapeAddress = (address: Address): Attributes => ({
  id: address.AllocationId,
  domain: address.Domain,
  public_ip: address.PublicIp,
  instance: address.InstanceId ?? "",
  service_managed: address.ServiceManaged,
  tags: fromPairs(address.Tags),
});

export const eip = awsKind({
  type: "aws_eip",
  service: "ec2",
  displayName: (live) => text(at(live, "tags.Name") ?? live.public_ip),
  // A NAT gateway or an association may take the address after the state was written.
  fields: [
    { name: "instance", take: unsetIfEmpty, volatile: true, events: ["AssociateAddress", "DisassociateAddress"] },
  ],
  tagging: EC2_TAGGING,
  list: (api) => api.pages("ec2", "DescribeAddresses", {}, (page) => page.Addresses?.map(shapeAddress)),
  get: async (api, id) =>
    (await api.find("ec2", "DescribeAddresses", { AllocationIds: [id] }))?.Addresses?.map(shapeAddress)[0],
  revert({ id, value, refuse }, { steps }) {
    if (isBlank(value("instance"))) refuse("Suture does not take an address away from an instance.");
    const input = { AllocationId: id, InstanceId: value("instance"), AllowReassociation: true };
    steps.push(step("ec2", "AssociateAddress", input, "Give the address back to its instance"));
  },
  inventory: true,
  foreign: (live) => !isBlank(live.service_managed),
  adopt: { arguments: ["domain"] },
  reads: ["DescribeAddresses"],
  writes: ["AssociateAddress"],
  deletedBy: ["ReleaseAddress"],
  notCompared: "reverse DNS",
});
