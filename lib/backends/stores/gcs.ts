import { currentSignal, unlessAborted } from "../../base/cancel";
import { jsonOf, refusal, request, type Call, type Reply } from "../../base/http";
import { UserError, userErrorIn } from "../../base/user-error";
import { clientOptions } from "../../clouds/gcp/auth";
import { STATE_LIMITS } from "../../terraform/state-error";
import { sha256 } from "../../secrets/encryption";
import { md5 } from "../checksum";
import type { BackendOf } from "../config";
import type { BackendDriver, StateStore, StoredState } from "../contract";
import { describeLocation, type LocationOf } from "../location";
import { StateLocked, WriteConflict, parseLockInfo, type LockInfo } from "../lock-info";

type Api = (path: string, query?: Record<string, string>, call?: Call) => Promise<Reply>;

export const driver: BackendDriver<"gcs"> = {
  async discover(backend, onProgress) {
    const { bucket, prefix } = backend.config;
    const api = storageApi(backend);
    const found: LocationOf<"gcs">[] = [];
    let pageToken: string | undefined;
    do {
      const reply = await api(objectsPath(bucket), { prefix, ...(pageToken && { pageToken }) });
      const page = jsonOf<{ items?: { name: string }[]; nextPageToken?: string }>(reply, `list the bucket ${bucket}`);
      for (const { name } of page.items ?? []) {
        const workspace = /([^/]+)\.tfstate$/.exec(name)?.[1];
        if (workspace) found.push({ type: "gcs", workspace, bucket, object: name });
      }
      onProgress?.();
      pageToken = page.nextPageToken;
    } while (pageToken);
    return found;
  },
  open: gcsStore,
};

function gcsStore(backend: BackendOf<"gcs">, location: LocationOf<"gcs">): StateStore {
  const label = describeLocation(location);
  const api = storageApi(backend);
  const objects = objectsPath(location.bucket);
  const lockName = location.object.replace(/\.tfstate$/, "") + ".tflock";
  const pathOf = (name: string) => `${objects}/${encodeURIComponent(name)}`;
  const keyHeaders = customerKeyHeaders(backend.secrets.customerKey);

  async function download(name: string, headers?: Record<string, string>): Promise<StoredState | undefined> {
    const reply = await api(pathOf(name), { alt: "media" }, { headers });
    if (reply.status === 404) return undefined;
    if (reply.status === 400) throw new UserError(`Cannot read ${label}. Check the customer-supplied encryption key.`);
    if (reply.status !== 200) throw refusal(reply, `read ${label}`);
    return { bytes: reply.body, version: String(reply.headers["x-goog-generation"]) };
  }

  async function describe(name: string): Promise<{ generation: string; kmsKeyName?: string } | undefined> {
    const reply = await api(pathOf(name));
    return reply.status === 404 ? undefined : jsonOf(reply, `read ${label}`);
  }

  /** False when the object is not at that generation. */
  async function upload(name: string, body: Buffer, generation: string, kmsKeyName?: string): Promise<boolean> {
    const query = { uploadType: "media", name, ifGenerationMatch: generation, ...(kmsKeyName && { kmsKeyName }) };
    const headers = {
      "content-type": "application/json",
      "x-goog-hash": `md5=${md5(body, "base64")}`,
      ...(name === location.object && keyHeaders),
    };
    const reply = await api(`/upload${objects}`, query, { method: "POST", headers, body });
    if (reply.status !== 200 && reply.status !== 412) throw refusal(reply, `write gs://${location.bucket}/${name}`);
    return reply.status === 200;
  }

  async function holder(): Promise<{ info: Partial<LockInfo>; generation?: string }> {
    const lock = await download(lockName);
    return { info: parseLockInfo(lock?.bytes.toString()), generation: lock?.version };
  }

  async function release({ ID }: LockInfo): Promise<void> {
    const { info, generation } = await holder();
    if (info.ID !== ID || !generation) return;
    const reply = await api(pathOf(lockName), { ifGenerationMatch: generation }, { method: "DELETE" });
    if (![200, 204, 404, 412].includes(reply.status)) throw refusal(reply, `unlock ${label}`);
  }

  const read = () => download(location.object, keyHeaders);
  return {
    read,
    async status() {
      const locked = (await describe(lockName)) !== undefined;
      return { version: (await describe(location.object))?.generation, locked };
    },
    async lock(info) {
      if (!(await upload(lockName, Buffer.from(JSON.stringify(info)), "0"))) {
        const held = await holder();
        // `terraform force-unlock` takes the generation, so that is the id worth showing.
        if (held.info.ID !== info.ID) throw new StateLocked(label, { ...held.info, ID: held.generation });
      }
      return {
        read,
        async write(bytes, previous, observe) {
          const current = (await describe(location.object))?.kmsKeyName?.replace(/\/cryptoKeyVersions\/.*/, "");
          await observe?.("put");
          if (!(await upload(location.object, bytes, previous.version, location.kmsKey ?? current))) {
            throw new WriteConflict(label);
          }
        },
        release: () => release(info),
      };
    },
    unlockAbandoned: release,
  };
}

