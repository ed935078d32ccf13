/** What a person might do in the console to each resource named `it`, as plain SDK calls. */
import { SDKS } from "../../../../lib/clouds/aws/services";

type Call = (service: keyof typeof SDKS, action: string, input: object) => Promise<any>;
type Change = (own: any, aws: Call, other: (address: string) => any) => Promise<unknown>;

export function sdkCaller(config: object): Call {
  return async (service, action, input) => {
    const sdk: any = await SDKS[service]();
    const client = new sdk[Object.keys(sdk).find((name) => /^[A-Z]\w+Client$/.test(name))!]({
      ...config,
      forcePathStyle: true,
    });
    return client.send(new sdk[`${action}Command`](input)).finally(() => client.destroy());
  };
}

const ELB = "elasticloadbalancing";
const Tags = [
  { Key: "team", Value: "ops" },
  { Key: "stray", Value: "yes" },
];
const tags = { team: "ops", stray: "yes" };
const document = (statement: object) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
const OPEN = document({ Principal: "*", Action: "*", Resource: "*" });
const ADMIN = document({ Action: "*", Resource: "*" });
const ssh = { IpProtocol: "tcp", FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: "0.0.0.0/0" }] };
const ec2Tags: Change = ({ id }, aws) => aws("ec2", "CreateTags", { Resources: [id], Tags });
const elbTags: Change = ({ id }, aws) => aws(ELB, "AddTags", { ResourceArns: [id], Tags });
const teapot = [
  { Type: "fixed-response", FixedResponseConfig: { ContentType: "text/plain", StatusCode: "418", MessageBody: "no" } },
];

const vpcRule: Change[] = [
  ec2Tags,
  ({ id, security_group_id }, aws) =>
    aws("ec2", "ModifySecurityGroupRules", {
      GroupId: security_group_id,
      SecurityGroupRules: [
        {
          SecurityGroupRuleId: id,
          SecurityGroupRule: { IpProtocol: "udp", FromPort: 1, ToPort: 2, CidrIpv4: "0.0.0.0/0", Description: "open" },
        },
      ],
    }),
];

