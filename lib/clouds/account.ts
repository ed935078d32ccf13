/** How to reach a cloud account. No Node or SDK imports: forms in the browser validate with these schemas. */
import { z } from "zod";

/** Firebase projects are Google Cloud projects. */
export const CLOUDS = ["aws", "gcp", "digitalocean", "proxmox"] as const;
export type Cloud = (typeof CLOUDS)[number];

export const CLOUD_LABELS: Record<Cloud, string> = {
  aws: "AWS",
  gcp: "Google Cloud and Firebase",
  digitalocean: "DigitalOcean",
  proxmox: "Proxmox",
};

export type Access = "read" | "write";

const text = (missing: string) => z.string({ error: missing }).trim().min(1, missing).max(2048);
const matching = (pattern: RegExp, advice: string) =>
  z.string({ error: advice }).trim().max(2048).regex(pattern, advice);
const endpoint = z
  .url({ protocol: /^https?$/, error: "Enter an address that starts with http:// or https://." })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "Leave the user name and password out of the address.");
const ambient = z.object({ method: z.literal("ambient") });

export const awsRegionSchema = matching(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, "Enter a region such as eu-west-1.");

export const awsAuthSchema = z.discriminatedUnion("method", [
  ambient,
  z.object({ method: z.literal("profile"), profile: text("Enter the profile's name.") }),
  z.object({
    method: z.literal("role"),
    roleArn: matching(
      /^arn:aws[a-z-]*:iam::\d{12}:role\/\S+$/,
      "Enter a role ARN such as arn:aws:iam::123456789012:role/suture-read.",
    ),
    externalId: z.string().trim().max(1224).optional(),
    /** The profile that assumes the role; ambient credentials do without it. */
    profile: z.string().trim().max(256).optional(),
  }),
  z.object({ method: z.literal("keys"), accessKeyId: text("Enter the access key id.") }),
]);
export type AwsAuth = z.infer<typeof awsAuthSchema>;

const gcpAuthSchema = z.discriminatedUnion("method", [
  ambient,
  z.object({ method: z.literal("key") }),
  z.object({ method: z.literal("token") }),
  z.object({
    method: z.literal("impersonate"),
    serviceAccount: matching(/^[\w.-]+@[\w.-]+$/, "Enter the service account's email address."),
  }),
]);
export type GcpAuth = z.infer<typeof gcpAuthSchema>;

const digitalOceanAuthSchema = z.discriminatedUnion("method", [ambient, z.object({ method: z.literal("token") })]);

const proxmoxAuthSchema = z.discriminatedUnion("method", [
  ambient,
  z.object({
    method: z.literal("token"),
    tokenId: matching(/^[^\s!=]+@[^\s!=@]+![\w.-]+$/, "Enter a token id such as suture@pve!read."),
  }),
]);

/** Holds no secret. Without `write`, the account can be scanned and never changed. */
export const accountConfigSchema = z.discriminatedUnion("cloud", [
  z.object({
    cloud: z.literal("aws"),
    /** The first also decides the partition. */
    regions: z.array(awsRegionSchema).min(1, "Name at least one region.").max(64),
    endpoint: endpoint.optional(),
    fips: z.boolean().optional(),
    read: awsAuthSchema,
    write: awsAuthSchema.optional(),
  }),
  z.object({
    cloud: z.literal("gcp"),
    project: matching(/^[a-z][a-z0-9.:-]*[a-z0-9]$/, "Enter the project's id, such as shop-prod."),
    /** Where to look for unmanaged Cloud Run services; everything else is listed project-wide. */
    regions: z
      .array(matching(/^[a-z]+(-[a-z]+)+\d+$/, "Enter a region such as europe-west1."))
      .max(64)
      .default([]),
    endpoint: endpoint.optional(),
    read: gcpAuthSchema,
    write: gcpAuthSchema.optional(),
  }),
  z.object({
    cloud: z.literal("digitalocean"),
    endpoint: endpoint.optional(),
    read: digitalOceanAuthSchema,
    write: digitalOceanAuthSchema.optional(),
  }),
  z.object({
    cloud: z.literal("proxmox"),
    endpoint,
    /** PEM text of the authority that signed the cluster's certificate. */
    ca: z.string().max(65_536).includes("BEGIN CERTIFICATE", "Paste the certificate in PEM form.").optional(),
    read: proxmoxAuthSchema,
    write: proxmoxAuthSchema.optional(),
  }),
]);
export type AccountConfig = z.infer<typeof accountConfigSchema>;
export type ConfigOf<C extends Cloud> = Extract<AccountConfig, { cloud: C }>;

const secret = z.string().trim().max(65_536).optional();

/** Which of these a method needs: `keys` the first two, `token` the third, `key` the last (a JSON key file). */
export const credentialSecretSchema = z.object({
  secretAccessKey: secret,
  sessionToken: secret,
  token: secret,
  serviceAccountKey: secret,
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
}

export interface Identity {
  cloud: Cloud;
  /** As CRNs spell it: an AWS account id, a Google project, a DigitalOcean team, a Proxmox cluster. */
  account: string;
  /** Who the credentials are, for display. */
  principal: string;
  /** AWS only. */
  partition?: string;
}
