import { isBlank } from "../../../base/json";
import { lastSegment, text, type Attributes } from "../../../drift/attributes";
import { awsKind } from "../define";
import { documentText, mapped, unsetIfEmpty, type MappedField } from "../mapping";
import { parseArn } from "../partition";
import { changedParameters, setting, step } from "../steps";
import { tagCalls } from "../tags";

const FIELDS: MappedField<Record<string, string>>[] = [
  { name: "visibility_timeout_seconds", api: "VisibilityTimeout", default: 30 },
  { name: "message_retention_seconds", api: "MessageRetentionPeriod", default: 345_600 },
  { name: "delay_seconds", api: "DelaySeconds", default: 0 },
  { name: "max_message_size", api: "MaximumMessageSize", default: 262_144 },
  { name: "receive_wait_time_seconds", api: "ReceiveMessageWaitTimeSeconds", default: 0 },
  {
    name: "content_based_deduplication",
    api: "ContentBasedDeduplication",
    default: false,
    when: (state) => state.fifo_queue === true,
  },
  { name: "kms_master_key_id", api: "KmsMasterKeyId", default: "" },
  { name: "policy", api: "Policy", rule: "policy", take: unsetIfEmpty },
  { name: "redrive_policy", api: "RedrivePolicy", rule: "json", take: unsetIfEmpty },
];

/** The provider imports only by a URL in AWS's own form, which is not what a custom endpoint answers with. */
export function importId(live: Attributes): string {
  const arn = parseArn(text(live.arn));
  const isUsual = !arn || text(live.url).startsWith("https://sqs.");
  return isUsual ? text(live.url) : `https://sqs.${arn.region}.amazonaws.com/${arn.account}/${arn.resource}`;
}

export const queue = awsKind({
  type: "aws_sqs_queue",
  service: "sqs",
  // The URL in `id` depends on the endpoint that made the queue.
  identify: (own) => text(own.name) || lastSegment(own.id),
  displayName: (live) => text(live.name),
  fields: FIELDS,
  tagging: {
    bulkType: "sqs",
    read: async (api, live) => (await api.call("sqs", "ListQueueTags", { QueueUrl: text(live.url) })).Tags ?? {},
    write: tagCalls(
      ({ live }, Tags, summary) => step("sqs", "TagQueue", { QueueUrl: live.url, Tags }, summary),
      ({ live }, TagKeys, summary) => step("sqs", "UntagQueue", { QueueUrl: live.url, TagKeys }, summary),
    ),
    permissions: { read: ["ListQueueTags"], write: ["TagQueue", "UntagQueue"] },
  },
  listsNamesOnly: true,
  list: (api) =>
    api.pages("sqs", "ListQueues", { MaxResults: 1000 }, (page) =>
      page.QueueUrls?.map((url): Attributes => ({
        url,
        name: lastSegment(url),
        arn: api.arn("sqs", lastSegment(url)),
      })),
    ),
  async get(api, name, state) {
    const read = (QueueUrl: string) => api.find("sqs", "GetQueueAttributes", { QueueUrl, AttributeNames: ["All"] });
    let url: string | undefined = text(state.url);
    let reply = url ? await read(url) : undefined;
    if (!reply) {
      url = (await api.find("sqs", "GetQueueUrl", { QueueName: name }))?.QueueUrl;
      reply = url ? await read(url) : undefined;
    }
    const raw = reply?.Attributes;
    return (
      raw && {
        ...mapped(FIELDS, raw as Record<string, string>),
        name,
        url,
        arn: raw.QueueArn,
        fifo_queue: raw.FifoQueue === "true",
      }
    );
  },
  revert(request, { steps }) {
    const changed = Object.entries(changedParameters(FIELDS, request) ?? {});
    const Attributes = Object.fromEntries(
      changed.map(([name, value]) => [name, isBlank(value) ? "" : documentText(value)]),
    );
    steps.push(step("sqs", "SetQueueAttributes", { QueueUrl: request.live.url, Attributes }, setting(request)));
  },
  inventory: true,
  cloudFormationType: "AWS::SQS::Queue",
  importId,
  adopt: { arguments: ["name", "fifo_queue"] },
  reads: ["ListQueues", "GetQueueUrl", "GetQueueAttributes"],
  writes: ["SetQueueAttributes"],
  deletedBy: ["DeleteQueue"],
  notCompared: "SQS-managed encryption, redrive permission, FIFO throughput",
});
