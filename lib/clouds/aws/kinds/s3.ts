import { block, compact, record, text, type Attributes } from "../../../drift/attributes";
import type { Field } from "../../../drift/field";
import type { KindOf } from "../../kind";
import type { Aws } from "../api";
import { awsKind } from "../define";
import { documentText, mapped } from "../mapping";
import { allParameters, setting, step } from "../steps";
import { fromPairs, toPairs } from "../tags";
import { bucketExposure } from "./s3-exposure";

const shapeBucket = (api: Aws, name: string, region?: string): Attributes => ({
  id: name,
  bucket: name,
  arn: api.arn("s3", name),
  region,
});

async function regionOf(api: Aws, Bucket: string): Promise<string | undefined> {
  const reply = await api.find("s3", "GetBucketLocation", { Bucket });
  return reply && (reply.LocationConstraint === "EU" ? "eu-west-1" : reply.LocationConstraint || "us-east-1");
}

function setVersioning(Bucket: string, Status: string) {
  return step(
    "s3",
    "PutBucketVersioning",
    { Bucket, VersioningConfiguration: { Status } },
    `Set versioning to ${Status}`,
  );
}

export const bucket = awsKind({
  type: "aws_s3_bucket",
  service: "s3",
  displayName: (live) => text(live.id),
  fields: [{ name: "versioning.enabled", events: ["PutBucketVersioning"] }],
  tagging: {
    bulkType: "s3",
    read: async (api, live) => fromPairs((await api.find("s3", "GetBucketTagging", { Bucket: text(live.id) }))?.TagSet),
    // S3 replaces the whole set, and refuses one that drops its own `aws:` tags.
    write({ id: Bucket, value }) {
      const TagSet = toPairs(record(value("tags")));
      return [
        TagSet.length > 0
          ? step("s3", "PutBucketTagging", { Bucket, Tagging: { TagSet } }, "Set the tags")
          : step("s3", "DeleteBucketTagging", { Bucket }, "Remove the tags"),
      ];
    },
    permissions: { read: ["GetBucketTagging"], write: ["PutBucketTagging", "DeleteBucketTagging"] },
  },
  list: (api) =>
    api.pages("s3", "ListBuckets", { BucketRegion: api.region || undefined, MaxBuckets: 1000 }, (page) =>
      page.Buckets?.map((raw) => shapeBucket(api, raw.Name!, raw.BucketRegion)),
    ),
  get: (api, id) => regionOf(api, id).then((region) => (region ? shapeBucket(api, id, region) : undefined)),
  details: [
    {
      fields: ["versioning.enabled"],
      async read(api, live) {
        const { Status } = await api.call("s3", "GetBucketVersioning", { Bucket: text(live.id) });
        return { versioning: [{ enabled: Status === "Enabled" }] };
      },
    },
  ],
  revert: ({ id, value }, { steps }) =>
    void steps.push(setVersioning(id, value("versioning.enabled") ? "Enabled" : "Suspended")),
  inventory: true,
  // Stores that imitate S3 list every region's buckets.
  foreign: async (live, api) => (live.region ?? (await regionOf(api, text(live.id)))) !== api.region,
  exposure: (live, api) => bucketExposure(api, text(live.id)),
  adopt: { arguments: ["bucket"], finish: ({ versioning, ...body }) => body },
  reads: [
    "ListBuckets",
    "GetBucketLocation",
    "GetBucketVersioning",
    "GetBucketAcl",
    "GetBucketPolicy",
    "GetPublicAccessBlock",
  ],
  writes: ["PutBucketVersioning"],
  deletedBy: ["DeleteBucket"],
  notCompared:
    "the other deprecated inline settings (ACL, CORS, logging, website…); their own resource types replace them",
});

/** What the resources that configure a bucket have in common. */
export const BUCKET_PART = {
  service: "s3",
  identify: (own) => text(own.bucket),
  adopt: { arguments: ["bucket"] },
} satisfies Partial<KindOf<Aws>> & { service: "s3" };

export const bucketPolicy = awsKind({
  ...BUCKET_PART,
  type: "aws_s3_bucket_policy",
  fields: [{ name: "policy", rule: "policy" }],
  get: (api, Bucket) =>
    api.find("s3", "GetBucketPolicy", { Bucket }).then((raw) => raw && { bucket: Bucket, policy: raw.Policy }),
  revert: ({ id, value }, { steps }) =>
    void steps.push(
      step("s3", "PutBucketPolicy", { Bucket: id, Policy: documentText(value("policy")) }, "Restore the policy"),
    ),
  reads: ["GetBucketPolicy"],
  writes: ["PutBucketPolicy"],
  deletedBy: ["DeleteBucketPolicy", "DeleteBucket"],
});

