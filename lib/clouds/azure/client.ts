/** Suture's own calls to Azure Resource Manager. */
import { at, text } from "../../drift/attributes";
import type { Access, Account } from "../account";
import { RestClient, type RestReply } from "../rest";
import { renewing } from "../tokens";
import { CloudError, type Transport } from "../transport";
import { type SignIn, signInOf } from "./sign-in";
import { authorityOf, type AzureConfig, managerOf } from "./tokens";

function explain({ status, body, headers }: RestReply): CloudError {
  const code = text(at(body, "error.code"));
  const said = text(at(body, "error.message")).slice(0, 400);
  if (status === 401)
    return new CloudError(`Azure rejected the token (${code || status}). Check the tenant.`, "credentials", { status });
  if (status === 429) {
    // Resource Graph gives its wait as 00:00:03.
    const seconds = headers["retry-after"] ?? String(headers["x-ms-user-quota-resets-after"]).split(":").at(-1);
    const retryAfterMs = Number(seconds) * 1000 || undefined;
    return new CloudError("Azure kept throttling calls. Scan again later.", "throttled", { status, retryAfterMs });
  }
  if (status === 403) return new CloudError(`Access denied by Azure: ${said}`, "denied", { status, code });
  return new CloudError(`Azure answered ${status}: ${said}`, "error", {
    status,
    code: status === 404 && /NotFound$/.test(code) && code !== "SubscriptionNotFound" ? "absent" : code,
    transient: status >= 500,
  });
}

export interface AzureClient {
  rest: RestClient;
  /** For Resource Graph, which is on the same host. */
  graph: RestClient;
  signIn(): Promise<SignIn>;
  token(): Promise<string>;
}

export function azureClient(account: Account, access: Access, transport: Transport): AzureClient {
  const config = account.config as AzureConfig;
  let found: Promise<SignIn> | undefined;
  const signIn = (): Promise<SignIn> => (found ??= signInOf(account, access));
  const current = renewing(async () => (await signIn()).token(await authorityOf(config)));
  const token = async (): Promise<string> => (await current()).token;
  const vendor = {
    name: "Azure Resource Manager",
    key: `azure:${config.subscriptionId ?? config.tenantId}`,
    perSecond: 20,
    ca: config.ca,
    baseUrl: () => managerOf(config),
    authorization: async () => `Bearer ${await token()}`,
    explain,
  };
  // Its limit is 15 queries in 5 seconds for each principal, whatever the subscription.
  const graph = { ...vendor, key: `azure:graph:${config.tenantId}:${config[access]?.clientId}`, perSecond: 2.5 };
  return { rest: new RestClient(vendor, transport), graph: new RestClient(graph, transport), signIn, token };
}
