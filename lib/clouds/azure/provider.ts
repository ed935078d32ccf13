/** What Azure's providers are given, whether Suture hosts them or Terraform runs them. */
import type { Environment } from "../../base/environment";
import { UserError } from "../../base/user-error";
import { text } from "../../drift/attributes";
import type { Access, Account } from "../account";
import { certificateFile } from "../certificate-file";
import type { CloudModule } from "../driver";
import { OWN_AGENT } from "../event-records";
import type { ProviderRules } from "../provider-rules";
import { GUID } from "./account";
import { signInOf } from "./sign-in";
import type { AzureConfig } from "./tokens";

/**
 * A provider registers resource providers as it starts, which is a write. With none of these settings, the one
 * variable stops that in `azapi` and in `azurerm` 3 and 4, and version 5 registers nothing. Version 4 refuses the
 * variable together with its own newer setting.
 */
export const NO_REGISTRATION = {
  unset: ["resource_provider_registrations", "resource_providers_to_register", "skip_provider_registration"],
  env: { ARM_SKIP_PROVIDER_REGISTRATION: "true", ARM_RESOURCE_PROVIDER_REGISTRATIONS: undefined },
} satisfies CloudModule["everyRun"];

function placeVariables({ subscriptionId, environment, endpoint, ca }: AzureConfig): Environment {
  return {
    ARM_SUBSCRIPTION_ID: subscriptionId,
    ...(endpoint ? { ARM_METADATA_HOSTNAME: new URL(endpoint).host } : { ARM_ENVIRONMENT: environment }),
    ...(ca && { SSL_CERT_FILE: certificateFile(ca) }),
    // These lists only check names for a create, and cost seconds to fetch.
    ARM_PROVIDER_ENHANCED_VALIDATION_LOCATIONS: "false",
    ARM_PROVIDER_ENHANCED_VALIDATION_RESOURCE_PROVIDERS: "false",
    TF_APPEND_USER_AGENT: OWN_AGENT,
  };
}

export const AZURE_PROVIDER: ProviderRules = {
  names: ["hashicorp/azurerm", "hashicorp/azuread", "opentofu/azurerm", "opentofu/azuread", "azure/azapi"],
  harmless: [
    { path: ["tenant_id"] },
    { path: ["features"] },
    { path: ["storage_use_azuread"] },
    { path: ["default_tags"], feeds: ["tags"] },
    { path: ["default_location"], feeds: ["location"] },
    { path: ["default_name"], feeds: ["name"] },
  ],
  userVariables: /^ARM_(STORAGE_USE_AZUREAD|AUXILIARY_TENANT_IDS|PARTNER_ID|DISABLE_\w+)$/,
  async configure({ name, config, identity: { tenant }, declared }) {
    const azure = config as AzureConfig;
    const wanted = text(declared.tenant_id).toLowerCase();
    if (GUID.test(wanted) && tenant && GUID.test(tenant) && wanted !== tenant)
      throw new UserError(`Its block names the tenant ${wanted}, but the credentials are for ${tenant}.`);
    if (name.endsWith("/azapi") && azure.endpoint)
      throw new UserError("The azapi provider cannot be used with a custom endpoint.");
    if (!name.endsWith("/azuread") && !azure.subscriptionId && azure.read.method !== "ambient")
      throw new UserError("The Azure account names no subscription. Add one in its settings.");
    return {
      // Each provider's schema keeps its own names.
      settings: { tenant_id: tenant ?? null, features: [declared.features ?? {}].flat() },
      env: { ...placeVariables(azure), ...NO_REGISTRATION.env },
    };
  },
};

export async function terraformEnvironment(account: Account, access: Access): Promise<Environment> {
  const { env } = await (await signInOf(account, access)).forProviders();
  return { ...env, ...placeVariables(account.config as AzureConfig) };
}
