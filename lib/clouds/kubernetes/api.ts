import { jsonIfAny, request } from "../../base/http";
import { isObject, type JsonObject } from "../../base/json";
import { text } from "../../drift/attributes";
import { orAbsent } from "../rest";
import { CloudError, type Transport } from "../transport";
import { type ClusterConnection, placeOf, serverUrl } from "./connection";

/** An API server that cannot leave the rest out answers with the whole. */
const asOnly = (kind: string): string => `application/json;as=${kind};g=meta.k8s.io;v=v1, application/json`;
const ACCEPT = {
  whole: "application/json",
  metadata: asOnly("PartialObjectMetadata"),
  "metadata of each": asOnly("PartialObjectMetadataList"),
};

/** Reads, and nothing else. */
export class Cluster {
  constructor(
    readonly connection: ClusterConnection,
    private readonly transport: Transport,
  ) {}

  /** Undefined when the cluster says that there is no such thing. */
  find(path: string, part: keyof typeof ACCEPT = "whole"): Promise<JsonObject | undefined> {
    const key = `kubernetes:${placeOf(this.connection.server)}`;
    return orAbsent(this.transport.send({ key, perSecond: 100 }, () => this.get(path, ACCEPT[part])));
  }

  private async get(path: string, accept: string): Promise<JsonObject> {
    const { server, ca, isInsecure, serverName, proxy, credentials } = this.connection;
    const root = serverUrl(server);
    if (!root) throw new CloudError("The cluster's address is not one such as https://k8s.example.com:6443.", "error");
    // As with kubectl, no credentials go over plain HTTP.
    const { token, certificate: cert, key } = root.protocol === "https:" ? await credentials() : {};
    const reply = await request(`${root.href.replace(/\/+$/, "")}/${path}`, {
      headers: { accept, ...(token && { authorization: `Bearer ${token}` }) },
      // Go trusts a given certificate even when it is not a root, and so must we to reach the same servers.
      tls: {
        ca,
        cert,
        key,
        servername: serverName,
        rejectUnauthorized: !isInsecure,
        allowPartialTrustChain: true,
        proxy,
      },
      attempts: 1,
      redirects: 0,
    });
    const body = jsonIfAny(reply);
    if (reply.status < 300 && isObject(body) && body.kind) return body;
    throw explain(reply.status, isObject(body) && body.kind === "Status" ? text(body.message) : undefined, root.host);
  }
}

/** `said` is absent when something other than an API server answered. */
function explain(status: number, said: string | undefined, host: string): CloudError {
  if (status === 401 || (status === 403 && said?.includes('"system:anonymous"')))
    return new CloudError(
      `${host} rejected the credentials. They may have expired, or be another cluster's.`,
      "credentials",
      { status },
    );
  if (status === 429)
    return new CloudError(`${host} kept throttling the calls. Scan again later.`, "throttled", { status });
  const transient = status >= 500;
  if (said === undefined)
    return new CloudError(`${host} did not answer as Kubernetes does (${status}). Check the address.`, "unreachable", {
      status,
      transient,
    });
  const reason = said.slice(0, 300);
  if (status === 403) return new CloudError(`Access denied: ${reason}. Grant that in a role.`, "denied", { status });
  const code = status === 404 ? "absent" : undefined;
  return new CloudError(`${host} answered ${status}: ${reason}`, "error", { status, code, transient });
}

export function isDenial(error: unknown): boolean {
  return error instanceof CloudError && error.failure === "denied";
}
