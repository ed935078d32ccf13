/** What the AWS provider is given, whether Suture hosts it or Terraform runs it. */
import { devNull } from "node:os";
import type { STSClient } from "@aws-sdk/client-sts";
import { type Environment, variablesMatching } from "../../base/environment";
import { UserError, userErrorIn } from "../../base/user-error";
import { text } from "../../drift/attributes";
import type { Access, Account, ConfigOf } from "../account";
import { emulatorAt } from "../emulator";
import { OWN_AGENT } from "../event-records";
import type { ProviderCredentials, ProviderRules } from "../provider-rules";
import { awsRegionSchema } from "./account";
import { awsClientConfig, type AwsKeys, hasCustomEndpoint } from "./client-config";
import { partitionOf } from "./partition";

const TAGS = ["tags", "tags_all", "volume_tags"];

export const AWS_PROVIDER: ProviderRules = {
  names: ["hashicorp/aws", "opentofu/aws"],
  harmless: [
    { path: ["region"] },
    { path: ["default_tags", 0, "tags"], feeds: TAGS },
    { path: ["ignore_tags", 0, "keys"], feeds: TAGS },
    { path: ["ignore_tags", 0, "key_prefixes"], feeds: TAGS },
  ],
  userVariables: /^(TF_AWS_\w+|AWS_ENDPOINT_URL\w*|AWS_USE_(FIPS|DUALSTACK)_ENDPOINT)$/,
  async configure({ config, identity, declared, env, region: wanted }) {
    const { regions, endpoint, fips } = config as ConfigOf<"aws">;
    const region = wanted || text(declared.region) || regions[0]!;
    if (awsRegionSchema.safeParse(region).data !== region)
      throw new UserError("Its region is not the name of an AWS region, such as eu-west-1.");
    if (partitionOf(region) !== partitionOf(regions[0]!))
      throw new UserError(`${region} is in another partition than the account ${identity.account}.`);

    // The session's SDK follows the process's variables when the account names no endpoint, so the provider does too.
    const endpoints = endpoint ? { AWS_ENDPOINT_URL: endpoint } : variablesMatching(/^AWS_ENDPOINT_URL/);
    const address = endpoints.AWS_ENDPOINT_URL ?? env.AWS_ENDPOINT_URL;
    const isCustom = hasCustomEndpoint(address ?? env.AWS_ENDPOINT_URL_S3);
    return {
      settings: {
        region,
        // The provider's one call at the start, GetCallerIdentity, gives it the account id for ARNs.
        allowed_account_ids: [identity.account],
        max_retries: 5,
        retry_mode: "adaptive",
        skip_metadata_api_check: "true",
        // Its list of regions is only as new as its version.
        skip_region_validation: true,
        ...(isCustom ? { s3_use_path_style: true } : fips && { use_fips_endpoint: true }),
      },
      env: {
        ...endpoints,
        ...proxyForPrefixedHosts(address, env),
        ...variablesMatching(/^AWS_CA_BUNDLE$/),
        TF_APPEND_USER_AGENT: OWN_AGENT,
        AWS_EC2_METADATA_DISABLED: "true",
        AWS_CONFIG_FILE: devNull,
        AWS_SHARED_CREDENTIALS_FILE: devNull,
      },
    };
  },
};

/**
 * The provider puts the account id in front of the host for S3 Control, and an emulator has no such name. As the
 * proxy, the emulator gets those requests all the same. A company's proxy stays, unless the emulator is on loopback.
 */
function proxyForPrefixedHosts(address: string | undefined, env: Environment): Environment {
  const emulator = emulatorAt(address);
  return emulator && (emulator.isLoopback || !(env.HTTP_PROXY || env.http_proxy))
    ? { HTTP_PROXY: emulator.origin }
    : {};
}

export async function keyVariables(resolve: () => Promise<AwsKeys>): Promise<ProviderCredentials> {
  try {
    const keys = await resolve();
    const env = {
      AWS_ACCESS_KEY_ID: keys.accessKeyId,
      AWS_SECRET_ACCESS_KEY: keys.secretAccessKey,
      AWS_SESSION_TOKEN: keys.sessionToken,
    };
    return { env, expiresAt: keys.expiration };
  } catch (cause) {
    const why = userErrorIn(cause)?.message ?? "Check its profile or role, and sign in again if they have expired.";
    throw new UserError(`The AWS account's credentials could not be had. ${why}`, "unavailable", { cause });
  }
}

/** A client that resolves the account's credentials and signs with them. */
export async function stsClientOf({ config, secrets }: Account, access: Access, region: string): Promise<STSClient> {
  const { endpoint, fips, [access]: auth } = config as ConfigOf<"aws">;
  const sdk = await import("@aws-sdk/client-sts");
  return new sdk.STSClient(await awsClientConfig({ auth: auth!, secret: secrets?.[access], region, endpoint, fips }));
}

/** Profiles and roles are resolved here, so the child gets keys and never the means to get others. */
export async function terraformEnvironment(account: Account, access: Access): Promise<Environment> {
  const { endpoint, fips, regions } = account.config as ConfigOf<"aws">;
  const region = regions[0]!;
  const client = await stsClientOf(account, access, region);
  const { env } = await keyVariables(() => client.config.credentials()).finally(() => client.destroy());
  return {
    ...env,
    AWS_REGION: region,
    TF_APPEND_USER_AGENT: OWN_AGENT,
    AWS_ENDPOINT_URL: endpoint ?? process.env.AWS_ENDPOINT_URL,
    AWS_USE_FIPS_ENDPOINT: fips ? "true" : undefined,
  };
}
