/** Each way to sign in, for Suture's own calls and for the providers, so that both are the same principal. */
import { readFile } from "node:fs/promises";
import type { TokenCredential } from "@azure/identity";
import { type Environment, variablesMatching } from "../../base/environment";
import { jsonOf, request } from "../../base/http";
import type { JsonObject } from "../../base/json";
import { userErrorIn } from "../../base/user-error";
import { text } from "../../drift/attributes";
import type { Access, Account, CredentialSecret } from "../account";
import type { ProviderCredentials } from "../provider-rules";
import { jwtExpiry, type Token } from "../tokens";
import { CloudError } from "../transport";
import type { AzureAuth } from "./account";
import { readCertificate } from "./certificate";
import { type Authority, type AzureConfig, clientToken } from "./tokens";

export interface SignIn {
  token(authority: Authority): Promise<Token>;
  /** The providers take no token, so they get what obtains one. */
  forProviders(): Promise<ProviderCredentials>;
}

interface Client {
  tenantId?: string;
  clientId?: string;
  ca?: string;
}

const lacking = (advice: string): CloudError => new CloudError(advice, "credentials");

export async function signInOf({ config, secrets }: Account, access: Access): Promise<SignIn> {
  const { tenantId, subscriptionId, endpoint, ca, [access]: auth } = config as AzureConfig;
  const secret = secrets?.[access] ?? {};
  const client = { tenantId, clientId: auth!.clientId, ca };
  switch (auth!.method) {
    case "secret":
      if (!secret.clientSecret) throw lacking("Enter the client secret.");
      return withSecret(client, secret.clientSecret);
    case "certificate":
      if (!secret.certificate) throw lacking("Enter the certificate.");
      return withCertificate(client, secret.certificate, secret.certificatePassword);
    case "workload":
      return withWorkloadIdentity(client);
    case "managed":
      if (endpoint) throw lacking("A managed identity cannot be used with a custom endpoint. Choose another method.");
      return withManagedIdentity(client);
    case "ambient":
      return fromVariables(client, auth!, secret, subscriptionId);
  }
}

/** Tries the ways in the order that the providers do. `secret` is what a provider block holds. */
async function fromVariables(
  given: Client,
  { switches = {} }: Extract<AzureAuth, { method: "ambient" }>,
  secret: CredentialSecret,
  subscriptionId: string | undefined,
): Promise<SignIn> {
  const { env } = process;
  const valueOf = async (name: string): Promise<string | undefined> =>
    env[name] || (await fileNamedBy(`${name}_FILE_PATH`))?.toString().trim();
  const isOn = (name: string, byDefault = ""): boolean =>
    switches[name] ?? /^(true|t|1)$/i.test(env[`ARM_${name.toUpperCase()}`] || byDefault);
  const client = {
    ...given,
    tenantId: given.tenantId ?? (env.ARM_TENANT_ID || undefined),
    clientId: given.clientId ?? (await valueOf("ARM_CLIENT_ID")),
  };

  if (client.tenantId && client.clientId) {
    const certificate =
      secret.certificate ||
      env.ARM_CLIENT_CERTIFICATE ||
      (await fileNamedBy("ARM_CLIENT_CERTIFICATE_PATH"))?.toString("base64");
    if (certificate)
      return withCertificate(client, certificate, secret.certificatePassword ?? env.ARM_CLIENT_CERTIFICATE_PASSWORD);
    const clientSecret = secret.clientSecret || (await valueOf("ARM_CLIENT_SECRET"));
    if (clientSecret) return withSecret(client, clientSecret);
    if (isOn("use_oidc")) {
      const token = async (): Promise<string> => secret.token || (await valueOf("ARM_OIDC_TOKEN")) || "";
      const signIn = (await token()) ? withFederatedToken(client, token) : withPipelineToken(client);
      if (signIn) return signIn;
    }
  }
  if (isOn("use_aks_workload_identity")) return withWorkloadIdentity(client);
  if (isOn("use_msi")) return withManagedIdentity(client);
  if (isOn("use_cli", "true")) return withCli(client, subscriptionId);
  throw lacking("No Azure credentials were found. Set ARM_TENANT_ID, ARM_CLIENT_ID and ARM_CLIENT_SECRET.");
}

async function fileNamedBy(variable: string): Promise<Buffer | undefined> {
  const path = process.env[variable];
  if (!path) return undefined;
  return readFile(path).catch((cause: unknown) => {
    throw new CloudError(`The file that ${variable} names cannot be read. Check it.`, "credentials", { cause });
  });
}

/** Every way that is not named is off, so that a provider cannot fall back on the machine's identity. */
function variablesOf({ tenantId, clientId }: Client, own: Environment): Environment {
  return { ARM_TENANT_ID: tenantId, ARM_CLIENT_ID: clientId, ARM_USE_CLI: "false", ARM_USE_MSI: "false", ...own };
}

function asApplication(
  client: Client,
  proof: Parameters<typeof clientToken>[2],
  forProviders: () => Promise<ProviderCredentials>,
): SignIn {
  const { tenantId, clientId, ca } = client;
  if (!tenantId || !clientId) throw lacking("Enter the tenant and the client id.");
  return {
    token: (authority) => clientToken(authority, { tenantId, clientId, ca }, proof),
    async forProviders() {
      const { env, expiresAt } = await forProviders();
      return { env: variablesOf(client, env), expiresAt };
    },
  };
}

