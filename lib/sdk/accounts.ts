import { isUserError, UserError } from "../base/user-error";
import { type Account, accountConfigSchema, ambientAccount, type Cloud, CLOUD_LABELS } from "../clouds";
import type { Credentials } from "./types";

interface Given {
  settings: Record<string, unknown>;
  secret?: Record<string, string | undefined>;
}

/** The decorator's credentials, laid over what the vendor's usual variables say. It never has write access. */
export function accountFor(cloud: Cloud, credentials: Credentials): Account {
  const { settings, secret } = givenFor(cloud, credentials);
  const stated = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  const ambient = ambientConfig(cloud, Object.keys(stated).length > 0);
  const parsed = accountConfigSchema.safeParse({
    cloud,
    read: { method: "ambient" },
    ...ambient,
    ...stated,
    write: undefined,
  });
  if (parsed.success) return { config: parsed.data, secrets: { read: secret } };
  throw new UserError(
    `The stack's credentials for ${CLOUD_LABELS[cloud]} are incomplete. ${parsed.error.issues[0]!.message}`,
  );
}

function ambientConfig(cloud: Cloud, isOptional: boolean): object {
  try {
    return ambientAccount(cloud).config;
  } catch (error) {
    if (isOptional && isUserError(error)) return {};
    throw error;
  }
}

function givenFor(cloud: Cloud, { aws = {}, gcp = {}, proxmox = {}, digitalocean = {}, token }: Credentials): Given {
  switch (cloud) {
    case "aws": {
      const { region, endpoint, profile, accessKeyId, secretAccessKey, sessionToken } = aws;
      const read = accessKeyId ? { method: "keys", accessKeyId } : profile ? { method: "profile", profile } : undefined;
      return { settings: { regions: region && [region], endpoint, read }, secret: { secretAccessKey, sessionToken } };
    }
    case "gcp": {
      const read = gcp.key ? { method: "key" } : gcp.token ? { method: "token" } : undefined;
      const settings = { project: gcp.project, regions: gcp.region && [gcp.region], endpoint: gcp.endpoint, read };
      return { settings, secret: { serviceAccountKey: gcp.key, token: gcp.token } };
    }
    case "digitalocean": {
      const secret = { token: digitalocean.token ?? token };
      const endpoint = digitalocean.endpoint ?? (process.env.DIGITALOCEAN_API_URL || undefined);
      return { settings: { endpoint, read: secret.token ? { method: "token" } : undefined }, secret };
    }
    case "azure":
    case "kubernetes":
    case "other":
      return { settings: {} };
    case "proxmox": {
      const read = proxmox.tokenSecret ? { method: "token", tokenId: proxmox.tokenId } : undefined;
      return { settings: { endpoint: proxmox.url, ca: proxmox.ca, read }, secret: { token: proxmox.tokenSecret } };
    }
  }
}
