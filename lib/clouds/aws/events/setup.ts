/**
 * Every region and account forwards to a bus of Suture's own, whose one rule feeds the queue. On the default bus,
 * forwarded events would also set off the user's other rules.
 */
import type { ConfigOf } from "../../account";
import {
  EVENTS_NAME,
  HIDDEN_SECONDS,
  joinBlocks,
  MOST_DELIVERIES,
  quoted,
  quotedList,
  requiredProvider,
} from "../../event-setup";
import type { SetupFile, SetupRequest } from "../../events";
import { globalRegion, partitionOf } from "../partition";
import { ROUTINE_CALLS } from "./record";

const CALLS = "AWS API Call via CloudTrail";
const FROM_RULE = "{ events = aws_cloudwatch_event_rule.to_queue.arn }";

/** From version 6, each resource takes a region of its own. */
const header = (region: string, account?: string): string =>
  `${requiredProvider("aws", ">= 6.0")}

provider "aws" {
${account ? `  region              = ${quoted(region)}\n  allowed_account_ids = [${quoted(account)}]` : `  region = ${quoted(region)}`}
}`;

const queue = (senders: string): string => `resource "aws_sqs_queue" "events" {
  name                       = "${EVENTS_NAME}"
  sqs_managed_sse_enabled    = true
  visibility_timeout_seconds = ${HIDDEN_SECONDS}
  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.unread.arn
    maxReceiveCount     = ${MOST_DELIVERIES}
  })
}

# Messages that Suture could not read end up here.
resource "aws_sqs_queue" "unread" {
  name                      = "${EVENTS_NAME}-unread"
  sqs_managed_sse_enabled   = true
  message_retention_seconds = 1209600
}

resource "aws_sqs_queue_policy" "events" {
  queue_url = aws_sqs_queue.events.url
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [for service, source in local.senders : {
      Effect    = "Allow"
      Principal = { Service = "\${service}.amazonaws.com" }
      Action    = "sqs:SendMessage"
      Resource  = aws_sqs_queue.events.arn
      Condition = { ArnEquals = { "aws:SourceArn" = source } }
    }]
  })
}

locals {
  senders = ${senders}
}

output "queue_url" {
  value = aws_sqs_queue.events.url
}`;

const BUS = `variable "organization_id" {
  description = "Lets every account of this organization send events, such as o-a1b2c3d4e5."
  default     = ""
}

variable "member_accounts" {
  description = "Or the ids of the other accounts that may."
  type        = list(string)
  default     = []
}

resource "aws_cloudwatch_event_bus" "events" {
  name = "${EVENTS_NAME}"
}

locals {
  members = (
    var.organization_id != ""
    ? { "aws:PrincipalOrgID" = tolist([var.organization_id]) }
    : { "aws:PrincipalAccount" = var.member_accounts }
  )
}

resource "aws_cloudwatch_event_bus_policy" "members" {
  count          = var.organization_id != "" || length(var.member_accounts) > 0 ? 1 : 0
  event_bus_name = aws_cloudwatch_event_bus.events.name
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "Members"
      Effect    = "Allow"
      Principal = "*"
      Action    = "events:PutEvents"
      Resource  = aws_cloudwatch_event_bus.events.arn
      Condition = { StringEquals = local.members }
    }]
  })
}

resource "aws_cloudwatch_event_rule" "to_queue" {
  name           = "${EVENTS_NAME}"
  event_bus_name = aws_cloudwatch_event_bus.events.name
  event_pattern  = jsonencode({ detail-type = [${quoted(CALLS)}, "Object Created"] })
}

resource "aws_cloudwatch_event_target" "to_queue" {
  rule           = aws_cloudwatch_event_rule.to_queue.name
  event_bus_name = aws_cloudwatch_event_bus.events.name
  arn            = aws_sqs_queue.events.arn
}`;

const reader = (role: string, more = ""): string => `variable "reader_role" {
  description = "The name of the role that Suture reads this account with. For a user, attach the policy yourself."
  default     = ${quoted(role)}
}

resource "aws_iam_policy" "reader" {
  name = "${EVENTS_NAME}"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = ${more && "concat("}[{
      Effect   = "Allow"
      Action   = ["sqs:ReceiveMessage", "sqs:DeleteMessage"]
      Resource = aws_sqs_queue.events.arn
    }]${more && `, ${more})`}
  })
}

resource "aws_iam_role_policy_attachment" "reader" {
  count      = var.reader_role == "" ? 0 : 1
  role       = var.reader_role
  policy_arn = aws_iam_policy.reader.arn
}`;

/** Rules on the default bus of each region, and the role with which they send to `busArn`. */
const forwarding = (name: string, busArn: string, regions: string[], pattern: string): string =>
  `variable "${name}_regions" {
  type    = set(string)
  default = ${quotedList(regions)}
}

resource "aws_cloudwatch_event_rule" "${name}" {
  for_each = var.${name}_regions
  region   = each.key
  name     = "${EVENTS_NAME}-${name}"
  event_pattern = jsonencode({
${pattern}
  })
}

resource "aws_cloudwatch_event_target" "${name}" {
  for_each = var.${name}_regions
  region   = each.key
  rule     = aws_cloudwatch_event_rule.${name}[each.key].name
  arn      = ${busArn}
  role_arn = aws_iam_role.${name}.arn
}

resource "aws_iam_role" "${name}" {
  name = "${EVENTS_NAME}-${name}"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "events.amazonaws.com" }
      Action    = "sts:AssumeRole"
      Condition = { ArnEquals = { "aws:SourceArn" = values(aws_cloudwatch_event_rule.${name})[*].arn } }
    }]
  })
}

resource "aws_iam_role_policy" "${name}" {
  name = "${EVENTS_NAME}"
  role = aws_iam_role.${name}.name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "events:PutEvents", Resource = ${busArn} }]
  })
}`;

