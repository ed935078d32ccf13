/** A registered place where states live. No Node or SDK imports: forms in the browser validate with these schemas. */
import { z } from "zod";
import { awsAuthSchema } from "../clouds/aws/account";
import type { BackendType } from "./location";

export const BACKEND_LABELS: Record<BackendType, string> = {
  s3: "Amazon S3",
  local: "Local folder",
  gcs: "Google Cloud Storage",
  azurerm: "Azure Blob Storage",
  http: "HTTP or GitLab",
  pg: "PostgreSQL",
  hcp: "HCP Terraform",
};

const matching = (pattern: RegExp, advice: string) =>
  z.string({ error: advice }).trim().max(2048).regex(pattern, advice);
const optionalText = z.string().trim().min(1).max(2048).optional();
const prefix = z.string().trim().max(1024).default("");
const pem = z.string().max(65_536).includes("BEGIN CERTIFICATE", "Paste the certificate in PEM form.").optional();
const method = matching(/^[A-Z]+$/, "Enter an HTTP method in capitals, such as POST.").optional();
const bucket = matching(/^[\w.-]+$/, "Enter the bucket's name alone, with no scheme or path.");
const url = z
  .url({ protocol: /^https?$/, error: "Enter an address that starts with http:// or https://." })
  .refine((text) => !/^[^/]*\/\/[^/]*@/.test(text), "Leave the user name and password out of the address.")
  .refine(
    (text) => !/[?&][\w-]*(token|secret|password|api[_-]?key|sig|signature|auth)=/i.test(text),
    "Leave secrets out of the address, which is stored in clear. Use the password or token field.",
  );

export const backendConfigSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("s3"),
    bucket,
    prefix,
    region: matching(/^[\w-]+$/, "Enter a region such as eu-west-1."),
    auth: awsAuthSchema.default({ method: "ambient" }),
    endpoint: url.optional(),
    dynamodbEndpoint: url.optional(),
    pathStyle: z.boolean().optional(),
    fips: z.boolean().optional(),
    /** `env:` is always recognised. */
    workspaceKeyPrefix: optionalText,
    /** How states are locked where no `backend` block says. */
    lockfile: z.boolean().optional(),
    dynamodbTable: optionalText,
  }),
  z.object({
    type: z.literal("local"),
    folder: matching(/^(\/|[A-Za-z]:[\\/])/, "Give the folder's full path on the server."),
  }),
  z.object({
    type: z.literal("gcs"),
    bucket,
    prefix,
    endpoint: url.optional(),
    impersonate: optionalText,
    credentialsFile: optionalText,
  }),
  z.object({
    type: z.literal("azurerm"),
    storageAccount: matching(/^[a-z0-9]{3,24}$/, "Enter the storage account's name: lower-case letters and digits."),
    container: matching(/^[a-z0-9$-]+$/, "Enter the container's name."),
    prefix,
    endpoint: url.optional(),
    tenantId: optionalText,
    clientId: optionalText,
  }),
  z.object({
    type: z.literal("http"),
    /** One state, or all of a GitLab project's: `https://gitlab.com/api/v4/projects/ID/terraform/state`. */
    address: url,
    username: optionalText,
    updateMethod: method,
    lockAddress: url.optional(),
    lockMethod: method,
    unlockAddress: url.optional(),
    unlockMethod: method,
    caCertificate: pem,
    clientCertificate: pem,
    skipCertificateCheck: z.boolean().optional(),
  }),
  /** Without a schema, every schema that has the table. */
  z.object({ type: z.literal("pg"), schema: optionalText, table: optionalText.default("states") }),
  z.object({
    type: z.literal("hcp"),
    hostname: matching(/^[\w.-]+(:\d+)?$/, "Enter a host name such as app.terraform.io.").default("app.terraform.io"),
    organization: matching(/^[\w-]+$/, "Enter the organization's name."),
    prefix,
    endpoint: url.optional(),
  }),
]);
export type BackendConfig = z.infer<typeof backendConfigSchema>;

const secret = z.string().trim().max(65_536).optional();

/** Stored encrypted. */
export const backendSecretsSchema = z.object({
  /** s3 */
  secretAccessKey: secret,
  sessionToken: secret,
  /** s3 and gcs: a customer-supplied encryption key, in base64. */
  customerKey: secret,
  /** gcs and hcp */
  token: secret,
  /** gcs */
  serviceAccountKey: secret,
  /** azurerm */
  accessKey: secret,
  sasToken: secret,
  clientSecret: secret,
  /** http */
  password: secret,
  clientKey: secret,
  /** A line for each: `Name: value`. */
  headers: secret,
  /** pg */
  connectionString: secret,
  /** Any backend: opens OpenTofu's state encryption. Not trimmed, since a space may be part of it. */
  passphrase: z.string().max(65_536).optional(),
});
export type BackendSecrets = z.infer<typeof backendSecretsSchema>;

export interface Backend {
  config: BackendConfig;
  secrets: BackendSecrets;
}

export interface BackendOf<T extends BackendType> extends Backend {
  config: Extract<BackendConfig, { type: T }>;
}

/** Where it points, for lists and headings. */
export function describeBackend(config: BackendConfig): string {
  switch (config.type) {
    case "s3":
      return `s3://${config.bucket}/${config.prefix}`;
    case "local":
      return config.folder;
    case "gcs":
      return `gs://${config.bucket}/${config.prefix}`;
    case "azurerm":
      return `azurerm://${config.storageAccount}/${config.container}/${config.prefix}`;
    case "http":
      return config.address.replace(/[?#].*/s, "");
    case "pg":
      return `pg://${config.schema ?? "*"}.${config.table}`;
    case "hcp":
      return `${config.hostname}/${config.organization}/${config.prefix}*`;
  }
}