function withSecret(client: Client, secret: string): SignIn {
  return asApplication(client, secret, async () => ({ env: { ARM_CLIENT_SECRET: secret } }));
}

async function withCertificate(client: Client, given: string, givenPassword?: string): Promise<SignIn> {
  const certificate = await readCertificate(given, givenPassword);
  return asApplication(
    client,
    (audience) => certificate.assertion(client.clientId!, audience),
    async () => {
      const { base64, password } = certificate.pkcs12();
      const env = { ARM_CLIENT_CERTIFICATE: base64, ARM_CLIENT_CERTIFICATE_PASSWORD: password };
      return { env, expiresAt: certificate.endsAt };
    },
  );
}

/** `read` is asked each time, as Kubernetes replaces the token before it ends. */
function withFederatedToken(client: Client, read: () => Promise<string>): SignIn {
  return asApplication(client, read, async () => {
    const token = await read();
    return { env: { ARM_USE_OIDC: "true", ARM_OIDC_TOKEN: token }, expiresAt: jwtExpiry(token) };
  });
}

function withWorkloadIdentity({ tenantId, clientId, ca }: Client): SignIn {
  const { AZURE_FEDERATED_TOKEN_FILE, AZURE_TENANT_ID, AZURE_CLIENT_ID } = process.env;
  if (!AZURE_FEDERATED_TOKEN_FILE)
    throw lacking("Workload identity needs AZURE_FEDERATED_TOKEN_FILE, which is not set where Suture runs.");
  return withFederatedToken(
    { tenantId: tenantId ?? AZURE_TENANT_ID, clientId: clientId ?? AZURE_CLIENT_ID, ca },
    async () => String(await fileNamedBy("AZURE_FEDERATED_TOKEN_FILE")).trim(),
  );
}

/** GitHub Actions and Azure Pipelines give a token on request. It lasts minutes, so the providers ask for their own. */
function withPipelineToken(client: Client): SignIn | undefined {
  const { env } = process;
  const address = env.ARM_OIDC_REQUEST_URL || env.ACTIONS_ID_TOKEN_REQUEST_URL || env.SYSTEM_OIDCREQUESTURI;
  const bearer = env.ARM_OIDC_REQUEST_TOKEN || env.ACTIONS_ID_TOKEN_REQUEST_TOKEN || env.SYSTEM_ACCESSTOKEN;
  const connection = env.ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID || env.ARM_OIDC_AZURE_SERVICE_CONNECTION_ID;
  if (!address || !bearer || !URL.canParse(address)) return undefined;
  const url = new URL(address);
  const query = {
    audience: "api://AzureADTokenExchange",
    ...(connection && { "api-version": "7.1", serviceConnectionId: connection }),
  };
  for (const [name, value] of Object.entries(query)) if (!url.searchParams.has(name)) url.searchParams.set(name, value);
  async function ask(): Promise<string> {
    const headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json" };
    const reply = await request(url, { method: connection ? "POST" : "GET", headers });
    const { value, oidcToken } = jsonOf<JsonObject>(reply, "get the pipeline's identity token");
    return text(value ?? oidcToken);
  }
  return asApplication(client, ask, async () => ({
    env: {
      ARM_USE_OIDC: "true",
      ARM_OIDC_REQUEST_URL: address,
      ARM_OIDC_REQUEST_TOKEN: bearer,
      ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID: connection,
    },
  }));
}

function fromLibrary(credential: TokenCredential, advice: string, env: Environment): SignIn {
  return {
    async token({ scope }) {
      const { token, expiresOnTimestamp } = (await credential.getToken(scope).catch((cause: unknown) => {
        throw userErrorIn(cause) ?? new CloudError(advice, "credentials", { cause });
      }))!;
      return { token, expiresAt: new Date(expiresOnTimestamp) };
    },
    forProviders: async () => ({ env }),
  };
}

async function withManagedIdentity(client: Client): Promise<SignIn> {
  const { ManagedIdentityCredential } = await import("@azure/identity");
  return fromLibrary(
    // The library's own HTTP client stays, as the machine's identity service must not be asked through a proxy.
    new ManagedIdentityCredential({ clientId: client.clientId }),
    "Azure gave no token for a managed identity. Check that this machine has one, and its client id.",
    variablesOf(client, { ...variablesMatching(/^ARM_MSI_(ENDPOINT|API_VERSION)$/), ARM_USE_MSI: "true" }),
  );
}

async function withCli({ tenantId }: Client, subscription: string | undefined): Promise<SignIn> {
  const { AzureCliCredential } = await import("@azure/identity");
  return fromLibrary(
    // `az` takes one of the two.
    new AzureCliCredential(subscription ? { subscription } : { tenantId }),
    `No Azure credentials were found${subscription ? ` for the subscription ${subscription}` : ""}. Run "az login", or set ARM_TENANT_ID, ARM_CLIENT_ID and ARM_CLIENT_SECRET.`,
    variablesOf(
      { tenantId },
      { ...variablesMatching(/^(HOME|PATH|USERPROFILE|REQUESTS_CA_BUNDLE|AZURE_\w+)$/), ARM_USE_CLI: "true" },
    ),
  );
}
