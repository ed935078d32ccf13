/** What a person adds in the console, and the fields that must show it. */
import { archive, type Estate, STATES } from "./estate";

export const STRAYS: Record<string, string[]> = {
  "aws_security_group.it": ["egress", "ingress"],
  "aws_route_table.it": ["route"],
  "aws_network_acl.it": ["egress", "ingress"],
  "aws_vpc_endpoint.it": ["policy", "route_table_ids"],
  "aws_iam_role.it": ["inline_policy", "managed_policy_arns"],
  "aws_iam_user.it": ["access_keys", "groups", "inline_policy", "managed_policy_arns"],
  'aws_iam_group.it["bare"]': ["inline_policy", "managed_policy_arns", "users"],
  'aws_s3_bucket.it["bare"]': [
    ...["cors_rule", "grant", "lifecycle_rule", "policy"],
    ...["replication_configuration", "versioning.enabled", "website"],
  ],
  'aws_s3_bucket.it["owned"]': ["grant"],
  'aws_sqs_queue.it["bare"]': ["policy", "redrive_policy"],
  'aws_sns_topic.it["bare"]': ["policy"],
  "aws_kms_key.it": ["policy"],
  'aws_secretsmanager_secret.it["bare"]': ["policy"],
  'aws_ecr_repository.it["bare"]': ["policy"],
  'aws_lambda_function.it["bare"]': ["code_sha256", "function_url", "permissions"],
  'aws_lambda_function.it["owned"]': ["code_sha256", "permissions"],
};

const policy = (statement: object) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Resource: "*", ...statement }] });
const ADMIN = policy({ Action: "*" });
const open = (Action: string) => policy({ Sid: "Open", Principal: "*", Action });
const port = (number: number, Description?: string) => ({
  ...{ IpProtocol: "tcp", FromPort: number, ToPort: number },
  IpRanges: [{ CidrIp: "0.0.0.0/0", Description }],
});

export async function addStrays(estate: Estate): Promise<void> {
  for (const add of [toNetwork, toPrincipals, toBuckets, toServices]) await add(estate);
}

async function toNetwork({ aws, id }: Estate) {
  const [GroupId, RouteTableId] = [id("aws_security_group.it"), id("aws_route_table.it")];
  const controllers = port(8080, "elbv2.k8s.aws/targetGroupBinding=shared");
  await aws("ec2", "AuthorizeSecurityGroupIngress", { GroupId, IpPermissions: [port(22), controllers] });
  await aws("ec2", "AuthorizeSecurityGroupEgress", { GroupId, IpPermissions: [port(25)] });
  const GatewayId = id("aws_internet_gateway.it");
  await aws("ec2", "CreateRoute", { RouteTableId, DestinationCidrBlock: "0.0.0.0/0", GatewayId });
  for (const Egress of [true, false]) {
    const entry = { RuleNumber: 50, Protocol: "6", PortRange: { From: 22, To: 22 }, CidrBlock: "0.0.0.0/0" };
    const NetworkAclId = id("aws_network_acl.it");
    await aws("ec2", "CreateNetworkAclEntry", { NetworkAclId, Egress, RuleAction: "allow", ...entry });
  }
  const endpoint = { AddRouteTableIds: [RouteTableId], PolicyDocument: open("s3:*") };
  await aws("ec2", "ModifyVpcEndpoint", { VpcEndpointId: id("aws_vpc_endpoint.it"), ...endpoint });
}

async function toPrincipals({ aws, id }: Estate) {
  const PolicyArn = id("aws_iam_policy.it.stray");
  for (const [holder, name] of Object.entries({ Role: "app", User: "deployer", Group: "bare" })) {
    const named = { [`${holder}Name`]: name };
    await aws("iam", `Attach${holder}Policy`, { ...named, PolicyArn });
    await aws("iam", `Put${holder}Policy`, { ...named, PolicyName: "stray", PolicyDocument: ADMIN });
  }
  await aws("iam", "AddUserToGroup", { UserName: "deployer", GroupName: "bare" });
  await aws("iam", "CreateAccessKey", { UserName: "deployer" });
}

