/** What the DigitalOcean provider is given, whether Suture hosts it or Terraform runs it. */
import { type Environment, variablesMatching } from "../../base/environment";
import type { Access, Account } from "../account";
import type { ProviderRules } from "../provider-rules";
import { apiRoot } from "./api";

export const DIGITALOCEAN_PROVIDER: ProviderRules = {
  names: ["digitalocean/digitalocean"],
  harmless: [],
  // Spaces has keys of its own, which an account does not hold.
  userVariables: /^SPACES_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|ENDPOINT_URL)$/,
  configure: async ({ config }) => ({ settings: { api_endpoint: apiRoot(config.endpoint), http_retry_max: 4 } }),
};

export async function terraformEnvironment({ config, secrets }: Account, access: Access): Promise<Environment> {
  return {
    ...(config[access]?.method === "token"
      ? { DIGITALOCEAN_TOKEN: secrets?.[access]?.token }
      : variablesMatching(/^DIGITALOCEAN_(ACCESS_)?TOKEN$/)),
    DIGITALOCEAN_API_URL: config.endpoint,
  };
}