const BLOCKS = [
  { name: "block_public_acls", api: "BlockPublicAcls", default: false },
  { name: "block_public_policy", api: "BlockPublicPolicy", default: false },
  { name: "ignore_public_acls", api: "IgnorePublicAcls", default: false },
  { name: "restrict_public_buckets", api: "RestrictPublicBuckets", default: false },
] as const satisfies Field[];

export const publicAccessBlock = awsKind({
  ...BUCKET_PART,
  type: "aws_s3_bucket_public_access_block",
  fields: [...BLOCKS],
  async get(api, Bucket) {
    const raw = (await api.find("s3", "GetPublicAccessBlock", { Bucket }))?.PublicAccessBlockConfiguration;
    return raw && { bucket: Bucket, ...mapped([...BLOCKS], raw) };
  },
  revert(request, { steps }) {
    const PublicAccessBlockConfiguration = allParameters([...BLOCKS], request);
    steps.push(
      step("s3", "PutPublicAccessBlock", { Bucket: request.id, PublicAccessBlockConfiguration }, setting(request)),
    );
  },
  reads: ["GetPublicAccessBlock"],
  writes: ["PutPublicAccessBlock"],
  events: ["PutBucketPublicAccessBlock"],
  deletedBy: ["DeleteBucketPublicAccessBlock", "DeleteBucket"],
});

export const versioning = awsKind({
  ...BUCKET_PART,
  type: "aws_s3_bucket_versioning",
  fields: [{ name: "versioning_configuration.status" }],
  async get(api, Bucket) {
    const raw = await api.find("s3", "GetBucketVersioning", { Bucket });
    return raw && { bucket: Bucket, versioning_configuration: [{ status: raw.Status ?? "Disabled" }] };
  },
  revert({ id, value, refuse }, { steps }) {
    const status = text(value("versioning_configuration.status"));
    if (status === "Disabled") refuse("Once it has been enabled, versioning can only be suspended.");
    steps.push(setVersioning(id, status));
  },
  adopt: { arguments: ["bucket"], blocks: ["versioning_configuration"] },
  reads: ["GetBucketVersioning"],
  writes: ["PutBucketVersioning"],
  deletedBy: ["DeleteBucket"],
  notCompared: "MFA delete",
});

const BY_DEFAULT = "rule.apply_server_side_encryption_by_default";

export const encryption = awsKind({
  ...BUCKET_PART,
  type: "aws_s3_bucket_server_side_encryption_configuration",
  fields: [
    { name: `${BY_DEFAULT}.sse_algorithm` },
    { name: `${BY_DEFAULT}.kms_master_key_id` },
    { name: "rule.bucket_key_enabled", default: false },
  ],
  async get(api, Bucket) {
    const raw = (await api.find("s3", "GetBucketEncryption", { Bucket }))?.ServerSideEncryptionConfiguration
      ?.Rules?.[0];
    const byDefault = block(raw?.ApplyServerSideEncryptionByDefault, (one) => ({
      sse_algorithm: one.SSEAlgorithm,
      kms_master_key_id: one.KMSMasterKeyID,
    }));
    return (
      raw && {
        bucket: Bucket,
        rule: [
          { apply_server_side_encryption_by_default: byDefault, bucket_key_enabled: raw.BucketKeyEnabled ?? false },
        ],
        blocked: raw.BlockedEncryptionTypes?.EncryptionType,
      }
    );
  },
  revert(request, { steps }) {
    const { id: Bucket, value, live } = request;
    const SSEAlgorithm = value(`${BY_DEFAULT}.sse_algorithm`);
    const KMSMasterKeyID = SSEAlgorithm === "AES256" ? undefined : value(`${BY_DEFAULT}.kms_master_key_id`);
    const rule = compact({
      ApplyServerSideEncryptionByDefault: compact({ SSEAlgorithm, KMSMasterKeyID }),
      BucketKeyEnabled: value("rule.bucket_key_enabled"),
      BlockedEncryptionTypes: compact({ EncryptionType: live.blocked }),
    });
    steps.push(
      step(
        "s3",
        "PutBucketEncryption",
        { Bucket, ServerSideEncryptionConfiguration: { Rules: [rule] } },
        "Restore the default encryption",
      ),
    );
  },
  adopt: { arguments: ["bucket"], blocks: BY_DEFAULT.split(".") },
  reads: ["GetBucketEncryption"],
  writes: ["PutBucketEncryption"],
  deletedBy: ["DeleteBucketEncryption", "DeleteBucket"],
});
