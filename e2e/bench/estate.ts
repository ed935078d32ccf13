/**
 * Real Terraform applies one service. The others are made through the API, and their state is that service's with
 * their own names and ids, because applying 500 resources takes many minutes.
 */
import { join } from "node:path";
import {
  CloudWatchLogsClient,
  CreateLogGroupCommand,
  PutRetentionPolicyCommand,
} from "@aws-sdk/client-cloudwatch-logs";
import * as EC2 from "@aws-sdk/client-ec2";
import { CreateRepositoryCommand, ECRClient } from "@aws-sdk/client-ecr";
import { CreateRoleCommand, IAMClient } from "@aws-sdk/client-iam";
import * as S3 from "@aws-sdk/client-s3";
import { CreateTopicCommand, SNSClient } from "@aws-sdk/client-sns";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import pLimit from "p-limit";
import { type Moto, tempFolder, terraformIn } from "../support";
import { bucketOf, rootModule, SERVICE_MODULE, serviceCidr, serviceName } from "./code";
import { asCopy, copySuffixes } from "./copies";
import { hasDrifted, SERVICES, STACKS } from "./stacks";

/** Fills the account, and stores the state of every stack. Resolves to the VPC's id. */
export async function buildEstate(moto: Moto): Promise<string> {
  const config = moto.config();
  const [ec2, s3, iam] = [new EC2.EC2Client(config), new S3.S3Client(config), new IAMClient(config)];
  const [logs, sns, ssm, ecr] = [
    new CloudWatchLogsClient(config),
    new SNSClient(config),
    new SSMClient(config),
    new ECRClient(config),
  ];
  for (const Bucket of new Set(["seed", ...STACKS.map(({ name }) => name)].map(bucketOf)))
    await s3.send(new S3.CreateBucketCommand({ Bucket }));
  const folder = await tempFolder({ "modules/service/main.tf": SERVICE_MODULE, ...rootModule("seed", 0, 1) });
  const terraform = terraformIn(join(folder, "seed"), { env: moto.env });
  await terraform.init();
  await terraform.apply();
  // moto drops the tags that come with CreateBucket.
  await terraform.apply();
  const seed = JSON.parse(await terraform.exec("state", "pull"));
  const attributesOf = (type: string) => seed.resources.find((it: any) => it.type === type).instances[0].attributes;
  const VpcId: string = attributesOf("aws_vpc").id;
  const template = JSON.stringify(seed.resources.filter((resource: any) => resource.module));
  const seedIds = ["aws_subnet", "aws_security_group", "aws_instance", "aws_route_table"].map(
    (type) => attributesOf(type).id,
  );
  const services = [template];

  async function addService(index: number) {
    const name = serviceName(index);
    const tags = { Name: name, Team: "platform" };
    const Tags = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
    const tagged = (ResourceType: EC2.ResourceType) => ({ TagSpecifications: [{ ResourceType, Tags }] });
    const place = { VpcId, CidrBlock: serviceCidr(index), AvailabilityZone: "us-east-1a" };
    const SubnetId = (await ec2.send(new EC2.CreateSubnetCommand({ ...place, ...tagged("subnet") }))).Subnet!.SubnetId!;
    const group = { VpcId, GroupName: name, Description: "Managed by Terraform", ...tagged("security-group") };
    const GroupId = (await ec2.send(new EC2.CreateSecurityGroupCommand(group))).GroupId!;
    const https = { IpProtocol: "tcp", FromPort: 443, ToPort: 443, IpRanges: [{ CidrIp: "10.0.0.0/8" }] };
    const everything = { IpProtocol: "-1", IpRanges: [{ CidrIp: "0.0.0.0/0" }] };
    await ec2.send(new EC2.AuthorizeSecurityGroupIngressCommand({ GroupId, IpPermissions: [https] }));
    await ec2.send(new EC2.RevokeSecurityGroupEgressCommand({ GroupId, IpPermissions: [everything] }));
    const server = { ImageId: "ami-12c6146b", InstanceType: "t3.small" as const, MinCount: 1, MaxCount: 1 };
    const { Instances } = await ec2.send(
      new EC2.RunInstancesCommand({ ...server, SubnetId, SecurityGroupIds: [GroupId], ...tagged("instance") }),
    );
    const { RouteTable } = await ec2.send(new EC2.CreateRouteTableCommand({ VpcId, ...tagged("route-table") }));
    const AssumeRolePolicyDocument = attributesOf("aws_iam_role").assume_role_policy;
    await iam.send(new CreateRoleCommand({ RoleName: name, AssumeRolePolicyDocument, MaxSessionDuration: 3600, Tags }));
    await s3.send(new S3.CreateBucketCommand({ Bucket: name }));
    await s3.send(new S3.PutBucketTaggingCommand({ Bucket: name, Tagging: { TagSet: Tags } }));
    await logs.send(new CreateLogGroupCommand({ logGroupName: `/services/${name}`, tags }));
    await logs.send(new PutRetentionPolicyCommand({ logGroupName: `/services/${name}`, retentionInDays: 30 }));
    await sns.send(new CreateTopicCommand({ Name: name, Tags }));
    await ssm.send(new PutParameterCommand({ Name: `/services/${name}`, Type: "String", Value: "enabled", Tags }));
    await ecr.send(new CreateRepositoryCommand({ repositoryName: name, tags: Tags }));

    const ids = [SubnetId, GroupId, Instances![0]!.InstanceId!, RouteTable!.RouteTableId!];
    const renamed = template.replaceAll(serviceName(0), name).replaceAll(serviceCidr(0), serviceCidr(index));
    services[index] = seedIds.reduce((text, id, at) => text.replaceAll(id, ids[at]), renamed);
    if (hasDrifted(index))
      await ec2.send(new EC2.CreateTagsCommand({ Resources: [ids[2]!], Tags: [{ Key: "Team", Value: "growth" }] }));
  }

  await pLimit(2).map([...Array(SERVICES).keys()].slice(1), addService);
  for (const { name, first, end, hasVpc, copies } of STACKS) {
    const resources = [
      ...seed.resources.filter((resource: any) => hasVpc && !resource.module),
      ...copySuffixes(copies).flatMap((suffix) =>
        services.slice(first, end).flatMap((service) => JSON.parse(asCopy(service, suffix))),
      ),
    ];
    const Body = JSON.stringify({ ...seed, resources }, null, 2);
    await s3.send(new S3.PutObjectCommand({ Bucket: bucketOf(name), Key: `${name}.tfstate`, Body }));
  }
  return VpcId;
}
