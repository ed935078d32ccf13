import type { S3ClientConfig } from "@aws-sdk/client-s3";
import { UserError } from "../../base/user-error";
import type { CredentialSecret } from "../account";
import type { AwsAuth } from "./account";
import { requestHandler } from "./request-handler";

export interface AwsConnection {
  auth: AwsAuth;
  secret?: CredentialSecret;
  region: string;
  /** Without it, the SDK honours `AWS_ENDPOINT_URL`. */
  endpoint?: string;
  fips?: boolean;
}

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}

export interface AwsClientConfig {
  region: string;
  endpoint?: string;
  useFipsEndpoint?: boolean;
  /** Absent for ambient credentials, which the SDK finds by itself. */
  credentials?: S3ClientConfig["credentials"];
  /** Ends up in CloudTrail, as `app/suture` in the user agent. */
  userAgentAppId: string;
  requestHandler: typeof requestHandler;
  /** The SDK hands this to its search for ambient credentials, whose SSO clients inherit nothing else. */
  clientConfig: { requestHandler: typeof requestHandler };
}

/** What any SDK client's constructor takes. For S3, add `forcePathStyle: hasCustomEndpoint(endpoint)`. */
export async function awsClientConfig(connection: AwsConnection): Promise<AwsClientConfig> {
  // The SDK's notice about Node 20 would end up in every scan's output.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const { region, endpoint, fips } = connection;
  const base = {
    region,
    ...(endpoint && { endpoint }),
    // The SDK refuses FIPS together with an endpoint, which already says where to go.
    ...(fips && !hasCustomEndpoint(endpoint) && { useFipsEndpoint: true }),
    userAgentAppId: "suture",
    requestHandler,
    clientConfig: { requestHandler },
  };
  return { ...base, credentials: await credentialsOf(connection, base) };
}

export function hasCustomEndpoint(endpoint?: string): boolean {
  return Boolean(endpoint || process.env.AWS_ENDPOINT_URL || process.env.AWS_ENDPOINT_URL_S3);
}

async function credentialsOf({ auth, secret }: AwsConnection, clientConfig: Omit<AwsClientConfig, "credentials">) {
  if (auth.method === "ambient") return undefined;
  if (auth.method === "keys") {
    if (!secret?.secretAccessKey) throw new UserError("Enter the secret access key that goes with this key id.");
    const { secretAccessKey, sessionToken } = secret;
    return { accessKeyId: auth.accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) };
  }
  const { fromIni, fromTemporaryCredentials } = await import("@aws-sdk/credential-providers");
  const profile = (name: string) => fromIni({ profile: name, clientConfig, ignoreCache: true });
  if (auth.method === "profile") return profile(auth.profile);
  return fromTemporaryCredentials({
    params: { RoleArn: auth.roleArn, RoleSessionName: "suture", ExternalId: auth.externalId || undefined },
    masterCredentials: auth.profile ? profile(auth.profile) : undefined,
    clientConfig,
  });
}
