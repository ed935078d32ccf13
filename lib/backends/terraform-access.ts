import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Json } from "../base/json";
import type { BackendOf } from "./config";
import type { StateSource } from "./contract";

export interface TerraformAccess {
  /** For `init -backend-config`. A saved plan keeps these, so credentials that expire go in `env`. */
  settings: Record<string, Json>;
  env: Record<string, string | undefined>;
}

const PROFILE = "suture-state";

/** Lets Terraform itself reach a registered backend. `folder` is private, and outlives the run. */
export async function terraformAccess({ backend, location }: StateSource, folder: string): Promise<TerraformAccess> {
  const { config, secrets } = backend;
  const given = (settings: Record<string, Json | undefined>) =>
    Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as Record<string, Json>;
  if (config.type === "s3" && location.type === "s3") {
    const { endpoint, dynamodbEndpoint = endpoint } = config;
    const { s3ClientOf } = await import("./s3/client");
    const keys = await (await s3ClientOf(backend as BackendOf<"s3">)).config.credentials();
    const lines = [`aws_access_key_id=${keys.accessKeyId}`, `aws_secret_access_key=${keys.secretAccessKey}`];
    if (keys.sessionToken) lines.push(`aws_session_token=${keys.sessionToken}`);
    const file = join(folder, "credentials");
    await writeFile(file, `[${PROFILE}]\n${lines.join("\n")}\n`, { mode: 0o600 });
    return {
      settings: given({
        bucket: location.bucket,
        key: location.workspace === "default" ? location.key : undefined,
        region: config.region,
        profile: PROFILE,
        use_lockfile: location.lockfile,
        dynamodb_table: location.dynamodbTable,
        use_path_style: config.pathStyle ?? (endpoint ? true : undefined),
        endpoints: endpoint && given({ s3: endpoint, dynamodb: dynamodbEndpoint }),
      }),
      env: { AWS_SHARED_CREDENTIALS_FILE: file, AWS_SSE_CUSTOMER_KEY: secrets.customerKey },
    };
  }
  if (config.type === "gcs") {
    return {
      settings: given({ bucket: config.bucket, access_token: secrets.token }),
      env: {
        GOOGLE_BACKEND_CREDENTIALS: secrets.serviceAccountKey ?? config.credentialsFile,
        GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT: config.impersonate,
        GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT: config.endpoint && new URL("/storage/v1/", config.endpoint).href,
        GOOGLE_ENCRYPTION_KEY: secrets.customerKey,
      },
    };
  }
  if (config.type === "azurerm") {
    const { storageAccount, container, tenantId, clientId } = config;
    const { accessKey, sasToken, clientSecret } = secrets;
    const login = clientSecret && {
      tenant_id: tenantId,
      client_id: clientId,
      client_secret: clientSecret,
      use_azuread_auth: true,
    };
    return {
      settings: given({ storage_account_name: storageAccount, container_name: container, ...login }),
      env: { ARM_ACCESS_KEY: accessKey, ARM_SAS_TOKEN: sasToken },
    };
  }
  if (config.type === "http" && location.type === "http") {
    return {
      settings: given({
        address: location.address,
        lock_address: location.lockAddress,
        lock_method: location.lockMethod,
        unlock_address: location.unlockAddress ?? location.lockAddress,
        unlock_method: location.unlockMethod,
      }),
      env: { TF_HTTP_USERNAME: config.username, TF_HTTP_PASSWORD: secrets.password },
    };
  }
  if (location.type === "pg")
    return { settings: { schema_name: location.schema }, env: { PG_CONN_STR: secrets.connectionString } };
  return { settings: {}, env: {} };
}
