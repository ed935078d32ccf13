import type { DescribeSecretResponse } from "@aws-sdk/client-secrets-manager";
import { isBlank } from "../../../base/json";
import { text, type Attributes } from "../../../drift/attributes";
import type { Aws } from "../api";
import { awsKind } from "../define";
import { documentText, mapped, unlessDefault, unsetIfEmpty, type MappedField } from "../mapping";
import { changedParameters, setting, step } from "../steps";
import { fromPairs, tagCalls, toPairs } from "../tags";

/** As for Terraform, a key that awaits deletion is gone. */
async function readKey(api: Aws, KeyId: string): Promise<Attributes | undefined> {
  const raw = (await api.find("kms", "DescribeKey", { KeyId }))?.KeyMetadata;
  if (!raw || /^Pending.*Deletion$/.test(raw.KeyState ?? "")) return undefined;
  return {
    id: raw.KeyId,
    description: raw.Description ?? "",
    is_enabled: raw.Enabled,
    key_usage: raw.KeyUsage,
    customer_master_key_spec: raw.KeySpec,
    multi_region: raw.MultiRegion,
    manager: raw.KeyManager,
    rotates: (raw.KeySpec ?? "SYMMETRIC_DEFAULT") === "SYMMETRIC_DEFAULT" && (raw.Origin ?? "AWS_KMS") === "AWS_KMS",
  };
}

export const kmsKey = awsKind({
  type: "aws_kms_key",
  service: "kms",
  fields: [
    { name: "description", take: unsetIfEmpty, events: ["UpdateKeyDescription"] },
    { name: "is_enabled", default: true, events: ["EnableKey", "DisableKey"] },
    { name: "enable_key_rotation", default: false, events: ["EnableKeyRotation", "DisableKeyRotation"] },
    { name: "policy", rule: "policy", take: unsetIfEmpty, events: ["PutKeyPolicy"] },
  ],
  tagging: {
    async read(api, live) {
      const tags = await api.all("kms", "ListResourceTags", { KeyId: text(live.id) }, (page) => page.Tags);
      return Object.fromEntries(tags.map(({ TagKey = "", TagValue = "" }) => [TagKey, TagValue]));
    },
    write: tagCalls(
      ({ id }, tags, summary) =>
        step(
          "kms",
          "TagResource",
          { KeyId: id, Tags: Object.entries(tags).map(([TagKey, TagValue]) => ({ TagKey, TagValue })) },
          summary,
        ),
      ({ id }, TagKeys, summary) => step("kms", "UntagResource", { KeyId: id, TagKeys }, summary),
    ),
    permissions: { read: ["ListResourceTags"], write: ["TagResource", "UntagResource"] },
  },
  listsNamesOnly: true,
  list: (api) =>
    api.pages("kms", "ListKeys", { Limit: 1000 }, (page) => page.Keys?.map((raw): Attributes => ({ id: raw.KeyId }))),
  get: readKey,
  details: [
    {
      fields: ["enable_key_rotation"],
      async read(api, live) {
        const reply = live.rotates
          ? await api.call("kms", "GetKeyRotationStatus", { KeyId: text(live.id) })
          : undefined;
        return { enable_key_rotation: reply?.KeyRotationEnabled ?? false };
      },
    },
    {
      fields: ["policy"],
      read: async (api, live) => ({
        policy: (await api.call("kms", "GetKeyPolicy", { KeyId: text(live.id), PolicyName: "default" })).Policy,
      }),
    },
  ],
  revert({ id: KeyId, state, value, changes }, { steps }) {
    // A disabled key takes no change to its rotation.
    if (changes("is_enabled") && value("is_enabled")) steps.push(step("kms", "EnableKey", { KeyId }, "Enable the key"));
    if (changes("description"))
      steps.push(
        step("kms", "UpdateKeyDescription", { KeyId, Description: text(value("description")) }, "Set the description"),
      );
    if (changes("enable_key_rotation"))
      steps.push(
        value("enable_key_rotation")
          ? step(
              "kms",
              "EnableKeyRotation",
              { KeyId, RotationPeriodInDays: unlessDefault(state.rotation_period_in_days, 365) },
              "Set rotation",
            )
          : step("kms", "DisableKeyRotation", { KeyId }, "Set rotation"),
      );
    if (changes("policy"))
      steps.push(
        step(
          "kms",
          "PutKeyPolicy",
          { KeyId, PolicyName: "default", Policy: documentText(value("policy")) },
          "Restore the policy",
        ),
      );
    if (changes("is_enabled") && !value("is_enabled")) {
      steps.push(step("kms", "DisableKey", { KeyId }, "Disable the key"));
    }
  },
  inventory: true,
  async foreign(live, api) {
    const key = await readKey(api, text(live.id));
    // Emulators give a service's own key AWS's description, and call it the customer's.
    return (key?.manager ?? "AWS") === "AWS" || /^Default (master )?key that protects my /.test(text(key?.description));
  },
  cloudFormationType: "AWS::KMS::Key",
  adopt: {
    arguments: ["key_usage", "customer_master_key_spec", "multi_region"],
    finish: (body) => ({ ...body, $ignore: ["bypass_policy_lockout_safety_check"] }),
  },
  reads: ["ListKeys", "DescribeKey", "GetKeyRotationStatus", "GetKeyPolicy"],
  writes: [
    "EnableKey",
    "DisableKey",
    "UpdateKeyDescription",
    "EnableKeyRotation",
    "DisableKeyRotation",
    "PutKeyPolicy",
  ],
  deletedBy: ["ScheduleKeyDeletion"],
  notCompared: "rotation period",
});

