/** A bucket's parts, under the names of its inline arguments. Each item has one form, whether S3 or a state gave it. */
import type { Json, JsonObject } from "../../../base/json";
import { at, block, blockEach, blocks, compact, isTrue, strings, text } from "../../../drift/attributes";
import { CloudError } from "../../transport";
import { orAbsent } from "../api";
import { unsetIfEmpty } from "../mapping";
import { POLICY } from "./resource-policies";
import type { PartReader } from "./types";

/** Stores that imitate S3 lack some of its settings, and so have none. */
function ifAny<T>(reply: Promise<T>): Promise<T | undefined> {
  return orAbsent(reply).catch((error: unknown) => {
    if (error instanceof CloudError && /NotImplemented|MethodNotAllowed/.test(error.reply.code ?? "")) return undefined;
    throw error;
  });
}

function blockSet(name: string, shape: (block: JsonObject) => JsonObject[]): PartReader {
  return { name, rule: "set", reshaped: true, take: (value) => unsetIfEmpty(blocks(value).flatMap(shape)) };
}

const sorted = (value: Json | undefined): string[] => strings(value).sort();
const count = (value: Json | undefined): number | undefined => Number(value) || undefined;

const policy: PartReader = {
  ...POLICY,
  events: ["PutBucketPolicy"],
  permissions: ["s3:GetBucketPolicy"],
  read: async (api, Bucket) => ({ policy: (await ifAny(api.call("s3", "GetBucketPolicy", { Bucket })))?.Policy ?? "" }),
};

const grant: PartReader = {
  ...blockSet("grant", ({ id, uri, permissions }) =>
    strings(permissions).map((permission) => compact({ id, uri, permission })),
  ),
  // Only S3's own answer names the owner, whose grant is no stray.
  alwaysRead: true,
  events: ["PutBucketAcl"],
  permissions: ["s3:GetBucketAcl"],
  async read(api, Bucket) {
    const raw = await ifAny(api.call("s3", "GetBucketAcl", { Bucket }));
    const grants = blockEach(raw?.Grants, ({ Grantee, Permission }) => ({
      id: Grantee?.ID,
      uri: Grantee?.URI,
      permissions: [Permission!],
    }));
    return { grant: grants, acl_owner: raw?.Owner?.ID ?? "" };
  },
};

const lifecycle: PartReader = {
  ...blockSet("lifecycle_rule", (rule) => [
    compact({
      id: rule.id,
      enabled: isTrue(rule.enabled),
      prefix: rule.prefix,
      expiration_days: count(at(rule, "expiration.days")),
      noncurrent_expiration_days: count(at(rule, "noncurrent_version_expiration.days")),
      transitions: sorted(blocks(rule.transition).map((transition) => text(transition.storage_class))),
    }),
  ]),
  events: ["PutBucketLifecycle"],
  permissions: ["s3:GetLifecycleConfiguration"],
  async read(api, Bucket) {
    const raw = await ifAny(api.call("s3", "GetBucketLifecycleConfiguration", { Bucket }));
    const rules = blockEach(raw?.Rules, (rule) => ({
      id: rule.ID,
      enabled: rule.Status === "Enabled",
      prefix: rule.Filter?.And?.Prefix ?? rule.Filter?.Prefix ?? rule.Prefix,
      expiration: block(rule.Expiration?.Days, (days) => ({ days })),
      noncurrent_version_expiration: block(rule.NoncurrentVersionExpiration?.NoncurrentDays, (days) => ({ days })),
      transition: blockEach(rule.Transitions, ({ StorageClass }) => ({ storage_class: StorageClass })),
    }));
    return { lifecycle_rule: rules };
  },
};

const cors: PartReader = {
  ...blockSet("cors_rule", (rule) => [
    compact({
      allowed_origins: sorted(rule.allowed_origins),
      allowed_methods: sorted(rule.allowed_methods),
      allowed_headers: sorted(rule.allowed_headers),
      expose_headers: sorted(rule.expose_headers),
      max_age_seconds: count(rule.max_age_seconds),
    }),
  ]),
  events: ["PutBucketCors"],
  permissions: ["s3:GetBucketCORS"],
  async read(api, Bucket) {
    const raw = await ifAny(api.call("s3", "GetBucketCors", { Bucket }));
    const rules = blockEach(raw?.CORSRules, (rule) => ({
      allowed_origins: rule.AllowedOrigins,
      allowed_methods: rule.AllowedMethods,
      allowed_headers: rule.AllowedHeaders,
      expose_headers: rule.ExposeHeaders,
      max_age_seconds: rule.MaxAgeSeconds,
    }));
    return { cors_rule: rules };
  },
};

const replication: PartReader = {
  ...blockSet("replication_configuration", ({ role, rules }) =>
    blocks(rules).map((rule) =>
      compact({ id: rule.id, status: rule.status, destination: at(rule, "destination.bucket"), role }),
    ),
  ),
  events: ["PutBucketReplication"],
  permissions: ["s3:GetReplicationConfiguration"],
  async read(api, Bucket) {
    const raw = await ifAny(api.call("s3", "GetBucketReplication", { Bucket }));
    const configuration = block(raw?.ReplicationConfiguration, ({ Role, Rules }) => ({
      role: Role,
      rules: blockEach(Rules, (rule) => ({
        id: rule.ID,
        status: rule.Status,
        destination: block(rule.Destination?.Bucket, (bucket) => ({ bucket })),
      })),
    }));
    return { replication_configuration: configuration };
  },
};

const website: PartReader = {
  ...blockSet("website", ({ index_document, error_document, redirect_all_requests_to }) => [
    compact({ index_document, error_document, redirect_all_requests_to }),
  ]),
  events: ["PutBucketWebsite"],
  permissions: ["s3:GetBucketWebsite"],
  async read(api, Bucket) {
    const raw = await ifAny(api.call("s3", "GetBucketWebsite", { Bucket }));
    const found = block(raw, ({ IndexDocument, ErrorDocument, RedirectAllRequestsTo: to }) => ({
      index_document: IndexDocument?.Suffix,
      error_document: ErrorDocument?.Key,
      redirect_all_requests_to: to && [to.Protocol, to.HostName].filter(Boolean).join("://"),
    }));
    return { website: found };
  },
};

export const BUCKET = { policy, grant, lifecycle, cors, replication, website };

const group = (name: string, ...permissions: string[]): JsonObject[] =>
  permissions.map((permission) => ({ uri: `http://acs.amazonaws.com/groups/${name}`, permission }));

const CANNED_GRANTS = new Map([
  ["public-read", group("global/AllUsers", "READ")],
  ["public-read-write", group("global/AllUsers", "READ", "WRITE")],
  ["authenticated-read", group("global/AuthenticatedUsers", "READ")],
  ["log-delivery-write", group("s3/LogDelivery", "WRITE", "READ_ACP")],
  ["aws-exec-read", [{ id: "6aa5a366c34c1cbe25dc49211496e913e0351eb0e8c37aa3477e40942ec6b97c", permission: "READ" }]],
]);

/** What a canned ACL grants to others than the owner. No provider checks that the bucket still has just that. */
export function cannedGrants(acl: Json | undefined): JsonObject[] {
  return CANNED_GRANTS.get(text(acl)) ?? [];
}