function objectsPath(bucket: string): string {
  return `/storage/v1/b/${encodeURIComponent(bucket)}/o`;
}

function customerKeyHeaders(key: string | undefined): Record<string, string> {
  if (!key) return {};
  return {
    "x-goog-encryption-algorithm": "AES256",
    "x-goog-encryption-key": key,
    "x-goog-encryption-key-sha256": Buffer.from(sha256(Buffer.from(key, "base64")), "hex").toString("base64"),
  };
}

function storageApi(backend: BackendOf<"gcs">): Api {
  const origin = new URL(backend.config.endpoint ?? "https://storage.googleapis.com").origin;
  let tokens: Promise<() => Promise<string | null | undefined>> | undefined;
  return async (path, query = {}, call = {}) => {
    let token: string | null | undefined;
    try {
      // The library makes a few calls of its own, which no signal reaches.
      token = await unlessAborted((tokens ??= tokenSource(backend)).then((next) => next()));
    } catch (cause) {
      currentSignal()?.throwIfAborted();
      const fix = "Give a valid service account key or access token, or set up application default credentials.";
      throw (
        userErrorIn(cause) ?? new UserError(`Cannot sign in to Google Cloud Storage. ${fix}`, "forbidden", { cause })
      );
    }
    const headers = { ...call.headers, authorization: `Bearer ${token}` };
    return request(`${origin}${path}?${new URLSearchParams(query)}`, {
      ...call,
      headers,
      maxBytes: STATE_LIMITS.bytes,
    });
  };
}

async function tokenSource({ config, secrets }: BackendOf<"gcs">): Promise<() => Promise<string | null | undefined>> {
  if (secrets.token && !config.impersonate) return async () => secrets.token;
  const { GoogleAuth, Impersonated, JWT, OAuth2Client } = await import("google-auth-library");
  const scopes = ["https://www.googleapis.com/auth/cloud-platform"];
  let client;
  if (secrets.token) client = new OAuth2Client({ ...clientOptions, credentials: { access_token: secrets.token } });
  else if (secrets.serviceAccountKey) {
    // Only these two fields: other kinds of credential file can name URLs to call and programs to run.
    const key = JSON.parse(secrets.serviceAccountKey) as { client_email: string; private_key: string };
    client = new JWT({ ...clientOptions, email: key.client_email, key: key.private_key, scopes });
  } else client = await new GoogleAuth({ clientOptions, scopes, keyFilename: config.credentialsFile }).getClient();
  const caller = config.impersonate
    ? new Impersonated({ sourceClient: client, targetPrincipal: config.impersonate, targetScopes: scopes })
    : client;
  return async () => (await caller.getAccessToken()).token;
}
