import type { Environment } from "../../base/environment";
import type { Json } from "../../base/json";
import { text } from "../../drift/attributes";
import type { Access, Account, ConfigOf } from "../account";
import type { Driver } from "../driver";
import { RestClient, requestOf, type RestReply } from "../rest";
import { CloudError, type Transport } from "../transport";

export const SERVICE = "proxmox";

export interface Proxmox {
  /** The reply's `data`. */
  get(path: string): Promise<Json | undefined>;
}

/** Proxmox puts its reason in the status line, and since version 8 in the body too. */
function explain({ status, statusText, body }: RestReply): CloudError {
  const said = (text(body.message) || statusText).trim().slice(0, 200);
  if (status === 401)
    return new CloudError("Proxmox rejected the API token. Check its id and secret.", "credentials", { status });
  if (status === 403)
    return new CloudError(`Access denied: ${said}. Grant that privilege to the token itself.`, "denied", { status });
  if (status === 429)
    return new CloudError("Proxmox kept throttling the calls. Scan again later.", "throttled", { status });
  const absent = status === 500 && /^Configuration file .* does not exist/.test(said);
  return new CloudError(`Proxmox answered ${status}: ${said}`, "error", {
    status,
    code: absent ? "absent" : undefined,
    transient: status > 501,
  });
}

function tokenOf(account: Account, access: Access): string {
  const auth = (account.config as ConfigOf<"proxmox">)[access];
  if (auth?.method === "token") {
    const secret = account.secrets?.[access]?.token;
    if (!secret) throw new CloudError("Enter the token's secret.", "credentials");
    return `${auth.tokenId}=${secret}`;
  }
  const { PROXMOX_VE_API_TOKEN: whole, PM_API_TOKEN_ID: id, PM_API_TOKEN_SECRET: secret } = process.env;
  const token = whole || (id && secret && `${id}=${secret}`);
  if (!token)
    throw new CloudError("Set PROXMOX_VE_API_TOKEN, or PM_API_TOKEN_ID and PM_API_TOKEN_SECRET.", "credentials");
  return token.trim();
}

/** `id=secret`, as each of the two providers takes it. */
export function tokenVariables(token: string): Environment {
  const [id, ...secret] = token.split("=");
  return { PROXMOX_VE_API_TOKEN: token, PM_API_TOKEN_ID: id, PM_API_TOKEN_SECRET: secret.join("=") };
}

export function clusterRoot(endpoint: string): string {
  return endpoint.replace(/(\/api2\/json)?\/*$/, "");
}

export function connectProxmox(account: Account, access: Access, transport: Transport): Driver {
  const { endpoint, ca } = account.config as ConfigOf<"proxmox">;
  // A cluster's own name takes a privilege that a token for VMs need not have.
  const cluster = new URL(endpoint).hostname;
  const client = new RestClient(
    {
      name: "Proxmox",
      key: `${SERVICE}:${cluster}`,
      perSecond: 100,
      ca,
      baseUrl: () => `${clusterRoot(endpoint)}/api2/json`,
      authorization: async () => `PVEAPIToken=${tokenOf(account, access)}`,
      explain,
    },
    transport,
  );
  const get = async (path: string) => (await client.send({ service: SERVICE, method: "GET", path })).data;

  return {
    regions: [],
    api: ({ memo }): Proxmox => ({ get: (path) => memo(path, () => get(path)) }),
    async identity() {
      await get("cluster/resources?type=vm");
      return { cloud: "proxmox", account: cluster, principal: tokenOf(account, access).split("=")[0]! };
    },
    providerCredentials: async () => ({ env: tokenVariables(tokenOf(account, access)) }),
    send: (call) => client.send(requestOf(call)),
  };
}
