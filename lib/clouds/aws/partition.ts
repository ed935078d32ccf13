/** Region prefix, partition, and the region that answers for its global services. */
const PARTITIONS = [
  ["us-gov-", "aws-us-gov", "us-gov-west-1"],
  ["cn-", "aws-cn", "cn-north-1"],
  ["us-isob-", "aws-iso-b", "us-isob-east-1"],
  ["us-isof-", "aws-iso-f", "us-isof-south-1"],
  ["us-iso-", "aws-iso", "us-iso-east-1"],
  ["eu-isoe-", "aws-iso-e", "eu-isoe-west-1"],
  ["eusc-", "aws-eusc", "eusc-de-east-1"],
  ["", "aws", "us-east-1"],
] as const;

const rowOf = (region: string) => PARTITIONS.find(([prefix]) => region.startsWith(prefix))!;

export function partitionOf(region: string): string {
  return rowOf(region)[1];
}

/** Where a global service is called, and where CloudTrail keeps its events. */
export function globalRegion(region: string, service: string): string {
  const [, partition, home] = rowOf(region);
  return partition === "aws-cn" && service !== "iam" ? "cn-northwest-1" : home;
}

export function parseArn(
  arn: string,
): { partition: string; service: string; region: string; account: string; resource: string } | undefined {
  const [, partition, service, region = "", account = "", resource = ""] =
    /^arn:([^:]+):([^:]+):([^:]*):([^:]*):(.*)$/s.exec(arn) ?? [];
  return partition && service ? { partition, service, region, account, resource } : undefined;
}
