import { z } from "zod";

const workspace = z.string().min(1);
const name = z.string().min(1);
const tags = z.record(z.string(), z.string());

/** Names one state, and says how Terraform locks and writes it. Stored, so only add optional fields. No secrets. */
export const stateLocationSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("s3"),
    workspace,
    bucket: name,
    /** The whole object key, with any workspace prefix. */
    key: name,
    lockfile: z.boolean().optional(),
    dynamodbTable: name.optional(),
    encrypt: z.boolean().optional(),
    kmsKeyId: name.optional(),
    acl: name.optional(),
    skipChecksum: z.boolean().optional(),
    stateTags: tags.optional(),
    lockTags: tags.optional(),
  }),
  z.object({ type: z.literal("local"), workspace, path: name }),
  z.object({ type: z.literal("gcs"), workspace, bucket: name, object: name, kmsKey: name.optional() }),
  z.object({
    type: z.literal("azurerm"),
    workspace,
    storageAccount: name,
    container: name,
    blob: name,
    snapshot: z.boolean().optional(),
  }),
  z.object({
    type: z.literal("http"),
    workspace,
    address: name,
    updateMethod: name.optional(),
    lockAddress: name.optional(),
    lockMethod: name.optional(),
    unlockAddress: name.optional(),
    unlockMethod: name.optional(),
  }),
  z.object({ type: z.literal("pg"), workspace, schema: name, table: name }),
  z.object({
    type: z.literal("hcp"),
    workspace,
    hostname: name,
    organization: name,
    name,
    /** As discovered; for pairing the workspace with a root. */
    tags: z.array(z.string()).optional(),
    workingDirectory: name.optional(),
  }),
]);

export type StateLocation = z.infer<typeof stateLocationSchema>;
export type BackendType = StateLocation["type"];
export type LocationOf<T extends BackendType> = Extract<StateLocation, { type: T }>;

/** For people, and the state's identity: two locations of one backend name one state when this is equal. */
export function describeLocation(location: StateLocation): string {
  switch (location.type) {
    case "s3":
      return `s3://${location.bucket}/${location.key}`;
    case "local":
      return location.path;
    case "gcs":
      return `gs://${location.bucket}/${location.object}`;
    case "azurerm":
      return `azurerm://${location.storageAccount}/${location.container}/${location.blob}`;
    case "http":
      return location.address.replace(/[?#].*/s, "");
    case "pg":
      return `pg://${location.schema}.${location.table}/${location.workspace}`;
    case "hcp":
      return `${location.hostname}/${location.organization}/${location.name}`;
  }
}

/** Whether Terraform takes a lock on this state. */
export function hasLocking(location: StateLocation): boolean {
  if (location.type === "s3") return Boolean(location.lockfile || location.dynamodbTable);
  return location.type !== "http" || location.lockAddress !== undefined;
}
