import { jsonOf, refusal, request, type Call, type Reply } from "../../base/http";
import { UserError } from "../../base/user-error";
import { absentState, STATE_LIMITS } from "../../terraform/state-error";
import { sha256 } from "../../secrets/encryption";
import { md5 } from "../checksum";
import type { BackendOf } from "../config";
import type { BackendDriver, StateStore, StoredState } from "../contract";
import { describeLocation, type LocationOf } from "../location";
import { StateLocked, WriteConflict, parseLockInfo, type LockInfo } from "../lock-info";

/** A GitLab project's states, with no state's name after it. */
const GITLAB_STATES = /^(.*)\/api\/v4\/projects\/([^/]+)\/terraform\/state\/?$/;

export const driver: BackendDriver<"http"> = {
  async discover(backend) {
    if (GITLAB_STATES.test(backend.config.address)) return gitlabStates(backend);
    const { address, updateMethod, lockAddress, lockMethod, unlockAddress, unlockMethod } = backend.config;
    const settings = { address, updateMethod, lockAddress, lockMethod, unlockAddress, unlockMethod };
    const location = { type: "http", workspace: "default", ...settings } as const;
    if (await httpStore(backend, location).read()) return [location];
    throw absentState(describeLocation(location));
  },
  open: httpStore,
};

function httpStore(backend: BackendOf<"http">, location: LocationOf<"http">): StateStore {
  const { config, secrets } = backend;
  const label = describeLocation(location);
  const login = Buffer.from(`${config.username}:${secrets.password ?? ""}`).toString("base64");
  const origins = [config.address, config.lockAddress, config.unlockAddress].map((url) => url && new URL(url).origin);

  function call(url: string, method = "GET", body?: Buffer): Promise<Reply> {
    // A repository's backend block can name any address, and must not be able to collect the password.
    if (!origins.includes(URL.parse(url)?.origin ?? "invalid")) {
      throw new UserError(`An address of ${label} is on another server than its backend. Register that address.`);
    }
    const headers = {
      ...headersOf(secrets.headers),
      ...(config.username && { authorization: `Basic ${login}` }),
      ...(body && { "content-type": "application/json", "content-md5": md5(body, "base64") }),
    };
    return request(url, { method, headers, body, tls: tlsOf(backend), maxBytes: STATE_LIMITS.bytes });
  }

  async function read(): Promise<StoredState | undefined> {
    const reply = await call(location.address);
    if (reply.status === 204 || reply.status === 404) return undefined;
    if (reply.status !== 200) throw refusal(reply, `read ${label}`);
    return reply.body.length === 0 ? undefined : { bytes: reply.body, version: sha256(reply.body) };
  }

  async function acquire(info: LockInfo): Promise<void> {
    if (!location.lockAddress) return;
    const reply = await call(location.lockAddress, location.lockMethod ?? "LOCK", Buffer.from(JSON.stringify(info)));
    if (reply.status === 200) return;
    if (reply.status !== 409 && reply.status !== 423) throw refusal(reply, `lock ${label}`);
    const holder = parseLockInfo(reply.body.toString());
    if (holder.ID !== info.ID) throw new StateLocked(label, holder);
  }

  async function release(info: LockInfo): Promise<void> {
    const url = location.unlockAddress ?? location.lockAddress;
    if (!url) return;
    const reply = await call(url, location.unlockMethod ?? "UNLOCK", Buffer.from(JSON.stringify(info)));
    if (reply.status !== 200) throw refusal(reply, `unlock ${label}`);
  }

  // Some servers unlock for any id. Locking first shows whose lock it is.
  async function releaseIfOurs(info: LockInfo): Promise<void> {
    try {
      await acquire(info);
    } catch (error) {
      if (error instanceof StateLocked) return;
      throw error;
    }
    await release(info);
  }

  return {
    read,
    status: async () => ({ version: (await read())?.version, locked: false }),
    async lock(info) {
      await acquire(info);
      let releases = 0;
      return {
        read,
        async write(bytes, previous, observe) {
          await observe?.("put");
          // The protocol has no conditional write, so look once more, as late as possible.
          if ((await read())?.version !== previous.version) throw new WriteConflict(label);
          const url = new URL(location.address);
          if (location.lockAddress) url.searchParams.set("ID", info.ID);
          const reply = await call(url.href, location.updateMethod ?? "POST", bytes);
          if (![200, 201, 204].includes(reply.status)) throw refusal(reply, `write ${label}`);
        },
        // The first try may have worked with its reply lost, and the lock may be Terraform's by the second.
        release: () => (releases++ === 0 ? release(info) : releaseIfOurs(info)),
      };
    },
    unlockAbandoned: releaseIfOurs,
  };
}

function headersOf(lines = ""): Record<string, string> {
  const pairs = lines
    .split(/\r?\n/)
    .filter((line) => line.trim())
    .map((line) => {
      const [, name, value] = /^\s*([\w-]+)\s*:([\t\x20-\x7e]*)$/.exec(line) ?? [];
      if (!name)
        throw new UserError('Give each header of the backend on a line of its own, as "Name: value" in ASCII.');
      return [name.toLowerCase(), value!.trim()];
    });
  return Object.fromEntries(pairs) as Record<string, string>;
}

function tlsOf({ config, secrets }: BackendOf<"http">): Call["tls"] {
  const { caCertificate: ca, clientCertificate: cert, skipCertificateCheck } = config;
  return { ca, cert, key: secrets.clientKey, ...(skipCertificateCheck && { rejectUnauthorized: false }) };
}

interface GitlabStatesPage {
  data?: {
    project?: {
      terraformStates?: { nodes: { name: string }[]; pageInfo: { hasNextPage: boolean; endCursor: string } } | null;
    } | null;
  };
}

const STATES_QUERY = `query($path: ID!, $after: String) { project(fullPath: $path) {
  terraformStates(after: $after) { nodes { name } pageInfo { hasNextPage endCursor } } } }`;

/** GitLab lists states only through GraphQL. */
async function gitlabStates(backend: BackendOf<"http">): Promise<LocationOf<"http">[]> {
  const [, base, project] = GITLAB_STATES.exec(backend.config.address)!;
  const action = "list the GitLab project's states";
  const headers = { authorization: `Bearer ${backend.secrets.password ?? ""}`, "content-type": "application/json" };
  const tls = tlsOf(backend);
  const details = await request(`${base}/api/v4/projects/${project}`, { headers, tls });
  const path = jsonOf<{ path_with_namespace: string }>(details, action).path_with_namespace;
  const found: LocationOf<"http">[] = [];
  for (let after: string | undefined; ;) {
    const body = JSON.stringify({ query: STATES_QUERY, variables: { path, after } });
    const reply = await request(`${base}/api/graphql`, { method: "POST", headers, body, tls });
    const page = jsonOf<GitlabStatesPage>(reply, action).data?.project?.terraformStates;
    if (!page)
      throw new UserError(`Cannot ${action}. Use a token with the api scope and the Maintainer role.`, "forbidden");
    for (const { name } of page.nodes) {
      const address = `${base}/api/v4/projects/${project}/terraform/state/${encodeURIComponent(name)}`;
      const lock = { lockAddress: `${address}/lock`, lockMethod: "POST" };
      found.push({ type: "http", workspace: "default", address, ...lock, unlockMethod: "DELETE" });
    }
    if (!page.pageInfo.hasNextPage) return found;
    after = page.pageInfo.endCursor;
  }
}
