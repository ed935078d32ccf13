/** What each release's fixture manages. Add to it freely: a fixture keeps its own copy of the code and the cloud. */
import {
  CloudWatchLogsClient,
  CreateLogGroupCommand,
  DescribeLogGroupsCommand,
  PutRetentionPolicyCommand,
} from "@aws-sdk/client-cloudwatch-logs";
import { AuthorizeSecurityGroupIngressCommand, CreateTagsCommand, EC2Client } from "@aws-sdk/client-ec2";
import { AttachRolePolicyCommand, CreatePolicyCommand, IAMClient } from "@aws-sdk/client-iam";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { DeleteTopicCommand, SNSClient } from "@aws-sdk/client-sns";
import { CreateQueueCommand, SQSClient } from "@aws-sdk/client-sqs";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { terraformIn } from "../../support";
import type { RecordedCloud } from "./recorded-cloud";

export const PASSWORD = "example-Pa55word";
export const UNMANAGED = "by-hand";

const DRIFTED_LOGS = ["accepted", "ignored", "local", "reverted", "stale"];
export const logs = (name: string) => `aws_cloudwatch_log_group.${name}`;

export const CODE = {
  "main.tf": `terraform {
  backend "s3" {
    bucket         = "states"
    key            = "app.tfstate"
    region         = "us-east-1"
    use_lockfile   = true
    use_path_style = true
  }
}

provider "aws" {
  region = "us-east-1"
}

variable "password" {
  sensitive = true
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
}

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = aws_vpc.main.id

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/16"]
  }
}

resource "aws_security_group" "database" {
  name   = "database"
  vpc_id = aws_vpc.main.id
}

resource "aws_vpc_security_group_ingress_rule" "database" {
  security_group_id = aws_security_group.database.id
  ip_protocol       = "tcp"
  from_port         = 5432
  to_port           = 5432
  cidr_ipv4         = "10.0.0.0/16"
}

resource "aws_iam_role" "app" {
  name = "app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_ssm_parameter" "password" {
  name  = "/app/password"
  type  = "SecureString"
  value = var.password
}

resource "aws_sns_topic" "deleted" {
  name = "deleted"
}

output "ids" {
  value = {
    vpc    = aws_vpc.main.id
    groups = [aws_security_group.web.id, aws_security_group.database.id]
    topic  = aws_sns_topic.deleted.arn
  }
}
`,
  "logs.tf": [...DRIFTED_LOGS, "excised", "repaired"]
    .map(
      (name) => `resource "aws_cloudwatch_log_group" "${name}" {
  name              = "${name}"
  retention_in_days = 7
}
`,
    )
    .join("\n"),
  ".github/workflows/apply.yml": `on: push
jobs:
  apply:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: terraform init && terraform apply -auto-approve -lock=false
`,
};

export function setRetention({ config }: RecordedCloud, logGroupName: string, retentionInDays: number) {
  return new CloudWatchLogsClient(config).send(new PutRetentionPolicyCommand({ logGroupName, retentionInDays }));
}

export async function retentions({ config }: RecordedCloud) {
  const { logGroups = [] } = await new CloudWatchLogsClient(config).send(new DescribeLogGroupsCommand());
  return Object.fromEntries(logGroups.map((group) => [group.logGroupName, group.retentionInDays]));
}

/** Applies the code in `checkout`, then changes the cloud behind Terraform's back. */
export async function applyAndDrift(cloud: RecordedCloud, checkout: string) {
  const { config, env } = cloud;
  await new S3Client(config).send(new CreateBucketCommand({ Bucket: "states" }));
  await new SQSClient(config).send(new CreateQueueCommand({ QueueName: "events" }));
  const terraform = terraformIn(checkout, { env });
  await terraform.init();
  await terraform.apply(`-var=password=${PASSWORD}`);
  const ids = JSON.parse(await terraform.exec("output", "-json", "ids"));

  const [ec2, iam] = [new EC2Client(config), new IAMClient(config)];
  await ec2.send(new CreateTagsCommand({ Resources: [ids.vpc], Tags: [{ Key: "Owner", Value: "dana" }] }));
  const IpPermissions = [{ IpProtocol: "tcp", FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: "0.0.0.0/0" }] }];
  for (const GroupId of ids.groups)
    await ec2.send(new AuthorizeSecurityGroupIngressCommand({ GroupId, IpPermissions }));
  const PolicyDocument = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}';
  const { Policy } = await iam.send(new CreatePolicyCommand({ PolicyName: "everything", PolicyDocument }));
  await iam.send(new AttachRolePolicyCommand({ RoleName: "app", PolicyArn: Policy!.Arn }));
  await new SSMClient(config).send(
    new PutParameterCommand({ Name: "/app/password", Type: "SecureString", Value: "rotated", Overwrite: true }),
  );
  await new SNSClient(config).send(new DeleteTopicCommand({ TopicArn: ids.topic }));
  for (const name of DRIFTED_LOGS) await setRetention(cloud, name, 30);
  await new CloudWatchLogsClient(config).send(new CreateLogGroupCommand({ logGroupName: UNMANAGED }));
}
