/* eslint-disable @typescript-eslint/explicit-module-boundary-types -- each loader's type is its module's */
/** The AWS services that Suture calls. Each SDK client is loaded on first use: together they take a second. */
export const SDKS = {
  autoscaling: () => import("@aws-sdk/client-auto-scaling"),
  cloudformation: () => import("@aws-sdk/client-cloudformation"),
  cloudfront: () => import("@aws-sdk/client-cloudfront"),
  cloudtrail: () => import("@aws-sdk/client-cloudtrail"),
  cloudwatch: () => import("@aws-sdk/client-cloudwatch"),
  dynamodb: () => import("@aws-sdk/client-dynamodb"),
  ec2: () => import("@aws-sdk/client-ec2"),
  ecr: () => import("@aws-sdk/client-ecr"),
  ecs: () => import("@aws-sdk/client-ecs"),
  elasticloadbalancing: () => import("@aws-sdk/client-elastic-load-balancing-v2"),
  iam: () => import("@aws-sdk/client-iam"),
  kms: () => import("@aws-sdk/client-kms"),
  lambda: () => import("@aws-sdk/client-lambda"),
  logs: () => import("@aws-sdk/client-cloudwatch-logs"),
  organizations: () => import("@aws-sdk/client-organizations"),
  rds: () => import("@aws-sdk/client-rds"),
  route53: () => import("@aws-sdk/client-route-53"),
  s3: () => import("@aws-sdk/client-s3"),
  secretsmanager: () => import("@aws-sdk/client-secrets-manager"),
  sns: () => import("@aws-sdk/client-sns"),
  sqs: () => import("@aws-sdk/client-sqs"),
  ssm: () => import("@aws-sdk/client-ssm"),
  sts: () => import("@aws-sdk/client-sts"),
  tag: () => import("@aws-sdk/client-resource-groups-tagging-api"),
};

/** Named as IAM names it. */
export type Service = keyof typeof SDKS;

type Sdk<S extends Service> = Awaited<ReturnType<(typeof SDKS)[S]>>;
type Command<S extends Service, A extends string> = Sdk<S>[`${A}Command` & keyof Sdk<S>];

export type Input<S extends Service, A extends string> =
  Command<S, A> extends new (...input: never[]) => { input: infer I } ? I : never;
export type Output<S extends Service, A extends string> =
  Command<S, A> extends new (...input: never[]) => {
    resolveMiddleware(...stack: never[]): (request: never) => Promise<{ output: infer O }>;
  }
    ? O
    : never;

export const GLOBAL_SERVICES: readonly Service[] = ["iam", "route53", "cloudfront", "organizations"];

/** The rate is AWS's published limit where that is low enough to matter. */
export function limitsOf(service: Service): { perSecond: number; inFlight: number } {
  // S3 limits each bucket by itself, and a scan asks a bucket only a few things.
  if (service === "s3") return { perSecond: 500, inFlight: 48 };
  if (service === "cloudtrail") return { perSecond: 2, inFlight: 6 };
  return service === "route53" ? { perSecond: 5, inFlight: 6 } : { perSecond: 200, inFlight: 16 };
}

const PERMISSIONS: Record<string, string> = {
  "s3:ListBuckets": "s3:ListAllMyBuckets",
  "s3:GetPublicAccessBlock": "s3:GetBucketPublicAccessBlock",
  "s3:PutPublicAccessBlock": "s3:PutBucketPublicAccessBlock",
  "s3:GetBucketEncryption": "s3:GetEncryptionConfiguration",
  "s3:PutBucketEncryption": "s3:PutEncryptionConfiguration",
  "s3:GetBucketLifecycleConfiguration": "s3:GetLifecycleConfiguration",
  "s3:PutBucketLifecycleConfiguration": "s3:PutLifecycleConfiguration",
  "s3:GetBucketCors": "s3:GetBucketCORS",
  "s3:GetBucketReplication": "s3:GetReplicationConfiguration",
  "s3:DeleteBucketLifecycle": "s3:PutLifecycleConfiguration",
  "s3:DeleteBucketTagging": "s3:PutBucketTagging",
};

/** The IAM action that a call needs. */
export function permissionFor(service: string, action: string): string {
  return PERMISSIONS[`${service}:${action}`] ?? `${service}:${action}`;
}

type Page = Record<string, unknown>;

/** What to add to a request for the page after this one. Route 53 and CloudFront echo `Marker`, so it is last. */
export function nextPage(service: Service, page: Page): Page | undefined {
  const marker = page.NextMarker ?? (page.DistributionList as Page | undefined)?.NextMarker;
  if (marker) return { Marker: marker };
  if (page.LastEvaluatedTableName) return { ExclusiveStartTableName: page.LastEvaluatedTableName };
  if (page.NextRecordName) {
    const { NextRecordName, NextRecordType, NextRecordIdentifier } = page;
    return {
      StartRecordName: NextRecordName,
      StartRecordType: NextRecordType,
      StartRecordIdentifier: NextRecordIdentifier,
    };
  }
  const names = ["NextToken", "nextToken", "PaginationToken", "ContinuationToken"];
  if (service === "rds" || (service === "iam" && page.IsTruncated)) names.push("Marker");
  const name = names.find((candidate) => page[candidate]);
  return name ? { [name]: page[name] } : undefined;
}
