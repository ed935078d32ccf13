import type { Role } from "./blueprint";

/** Providers and backends that cannot exchange a job's token, with the variables that they read. */
const VARIABLES: Record<string, string[]> = {
  "digitalocean/digitalocean": ["DIGITALOCEAN_TOKEN"],
  "bpg/proxmox": ["PROXMOX_VE_API_TOKEN"],
  "telmate/proxmox": ["PM_API_TOKEN_ID", "PM_API_TOKEN_SECRET"],
  "cloudflare/cloudflare": ["CLOUDFLARE_API_TOKEN"],
  "datadog/datadog": ["DD_API_KEY", "DD_APP_KEY"],
  "hetznercloud/hcloud": ["HCLOUD_TOKEN"],
  "integrations/github": ["GITHUB_TOKEN"],
  "gitlabhq/gitlab": ["GITLAB_TOKEN"],
  "hashicorp/vault": ["VAULT_TOKEN"],
  remote: ["TF_TOKEN_app_terraform_io"],
  cloud: ["TF_TOKEN_app_terraform_io"],
  http: ["TF_HTTP_USERNAME", "TF_HTTP_PASSWORD"],
  pg: ["PG_CONN_STR"],
};
const NEEDS_NONE =
  /^(hashicorp\/(random|null|tls|time|local|archive|external|http|cloudinit)|.*builtin\/terraform|local|)$/;

/** `unknown` are the providers and backends that may need credentials which we cannot name. */
export function storedCredentials(users: string[]): { variables: string[]; unknown: string[] } {
  const known = new Map(Object.entries(VARIABLES));
  return {
    variables: [...new Set(users.flatMap((user) => known.get(user.toLowerCase()) ?? []))],
    unknown: users.filter((user) => !known.has(user.toLowerCase()) && !NEEDS_NONE.test(user)),
  };
}

/** Plans and applies get a secret each, so that a pull request never holds one that can write. */
export function secretName(variable: string, role: Role): string {
  return `${role}_${variable}`.toUpperCase();
}
