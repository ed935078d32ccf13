import type { LifecycleRule } from "@aws-sdk/client-s3";
import { isBlank, type Json, type JsonObject } from "../../../base/json";
import { at, blocks, compact, isTrue, record, text, type Attributes } from "../../../drift/attributes";
import { canonical } from "../../../drift/rules";
import { awsKind } from "../define";
import { plain } from "../mapping";
import { step } from "../steps";
import { fromPairs, toPairs } from "../tags";
import { BUCKET_PART } from "./s3";

/** Each action's block and list in the API, and their members. */
const ACTIONS: Record<string, [string, Record<string, string>]> = {
  expiration: ["Expiration", { days: "Days", date: "Date", expired_object_delete_marker: "ExpiredObjectDeleteMarker" }],
  transition: ["Transitions", { days: "Days", date: "Date", storage_class: "StorageClass" }],
  noncurrent_version_expiration: [
    "NoncurrentVersionExpiration",
    { noncurrent_days: "NoncurrentDays", newer_noncurrent_versions: "NewerNoncurrentVersions" },
  ],
  noncurrent_version_transition: [
    "NoncurrentVersionTransitions",
    {
      noncurrent_days: "NoncurrentDays",
      newer_noncurrent_versions: "NewerNoncurrentVersions",
      storage_class: "StorageClass",
    },
  ],
  abort_incomplete_multipart_upload: [
    "AbortIncompleteMultipartUpload",
    { days_after_initiation: "DaysAfterInitiation" },
  ],
};

/** Provider versions disagree on whether "none" is null, "", 0 or false. */
function member(name: string, value: Json | undefined): Json | undefined {
  if (name === "storage_class") return value;
  if (name === "date") return isBlank(value) ? undefined : `${text(value).slice(0, 10)}T00:00:00.000Z`;
  return (name === "expired_object_delete_marker" ? isTrue(value) : Number(value)) || undefined;
}

/** One spelling of a rule, with its filter flat: there are four ways to write a prefix. */
function normalise(rule: JsonObject): JsonObject {
  const filtered = (name: string) => at(rule, `filter.and.${name}`) || at(rule, `filter.${name}`);
  const tag = blocks(at(rule, "filter.tag")).map(({ key, value }) => [text(key), text(value)]);
  const actions = Object.entries(ACTIONS).map(([name, [, members]]) => {
    const each = blocks(rule[name]).map((action) =>
      compact(Object.fromEntries(Object.keys(members).map((key) => [key, member(key, action[key])]))),
    );
    return [
      name,
      each.filter((action) => !isBlank(action)).sort((a, b) => canonical(a).localeCompare(canonical(b), "en")),
    ];
  });
  return compact({
    id: rule.id,
    status: rule.status,
    prefix: filtered("prefix") || rule.prefix,
    tags: { ...Object.fromEntries(tag), ...record(at(rule, "filter.and.tags")) },
    object_size_greater_than: Number(filtered("object_size_greater_than")) || undefined,
    object_size_less_than: Number(filtered("object_size_less_than")) || undefined,
    ...Object.fromEntries(actions),
  });
}

function fromApi(rule: LifecycleRule): JsonObject {
  const raw = plain(rule);
  const { And, Tag, ...single } = rule.Filter ?? {};
  const filter = And ?? single;
  const and = compact({
    prefix: filter.Prefix ?? rule.Prefix,
    tags: fromPairs(Tag ? [Tag] : And?.Tags),
    object_size_greater_than: filter.ObjectSizeGreaterThan,
    object_size_less_than: filter.ObjectSizeLessThan,
  });
  const actions = Object.entries(ACTIONS).map(([name, [api, members]]) => [
    name,
    blocks(raw[api]).map((action) =>
      compact(Object.fromEntries(Object.entries(members).map(([key, from]) => [key, action[from]]))),
    ),
  ]);
  return compact({ id: rule.ID, status: rule.Status, filter: [{ and: [and] }], ...Object.fromEntries(actions) });
}

function toApi(rule: JsonObject): Attributes {
  const Tags = toPairs(record(rule.tags));
  const rest = compact({
    Prefix: rule.prefix,
    ObjectSizeGreaterThan: rule.object_size_greater_than,
    ObjectSizeLessThan: rule.object_size_less_than,
  });
  const conditions = Tags.length + Object.keys(rest).length;
  const actions = Object.entries(ACTIONS).map(([name, [api, members]]) => {
    const each = blocks(rule[name]).map((action) => {
      const sent = compact(Object.fromEntries(Object.entries(members).map(([key, to]) => [to, action[key]])));
      // A transition may be after 0 days, which `normalise` dropped.
      return action.storage_class && !action.date ? { [Object.values(members)[0]!]: 0, ...sent } : sent;
    });
    return [api, api.endsWith("s") ? each : each[0]];
  });
  const Filter =
    conditions > 1
      ? { And: compact({ ...rest, Tags }) }
      : conditions
        ? compact({ ...rest, Tag: Tags[0] })
        : { Prefix: "" };
  return compact({ ID: rule.id, Status: rule.status, Filter, ...Object.fromEntries(actions) });
}

export const lifecycle = awsKind({
  ...BUCKET_PART,
  type: "aws_s3_bucket_lifecycle_configuration",
  fields: [
    {
      name: "rule",
      rule: "set",
      reshaped: true,
      take: (rules) => (rules == null ? undefined : blocks(rules).map(normalise)),
    },
  ],
  async get(api, Bucket) {
    const raw = await api.find("s3", "GetBucketLifecycleConfiguration", { Bucket });
    return (
      raw && {
        bucket: Bucket,
        rule: (raw.Rules ?? []).map(fromApi),
        minimum_size: raw.TransitionDefaultMinimumObjectSize,
      }
    );
  },
  revert({ id: Bucket, live, value }, { steps }) {
    const input = {
      Bucket,
      LifecycleConfiguration: { Rules: blocks(value("rule")).map(toApi) },
      TransitionDefaultMinimumObjectSize: live.minimum_size,
    };
    steps.push(step("s3", "PutBucketLifecycleConfiguration", input, "Restore the lifecycle rules"));
  },
  adopt: undefined,
  reads: ["GetBucketLifecycleConfiguration"],
  writes: ["PutBucketLifecycleConfiguration"],
  events: ["PutBucketLifecycle"],
  deletedBy: ["DeleteBucketLifecycle", "DeleteBucket"],
});
