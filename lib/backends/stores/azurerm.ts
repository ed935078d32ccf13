import { ContainerClient, StorageSharedKeyCredential, type RestError } from "@azure/storage-blob";
import { currentSignal } from "../../base/cancel";
import { readBounded } from "../../base/http";
import { UserError, userErrorIn } from "../../base/user-error";
import { absentState, STATE_LIMITS } from "../../terraform/state-error";
import type { BackendOf } from "../config";
import type { BackendDriver, StateStore, StoredState } from "../contract";
import { describeLocation, type LocationOf } from "../location";
import { StateLocked, WriteConflict, parseLockInfo, type LockInfo } from "../lock-info";
import { identityHttpClient, storageHttpClient } from "./azure-http";

const LOCK_KEY = "terraformlockid";
const INFINITE = -1;

export const driver: BackendDriver<"azurerm"> = {
  async discover(backend, onProgress) {
    const { storageAccount, container, prefix } = backend.config;
    const found: LocationOf<"azurerm">[] = [];
    try {
      for await (const { name, properties } of (await containerOf(backend)).listBlobsFlat({ prefix })) {
        onProgress?.();
        const workspace = /env:([^/]+)$/.exec(name)?.[1];
        const isState = workspace || name.endsWith(".tfstate") || properties.contentType === "application/json";
        if (!isState || /\.(json|backup)$/.test(name)) continue;
        found.push({ type: "azurerm", workspace: workspace ?? "default", storageAccount, container, blob: name });
      }
    } catch (error) {
      explain(`list the container ${container}`)(error);
    }
    return found;
  },
  open: azureStore,
};

function azureStore(backend: BackendOf<"azurerm">, location: LocationOf<"azurerm">): StateStore {
  const label = describeLocation(location);
  let container: Promise<ContainerClient> | undefined;
  const blob = async () => (await (container ??= containerOf(backend))).getBlockBlobClient(location.blob);
  const properties = async () =>
    (await blob())
      .getProperties()
      .catch(unlessAbsent)
      .catch(explain(`read ${label}`));

  async function read(): Promise<StoredState | undefined> {
    const reply = await (
      await blob()
    )
      .download()
      .catch(unlessAbsent)
      .catch(explain(`read ${label}`));
    if (!reply) return undefined;
    const bytes = await readBounded(reply.readableStreamBody!, label, STATE_LIMITS.bytes, reply.contentLength);
    return { bytes, version: reply.etag! };
  }

  async function acquire(info: LockInfo): Promise<void> {
    const client = await blob();
    try {
      await client.getBlobLeaseClient(info.ID).acquireLease(INFINITE);
    } catch (error) {
      if ((error as RestError).statusCode !== 409) {
        if (codeOf(error) === "BlobNotFound") throw absentState(label);
        explain(`lock ${label}`)(error);
      }
      const holder = (await properties())?.metadata?.[LOCK_KEY] ?? "";
      throw new StateLocked(label, parseLockInfo(Buffer.from(holder, "base64").toString()));
    }
  }

  async function release({ ID }: LockInfo): Promise<void> {
    const client = await blob();
    const { [LOCK_KEY]: _, ...metadata } = (await properties())?.metadata ?? {};
    try {
      await client.setMetadata(metadata, { conditions: { leaseId: ID } });
      await client.getBlobLeaseClient(ID).releaseLease();
    } catch (error) {
      // The service itself refuses both calls when the lease is not ours.
      if (![404, 409, 412].includes((error as RestError).statusCode ?? 0)) explain(`unlock ${label}`)(error);
    }
  }

  return {
    read,
    async status() {
      const found = await properties();
      return { version: found?.etag, locked: found?.leaseStatus === "locked" };
    },
    async lock(info) {
      await acquire(info);
      const client = await blob();
      const conditions = { leaseId: info.ID };
      const holder = Buffer.from(JSON.stringify(info)).toString("base64");
      const metadata = { ...(await properties())?.metadata, [LOCK_KEY]: holder };
      await client.setMetadata(metadata, { conditions }).catch(explain(`lock ${label}`));
      return {
        read,
        async write(bytes, previous, observe) {
          if (location.snapshot) await client.createSnapshot({ conditions }).catch(explain(`snapshot ${label}`));
          await observe?.("put");
          try {
            await client.upload(bytes, bytes.length, {
              metadata,
              conditions: { ...conditions, ifMatch: previous.version },
              blobHTTPHeaders: { blobContentType: "application/json" },
            });
          } catch (error) {
            if ((error as RestError).statusCode === 412) throw new WriteConflict(label, { cause: error });
            explain(`write ${label}`)(error);
          }
        },
        release: () => release(info),
      };
    },
    unlockAbandoned: release,
  };
}

async function containerOf({ config, secrets }: BackendOf<"azurerm">): Promise<ContainerClient> {
  const endpoint = config.endpoint?.replace(/\/$/, "") ?? `https://${config.storageAccount}.blob.core.windows.net`;
  const url = `${endpoint}/${config.container}`;
  const options = {
    httpClient: storageHttpClient,
    retryOptions: { maxTries: 3, retryDelayInMs: 500, tryTimeoutInMs: 300_000 },
  };
  if (secrets.accessKey) {
    return new ContainerClient(url, new StorageSharedKeyCredential(config.storageAccount, secrets.accessKey), options);
  }
  if (secrets.sasToken) return new ContainerClient(`${url}?${secrets.sasToken.replace(/^\?/, "")}`, undefined, options);
  const { ClientSecretCredential, DefaultAzureCredential } = await import("@azure/identity");
  const { tenantId, clientId } = config;
  const signIn = { tenantId, httpClient: identityHttpClient };
  if (!secrets.clientSecret) return new ContainerClient(url, new DefaultAzureCredential(signIn), options);
  if (!tenantId || !clientId) throw new UserError("A client secret needs its tenant id and client id too.");
  return new ContainerClient(
    url,
    new ClientSecretCredential(tenantId, clientId, secrets.clientSecret, signIn),
    options,
  );
}

/** A reply to HEAD has no body, so its code is only in the details. */
function codeOf(error: unknown): string {
  const { code, details, name } = error as RestError;
  return code ?? (details as { errorCode?: string } | undefined)?.errorCode ?? name;
}

function unlessAbsent(error: unknown): undefined {
  if (codeOf(error) === "BlobNotFound") return undefined;
  throw error;
}

const REASONS: Record<string, string> = {
  ContainerNotFound: "the container does not exist. Check its name",
  AuthenticationFailed: "the credentials were rejected. Check the access key or token",
  AuthorizationFailure: "access was denied. Check the key, and the storage account's firewall",
  AuthorizationPermissionMismatch: "access was denied. Grant the role Storage Blob Data Contributor",
  AggregateAuthenticationError: "no Azure credentials were found. Give an access key, a SAS token or a client secret",
  AuthenticationRequiredError:
    "signing in to Azure failed. Check the tenant id, the client id and its secret, and the network",
};

/** The SDK's own messages can hold the request's URL, and so a SAS token. */
function explain(action: string): (error: unknown) => never {
  return (error) => {
    currentSignal()?.throwIfAborted();
    const { statusCode } = error as RestError;
    const unknown = statusCode ? `the server answered ${statusCode}` : "the request failed. Check the settings";
    const message = `Cannot ${action}: ${REASONS[codeOf(error)] ?? unknown}.`;
    throw userErrorIn(error) ?? new UserError(message, "unavailable", { cause: error });
  };
}
