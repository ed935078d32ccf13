/** What a worker's child may see: one stack's credentials, and none of the worker's own settings or secrets. */
import { messageOf, UserError } from "../../base/user-error";
import type { Access, Account, ConfigOf, CredentialSecret } from "../../clouds";
import { awsClientConfig } from "../../clouds/aws/client-config";

type Environment = Record<string, string | undefined>;

const PROXY_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]);

/** Providers take one set of credentials for each cloud from the environment, so the first account of each is used. */
export async function workerEnvironment(accounts: Account[], access: Access = "read"): Promise<Environment> {
  const firsts = accounts.filter(
    ({ config }, index) => accounts.findIndex((it) => it.config.cloud === config.cloud) === index,
  );
  const credentials = await Promise.all(firsts.map((account) => credentialsOf(account, access)));
  const sealed = { AWS_EC2_METADATA_DISABLED: "true" };
  return Object.assign(inherit("PATH", "TF_CLI_CONFIG_FILE", ...PROXY_VARIABLES), sealed, ...credentials);
}

function inherit(...names: string[]): Environment {
  return Object.fromEntries(names.map((name) => [name, process.env[name]]));
}

async function credentialsOf({ config, secrets }: Account, access: Access): Promise<Environment> {
  if (!config[access])
    throw new UserError("This account has no write credentials. An admin can add them in its settings.", "forbidden");
  const secret = secrets?.[access] ?? {};
  switch (config.cloud) {
    case "aws":
      return awsCredentials(config, access, secret);
    case "gcp": {
      const auth = config[access];
      const isOwn = auth.method === "key" || auth.method === "token";
      return {
        ...(!isOwn && inherit("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CREDENTIALS", "GOOGLE_OAUTH_ACCESS_TOKEN")),
        ...(auth.method === "key" && { GOOGLE_CREDENTIALS: secret.serviceAccountKey }),
        ...(auth.method === "token" && { GOOGLE_OAUTH_ACCESS_TOKEN: secret.token }),
        ...(auth.method === "impersonate" && { GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: auth.serviceAccount }),
        GOOGLE_PROJECT: config.project,
      };
    }
    case "digitalocean":
      return {
        ...(config[access].method === "token"
          ? { DIGITALOCEAN_TOKEN: secret.token }
          : inherit("DIGITALOCEAN_TOKEN", "DIGITALOCEAN_ACCESS_TOKEN")),
        DIGITALOCEAN_API_URL: config.endpoint,
      };
    case "proxmox": {
      const auth = config[access];
      if (auth.method === "ambient") return inherit("PROXMOX_VE_API_TOKEN", "PM_API_TOKEN_ID", "PM_API_TOKEN_SECRET");
      return {
        PROXMOX_VE_API_TOKEN: `${auth.tokenId}=${secret.token}`,
        PM_API_TOKEN_ID: auth.tokenId,
        PM_API_TOKEN_SECRET: secret.token,
      };
    }
  }
}

/** Profiles and roles are resolved here, so the child gets keys and never the means to get others. */
async function awsCredentials(config: ConfigOf<"aws">, access: Access, secret: CredentialSecret): Promise<Environment> {
  const { endpoint, fips, regions } = config;
  const region = regions[0]!;
  const { STSClient } = await import("@aws-sdk/client-sts");
  const client = new STSClient(await awsClientConfig({ auth: config[access]!, secret, region, endpoint, fips }));
  try {
    const keys = await client.config.credentials();
    return {
      AWS_ACCESS_KEY_ID: keys.accessKeyId,
      AWS_SECRET_ACCESS_KEY: keys.secretAccessKey,
      AWS_SESSION_TOKEN: keys.sessionToken,
      AWS_REGION: region,
      AWS_ENDPOINT_URL: endpoint ?? process.env.AWS_ENDPOINT_URL,
      AWS_USE_FIPS_ENDPOINT: fips ? "true" : undefined,
    };
  } catch (error) {
    throw new UserError(`The AWS account's credentials could not be had: ${messageOf(error)}`, "unavailable");
  } finally {
    client.destroy();
  }
}
