/**
 * How to reach a cloud account. Forms in the browser import this file, so neither it nor a cloud's own `account.ts`
 * may import Node's modules, an SDK or the registry.
 */
import { z } from "zod";
import { AWS_ACCOUNT } from "./aws/account";
import { AZURE_ACCOUNT } from "./azure/account";
import { DIGITALOCEAN_ACCOUNT } from "./digitalocean/account";
import { GCP_ACCOUNT } from "./gcp/account";
import { KUBERNETES_ACCOUNT } from "./kubernetes/account";
import { OTHER_ACCOUNT, secretSettingsSchema } from "./other/account";
import { PROXMOX_ACCOUNT } from "./proxmox/account";

const ACCOUNTS = [
  AWS_ACCOUNT,
  AZURE_ACCOUNT,
  GCP_ACCOUNT,
  KUBERNETES_ACCOUNT,
  DIGITALOCEAN_ACCOUNT,
  PROXMOX_ACCOUNT,
  OTHER_ACCOUNT,
];
type Definition = (typeof ACCOUNTS)[number];
type Schemas = [Definition["schema"], ...Definition["schema"][]];

/** Holds no secret. Without `write`, the account can be scanned and never changed. */
export const accountConfigSchema = z.discriminatedUnion("cloud", ACCOUNTS.map(({ schema }) => schema) as Schemas);
export type AccountConfig = z.infer<typeof accountConfigSchema>;
export type Cloud = AccountConfig["cloud"];
export type ConfigOf<C extends Cloud> = Extract<AccountConfig, { cloud: C }>;

export const CLOUDS = ACCOUNTS.map(({ schema }) => schema.shape.cloud.value) as [Cloud, ...Cloud[]];

export const CLOUD_LABELS = Object.fromEntries(
  ACCOUNTS.map(({ schema, label }) => [schema.shape.cloud.value, label]),
) as Record<Cloud, string>;

export type Access = "read" | "write";

const secret = z.string().trim().max(65_536).optional();
const secretFields = Object.fromEntries(ACCOUNTS.flatMap(({ secrets }) => secrets.map((name) => [name, secret])));

/** The secrets of every cloud's methods. An account holds those that its own method needs. */
const credentialSecretSchema = z.object({
  ...(secretFields as Record<Definition["secrets"][number], typeof secret>),
  /** Another provider's. */
  settings: secretSettingsSchema.optional(),
});
export type CredentialSecret = z.infer<typeof credentialSecretSchema>;

export const accountSecretsSchema = z.object({
  read: credentialSecretSchema.optional(),
  write: credentialSecretSchema.optional(),
});
export type AccountSecrets = z.infer<typeof accountSecretsSchema>;

export interface Account {
  config: AccountConfig;
  secrets?: AccountSecrets;
  /** For a cluster that signs in through a cloud: that cloud's account, as it is now. */
  host?(access: Access): Promise<Account | undefined>;
  /** Set on the command line alone, for a cloud with `localSettings`: what the provider block says. */
  local?: object;
}

export interface Identity {
  cloud: Cloud;
  /** As CRNs spell it: an AWS account id, an Azure subscription, a Google project, a Proxmox cluster. */
  account: string;
  /** Who the credentials are, for display. */
  principal: string;
  /** AWS only. */
  partition?: string;
  /** Azure only. */
  tenant?: string;
}