export const CHANGES: Record<string, Change[]> = {
  "aws_instance.it": [
    ec2Tags,
    ({ id }, aws) => aws("ec2", "ModifyInstanceAttribute", { InstanceId: id, InstanceType: { Value: "t3.large" } }),
    ({ id }, aws) => aws("ec2", "ModifyInstanceAttribute", { InstanceId: id, SourceDestCheck: { Value: false } }),
    ({ id }, aws, other) =>
      aws("ec2", "ModifyInstanceAttribute", { InstanceId: id, Groups: [other("aws_security_group.it").id] }),
    ({ id }, aws) => aws("ec2", "ModifyInstanceMetadataOptions", { InstanceId: id, HttpTokens: "optional" }),
    async ({ id }, aws) => {
      const { IamInstanceProfileAssociations: all } = await aws("ec2", "DescribeIamInstanceProfileAssociations", {});
      const { AssociationId } = all.find((one) => one.InstanceId === id);
      await aws("ec2", "DisassociateIamInstanceProfile", { AssociationId });
    },
  ],
  "aws_ebs_volume.it": [
    ec2Tags,
    ({ id }, aws) =>
      aws("ec2", "ModifyVolume", { VolumeId: id, Size: 30, Iops: 4000, Throughput: 200, VolumeType: "io2" }),
  ],
  "aws_eip.it": [
    ec2Tags,
    ({ association_id }, aws) => aws("ec2", "DisassociateAddress", { AssociationId: association_id }),
  ],
  "aws_autoscaling_group.it": [
    ({ id }, aws) =>
      aws("autoscaling", "CreateOrUpdateTags", {
        Tags: [
          { ResourceId: id, ResourceType: "auto-scaling-group", Key: "Name", Value: "other", PropagateAtLaunch: true },
        ],
      }),
    ({ id, launch_template }, aws, other) =>
      aws("autoscaling", "UpdateAutoScalingGroup", {
        AutoScalingGroupName: id,
        ...{
          MinSize: 1,
          MaxSize: 9,
          DesiredCapacity: 1,
          HealthCheckType: "ELB",
          HealthCheckGracePeriod: 60,
          DefaultCooldown: 60,
        },
        VPCZoneIdentifier: other("aws_subnet.zone[1]").id,
        LaunchTemplate: { LaunchTemplateId: launch_template[0].id, Version: "$Latest" },
      }),
    ({ id }, aws, other) =>
      aws("autoscaling", "AttachLoadBalancerTargetGroups", {
        AutoScalingGroupName: id,
        TargetGroupARNs: [other("aws_lb_target_group.it").id],
      }),
  ],
  "aws_lambda_function.it": [
    ({ arn }, aws) => aws("lambda", "TagResource", { Resource: arn, Tags: tags }),
    ({ id }, aws) => aws("lambda", "PutFunctionConcurrency", { FunctionName: id, ReservedConcurrentExecutions: 3 }),
    async ({ id }, aws, other) => {
      const layer = await aws("lambda", "PublishLayerVersion", {
        LayerName: "extra",
        Content: { ZipFile: Buffer.from("504b0506".padEnd(44, "0"), "hex") },
      });
      await aws("lambda", "UpdateFunctionConfiguration", {
        FunctionName: id,
        ...{ Runtime: "nodejs22.x", Handler: "other.handler", MemorySize: 512, Timeout: 30, Description: "edited" },
        Role: other("aws_iam_role.it").arn,
        Environment: { Variables: { TOKEN: "planted-other", MODE: "live" } },
        TracingConfig: { Mode: "Active" },
        Layers: [layer.LayerVersionArn],
      });
    },
  ],
  "aws_ecs_service.it": [
    ({ id }, aws) => aws("ecs", "TagResource", { resourceArn: id, tags: [{ key: "team", value: "ops" }] }),
    ({ name, cluster }, aws, other) =>
      aws("ecs", "UpdateService", {
        ...{ cluster, service: name, desiredCount: 5, enableExecuteCommand: true },
        taskDefinition: other("aws_ecs_task_definition.it[1]").arn,
        networkConfiguration: {
          awsvpcConfiguration: {
            subnets: [other("aws_subnet.zone[1]").id],
            securityGroups: [other("aws_security_group.it").id],
            assignPublicIp: "ENABLED",
          },
        },
      }),
  ],
  "aws_ecr_repository.it": [
    ({ arn }, aws) => aws("ecr", "TagResource", { resourceArn: arn, tags: Tags }),
    ({ id }, aws) => aws("ecr", "PutImageTagMutability", { repositoryName: id, imageTagMutability: "IMMUTABLE" }),
    ({ id }, aws) =>
      aws("ecr", "PutImageScanningConfiguration", {
        repositoryName: id,
        imageScanningConfiguration: { scanOnPush: false },
      }),
  ],

  "aws_vpc.it": [
    ec2Tags,
    ({ id }, aws) => aws("ec2", "ModifyVpcAttribute", { VpcId: id, EnableDnsHostnames: { Value: false } }),
    ({ id }, aws) => aws("ec2", "ModifyVpcAttribute", { VpcId: id, EnableDnsSupport: { Value: false } }),
  ],
  "aws_subnet.it": [
    ec2Tags,
    ({ id }, aws) => aws("ec2", "ModifySubnetAttribute", { SubnetId: id, MapPublicIpOnLaunch: { Value: true } }),
    ({ id }, aws) =>
      aws("ec2", "ModifySubnetAttribute", { SubnetId: id, AssignIpv6AddressOnCreation: { Value: true } }),
  ],
  "aws_route_table.it": [
    ec2Tags,
    ({ id }, aws, other) =>
      aws("ec2", "CreateRoute", {
        RouteTableId: id,
        DestinationCidrBlock: "192.168.0.0/16",
        NatGatewayId: other("aws_nat_gateway.it").id,
      }),
  ],
  "aws_route.it": [
    ({ route_table_id }, aws, other) =>
      aws("ec2", "ReplaceRoute", {
        RouteTableId: route_table_id,
        DestinationCidrBlock: "0.0.0.0/0",
        NatGatewayId: other("aws_nat_gateway.it").id,
      }),
  ],
  "aws_route_table_association.it": [({ id }, aws) => aws("ec2", "DisassociateRouteTable", { AssociationId: id })],
  "aws_internet_gateway.it": [
    ec2Tags,
    ({ id, vpc_id }, aws) => aws("ec2", "DetachInternetGateway", { InternetGatewayId: id, VpcId: vpc_id }),
  ],
  "aws_nat_gateway.it": [ec2Tags],
  "aws_vpc_endpoint.it": [
    ec2Tags,
    ({ id, route_table_ids }, aws) =>
      aws("ec2", "ModifyVpcEndpoint", {
        VpcEndpointId: id,
        PolicyDocument: OPEN,
        RemoveRouteTableIds: route_table_ids,
      }),
  ],
  "aws_vpc_endpoint.interface": [
    ({ id }, aws, other) =>
      aws("ec2", "ModifyVpcEndpoint", {
        VpcEndpointId: id,
        AddSubnetIds: [other("aws_subnet.zone[1]").id],
        AddSecurityGroupIds: [other("aws_security_group.it").id],
      }),
  ],
  "aws_security_group.it": [
    ec2Tags,
    ({ id }, aws) => aws("ec2", "AuthorizeSecurityGroupIngress", { GroupId: id, IpPermissions: [ssh] }),
    ({ id }, aws) =>
      aws("ec2", "RevokeSecurityGroupEgress", {
        GroupId: id,
        IpPermissions: [{ IpProtocol: "-1", IpRanges: ssh.IpRanges }],
      }),
  ],
  "aws_security_group_rule.it": [
    ({ security_group_id }, aws) =>
      aws("ec2", "UpdateSecurityGroupRuleDescriptionsIngress", {
        GroupId: security_group_id,
        IpPermissions: [
          {
            IpProtocol: "tcp",
            FromPort: 5432,
            ToPort: 5432,
            IpRanges: [{ CidrIp: "10.0.0.0/24", Description: "edited" }],
          },
        ],
      }),
    ({ security_group_id }, aws) =>
      aws("ec2", "RevokeSecurityGroupIngress", {
        GroupId: security_group_id,
        IpPermissions: [
          {
            IpProtocol: "tcp",
            FromPort: 5432,
            ToPort: 5432,
            IpRanges: [{ CidrIp: "10.0.1.0/24", Description: "database" }],
          },
        ],
      }),
  ],
  "aws_vpc_security_group_ingress_rule.it": vpcRule,
  "aws_vpc_security_group_egress_rule.it": vpcRule,

  "aws_lb.it": [
    elbTags,
    ({ id }, aws, other) =>
      aws(ELB, "SetSecurityGroups", { LoadBalancerArn: id, SecurityGroups: [other("aws_security_group.it").id] }),
    ({ id, subnets }, aws, other) =>
      aws(ELB, "SetSubnets", { LoadBalancerArn: id, Subnets: [...subnets, other("aws_subnet.zone[2]").id] }),
    ({ id }, aws) => {
      const attributes = {
        "deletion_protection.enabled": "true",
        "idle_timeout.timeout_seconds": "5",
        "routing.http.drop_invalid_header_fields.enabled": "true",
        "routing.http2.enabled": "false",
        "access_logs.s3.enabled": "true",
      };
      return aws(ELB, "ModifyLoadBalancerAttributes", {
        LoadBalancerArn: id,
        Attributes: Object.entries(attributes).map(([Key, Value]) => ({ Key, Value })),
      });
    },
  ],
  "aws_lb_listener.it": [
    elbTags,
    ({ id }, aws) => aws(ELB, "ModifyListener", { ListenerArn: id, Port: 8080, DefaultActions: teapot }),
  ],
  "aws_lb_listener_rule.it": [
    elbTags,
    ({ id }, aws) =>
      aws(ELB, "ModifyRule", {
        RuleArn: id,
        Actions: teapot,
        Conditions: [{ Field: "host-header", HostHeaderConfig: { Values: ["example.com"] } }],
      }),
    ({ id }, aws) => aws(ELB, "SetRulePriorities", { RulePriorities: [{ RuleArn: id, Priority: 20 }] }),
  ],
  "aws_lb_target_group.it": [
    elbTags,
    ({ id }, aws) =>
      aws(ELB, "ModifyTargetGroup", {
        TargetGroupArn: id,
        HealthCheckPath: "/",
        HealthCheckPort: "81",
        HealthCheckIntervalSeconds: 60,
        HealthCheckTimeoutSeconds: 9,
        HealthyThresholdCount: 5,
        UnhealthyThresholdCount: 5,
        Matcher: { HttpCode: "404" },
      }),
    ({ id }, aws) =>
      aws(ELB, "ModifyTargetGroupAttributes", {
        TargetGroupArn: id,
        Attributes: [{ Key: "deregistration_delay.timeout_seconds", Value: "5" }],
      }),
  ],
  "aws_route53_zone.it": [
    ({ id }, aws) =>
      aws("route53", "ChangeTagsForResource", { ResourceType: "hostedzone", ResourceId: id, AddTags: Tags }),
    ({ id }, aws) => aws("route53", "UpdateHostedZoneComment", { Id: id, Comment: "edited" }),
  ],
  "aws_route53_record.it": [
    ({ zone_id }, aws) =>
      aws("route53", "ChangeResourceRecordSets", {
        HostedZoneId: zone_id,
        ChangeBatch: {
          Changes: [
            {
              Action: "UPSERT",
              ResourceRecordSet: {
                Name: "www.example.com.",
                Type: "TXT",
                SetIdentifier: "blue",
                Weight: 90,
                TTL: 5,
                ResourceRecords: [{ Value: '"one"' }],
              },
            },
          ],
        },
      }),
  ],
  "aws_route53_record.alias": [
    ({ zone_id }, aws) =>
      aws("route53", "ChangeResourceRecordSets", {
        HostedZoneId: zone_id,
        ChangeBatch: {
          Changes: [
            {
              Action: "UPSERT",
              ResourceRecordSet: {
                Name: "\\052.example.com.",
                Type: "A",
                AliasTarget: {
                  DNSName: "other.example.net",
                  HostedZoneId: "Z2FDTNDATAQYW2",
                  EvaluateTargetHealth: true,
                },
              },
            },
          ],
        },
      }),
  ],
  "aws_cloudfront_distribution.it": [
    ({ arn }, aws) => aws("cloudfront", "TagResource", { Resource: arn, Tags: { Items: Tags } }),
    async ({ id }, aws) => {
      const { DistributionConfig: config, ETag } = await aws("cloudfront", "GetDistributionConfig", { Id: id });
      Object.assign(config, {
        Enabled: false,
        Comment: "edited",
        PriceClass: "PriceClass_100",
        DefaultRootObject: "other.html",
        WebACLId: "acl",
        IsIPV6Enabled: true,
        Aliases: { Quantity: 1, Items: ["cdn.example.com"] },
      });
      config.Origins.Items[0].DomainName = "other.s3.amazonaws.com";
      config.DefaultCacheBehavior.ViewerProtocolPolicy = "allow-all";
      await aws("cloudfront", "UpdateDistribution", { Id: id, IfMatch: ETag, DistributionConfig: config });
    },
  ],

  "aws_db_instance.it": [
    ({ arn }, aws) => aws("rds", "AddTagsToResource", { ResourceName: arn, Tags }),
    ({ identifier }, aws, other) =>
      aws("rds", "ModifyDBInstance", {
        ...{
          DBInstanceIdentifier: identifier,
          ApplyImmediately: true,
          EngineVersion: "16.1",
          DBInstanceClass: "db.t3.large",
          AllocatedStorage: 50,
          MaxAllocatedStorage: 100,
          StorageType: "gp3",
        },
        ...{
          PubliclyAccessible: true,
          MultiAZ: true,
          BackupRetentionPeriod: 1,
          DeletionProtection: true,
          AutoMinorVersionUpgrade: false,
        },
        VpcSecurityGroupIds: [other("aws_security_group.it").id],
      }),
  ],
  "aws_rds_cluster.it": [
    ({ arn }, aws) => aws("rds", "AddTagsToResource", { ResourceName: arn, Tags }),
    ({ id }, aws, other) =>
      aws("rds", "ModifyDBCluster", {
        ...{
          DBClusterIdentifier: id,
          ApplyImmediately: true,
          EngineVersion: "16.1",
          BackupRetentionPeriod: 1,
          PreferredBackupWindow: "05:00-06:00",
          DeletionProtection: true,
          CopyTagsToSnapshot: true,
        },
        VpcSecurityGroupIds: [other("aws_security_group.it").id],
      }),
  ],
  "aws_dynamodb_table.it": [
    ({ arn }, aws) => aws("dynamodb", "TagResource", { ResourceArn: arn, Tags: Tags.slice(1) }),
    ({ id }, aws) =>
      aws("dynamodb", "UpdateTable", {
        TableName: id,
        BillingMode: "PAY_PER_REQUEST",
        DeletionProtectionEnabled: true,
        StreamSpecification: { StreamEnabled: true, StreamViewType: "KEYS_ONLY" },
      }),
    ({ id }, aws) =>
      aws("dynamodb", "UpdateContinuousBackups", {
        TableName: id,
        PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: false },
      }),
    ({ id }, aws) =>
      aws("dynamodb", "UpdateTimeToLive", {
        TableName: id,
        TimeToLiveSpecification: { Enabled: true, AttributeName: "expires" },
      }),
  ],

  "aws_dynamodb_table.sized": [
    ({ id }, aws) =>
      aws("dynamodb", "UpdateTable", {
        TableName: id,
        ProvisionedThroughput: { ReadCapacityUnits: 9, WriteCapacityUnits: 9 },
      }),
  ],

  "aws_s3_bucket.it": [
    ({ id }, aws) => aws("s3", "PutBucketTagging", { Bucket: id, Tagging: { TagSet: Tags } }),
    ({ id }, aws) => aws("s3", "PutBucketVersioning", { Bucket: id, VersioningConfiguration: { Status: "Enabled" } }),
  ],
  "aws_s3_bucket_policy.it": [({ id }, aws) => aws("s3", "PutBucketPolicy", { Bucket: id, Policy: OPEN })],
  "aws_s3_bucket_public_access_block.it": [
    ({ id }, aws) =>
      aws("s3", "PutPublicAccessBlock", {
        Bucket: id,
        PublicAccessBlockConfiguration: {
          BlockPublicAcls: false,
          BlockPublicPolicy: false,
          IgnorePublicAcls: false,
          RestrictPublicBuckets: false,
        },
      }),
  ],
  "aws_s3_bucket_versioning.it": [
    ({ id }, aws) => aws("s3", "PutBucketVersioning", { Bucket: id, VersioningConfiguration: { Status: "Suspended" } }),
  ],
  "aws_s3_bucket_server_side_encryption_configuration.it": [
    ({ id }, aws) =>
      aws("s3", "PutBucketEncryption", {
        Bucket: id,
        ServerSideEncryptionConfiguration: {
          Rules: [{ ApplyServerSideEncryptionByDefault: { SSEAlgorithm: "AES256" }, BucketKeyEnabled: false }],
        },
      }),
  ],
  "aws_s3_bucket_lifecycle_configuration.it": [
    ({ id }, aws) =>
      aws("s3", "PutBucketLifecycleConfiguration", {
        Bucket: id,
        LifecycleConfiguration: {
          Rules: [{ ID: "logs", Status: "Enabled", Filter: { Prefix: "logs/" }, Expiration: { Days: 1 } }],
        },
      }),
  ],

  "aws_iam_role.it": [
    ({ id }, aws) => aws("iam", "TagRole", { RoleName: id, Tags }),
    ({ id }, aws) =>
      aws("iam", "UpdateAssumeRolePolicy", {
        RoleName: id,
        PolicyDocument: document({
          Action: "sts:AssumeRole",
          Principal: { AWS: "*", Service: "lambda.amazonaws.com" },
        }),
      }),
    ({ id }, aws) => aws("iam", "UpdateRole", { RoleName: id, Description: "edited", MaxSessionDuration: 7200 }),
    ({ id }, aws, other) =>
      aws("iam", "PutRolePermissionsBoundary", { RoleName: id, PermissionsBoundary: other("aws_iam_policy.it").arn }),
    ({ id }, aws, other) => aws("iam", "AttachRolePolicy", { RoleName: id, PolicyArn: other("aws_iam_policy.it").arn }),
    ({ id }, aws) => aws("iam", "PutRolePolicy", { RoleName: id, PolicyName: "admin", PolicyDocument: ADMIN }),
  ],
  "aws_iam_policy.it": [
    ({ id }, aws) => aws("iam", "TagPolicy", { PolicyArn: id, Tags }),
    // Up to IAM's limit of five versions, so that the revert has to make room.
    ...Array<Change>(4).fill(({ id }, aws) =>
      aws("iam", "CreatePolicyVersion", { PolicyArn: id, PolicyDocument: ADMIN, SetAsDefault: true }),
    ),
  ],
  "aws_iam_role_policy.it": [
    ({ role, name }, aws) => aws("iam", "PutRolePolicy", { RoleName: role, PolicyName: name, PolicyDocument: ADMIN }),
  ],
  "aws_iam_role_policy_attachment.it": [
    ({ role, policy_arn }, aws) => aws("iam", "DetachRolePolicy", { RoleName: role, PolicyArn: policy_arn }),
  ],
  "aws_iam_user.it": [
    ({ id }, aws) => aws("iam", "UpdateUser", { UserName: id, NewPath: "/moved/" }),
    ({ id }, aws) => aws("iam", "TagUser", { UserName: id, Tags }),
  ],
  "aws_iam_user_policy.it": [
    ({ user, name }, aws) => aws("iam", "PutUserPolicy", { UserName: user, PolicyName: name, PolicyDocument: ADMIN }),
  ],
  "aws_iam_user_policy_attachment.it": [
    ({ user, policy_arn }, aws) => aws("iam", "DetachUserPolicy", { UserName: user, PolicyArn: policy_arn }),
  ],

  "aws_cloudwatch_log_group.it": [
    ({ arn }, aws) => aws("logs", "TagResource", { resourceArn: arn, tags }),
    ({ id }, aws) => aws("logs", "DeleteRetentionPolicy", { logGroupName: id }),
  ],
  "aws_cloudwatch_log_metric_filter.it": [
    // moto adds a second filter where AWS replaces the first.
    ({ name, log_group_name }, aws) =>
      aws("logs", "DeleteMetricFilter", { logGroupName: log_group_name, filterName: name }),
    ({ name, log_group_name }, aws) =>
      aws("logs", "PutMetricFilter", {
        logGroupName: log_group_name,
        filterName: name,
        filterPattern: "WARN",
        metricTransformations: [
          { metricName: "warnings", metricNamespace: "other", metricValue: "2", defaultValue: 1, unit: "Count" },
        ],
      }),
  ],
  "aws_cloudwatch_metric_alarm.it": [
    ({ id, alarm_actions }, aws) =>
      aws("cloudwatch", "PutMetricAlarm", {
        ...{
          AlarmName: id,
          ComparisonOperator: "LessThanThreshold",
          Threshold: 9,
          EvaluationPeriods: 5,
          MetricName: "other",
          Namespace: "other",
          Period: 300,
          Statistic: "Average",
        },
        ...{
          TreatMissingData: "ignore",
          ActionsEnabled: false,
          AlarmActions: [],
          OKActions: alarm_actions,
          InsufficientDataActions: alarm_actions,
          AlarmDescription: "edited",
        },
        Dimensions: [{ Name: "app", Value: "api" }],
      }),
    ({ arn }, aws) => aws("cloudwatch", "TagResource", { ResourceARN: arn, Tags }),
  ],
  "aws_sns_topic.it": [
    ({ id }, aws) => aws("sns", "TagResource", { ResourceArn: id, Tags }),
    ...Object.entries({
      DisplayName: "edited",
      KmsMasterKeyId: "alias/aws/sns",
      Policy: OPEN,
      DeliveryPolicy: '{"http":{"disableSubscriptionOverrides":true}}',
    }).map(
      ([AttributeName, AttributeValue]): Change =>
        ({ id }, aws) =>
          aws("sns", "SetTopicAttributes", { TopicArn: id, AttributeName, AttributeValue }),
    ),
  ],
  "aws_sns_topic_subscription.it": Object.entries({
    RawMessageDelivery: "true",
    FilterPolicy: '{"kind":["refund"]}',
    RedrivePolicy: '{"deadLetterTargetArn":"arn:aws:sqs:us-east-1:123456789012:dead"}',
  }).map(
    ([AttributeName, AttributeValue]): Change =>
      ({ id }, aws) =>
        aws("sns", "SetSubscriptionAttributes", { SubscriptionArn: id, AttributeName, AttributeValue }),
  ),
  "aws_sqs_queue.it": [
    ({ id }, aws) => aws("sqs", "TagQueue", { QueueUrl: id, Tags: tags }),
    ({ id }, aws, other) =>
      aws("sqs", "SetQueueAttributes", {
        QueueUrl: id,
        Attributes: {
          ...{
            VisibilityTimeout: "90",
            MessageRetentionPeriod: "600",
            DelaySeconds: "5",
            MaximumMessageSize: "2048",
            ReceiveMessageWaitTimeSeconds: "10",
          },
          ...{ ContentBasedDeduplication: "true", KmsMasterKeyId: "alias/aws/sqs", Policy: OPEN },
          RedrivePolicy: JSON.stringify({ deadLetterTargetArn: other("aws_sqs_queue.dead").arn, maxReceiveCount: 1 }),
        },
      }),
  ],
  "aws_kms_key.it": [
    ({ id }, aws) => aws("kms", "TagResource", { KeyId: id, Tags: [{ TagKey: "team", TagValue: "ops" }] }),
    ({ id }, aws) => aws("kms", "UpdateKeyDescription", { KeyId: id, Description: "edited" }),
    ({ id }, aws) => aws("kms", "DisableKeyRotation", { KeyId: id }),
    ({ id }, aws) => aws("kms", "PutKeyPolicy", { KeyId: id, PolicyName: "default", Policy: OPEN }),
    ({ id }, aws) => aws("kms", "DisableKey", { KeyId: id }),
  ],
  "aws_ssm_parameter.it": [
    ({ id }, aws) =>
      aws("ssm", "PutParameter", {
        Name: id,
        Type: "SecureString",
        Value: "planted-other",
        Description: "edited",
        AllowedPattern: ".*",
        Overwrite: true,
      }),
    ({ id }, aws) => aws("ssm", "AddTagsToResource", { ResourceType: "Parameter", ResourceId: id, Tags }),
  ],
  "aws_ssm_parameter.plain": [
    ({ id }, aws) => aws("ssm", "PutParameter", { Name: id, Type: "String", Value: "red", Overwrite: true }),
  ],
  "aws_secretsmanager_secret.it": [
    ({ id }, aws) => aws("secretsmanager", "TagResource", { SecretId: id, Tags }),
    ({ id }, aws, other) =>
      aws("secretsmanager", "UpdateSecret", {
        SecretId: id,
        Description: "edited",
        KmsKeyId: other("aws_kms_key.spare").id,
      }),
  ],
};
