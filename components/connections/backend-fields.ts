import type { BackendType } from "@/lib/backends/location";

export interface BackendField {
  /** A key of the backend's config, or of its secrets. */
  name: string;
  label: string;
  /** One line of text when unset. */
  kind?: "text" | "flag" | "secret" | "secret-text";
  placeholder?: string;
  hint?: string;
  advanced?: boolean;
}

const advanced = (...fields: BackendField[]): BackendField[] => fields.map((field) => ({ ...field, advanced: true }));
const bucket: BackendField = { name: "bucket", label: "Bucket" };
const prefix: BackendField = { name: "prefix", label: "Prefix", placeholder: "Optional" };
const endpoint: BackendField = { name: "endpoint", label: "Endpoint", placeholder: "Optional" };
const customerKey: BackendField = {
  name: "customerKey",
  label: "Customer encryption key",
  kind: "secret",
  hint: "In base64.",
};

export const PASSPHRASE: BackendField = {
  name: "passphrase",
  label: "OpenTofu passphrase",
  kind: "secret",
  hint: "For encrypted states.",
  advanced: true,
};

export const BACKEND_FIELDS: Record<BackendType, BackendField[]> = {
  s3: [
    bucket,
    prefix,
    { name: "region", label: "Region", placeholder: "us-east-1" },
    endpoint,
    ...advanced(
      { name: "workspaceKeyPrefix", label: "Workspace key prefix", placeholder: "env:" },
      { name: "dynamodbTable", label: "DynamoDB lock table", hint: "Used where no backend block names one." },
      { name: "dynamodbEndpoint", label: "DynamoDB endpoint" },
      customerKey,
      {
        name: "lockfile",
        label: "Terraform uses a lock file here",
        kind: "flag",
        hint: "Used where no backend block says.",
      },
      { name: "pathStyle", label: "Use path-style addresses", kind: "flag", hint: "The default with an endpoint." },
      { name: "fips", label: "Use FIPS endpoints", kind: "flag" },
    ),
  ],
  local: [
    {
      name: "folder",
      label: "Folder",
      placeholder: "/srv/states",
      hint: "On the server. Searched for states at any depth.",
    },
  ],
  gcs: [
    bucket,
    prefix,
    {
      name: "serviceAccountKey",
      label: "Service account key",
      kind: "secret-text",
      hint: "Blank uses the server’s own credentials.",
    },
    { name: "impersonate", label: "Service account to impersonate", placeholder: "Optional" },
    ...advanced(
      endpoint,
      { name: "credentialsFile", label: "Key file on the server" },
      { name: "token", label: "Access token", kind: "secret" },
      customerKey,
    ),
  ],
  azurerm: [
    { name: "storageAccount", label: "Storage account" },
    { name: "container", label: "Container" },
    prefix,
    {
      name: "accessKey",
      label: "Access key",
      kind: "secret",
      hint: "Blank uses a SAS token, a client secret or the server’s identity.",
    },
    ...advanced(
      endpoint,
      { name: "sasToken", label: "SAS token", kind: "secret" },
      { name: "tenantId", label: "Tenant id" },
      { name: "clientId", label: "Client id" },
      { name: "clientSecret", label: "Client secret", kind: "secret" },
    ),
  ],
  http: [
    { name: "address", label: "Address", hint: "One state, or a GitLab project’s …/terraform/state." },
    { name: "lockAddress", label: "Lock address", placeholder: "Optional" },
    { name: "username", label: "User name" },
    { name: "password", label: "Password or token", kind: "secret" },
    ...advanced(
      { name: "unlockAddress", label: "Unlock address" },
      { name: "updateMethod", label: "Update method", placeholder: "POST" },
      { name: "lockMethod", label: "Lock method", placeholder: "LOCK" },
      { name: "unlockMethod", label: "Unlock method", placeholder: "UNLOCK" },
      { name: "caCertificate", label: "Certificate authority", kind: "text" },
      { name: "clientCertificate", label: "Client certificate", kind: "text" },
      { name: "clientKey", label: "Client key", kind: "secret-text" },
      { name: "headers", label: "Headers, one “Name: value” a line", kind: "secret-text" },
      { name: "skipCertificateCheck", label: "Do not check the server’s certificate", kind: "flag" },
    ),
  ],
  pg: [
    { name: "connectionString", label: "Connection string", kind: "secret" },
    { name: "schema", label: "Schema", placeholder: "Every schema" },
    ...advanced({ name: "table", label: "Table", placeholder: "states" }),
  ],
  hcp: [
    { name: "hostname", label: "Host", placeholder: "app.terraform.io" },
    { name: "organization", label: "Organization" },
    { name: "token", label: "API token", kind: "secret", hint: "A team or user token." },
    { ...prefix, label: "Workspace prefix" },
    ...advanced(endpoint),
  ],
};
