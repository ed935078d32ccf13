/** Getting tokens from Microsoft Entra ID. */
import { jsonIfAny, jsonOf, request } from "../../base/http";
import type { JsonObject } from "../../base/json";
import { at, text } from "../../drift/attributes";
import type { ConfigOf } from "../account";
import type { Token } from "../tokens";
import { CloudError } from "../transport";
import { AZURE_ENVIRONMENTS } from "./account";

export type AzureConfig = ConfigOf<"azure">;

/** Who gives tokens, and what they must be for. */
export interface Authority {
  login: string;
  scope: string;
}

const trimmed = (url: string): string => url.replace(/\/+$/, "");

export function managerOf({ endpoint, environment }: AzureConfig): string {
  return endpoint ? new URL(endpoint).origin : `https://${AZURE_ENVIRONMENTS[environment].manager}`;
}

export async function authorityOf(config: AzureConfig): Promise<Authority> {
  const manager = managerOf(config);
  if (!config.endpoint)
    return { login: `https://${AZURE_ENVIRONMENTS[config.environment].login}`, scope: `${manager}/.default` };
  const reply = await request(`${manager}/metadata/endpoints?api-version=2022-09-01`, { tls: { ca: config.ca } });
  const metadata = jsonOf<JsonObject>(reply, `read the description of the cloud at ${manager}`);
  const login = text(at(metadata, "authentication.loginEndpoint"));
  if (!URL.canParse(login))
    throw new CloudError(`${manager} did not answer as Azure Resource Manager does. Check the address.`, "unreachable");
  return { login: trimmed(login), scope: `${trimmed(text(metadata.resourceManager) || manager)}/.default` };
}

/** By the number after `AADSTS`. */
const REFUSALS: Record<string, string> = {
  7000215: "the client secret is wrong. Give the secret's value, not its id",
  7000222: "the client secret has expired. Make a new one",
  700016: "the tenant has no such application. Check the client id and the tenant",
  700027: "the certificate is not the application's, or has expired. Upload it to the application",
  700213: "no federated credential of the application matches the token. Add one",
  70021: "no federated credential of the application matches the token. Add one",
  90002: "there is no such tenant. Check the tenant and the environment",
};

/**
 * The client credentials grant. A function gives an assertion for the token endpoint, in place of a secret.
 * `@azure/identity` would need OpenID discovery, which the providers do without and a custom endpoint may lack.
 */
export async function clientToken(
  { login, scope }: Authority,
  { tenantId, clientId, ca }: { tenantId: string; clientId: string; ca?: string },
  proof: string | ((audience: string) => string | Promise<string>),
): Promise<Token> {
  const url = `${login}/${encodeURIComponent(tenantId)}/oauth2/v2.0/token`;
  const form = new URLSearchParams({ grant_type: "client_credentials", client_id: clientId, scope });
  if (typeof proof === "string") form.set("client_secret", proof);
  else {
    form.set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
    form.set("client_assertion", await proof(url));
  }
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  const reply = await request(url, { method: "POST", headers, body: form.toString(), tls: { ca } });
  const body = jsonIfAny<JsonObject>(reply);
  const token = text(at(body, "access_token"));
  if (reply.status < 300 && token)
    return { token, expiresAt: new Date(Date.now() + (Number(at(body, "expires_in")) || 600) * 1000) };
  if (reply.status >= 500)
    throw new CloudError(`Azure's sign-in answered ${reply.status}. Try again later.`, "error", { transient: true });
  const code = /AADSTS(\d+)/.exec(text(at(body, "error_description")))?.[1];
  const why = REFUSALS[code ?? ""] ?? "check the tenant, the client id and its secret or certificate";
  throw new CloudError(`Azure rejected the credentials${code ? ` (AADSTS${code})` : ""}: ${why}.`, "credentials");
}
