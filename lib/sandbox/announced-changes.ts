/** Changes that a newcomer asks for. moto keeps no trail, so each one's event is written here. */
import { randomUUID } from "node:crypto";
import * as EC2 from "@aws-sdk/client-ec2";
import { CreateQueueCommand, SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { EVENTS_NAME } from "../clouds/event-setup";
import type { ConsoleChange } from "../server/events/sources/console-change";
import { named } from "./console-changes";
import type { ClientConfig } from "./moto";

/** Not one of the account's regions, where the queue would be an unmanaged resource. */
const QUEUE_REGION = "us-west-2";

export interface Announcer {
  queueUrl: string;
  /** Each call makes another change. */
  change(person: string): Promise<ConsoleChange>;
}

type Call = ConsoleChange & { eventName: string; requestParameters: object };

async function exposeSubnet(ec2: EC2.EC2Client): Promise<Call> {
  const { Subnets } = await ec2.send(new EC2.DescribeSubnetsCommand({ Filters: named("production-us-east-1a") }));
  const subnetId = Subnets![0]!.SubnetId!;
  await ec2.send(new EC2.ModifySubnetAttributeCommand({ SubnetId: subnetId, MapPublicIpOnLaunch: { Value: true } }));
  return {
    summary: "A private subnet of production now gives out public addresses.",
    search: "aws_subnet map_public_ip_on_launch",
    eventName: "ModifySubnetAttribute",
    requestParameters: { subnetId, mapPublicIpOnLaunch: { value: true } },
  };
}

async function tagNetwork(ec2: EC2.EC2Client): Promise<Call> {
  const { Vpcs } = await ec2.send(new EC2.DescribeVpcsCommand({ Filters: named("production") }));
  const [resourceId, key, value] = [Vpcs![0]!.VpcId!, `Trial-${randomUUID().slice(0, 6)}`, "remove me"];
  await ec2.send(new EC2.CreateTagsCommand({ Resources: [resourceId], Tags: [{ Key: key, Value: value }] }));
  return {
    summary: `Production’s network has a new tag, ${key}.`,
    search: key,
    eventName: "CreateTags",
    requestParameters: { resourcesSet: { items: [{ resourceId }] }, tagSet: { items: [{ key, value }] } },
  };
}

export async function startAnnouncer(config: ClientConfig, account: string): Promise<Announcer> {
  const sqs = new SQSClient({ ...config, region: QUEUE_REGION, useQueueUrlAsEndpoint: false });
  await sqs.send(new CreateQueueCommand({ QueueName: EVENTS_NAME }));
  const queueUrl = `https://sqs.${QUEUE_REGION}.amazonaws.com/${account}/${EVENTS_NAME}`;
  let made = 0;
  return {
    queueUrl,
    async change(person) {
      const { summary, search, ...call } = await (made++ === 0 ? exposeSubnet : tagNetwork)(new EC2.EC2Client(config));
      const detail = {
        ...call,
        eventID: randomUUID(),
        eventTime: new Date().toISOString(),
        eventSource: "ec2.amazonaws.com",
        awsRegion: config.region,
        recipientAccountId: account,
        readOnly: false,
        sessionCredentialFromConsole: "true",
        userIdentity: {
          type: "AssumedRole",
          arn: `arn:aws:sts::${account}:assumed-role/AWSReservedSSO_Administrator/console`,
          sessionContext: { sourceIdentity: person },
        },
      };
      const MessageBody = JSON.stringify({ "detail-type": "AWS API Call via CloudTrail", source: "aws.ec2", detail });
      await sqs.send(new SendMessageCommand({ QueueUrl: queueUrl, MessageBody }));
      return { summary, search };
    },
  };
}
