import type { AwsKind } from "../define";
import { metricAlarm } from "./alarms";
import { autoscalingGroup } from "./autoscaling";
import { distribution } from "./cloudfront";
import { table } from "./dynamodb";
import { repository } from "./ecr";
import { ecsService } from "./ecs";
import { policy, role, user } from "./iam";
import { rolePolicy, rolePolicyAttachment, userPolicy, userPolicyAttachment } from "./iam-attachments";
import { instance } from "./instances";
import { kmsKey, secret } from "./keys";
import { lambdaFunction } from "./lambda";
import { listener, listenerRule } from "./listeners";
import { loadBalancer, targetGroup } from "./load-balancers";
import { logGroup, metricFilter } from "./logs";
import { dbInstance, rdsCluster } from "./rds";
import { record, zone } from "./route53";
import { route, routeTable, routeTableAssociation } from "./routes";
import { bucket, bucketPolicy, encryption, publicAccessBlock, versioning } from "./s3";
import { lifecycle } from "./s3-lifecycle";
import { egressRule, ingressRule, securityGroupRule } from "./security-group-rules";
import { securityGroup } from "./security-groups";
import { subscription, topic } from "./sns";
import { queue } from "./sqs";
import { parameter } from "./ssm";
import { ebsVolume, eip } from "./volumes";
import { internetGateway, natGateway, subnet, vpc, vpcEndpoint } from "./vpc";

export const AWS_KINDS: AwsKind[] = [
  ...[instance, ebsVolume, eip, autoscalingGroup, lambdaFunction, ecsService, repository],
  ...[vpc, subnet, routeTable, route, routeTableAssociation, internetGateway, natGateway, vpcEndpoint],
  ...[securityGroup, securityGroupRule, ingressRule, egressRule],
  ...[loadBalancer, listener, listenerRule, targetGroup, zone, record, distribution],
  ...[dbInstance, rdsCluster, table],
  ...[bucket, bucketPolicy, publicAccessBlock, versioning, encryption, lifecycle],
  ...[role, policy, rolePolicy, rolePolicyAttachment, user, userPolicy, userPolicyAttachment],
  ...[logGroup, metricFilter, metricAlarm, topic, subscription, queue, kmsKey, parameter, secret],
];