async function toBuckets({ aws, id }: Estate) {
  const put = (what: string, input: object) => aws("s3", `PutBucket${what}`, { Bucket: "parts-bare", ...input });
  for (const Bucket of ["parts-bare", "parts-owned"]) await put("Acl", { Bucket, ACL: "public-read" });
  await put("Policy", { Policy: open("s3:*") });
  await put("Versioning", { VersioningConfiguration: { Status: "Enabled" } });
  const expiry = { ID: "purge", Status: "Enabled", Filter: { Prefix: "a/" }, Expiration: { Days: 1 } };
  await put("LifecycleConfiguration", { LifecycleConfiguration: { Rules: [expiry] } });
  await put("Cors", { CORSConfiguration: { CORSRules: [{ AllowedMethods: ["PUT"], AllowedOrigins: ["*"] }] } });
  await put("Website", { WebsiteConfiguration: { IndexDocument: { Suffix: "index.html" } } });
  const copy = { ID: "out", Status: "Enabled", Prefix: "", Destination: { Bucket: `arn:aws:s3:::${STATES}` } };
  const Role = `arn:aws:iam::123456789012:role/${id("aws_iam_role.it")}`;
  await put("Replication", { ReplicationConfiguration: { Role, Rules: [copy] } });
}

async function toServices({ aws, id }: Estate) {
  const deadLetterTargetArn = "arn:aws:sqs:us-east-1:123456789012:owned";
  const Attributes = {
    Policy: open("sqs:*"),
    RedrivePolicy: JSON.stringify({ deadLetterTargetArn, maxReceiveCount: 1 }),
  };
  await aws("sqs", "SetQueueAttributes", { QueueUrl: id("aws_sqs_queue.it.bare"), Attributes });
  const TopicArn = id("aws_sns_topic.it.bare");
  await aws("sns", "SetTopicAttributes", { TopicArn, AttributeName: "Policy", AttributeValue: open("sns:Publish") });
  await aws("kms", "PutKeyPolicy", { KeyId: id("aws_kms_key.it"), PolicyName: "default", Policy: open("kms:*") });
  await aws("secretsmanager", "PutResourcePolicy", { SecretId: "bare", ResourcePolicy: open("secretsmanager:*") });
  await aws("ecr", "SetRepositoryPolicy", { repositoryName: "bare", policyText: open("ecr:*") });
  await aws("lambda", "CreateFunctionUrlConfig", { FunctionName: "bare", AuthType: "NONE", InvokeMode: "BUFFERED" });
  for (const FunctionName of ["bare", "owned"]) {
    const permission = { StatementId: "stray", Action: "lambda:InvokeFunction", Principal: "*" };
    await aws("lambda", "AddPermission", { FunctionName, ...permission });
    await aws("lambda", "UpdateFunctionCode", { FunctionName, ZipFile: archive("by hand") });
  }
}

const change = (Action: string, ...records: object[]) => ({
  Changes: records.map((ResourceRecordSet) => ({ Action, ResourceRecordSet })),
});
const record = (name: string, Type: string, Value: string) => ({
  ...{ Name: `${name}.orchard.test.`, Type, TTL: 60 },
  ResourceRecords: [{ Value }],
});

export function pointAlias({ aws, id }: Estate, prefix: string): Promise<unknown> {
  const DNSName = `${prefix}front-1234.us-east-1.elb.amazonaws.com`;
  const AliasTarget = { HostedZoneId: "Z35SXDOTRQ7X7K", DNSName, EvaluateTargetHealth: false };
  const ChangeBatch = change("UPSERT", { Name: "shop.orchard.test.", Type: "AAAA", AliasTarget });
  return aws("route53", "ChangeResourceRecordSets", { HostedZoneId: id("aws_route53_zone.it"), ChangeBatch });
}

/** Changes that an apply undoes, that are no drift, or that only the list of unmanaged resources shows. */
export async function changeTheRest(estate: Estate): Promise<void> {
  const { aws, id } = estate;
  await aws("iam", "AttachRolePolicy", { RoleName: "exclusive", PolicyArn: id("aws_iam_policy.it.stray") });
  await aws("logs", "PutRetentionPolicy", { logGroupName: "twice", retentionInDays: 1 });
  await pointAlias(estate, "");

  const tag = { ResourceId: "pool", ResourceType: "auto-scaling-group", Key: "FleetOwner", Value: "bot" };
  await aws("autoscaling", "CreateOrUpdateTags", { Tags: [{ ...tag, PropagateAtLaunch: true }] });
  // AWS shows the primary interface's groups on the instance, and moto does not.
  await aws("ec2", "ModifyInstanceAttribute", {
    InstanceId: id("aws_instance.it"),
    Groups: [id("aws_security_group.it")],
  });

  const ChangeBatch = change(
    "CREATE",
    record("forgotten", "CNAME", "old-site.example.net"),
    record("api", "A", "192.0.2.7"),
    record("a-api", "TXT", '"heritage=external-dns,external-dns/owner=prod"'),
    record("_1a2b", "CNAME", "_3c4d.xyz.acm-validations.aws."),
  );
  await aws("route53", "ChangeResourceRecordSets", { HostedZoneId: id("aws_route53_zone.it"), ChangeBatch });
}
