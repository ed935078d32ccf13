import { text } from "../../drift/attributes";
import { knownText } from "../../drift/declared";
import type { CloudModule } from "../driver";
import { doubtAbsence } from "./absence";
import { ambientAccount } from "./ambient";
import { subscriptionOf } from "./arm-id";
import { connectAzure } from "./driver";
import { AZURE_EVENTS } from "./events";
import { AZURE_PARENTS, claims, hasClaims } from "./parts";
import { AZURE_PROVIDER, NO_REGISTRATION, terraformEnvironment } from "./provider";
import { backendClaims, findImportId, RESOURCE_GRAPH } from "./resource-graph";
import type { AzureConfig } from "./tokens";

export const AZURE: CloudModule = {
  cloud: "azure",
  typePrefix: ["azurerm_", "azuread_", "azapi_"],
  kinds: [],
  hasCaselessIds: true,
  // An id is enough to find a resource, so no location is part of its place.
  accountRegion: (_, { id }) => ({ account: subscriptionOf(text(id)), region: "" }),
  blockAccount: (block) => ({
    account: knownText(block, "subscription_id")?.toLowerCase(),
    ambient: (places) => ambientAccount(places, block),
  }),
  callerAccount: (type, { subscription_id }) =>
    type === "azurerm_client_config" ? text(subscription_id).toLowerCase() || undefined : undefined,
  aboveAccounts: {
    provider: "azuread",
    placeOf(config) {
      const { tenantId, read } = config as AzureConfig;
      return tenantId && `${tenantId} ${read.clientId}`;
    },
  },
  doubtAbsence,
  parents: AZURE_PARENTS,
  claims,
  hasClaims,
  index: RESOURCE_GRAPH,
  backendClaims,
  findImportId,
  auditLog: "all",
  events: AZURE_EVENTS,
  ambientNeedsProof: true,
  ambient: (places) => ambientAccount(places).config,
  connect: connectAzure,
  provider: AZURE_PROVIDER,
  credentialVariables: /^(ARM|AZURE)_/,
  terraformEnvironment,
  everyRun: NO_REGISTRATION,
};
