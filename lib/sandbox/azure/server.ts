/** A stand-in for Azure: sign-in, Resource Manager, Resource Graph and a little of Microsoft Graph, on one port. */
import type { JsonObject } from "../../base/json";
import { type JsonReply, type JsonRequest, type JsonServer, serveJson } from "../json-server";
import { selfSignedCertificate } from "./certificate";
import { Entra, type Principal, TENANT } from "./entra";
import { answerQuery } from "./resource-graph";
import { GROUP_TYPE, Resources } from "./resources";

export const SUBSCRIPTION = "5ab5c41b-0000-4000-8000-000000000001";

/** The built-in roles, by the ids that they have in every tenant. */
export const ROLES = {
  Owner: "8e3af657-a8ff-443c-a75c-2fe8c4bcb635",
  Contributor: "b24988ac-6180-42a0-ab88-20f7382dd24c",
  Reader: "acdd72a7-3385-48ef-bd42-f606fba81ae7",
};

export interface AzureServer extends JsonServer {
  /** PEM text of its certificate. */
  ca: string;
  entra: Entra;
  resources: Resources;
  subscriptions: { subscriptionId: string; displayName: string; state: string }[];
  /** Microsoft Graph's objects, by path: `applications/<id>`. */
  directory: Map<string, JsonObject>;
}

const failure = (status: number, code: string, message: string): JsonReply => ({
  status,
  body: { error: { code, message } },
});

export async function startAzure(): Promise<AzureServer> {
  const tls = await selfSignedCertificate();
  const server = await serveJson((request) => answer(azure, request), tls);
  const azure: AzureServer = Object.assign(server, {
    ca: tls.cert,
    entra: new Entra(),
    resources: new Resources(),
    subscriptions: [{ subscriptionId: SUBSCRIPTION, displayName: "analytics", state: "Enabled" }],
    directory: new Map<string, JsonObject>(),
  });
  return azure;
}

export function isAzureWrite({ method, path }: JsonRequest): boolean {
  return !["GET", "HEAD"].includes(method) && !/\/oauth2\/|\/Microsoft\.ResourceGraph\//.test(path);
}

function answer(azure: AzureServer, given: JsonRequest): JsonReply {
  const request = { ...given, path: given.path.replace(/\/+/g, "/") };
  const { path } = request;
  if (path === "/metadata/endpoints") return { body: metadataOf(azure.url) };
  if (path.endsWith("/oauth2/v2.0/token")) return azure.entra.grant(request);
  const principal = azure.entra.holderOf(request);
  if (!principal) return failure(401, "InvalidAuthenticationToken", "The access token is invalid.");

  const subscriptions = azure.subscriptions.map((one) => ({ ...one, tenantId: TENANT }));
  if (path === "/subscriptions") return { body: { value: principal.role === "none" ? [] : subscriptions } };
  const [, id, rest] = /^\/subscriptions\/([^/]+)(.*)/i.exec(path) ?? [];
  const subscription = subscriptions.find(({ subscriptionId }) => subscriptionId === id?.toLowerCase());
  if (id && !subscription) return failure(404, "SubscriptionNotFound", `The subscription '${id}' could not be found.`);
  const isAllowed = principal.role === "Owner" || (principal.role === "Reader" && !isAzureWrite(request));
  if (!isAllowed || principal.denied?.test(path)) return denial(principal, request);

  if (rest === "") return { body: subscription };
  if (path.startsWith("/operations/")) return { body: { status: "Succeeded" } };
  if (/^\/(v1\.0|beta)\//.test(path)) return answerDirectory(azure, request);
  if (path.startsWith("/providers/Microsoft.ResourceGraph/")) return answerQuery(azure.resources, request.body);
  return answerCatalog(azure, request, rest ?? "") ?? answerResource(azure, request, principal);
}

function metadataOf(url: string): JsonObject {
  return {
    name: "Sandbox",
    resourceManager: url,
    microsoftGraphResourceId: url,
    suffixes: { storage: "storage.invalid", keyVaultDns: "vault.invalid" },
    // With other values here, the provider takes it for Azure Stack and refuses it.
    authentication: { loginEndpoint: url, audiences: [url], identityProvider: "AAD", tenant: "common" },
  };
}

function denial({ clientId }: Principal, request: JsonRequest): JsonReply {
  const type = /.*\/providers\/([^/]+\/[^/]+)/.exec(request.path)?.[1] ?? "Microsoft.Resources/subscriptions";
  const action = `${type}/${isAzureWrite(request) ? "write" : "read"}`;
  const message = `The client '${clientId}' does not have authorization to perform action '${action}' over scope '${request.path}'.`;
  return failure(403, "AuthorizationFailed", message);
}

/** What is not one resource. `rest` is the path after the subscription. */
function answerCatalog({ resources }: AzureServer, { path }: JsonRequest, rest: string): JsonReply | undefined {
  if (rest === "/resources") return { body: { value: resources.tracked().filter(({ type }) => type !== GROUP_TYPE) } };
  // One that is not registered, so that a provider that would register it shows itself.
  if (rest === "/providers")
    return { body: { value: [{ namespace: "Microsoft.Compute", registrationState: "NotRegistered" }] } };
  const [, namespace] = /^\/providers\/([^/]+)(\/register)?$/.exec(rest) ?? [];
  if (namespace) return { body: { namespace, registrationState: "Registered" } };
  const role = Object.entries(ROLES).find(([, id]) => path.toLowerCase().endsWith(`/roledefinitions/${id}`));
  return role && { body: { id: path, name: role[1], properties: { roleName: role[0], type: "BuiltInRole" } } };
}

function answerResource({ resources, url }: AzureServer, request: JsonRequest, { clientId }: Principal): JsonReply {
  const { method, path, body, userAgent = "" } = request;
  const author = { changedBy: clientId, clientType: userAgent.includes("Terraform") ? "Terraform" : "Unspecified" };
  const existing = resources.get(path);
  // With no operation to ask, the provider waits ten seconds before it looks.
  const headers = { "azure-asyncoperation": `${url}/operations/done`, "retry-after": "0" };
  if (method === "PUT") {
    // An assignment that is new is the one write that is not answered with 200.
    const status = !existing && /\/roleAssignments\//i.test(path) ? 201 : 200;
    return { status, headers, body: resources.put(path, body, author) };
  }
  if (method === "DELETE") {
    resources.delete(path, author);
    return { status: existing ? 200 : 204 };
  }
  if (method === "GET" && path.split("/").length % 2 === 0) return { body: { value: resources.list(path) } };
  if (!existing) return failure(404, "ResourceNotFound", `The Resource '${path}' was not found.`);
  return method === "PATCH" ? { headers, body: resources.patch(path, body, author) } : { body: existing };
}

function answerDirectory({ directory }: AzureServer, { method, path, body }: JsonRequest): JsonReply {
  const key = path.split("/").slice(2).join("/");
  const found = directory.get(key);
  if (!found) return failure(404, "Request_ResourceNotFound", `Resource '${key}' does not exist.`);
  if (method === "GET") return { body: found };
  if (method !== "PATCH") return failure(405, "Request_BadRequest", "The stand-in only reads and updates.");
  Object.assign(found, body);
  return { status: 204 };
}