const SECRET: MappedField<DescribeSecretResponse>[] = [
  { name: "description", api: "Description", default: "" },
  { name: "kms_key_id", api: "KmsKeyId", default: "" },
];

const secrets = (all: DescribeSecretResponse[] = []): Attributes[] =>
  all
    .filter((raw) => !raw.DeletedDate)
    .map((raw) => ({
      ...mapped(SECRET, raw),
      id: raw.ARN,
      name: raw.Name,
      owning_service: raw.OwningService,
      tags: fromPairs(raw.Tags),
    }));

export const secret = awsKind({
  type: "aws_secretsmanager_secret",
  service: "secretsmanager",
  displayName: (live) => text(live.name),
  fields: SECRET,
  tagging: {
    write: tagCalls(
      ({ id }, tags, summary) => step("secretsmanager", "TagResource", { SecretId: id, Tags: toPairs(tags) }, summary),
      ({ id }, TagKeys, summary) => step("secretsmanager", "UntagResource", { SecretId: id, TagKeys }, summary),
    ),
    permissions: { write: ["TagResource", "UntagResource"] },
  },
  // ListSecrets lags behind changes by minutes.
  listsNamesOnly: true,
  list: (api) => api.pages("secretsmanager", "ListSecrets", { MaxResults: 100 }, (page) => secrets(page.SecretList)),
  get: (api, SecretId) =>
    api.find("secretsmanager", "DescribeSecret", { SecretId }).then((raw) => raw && secrets([raw])[0]),
  revert: (request, { steps }) =>
    void steps.push(
      step(
        "secretsmanager",
        "UpdateSecret",
        { SecretId: request.id, ...changedParameters(SECRET, request) },
        setting(request),
      ),
    ),
  inventory: true,
  foreign: (live) => !isBlank(live.owning_service),
  adopt: {
    arguments: ["name"],
    finish: (body) => ({ ...body, $ignore: ["recovery_window_in_days", "force_overwrite_replica_secret"] }),
  },
  reads: ["ListSecrets", "DescribeSecret"],
  writes: ["UpdateSecret"],
  deletedBy: ["DeleteSecret"],
  notCompared: "an inline `policy`, replicas. The secret's value is never read",
});
