import { UserError } from "../../base/user-error";
import { providerName } from "../../terraform/provider-source";
import { addressPath, ALLOWED_PATTERN, matchesPattern, spellingsOf, type ProviderAddress } from "./address";

/**
 * Well-known providers whose refresh only reads a service. One whose resources can run a program or read files of
 * this machine does not belong here: `external`, `local`, `helm` (its `postrender`), `docker`, the shell providers.
 */
export const DEFAULT_PROVIDERS = [
  "hashicorp/aws",
  "hashicorp/awscc",
  "hashicorp/azuread",
  "hashicorp/azurerm",
  "hashicorp/google",
  "hashicorp/google-beta",
  "hashicorp/kubernetes",
  "cloudflare/cloudflare",
  "cyrilgdn/postgresql",
  "datadog/datadog",
  "digitalocean/digitalocean",
  "gitlabhq/gitlab",
  "hetznercloud/hcloud",
  "integrations/github",
  "pagerduty/pagerduty",
];

/** An entry of the allowed list in its plain form. Throws a `UserError` for one that is malformed. */
export function parseAllowedProvider(text: string): string {
  const pattern = text.trim().toLowerCase();
  if (ALLOWED_PATTERN.test(pattern)) return pattern;
  throw new UserError(
    `${JSON.stringify(text)} is not a provider source. Write it as hashicorp/vault, acme/* or registry.example.com/acme/thing.`,
  );
}

export function isAllowed(address: ProviderAddress, allowed: string[]): boolean {
  const patterns = [...DEFAULT_PROVIDERS, ...allowed];
  return spellingsOf(address).some((spelling) => patterns.some((pattern) => matchesPattern(pattern, spelling)));
}

export function checkAllowed(address: ProviderAddress, allowed: string[]): void {
  if (isAllowed(address, allowed)) return;
  const name = providerName(addressPath(address));
  throw new UserError(
    `The provider ${name} is not allowed to run. If you trust it with your credentials, pass --allow-provider ${name}, or on a server have an admin allow it.`,
    "forbidden",
  );
}
