import {
  CloudWatchLogsClient,
  DeleteLogGroupCommand,
  PutRetentionPolicyCommand,
} from "@aws-sdk/client-cloudwatch-logs";
import * as EC2 from "@aws-sdk/client-ec2";
import { IAMClient, UpdateAssumeRolePolicyCommand } from "@aws-sdk/client-iam";
import { CreateBucketCommand, PutPublicAccessBlockCommand, S3Client } from "@aws-sdk/client-s3";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { request } from "../base/http";
import type { ClientConfig } from "./moto";

// What people do in the AWS console, done through the API that the console calls.

/** The one change that a refresh will then copy into the state. */
export async function shortenAuditRetention(production: ClientConfig): Promise<void> {
  const input = { logGroupName: "/archive/audit", retentionInDays: 7 };
  await new CloudWatchLogsClient(production).send(new PutRetentionPolicyCommand(input));
}

export async function changeProduction(config: ClientConfig): Promise<void> {
  const ec2 = new EC2.EC2Client(config);
  const InstanceId = await instanceNamed(ec2, "production-checkout");
  await ec2.send(new EC2.StopInstancesCommand({ InstanceIds: [InstanceId] }));
  await ec2.send(new EC2.ModifyInstanceAttributeCommand({ InstanceId, InstanceType: { Value: "t3.2xlarge" } }));
  await ec2.send(new EC2.StartInstancesCommand({ InstanceIds: [InstanceId] }));

  const groups = await ec2.send(new EC2.DescribeSecurityGroupsCommand({ Filters: named("production-search") }));
  await ec2.send(
    new EC2.AuthorizeSecurityGroupIngressCommand({
      GroupId: groups.SecurityGroups![0]!.GroupId,
      IpPermissions: [{ IpProtocol: "tcp", FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: "0.0.0.0/0" }] }],
    }),
  );

  const s3 = new S3Client(config);
  await s3.send(new CreateBucketCommand({ Bucket: "example-customer-export" }));
  await s3.send(
    new PutPublicAccessBlockCommand({
      Bucket: "example-invoices",
      PublicAccessBlockConfiguration: {
        BlockPublicAcls: true,
        IgnorePublicAcls: true,
        BlockPublicPolicy: false,
        RestrictPublicBuckets: true,
      },
    }),
  );

  const password = { Name: "/orders/database-password", Value: "rotated-by-hand", Overwrite: true };
  await new SSMClient(config).send(new PutParameterCommand({ ...password, Type: "SecureString" }));

  const logging = { clusterLogging: [{ types: ["api"], enabled: true }] };
  await post(config, "eks", "/clusters/production/update-config", { logging });
  await post(config, "events", "/", { Name: "nightly-invoices" }, { "x-amz-target": "AWSEvents.DisableRule" });
}

export async function changeStaging(config: ClientConfig): Promise<void> {
  const ec2 = new EC2.EC2Client(config);
  const Resources = [await instanceNamed(ec2, "staging-catalog")];
  await ec2.send(new EC2.CreateTagsCommand({ Resources, Tags: [{ Key: "Team", Value: "growth" }] }));

  await new CloudWatchLogsClient(config).send(new DeleteLogGroupCommand({ logGroupName: "/services/staging-catalog" }));

  const Principal = { Service: "ec2.amazonaws.com", AWS: "arn:aws:iam::999999999999:root" };
  const policy = { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal }] };
  const input = { RoleName: "staging-checkout", PolicyDocument: JSON.stringify(policy) };
  await new IAMClient(config).send(new UpdateAssumeRolePolicyCommand(input));
}

/** For the services whose SDK Suture does not have. moto takes the account from the key, and checks no signature. */
export async function post(
  { endpoint, region, credentials }: ClientConfig,
  service: string,
  path: string,
  input: object,
  headers: Record<string, string> = {},
): Promise<void> {
  const scope = `${credentials.accessKeyId}/20260101/${region}/${service}/aws4_request`;
  const reply = await request(endpoint + path, {
    method: "POST",
    headers: {
      authorization: `AWS4-HMAC-SHA256 Credential=${scope}, Signature=0`,
      "content-type": "application/json",
      ...headers,
    },
    body: JSON.stringify(input),
  });
  if (reply.status !== 200) throw new Error(`moto answered ${reply.status} to a change in ${service}.`);
}

export function named(name: string): EC2.Filter[] {
  return [{ Name: "tag:Name", Values: [name] }];
}

async function instanceNamed(ec2: EC2.EC2Client, name: string): Promise<string> {
  const { Reservations } = await ec2.send(new EC2.DescribeInstancesCommand({ Filters: named(name) }));
  return Reservations![0]!.Instances![0]!.InstanceId!;
}
