import type { Environment } from "../../base/environment";
import type { Json } from "../../base/json";
import { UserError, isUserError } from "../../base/user-error";
import { backendConfigSchema } from "../config";
import type { StateSource } from "../contract";
import { describeLocation, type StateLocation } from "../location";
import { accessOf } from "./access";
import { backendTypeOf, locationOf } from "./location";
import { BlockSettings, type BackendSettings } from "./settings";

const NO_BLOCK: BackendSettings = { type: "local", config: {} };

/** For the command line: the state that Terraform would use in `dir`, with the access that it would have. */
export function sourceFromBlock(
  block: BackendSettings | undefined,
  { dir, workspace = "default", env = process.env }: { dir: string; workspace?: string; env?: Environment },
): StateSource {
  if (!/^[^/\\]+$/.test(workspace) || workspace === "..")
    throw new UserError(`"${workspace}" is not a workspace's name.`);
  const { type } = block ?? NO_BLOCK;
  const settings = new BlockSettings(block ?? NO_BLOCK, env);
  const location = locationOf(type, settings, workspace, dir);
  const { config, secrets } = accessOf(settings, location, dir);
  const checked = backendConfigSchema.safeParse(config);
  if (!checked.success) {
    const { path, message } = checked.error.issues[0]!;
    throw new UserError(`The ${type} backend's ${path.join(".")} is not valid. ${message}`);
  }
  return { backend: { config: checked.data, secrets: { ...secrets, passphrase: passphraseOf(env) } }, location };
}

/**
 * For pairing: whether a root with this block keeps some workspace in the discovered state. If so, the location with
 * that workspace and the block's lock and encryption settings. A block may leave its bucket or account to `init`.
 */
export function matchBlock(
  block: BackendSettings | undefined,
  found: StateLocation,
  { dir }: { dir: string },
): StateLocation | undefined {
  const { type, config } = block ?? NO_BLOCK;
  if (backendTypeOf(type) !== found.type) return undefined;
  const settings = new BlockSettings({ type, config: { ...containerOf(found), ...config } }, {});
  if (found.type === "hcp" && !selects(settings, found.tags)) return undefined;
  for (const workspace of new Set(["default", found.workspace, ...possibleWorkspaces(found, settings)])) {
    try {
      const location = locationOf(type, settings, workspace, dir);
      if (describeLocation(location) !== describeLocation(found)) continue;
      const stated = Object.entries(location).filter(([, value]) => value !== undefined);
      return { ...found, ...Object.fromEntries(stated) };
    } catch (error) {
      if (!isUserError(error)) throw error;
    }
  }
  return undefined;
}

function containerOf(found: StateLocation): Record<string, Json> {
  if ("bucket" in found) return { bucket: found.bucket };
  if (found.type === "azurerm") return { storage_account_name: found.storageAccount, container_name: found.container };
  return found.type === "hcp" ? { hostname: found.hostname, organization: found.organization } : {};
}

function possibleWorkspaces(found: StateLocation, settings: BlockSettings): string[] {
  if (found.type === "s3") return found.key.split("/");
  if (found.type === "local") return found.path.split(/[\\/]/).slice(-2, -1);
  return found.type === "hcp" ? [found.name.slice(settings.text("workspaces.prefix")?.length)] : [];
}

/** A block with no name, prefix or tags would claim every workspace of the organization. */
function selects(settings: BlockSettings, tags: string[] = []): boolean {
  const wanted = settings.value("workspaces.tags");
  if (Array.isArray(wanted)) return wanted.length > 0 && wanted.every((tag) => tags.includes(String(tag)));
  return (settings.text("workspaces.name") ?? settings.text("workspaces.prefix")) !== undefined;
}

function passphraseOf(env: Environment): string | undefined {
  const literal = /\bpassphrase"?\s*[=:]\s*"([^"\\]*)"/.exec(env.TF_ENCRYPTION ?? "")?.[1];
  return env.SUTURE_STATE_PASSPHRASE || literal;
}
