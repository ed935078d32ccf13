import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { readTextFile } from "../../base/text";
import type { AwsAuth } from "../../clouds/aws/account";
import type { Backend } from "../config";
import type { StateLocation } from "../location";
import type { BlockSettings } from "./settings";

const AZURE_HOSTS: Record<string, string> = {
  usgovernment: "blob.core.usgovcloudapi.net",
  china: "blob.core.chinacloudapi.cn",
};

/** The access that Terraform itself would have here: the block's credentials, else the caller's. */
export function accessOf(settings: BlockSettings, location: StateLocation, dir: string): Backend {
  switch (location.type) {
    case "s3":
      return {
        config: {
          type: "s3",
          bucket: location.bucket,
          prefix: "",
          // A wrong guess is corrected by S3's redirect.
          region: settings.text("region", "AWS_REGION", "AWS_DEFAULT_REGION") ?? "us-east-1",
          auth: awsAuthOf(settings),
          endpoint: withScheme(settings.text("endpoints.s3") ?? settings.text("endpoint", "AWS_S3_ENDPOINT")),
          dynamodbEndpoint: withScheme(
            settings.text("endpoints.dynamodb") ?? settings.text("dynamodb_endpoint", "AWS_DYNAMODB_ENDPOINT"),
          ),
          pathStyle: settings.flag("use_path_style") ?? settings.flag("force_path_style"),
          fips: settings.flag("use_fips_endpoint"),
        },
        secrets: {
          secretAccessKey: settings.text("secret_key"),
          sessionToken: settings.text("token"),
          customerKey: location.encrypt ? settings.text("sse_customer_key", "AWS_SSE_CUSTOMER_KEY") : undefined,
        },
      };
    case "local":
      return { config: { type: "local", folder: dirname(location.path) }, secrets: {} };
    case "gcs": {
      const credentials = settings.text("credentials", "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS");
      const isInline = credentials?.trimStart().startsWith("{");
      const key = settings.text("encryption_key", "GOOGLE_ENCRYPTION_KEY");
      const variables = (name: string) => [`GOOGLE_BACKEND_${name}`, `GOOGLE_${name}`];
      return {
        config: {
          type: "gcs",
          bucket: location.bucket,
          prefix: "",
          endpoint: settings.text("storage_custom_endpoint", ...variables("STORAGE_CUSTOM_ENDPOINT")),
          impersonate: settings.text("impersonate_service_account", ...variables("IMPERSONATE_SERVICE_ACCOUNT")),
          credentialsFile: credentials && !isInline ? resolve(dir, credentials) : undefined,
        },
        secrets: {
          token: settings.text("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"),
          serviceAccountKey: isInline ? credentials : undefined,
          customerKey: key && existsSync(resolve(dir, key)) ? readTextFile(resolve(dir, key)).trim() : key,
        },
      };
    }
    case "azurerm": {
      const { storageAccount, container } = location;
      const host = AZURE_HOSTS[settings.text("environment", "ARM_ENVIRONMENT") ?? ""];
      return {
        config: {
          type: "azurerm",
          storageAccount,
          container,
          prefix: "",
          endpoint: settings.env.AZURE_STORAGE_SERVICE_ENDPOINT ?? (host && `https://${storageAccount}.${host}`),
          tenantId: settings.text("tenant_id", "ARM_TENANT_ID"),
          clientId: settings.text("client_id", "ARM_CLIENT_ID"),
        },
        secrets: {
          accessKey: settings.text("access_key", "ARM_ACCESS_KEY"),
          sasToken: settings.text("sas_token", "ARM_SAS_TOKEN"),
          clientSecret: settings.text("client_secret", "ARM_CLIENT_SECRET"),
        },
      };
    }
    case "http": {
      const { address, lockAddress, unlockAddress } = location;
      const inUrl = URL.parse(settings.required("address", "TF_HTTP_ADDRESS"));
      const setting = (name: string) => settings.text(name, `TF_HTTP_${name.toUpperCase()}`);
      return {
        config: {
          type: "http",
          address,
          lockAddress,
          unlockAddress,
          username: setting("username") ?? (decodeURIComponent(inUrl?.username ?? "") || undefined),
          caCertificate: setting("client_ca_certificate_pem"),
          clientCertificate: setting("client_certificate_pem"),
          skipCertificateCheck: settings.flag("skip_cert_verification"),
        },
        secrets: {
          password: setting("password") ?? decodeURIComponent(inUrl?.password ?? ""),
          clientKey: setting("client_private_key_pem"),
          headers:
            Object.entries(settings.tags("headers") ?? {})
              .map(([name, value]) => `${name}: ${value}`)
              .join("\n") || undefined,
        },
      };
    }
    case "pg":
      return {
        config: { type: "pg", schema: location.schema, table: location.table },
        secrets: { connectionString: settings.text("conn_str", "PG_CONN_STR") },
      };
    case "hcp": {
      const { hostname, organization } = location;
      const variable = `TF_TOKEN_${hostname.replaceAll("-", "__").replaceAll(".", "_")}`;
      const token = settings.text("token", variable, "TFE_TOKEN") ?? savedToken(hostname, settings.env.HOME);
      return { config: { type: "hcp", hostname, organization, prefix: "" }, secrets: { token } };
    }
  }
}

/** Terraform before 1.6 took a bare host name. */
function withScheme(endpoint: string | undefined): string | undefined {
  return endpoint && !endpoint.includes("://") ? `https://${endpoint}` : endpoint;
}

function awsAuthOf(settings: BlockSettings): AwsAuth {
  const profile = settings.text("profile");
  const accessKeyId = settings.text("access_key");
  const roleArn = settings.text("assume_role.role_arn") ?? settings.text("role_arn");
  const externalId = settings.text("assume_role.external_id") ?? settings.text("external_id");
  if (roleArn) return { method: "role", roleArn, externalId, profile };
  if (accessKeyId) return { method: "keys", accessKeyId };
  return profile ? { method: "profile", profile } : { method: "ambient" };
}

/** What `terraform login` saved. */
function savedToken(hostname: string, home = homedir()): string | undefined {
  try {
    const text = readTextFile(join(home, ".terraform.d", "credentials.tfrc.json"));
    return (JSON.parse(text) as { credentials: Record<string, { token?: string }> }).credentials[hostname]?.token;
  } catch {
    return undefined;
  }
}
