import { isBlank } from "../../../base/json";
import { text, type Attributes } from "../../../drift/attributes";
import type { Field } from "../../../drift/field";
import type { RevertRequest } from "../../revert";
import { CloudError } from "../../transport";
import { type Aws, orAbsent } from "../api";
import { awsKind } from "../define";
import { documentText, mapped, unsetIfEmpty, type MappedField } from "../mapping";
import { changedParameters, step } from "../steps";
import { fromPairs, tagCalls, toPairs } from "../tags";

type Fields = MappedField<Record<string, string>>[];

/** SNS sets one attribute a call. */
const eachChange = (fields: Field[], request: RevertRequest) =>
  Object.entries(changedParameters(fields, request) ?? {}).map(([AttributeName, value]) => ({
    AttributeName,
    AttributeValue: isBlank(value) && AttributeName === "FilterPolicy" ? "{}" : documentText(value),
  }));

const TOPIC: Fields = [
  { name: "display_name", api: "DisplayName", default: "" },
  { name: "kms_master_key_id", api: "KmsMasterKeyId", default: "" },
  { name: "policy", api: "Policy", rule: "policy", take: unsetIfEmpty },
  { name: "delivery_policy", api: "DeliveryPolicy", rule: "json", default: "" },
];

const named = (arn = ""): Attributes => ({ id: arn, arn, name: arn.split(":").at(-1) });

export const topic = awsKind({
  type: "aws_sns_topic",
  service: "sns",
  displayName: (live) => text(live.name),
  fields: TOPIC,
  tagging: {
    bulkType: "sns",
    read: async (api, live) =>
      fromPairs((await api.call("sns", "ListTagsForResource", { ResourceArn: text(live.arn) })).Tags),
    write: tagCalls(
      ({ id }, tags, summary) => step("sns", "TagResource", { ResourceArn: id, Tags: toPairs(tags) }, summary),
      ({ id }, TagKeys, summary) => step("sns", "UntagResource", { ResourceArn: id, TagKeys }, summary),
    ),
    permissions: { read: ["ListTagsForResource"], write: ["TagResource", "UntagResource"] },
  },
  listsNamesOnly: true,
  list: (api) => api.pages("sns", "ListTopics", {}, (page) => page.Topics?.map((raw) => named(raw.TopicArn))),
  async get(api, TopicArn) {
    const raw = (await api.find("sns", "GetTopicAttributes", { TopicArn }))?.Attributes;
    return raw && { ...mapped(TOPIC, raw), ...named(TopicArn), fifo_topic: raw.FifoTopic === "true" };
  },
  revert(request, { steps }) {
    for (const change of eachChange(TOPIC, request)) {
      steps.push(step("sns", "SetTopicAttributes", { TopicArn: request.id, ...change }, `Set ${change.AttributeName}`));
    }
  },
  inventory: true,
  cloudFormationType: "AWS::SNS::Topic",
  adopt: { arguments: ["name", "fifo_topic"] },
  reads: ["ListTopics", "GetTopicAttributes"],
  writes: ["SetTopicAttributes"],
  events: ["AddPermission", "RemovePermission"],
  deletedBy: ["DeleteTopic"],
  notCompared: "delivery status logging, tracing, archiving",
});

const SUBSCRIPTION: Fields = [
  { name: "raw_message_delivery", api: "RawMessageDelivery", default: false },
  { name: "filter_policy", api: "FilterPolicy", rule: "json", default: "" },
  { name: "redrive_policy", api: "RedrivePolicy", rule: "json", default: "" },
];

/** SNS goes on answering for a subscription that has been deleted, or whose topic has. */
async function isUnlisted(api: Aws, arn: string): Promise<boolean> {
  const TopicArn = arn.slice(0, arn.lastIndexOf(":"));
  try {
    const all = await orAbsent(api.all("sns", "ListSubscriptionsByTopic", { TopicArn }, (page) => page.Subscriptions));
    return !all?.some(({ SubscriptionArn }) => SubscriptionArn === arn);
  } catch (error) {
    // The topic may be another account's. The provider trusts the first answer then, too.
    if (error instanceof CloudError && error.failure === "denied") return false;
    throw error;
  }
}

export const subscription = awsKind({
  type: "aws_sns_topic_subscription",
  service: "sns",
  fields: SUBSCRIPTION,
  async get(api, SubscriptionArn) {
    const raw = (await api.find("sns", "GetSubscriptionAttributes", { SubscriptionArn }))?.Attributes;
    if (!raw || (raw.PendingConfirmation !== "true" && (await isUnlisted(api, SubscriptionArn)))) return undefined;
    return { ...mapped(SUBSCRIPTION, raw), id: SubscriptionArn };
  },
  revert(request, { steps }) {
    for (const { AttributeName, AttributeValue } of eachChange(SUBSCRIPTION, request)) {
      // SNS removes a redrive policy only when the value is left out.
      const input = { SubscriptionArn: request.id, AttributeName, AttributeValue: AttributeValue || undefined };
      steps.push(step("sns", "SetSubscriptionAttributes", input, `Set ${AttributeName}`));
    }
  },
  reads: ["GetSubscriptionAttributes", "ListSubscriptionsByTopic"],
  writes: ["SetSubscriptionAttributes"],
  deletedBy: ["Unsubscribe"],
  notCompared: "delivery and replay policies, filter scope",
});
