import type { JsonObject } from "../../base/json";
import { text } from "../../drift/attributes";
import type { Access, Account, Identity } from "../account";
import type { Driver, ReadContext } from "../driver";
import { path, requestOf, type RestClient } from "../rest";
import { jwtClaims } from "../tokens";
import { CloudError, type Transport } from "../transport";
import { Arm, MANAGEMENT } from "./arm";
import { findActor } from "./changes";
import { azureClient } from "./client";
import { readIndex } from "./resource-graph";
import type { AzureConfig } from "./tokens";

/** Azure answers 404 for everything in a subscription that it does not know, which a provider takes for "deleted". */
async function checkSubscription(rest: RestClient, { subscriptionId, endpoint }: AzureConfig): Promise<void> {
  const target = path`subscriptions/${subscriptionId}?api-version=2022-12-01`;
  const subscription = await rest.send({ service: MANAGEMENT, method: "GET", path: target }).catch((cause: unknown) => {
    if (!(cause instanceof CloudError) || ![403, 404].includes(cause.reply.status ?? 0)) throw cause;
    // An emulator may lack this call.
    if (endpoint && cause.reply.status === 404 && cause.reply.code !== "SubscriptionNotFound") return {} as JsonObject;
    throw new CloudError(
      `The subscription ${subscriptionId} is not in this tenant, or the credentials have no role in it. Grant them Reader.`,
      "denied",
      { cause },
    );
  });
  if (subscription.state === "Deleted")
    throw new CloudError(`The subscription ${subscriptionId} has been deleted.`, "error");
}

export function connectAzure(account: Account, access: Access, transport: Transport): Driver {
  const config = account.config as AzureConfig;
  const client = azureClient(account, access, transport);
  const { rest, signIn, token } = client;
  const api = ({ memo }: ReadContext): Arm => new Arm(client, memo, config.subscriptionId);
  return {
    regions: [],
    api,
    async identity(): Promise<Identity> {
      const claims = jwtClaims(await transport.send({ key: "azure:sign-in" }, token));
      if (config.subscriptionId) await checkSubscription(rest, config);
      const tenant = (text(claims.tid) || config.tenantId)?.toLowerCase();
      const id = config.subscriptionId ?? tenant;
      if (!id) throw new CloudError("Enter the subscription or the tenant.", "credentials");
      const application = text(claims.appid ?? claims.azp) || config[access]!.clientId;
      const principal = text(claims.upn ?? claims.unique_name) || `application ${application ?? "with no id"}`;
      return { cloud: "azure", account: id, principal, tenant };
    },
    providerCredentials: async () => (await signIn()).forProviders(),
    send(call) {
      const request = requestOf(call);
      return rest.send(request.method === "DELETE" ? { ...request, body: undefined } : request);
    },
    readIndex: (context) => readIndex(api(context)),
    findActor: (query, context) => findActor(api(context), query, config.write?.clientId),
  };
}
