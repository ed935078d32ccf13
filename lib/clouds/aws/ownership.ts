/** What another tool made, and is therefore not an unmanaged resource of the user's. */
import { text, type Attributes } from "../../drift/attributes";
import type { Aws } from "./api";
import type { Tags } from "./tags";

const OWNER_TAGS =
  /^(aws:(cloudformation|autoscaling|eks|elasticmapreduce|servicecatalog|ec2spot|ecs|backup|dlm|batch):|aws:ec2:fleet-id|elasticbeanstalk:|eks:|karpenter\.sh\/(node|provisioner|managed-by)|karpenter\.k8s\.aws\/|aws-control-tower|AWSBatchServiceTag|(elbv2\.k8s\.aws|ebs\.csi\.aws\.com)\/cluster|kubernetes\.io\/(created-for|service-name)|GuardDutyManaged)/;

export function hasOwnerTag(tags: Tags): boolean {
  return Object.keys(tags).some((key) => OWNER_TAGS.test(key));
}

/** CloudFormation does not tag all that it makes: roles and policies, for one. */
export async function isCloudFormations(api: Aws, live: Attributes, type: string): Promise<boolean> {
  const regions = api.region ? [api.region] : api.regions;
  const owned = await Promise.all(regions.map((region) => physicalIds(api.in(region))));
  return [live.id, live.arn, live.name].some((name) => owned.some((ids) => ids.has(`${type} ${text(name)}`)));
}

/** Each is a CloudFormation type, a space and an id. */
export function physicalIds(api: Aws): Promise<Set<string>> {
  return api.shared("cloudformation", async () => {
    const stacks = await api.all("cloudformation", "ListStacks", {}, (page) => page.StackSummaries);
    const resources = await Promise.all(
      stacks
        .filter((stack) => stack.StackStatus !== "DELETE_COMPLETE")
        .map(({ StackName }) =>
          api.all("cloudformation", "ListStackResources", { StackName }, (page) => page.StackResourceSummaries),
        ),
    );
    // A queue's id is its URL, whose host depends on the endpoint that was asked.
    const idOf = (physical = "") => physical.replace(/^https?:.*\//, "");
    return new Set(resources.flat().map((resource) => `${resource.ResourceType} ${idOf(resource.PhysicalResourceId)}`));
  });
}

export async function isDefaultVpc(api: Aws, id: string): Promise<boolean> {
  const input = { Filters: [{ Name: "is-default", Values: ["true"] }] };
  const { Vpcs = [] } = await api.call("ec2", "DescribeVpcs", input);
  return Vpcs.some((vpc) => vpc.VpcId === id && vpc.IsDefault);
}