const CALL_PATTERN = `    detail-type = [${quoted(CALLS)}]
    detail = {
      errorCode = [{ exists = false }]
      eventName = [{ anything-but = ${quotedList(ROUTINE_CALLS)} }]
    }`;

const STATE_PATTERN = `    source      = ["aws.s3"]
    detail-type = ["Object Created"]
    detail      = { bucket = { name = keys(var.state_buckets) } }`;

const TRAIL = `variable "trail_bucket" {
  description = "The bucket that the trail writes to. It must be in this region, unless trail_topic_arn is set."
  type        = string
}

variable "trail_topic_arn" {
  description = "The trail's SNS topic, if it has one in this region. Without it, the bucket's notifications are replaced."
  default     = ""
}

variable "trail_key_arn" {
  description = "The KMS key of the log files, if they have one."
  default     = ""
}

resource "aws_sns_topic_subscription" "trail" {
  count      = var.trail_topic_arn == "" ? 0 : 1
  topic_arn  = var.trail_topic_arn
  protocol   = "sqs"
  endpoint   = aws_sqs_queue.events.arn
  depends_on = [aws_sqs_queue_policy.events]
}

# A bucket has one set of notifications. If it has others, add this one to them.
resource "aws_s3_bucket_notification" "trail" {
  count  = var.trail_topic_arn == "" ? 1 : 0
  bucket = var.trail_bucket
  queue {
    queue_arn     = aws_sqs_queue.events.arn
    events        = ["s3:ObjectCreated:*"]
    filter_suffix = ".json.gz"
  }
  depends_on = [aws_sqs_queue_policy.events]
}`;

const trailSenders = (bucketArn: string): string => `merge(
    ${FROM_RULE},
    var.trail_topic_arn == "" ? { s3 = "${bucketArn}" } : { sns = var.trail_topic_arn },
  )`;

const trailReads = (bucketArn: string): string => `[{
      Effect   = "Allow"
      Action   = ["s3:GetObject"]
      Resource = "${bucketArn}/*AWSLogs/*/CloudTrail/*"
      }], var.trail_key_arn == "" ? [] : [{
      Effect   = "Allow"
      Action   = ["kms:Decrypt"]
      Resource = var.trail_key_arn
    }]`;

const stateBuckets = (buckets: Map<string, string>): string => `variable "state_buckets" {
  description = "The region of each. Keep only the buckets of the account that this is applied in."
  type        = map(string)
  default = {
${[...buckets].map(([bucket, region]) => `    ${quoted(bucket)} = ${quoted(region)}`).join("\n")}
  }
}

# A bucket has one set of notifications. If it has others, add \`eventbridge = true\` to them instead.
resource "aws_s3_bucket_notification" "states" {
  for_each    = var.state_buckets
  region      = each.value
  bucket      = each.key
  eventbridge = true
}`;

export function awsSetup({ config, cloudId, backends }: SetupRequest): SetupFile[] {
  const { regions, read } = config as ConfigOf<"aws">;
  const home = regions[0]!;
  const partition = partitionOf(home);
  const reporting = [...regions, globalRegion(home, "iam"), globalRegion(home, "route53")];
  const role = read.method === "role" ? read.roleArn.split("/").at(-1)! : "";
  const busArn = quoted(`arn:${partition}:events:${home}:${cloudId}:event-bus/${EVENTS_NAME}`);
  const bucketArn = `arn:${partition}:s3:::\${var.trail_bucket}`;
  const buckets = new Map(
    backends.flatMap(({ type, bucket, region }) =>
      type === "s3" && bucket ? [[bucket, region ?? home] as const] : [],
    ),
  );
  const states: SetupFile = {
    name: "state-buckets",
    title: "State buckets",
    description:
      "Starts a scan after each apply. Apply it after one of the first two, in the account that has the buckets.",
    terraform: joinBlocks(
      header(home),
      stateBuckets(buckets),
      forwarding("states", busArn, [...buckets.values()], STATE_PATTERN),
    ),
  };
  return [
    {
      name: "eventbridge",
      title: "EventBridge",
      description:
        "A queue for this account’s changes, which come within seconds. The account needs a trail that logs management events in every region.",
      terraform: joinBlocks(
        header(home, cloudId),
        queue(FROM_RULE),
        reader(role),
        BUS,
        forwarding("calls", "aws_cloudwatch_event_bus.events.arn", reporting, CALL_PATTERN),
      ),
    },
    {
      name: "trail",
      title: "Organization trail",
      description:
        "Instead of EventBridge, where this account holds a trail’s log files. It covers every account and region of the trail, about five minutes late.",
      terraform: joinBlocks(
        header(home, cloudId),
        TRAIL,
        queue(trailSenders(bucketArn)),
        reader(role, trailReads(bucketArn)),
        BUS,
      ),
    },
    {
      name: "member-account",
      title: "Other accounts",
      description:
        "Sends another account’s changes to this account’s queue. Set organization_id or member_accounts under EventBridge, then apply this in each of them.",
      terraform: joinBlocks(header(home), forwarding("calls", busArn, reporting, CALL_PATTERN)),
    },
    ...(buckets.size > 0 ? [states] : []),
  ];
}
