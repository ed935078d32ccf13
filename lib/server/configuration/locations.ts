import { resolve } from "node:path";
import { locationOf } from "../../backends/block/location";
import { BlockSettings, type BackendSettings } from "../../backends/block/settings";
import type { BackendConfig } from "../../backends/config";
import type { StateLocation } from "../../backends/location";
import { isUserError } from "../../base/user-error";

/** Undefined when the root's block is partial, or is for another kind of backend. */
export function locationByBlock(
  backend: BackendConfig,
  block: BackendSettings | undefined,
  workspace: string,
  dir: string,
): StateLocation | undefined {
  const { type, config } = block ?? { type: "local", config: {} };
  try {
    const location = locationOf(
      type,
      new BlockSettings({ type, config: { ...containerOf(backend), ...config } }, {}),
      workspace,
      dir,
    );
    return location.type === backend.type ? location : undefined;
  } catch (error) {
    if (isUserError(error)) return undefined;
    throw error;
  }
}

function containerOf(backend: BackendConfig): Record<string, string> {
  if ("bucket" in backend) return { bucket: backend.bucket };
  if (backend.type === "azurerm")
    return { storage_account_name: backend.storageAccount, container_name: backend.container };
  return backend.type === "hcp" ? { hostname: backend.hostname, organization: backend.organization } : {};
}

/** `state` is the object's whole name in its bucket or container, a path, an address or a workspace's name. */
export function locationByName(backend: BackendConfig, state: string, workspace: string): StateLocation {
  switch (backend.type) {
    case "s3":
      return {
        type: "s3",
        workspace,
        bucket: backend.bucket,
        key: state,
        lockfile: backend.lockfile,
        dynamodbTable: backend.dynamodbTable,
      };
    case "local":
      return { type: "local", workspace, path: resolve(backend.folder, state) };
    case "gcs":
      return { type: "gcs", workspace, bucket: backend.bucket, object: state };
    case "azurerm":
      return {
        type: "azurerm",
        workspace,
        storageAccount: backend.storageAccount,
        container: backend.container,
        blob: state,
      };
    case "http":
      return { type: "http", workspace, address: state };
    case "pg":
      return { type: "pg", workspace, schema: state, table: backend.table };
    case "hcp":
      return {
        type: "hcp",
        workspace: state,
        hostname: backend.hostname,
        organization: backend.organization,
        name: state,
      };
  }
}
