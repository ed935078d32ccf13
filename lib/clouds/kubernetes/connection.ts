/** Where a cluster is and how to sign in to it, with every file, program and cloud already consulted. */
import { X509Certificate } from "node:crypto";
import type { Environment } from "../../base/environment";

export interface ClusterAddress {
  server: string;
  /** PEM text. */
  ca?: string;
  isInsecure?: boolean;
  serverName?: string;
  proxy?: string;
}

export interface ClusterCredentials {
  token?: string;
  /** PEM text, as is `key`. */
  certificate?: string;
  key?: string;
  expiresAt?: Date;
}

export interface ClusterConnection extends ClusterAddress {
  credentials(): Promise<ClusterCredentials>;
  /** Who they are, where the credentials do not say. */
  principal?: string;
}

/** A provider is restarted five minutes before its credentials end, and must then get new ones. */
const RENEW_BEFORE_MS = 6 * 60_000;

/** Keeps what `make` gave until it nears its end, or half of a short life. A failure is not kept. */
export function renewing(make: () => Promise<ClusterCredentials>): ClusterConnection["credentials"] {
  let kept: Promise<ClusterCredentials> | undefined;
  let renewAt = Infinity;
  return () => {
    if (kept && Date.now() < renewAt) return kept;
    renewAt = Infinity;
    kept = make();
    kept.then(
      ({ expiresAt }) => {
        const left = (expiresAt?.getTime() ?? Infinity) - Date.now();
        renewAt = Date.now() + Math.max(left - RENEW_BEFORE_MS, left / 2);
      },
      () => (kept = undefined),
    );
    return kept;
  };
}

/** As Kubernetes' own clients do, it takes a bare host for HTTPS. */
export function serverUrl(server: string): URL | undefined {
  const url = URL.parse(server.includes("://") ? server : `https://${server}`);
  return url && /^https?:$/.test(url.protocol) && !url.username ? url : undefined;
}

/** One spelling of an address. The path counts, since a gateway may serve many clusters. */
export function placeOf(server: string): string {
  const url = serverUrl(server);
  return url ? url.host + url.pathname.replace(/\/+$/, "") : server;
}

/** For display alone: only the cluster can check a token. */
export function principalOf({ token, certificate }: ClusterCredentials): string {
  try {
    if (certificate) return /^CN=(.*)/m.exec(new X509Certificate(certificate).subject)![1]!;
    const { sub } = JSON.parse(Buffer.from(token!.split(".")[1]!, "base64url").toString()) as { sub: string };
    return sub.toString();
  } catch {
    return certificate ? "a client certificate" : token ? "a token" : "whoever the address signs in";
  }
}

/** Both the Kubernetes and the Helm provider read these. */
export async function providerVariables(
  connection: ClusterConnection,
): Promise<{ env: Environment; expiresAt?: Date }> {
  const { token, certificate, key, expiresAt } = await connection.credentials();
  const env = {
    KUBE_HOST: serverUrl(connection.server)?.href.replace(/\/+$/, ""),
    KUBE_CLUSTER_CA_CERT_DATA: connection.isInsecure ? undefined : connection.ca,
    KUBE_INSECURE: connection.isInsecure ? "true" : undefined,
    KUBE_TLS_SERVER_NAME: connection.serverName,
    KUBE_PROXY_URL: connection.proxy,
    KUBE_TOKEN: token,
    KUBE_CLIENT_CERT_DATA: certificate,
    KUBE_CLIENT_KEY_DATA: key,
  };
  return { env, expiresAt };
}
