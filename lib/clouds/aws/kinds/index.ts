import type { AwsKind } from "../define";
import { autoscalingGroup } from "./autoscaling";
import { repository } from "./ecr";
import { policy, role, user } from "./iam";
import { rolePolicy, rolePolicyAttachment, userPolicy, userPolicyAttachment } from "./iam-attachments";
import { instance } from "./instances";
import { lambdaFunction } from "./lambda";
import { logGroup, metricFilter } from "./logs";
import { dbInstance, rdsCluster } from "./rds";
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
  ...[instance, ebsVolume, eip, autoscalingGroup, lambdaFunction, repository],
  ...[vpc, subnet, routeTable, route, routeTableAssociation, internetGateway, natGateway, vpcEndpoint],
  ...[securityGroup, securityGroupRule, ingressRule, egressRule],
  ...[dbInstance, rdsCluster],
  ...[bucket, bucketPolicy, publicAccessBlock, versioning, encryption, lifecycle],
  ...[role, policy, rolePolicy, rolePolicyAttachment, user, userPolicy, userPolicyAttachment],
  ...[logGroup, metricFilter, topic, subscription, queue, parameter],
];
