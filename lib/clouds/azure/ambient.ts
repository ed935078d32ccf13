/** The account that the `ARM_*` variables and a provider block describe, for the command line. */
import { readTextFile } from "../../base/text";
import { UserError } from "../../base/user-error";
import type { DeclaredBody } from "../../code/hcl/types";
import { knownText } from "../../drift/declared";
import type { Account } from "../account";
import type { AccountRegion } from "../kind";
import { AZURE_ENVIRONMENTS, type AzureAuth, type AzureEnvironment } from "./account";

const SWITCHES = ["use_oidc", "use_msi", "use_cli", "use_aks_workload_identity"];
const OTHER_NAMES: Record<string, AzureEnvironment> = {
  global: "public",
  usgovernmentl4: "usgovernment",
  usgovernmentl5: "dod",
};

export function ambientAccount(places: AccountRegion[], block?: DeclaredBody & { name?: string }): Account {
  const { env } = process;
  const declared = (name: string): string | undefined => knownText(block, name);
  const setting = (name: string): string | undefined => declared(name) || env[`ARM_${name.toUpperCase()}`] || undefined;
  const secret = {
    clientSecret: declared("client_secret"),
    certificate: declared("client_certificate"),
    certificatePassword: declared("client_certificate_password"),
    token: declared("oidc_token"),
  };
  const host = declared("metadata_host") || env.ARM_METADATA_HOSTNAME;
  if (host && !URL.canParse(`https://${host}`))
    throw new UserError("Azure's metadata host is not a host name. Correct it.");

  const switches = SWITCHES.filter(declared).map((name) => [name, declared(name) === "true"] as const);
  let auth: AzureAuth = { method: "ambient", clientId: declared("client_id"), switches: Object.fromEntries(switches) };
  // Only what the block itself holds may go to a host that the block chose.
  if (host && host !== env.ARM_METADATA_HOSTNAME) {
    if (!secret.clientSecret && !secret.certificate)
      throw new UserError(
        "The provider block sets metadata_host, and Suture lets no repository choose where your credentials go. Set ARM_METADATA_HOSTNAME to what the block says.",
      );
    auth = { method: secret.certificate ? "certificate" : "secret", clientId: setting("client_id") ?? "" };
  }
  const subscription = places.find((one) => one.account)?.account ?? setting("subscription_id");
  // Its block may sign in to another tenant than the subscription's.
  const isDirectory = block?.name === "azuread";
  return {
    config: {
      cloud: "azure",
      subscriptionId: isDirectory ? undefined : subscription?.toLowerCase(),
      tenantId: setting("tenant_id"),
      environment: host ? "public" : environmentNamed(setting("environment")),
      ...(host && { endpoint: `https://${host}` }),
      // The providers trust this file, so the user has no reason to tell Node of it.
      ...(host && env.SSL_CERT_FILE && { ca: readTextFile(env.SSL_CERT_FILE) }),
      read: auth,
      write: auth,
    },
    secrets: { read: secret, write: secret },
  };
}

function environmentNamed(given = "public"): AzureEnvironment {
  const name = given.toLowerCase();
  if (Object.hasOwn(AZURE_ENVIRONMENTS, name)) return name as AzureEnvironment;
  if (Object.hasOwn(OTHER_NAMES, name)) return OTHER_NAMES[name]!;
  throw new UserError("Azure's environment must be public, usgovernment, dod or china. Check ARM_ENVIRONMENT.");
}
