import { posix, resolve } from "node:path";
import { UserError } from "../../base/user-error";
import type { BackendType, StateLocation } from "../location";
import type { BlockSettings } from "./settings";

const TYPES: Record<string, BackendType> = {
  s3: "s3",
  local: "local",
  gcs: "gcs",
  azurerm: "azurerm",
  http: "http",
  pg: "pg",
  cloud: "hcp",
  remote: "hcp",
};

export function backendTypeOf(blockType: string): BackendType | undefined {
  return Object.hasOwn(TYPES, blockType) ? TYPES[blockType] : undefined;
}

/** Where Terraform keeps a workspace's state, given the block. `dir` is the root module's folder. */
export function locationOf(blockType: string, settings: BlockSettings, workspace: string, dir: string): StateLocation {
  const isDefault = workspace === "default";
  switch (backendTypeOf(blockType)) {
    case "s3": {
      const key = settings.required("key");
      return {
        type: "s3",
        workspace,
        bucket: settings.required("bucket"),
        key: isDefault ? key : posix.join(String(settings.value("workspace_key_prefix") ?? "env:"), workspace, key),
        lockfile: settings.flag("use_lockfile"),
        dynamodbTable: settings.text("dynamodb_table"),
        encrypt: settings.flag("encrypt"),
        kmsKeyId: settings.text("kms_key_id"),
        acl: settings.text("acl"),
        skipChecksum: settings.flag("skip_s3_checksum"),
        stateTags: settings.tags("state_tags"),
        lockTags: settings.tags("lock_tags"),
      };
    }
    case "local": {
      const path = isDefault
        ? resolve(dir, settings.text("path") ?? "terraform.tfstate")
        : resolve(dir, settings.text("workspace_dir") ?? "terraform.tfstate.d", workspace, "terraform.tfstate");
      return { type: "local", workspace, path };
    }
    case "gcs":
      return {
        type: "gcs",
        workspace,
        bucket: settings.required("bucket"),
        object: posix.join((settings.text("prefix") ?? "").replace(/^\/+/, ""), `${workspace}.tfstate`),
        kmsKey: settings.text("kms_encryption_key", "GOOGLE_KMS_ENCRYPTION_KEY"),
      };
    case "azurerm":
      return {
        type: "azurerm",
        workspace,
        storageAccount: settings.required("storage_account_name"),
        container: settings.required("container_name"),
        blob: settings.required("key") + (isDefault ? "" : `env:${workspace}`),
        snapshot: settings.flag("snapshot", "ARM_SNAPSHOT"),
      };
    case "http":
      if (!isDefault) throw new UserError("The http backend has no workspaces. Leave the workspace out.");
      return {
        type: "http",
        workspace,
        address: withoutLogin(settings.required("address", "TF_HTTP_ADDRESS"))!,
        updateMethod: settings.text("update_method", "TF_HTTP_UPDATE_METHOD"),
        lockAddress: withoutLogin(settings.text("lock_address", "TF_HTTP_LOCK_ADDRESS")),
        lockMethod: settings.text("lock_method", "TF_HTTP_LOCK_METHOD"),
        unlockAddress: withoutLogin(settings.text("unlock_address", "TF_HTTP_UNLOCK_ADDRESS")),
        unlockMethod: settings.text("unlock_method", "TF_HTTP_UNLOCK_METHOD"),
      };
    case "pg":
      return {
        type: "pg",
        workspace,
        schema: settings.text("schema_name", "PG_SCHEMA_NAME") ?? "terraform_remote_state",
        table: settings.text("table_name", "PG_TABLE_NAME") ?? "states",
      };
    case "hcp":
      return hcpLocation(blockType, settings, workspace);
    case undefined:
      throw new UserError(`Suture cannot read the ${blockType} backend. It reads ${Object.keys(TYPES).join(", ")}.`);
  }
}

function hcpLocation(blockType: string, settings: BlockSettings, selected: string): StateLocation {
  const fixed = settings.text("workspaces.name");
  if (!fixed && selected === "default") {
    throw new UserError(`The ${blockType} block selects several workspaces. Name one with --workspace.`);
  }
  const name = fixed ?? `${settings.text("workspaces.prefix") ?? ""}${selected}`;
  return {
    type: "hcp",
    // What `terraform.workspace` evaluates to.
    workspace: blockType === "cloud" ? name : fixed ? "default" : selected,
    hostname: settings.text("hostname", "TF_CLOUD_HOSTNAME") ?? "app.terraform.io",
    organization: settings.required("organization", "TF_CLOUD_ORGANIZATION"),
    name,
  };
}

function withoutLogin(address: string | undefined): string | undefined {
  return address?.replace(/^(\w+:\/\/)[^/]*@/, "$1");
}
