/** Where a cluster is and how to sign in to it, with every file, program and cloud already consulted. */
import { X509Certificate } from "node:crypto";
import { text } from "../../drift/attributes";
import type { ProviderCredentials } from "../provider-rules";
import { jwtClaims } from "../tokens";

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
  if (!certificate) return text(jwtClaims(token).sub) || (token ? "a token" : "whoever the address signs in");
  try {
    return /^CN=(.*)/m.exec(new X509Certificate(certificate).subject)![1]!;
  } catch {
    return "a client certificate";
  }
}

/** Both the Kubernetes and the Helm provider read these. */
export async function providerVariables(connection: ClusterConnection): Promise<ProviderCredentials> {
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
