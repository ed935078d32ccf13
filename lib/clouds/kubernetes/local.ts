/**
 * The caller's own way into a cluster, on the command line. A block may choose among the places that the caller's
 * variables and kubeconfigs name. Any other address gets only what the block itself holds.
 */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import type { Environment } from "../../base/environment";
import { UserError } from "../../base/user-error";
import type { BlockConnection } from "./block";
import { type ClusterConnection, placeOf } from "./connection";
import { connectionOf, type Kubeconfig, parseKubeconfig, serverOfContext } from "./kubeconfig";
import { localKubeconfig } from "./local-kubeconfig";

const ADVICE = "Set KUBE_CONFIG_PATH to your kubeconfig, or KUBE_HOST and KUBE_TOKEN.";
/** What a data source left in the state, and has most likely expired. */
const SHORT_LIVED = /^(k8s-aws-v1|ya29)\./;

const VARIABLES = {
  host: "KUBE_HOST",
  token: "KUBE_TOKEN",
  cluster_ca_certificate: "KUBE_CLUSTER_CA_CERT_DATA",
  client_certificate: "KUBE_CLIENT_CERT_DATA",
  client_key: "KUBE_CLIENT_KEY_DATA",
  insecure: "KUBE_INSECURE",
  tls_server_name: "KUBE_TLS_SERVER_NAME",
  proxy_url: "KUBE_PROXY_URL",
  config_context: "KUBE_CTX",
  config_context_cluster: "KUBE_CTX_CLUSTER",
  config_context_auth_info: "KUBE_CTX_AUTH_INFO",
};

/** Having no credentials for a cluster leaves its resources out, and fails no scan. */
const noWayIn = (message: string): UserError => new UserError(message, "not-found");

export function localConnection(block: BlockConnection, env: Environment = process.env): ClusterConnection {
  const set = Object.entries(VARIABLES).filter(([, name]) => env[name]);
  const user: BlockConnection = Object.fromEntries(set.map(([setting, name]) => [setting, env[name]]));
  const expand = (path: string): string => resolve(path.replace(/^~(?=[/\\])/, () => env.HOME || homedir()));
  const paths = (list = ""): string[] => list.split(delimiter).filter(Boolean).map(expand);
  const named = paths(env.KUBE_CONFIG_PATH || env.KUBE_CONFIG_PATHS);
  const own = [...new Set([...named, ...paths(env.KUBECONFIG), expand(join("~", ".kube", "config"))])];
  const read = (files: string[]): Kubeconfig => parseKubeconfig(files.map((file) => localKubeconfig(file, env)));

  const isUsersHost = user.host && (!block.host || placeOf(block.host) === placeOf(user.host));
  if (block.host && !isUsersHost) {
    if (block.client_key || (block.token && !SHORT_LIVED.test(block.token))) return direct(block);
    const config = read(own.filter((file) => existsSync(file)));
    const context = [block.config_context, user.config_context, config.current, ...config.contexts.keys()].find(
      (name) => name && placeOf(serverOfContext(config, name)) === placeOf(block.host!),
    );
    if (context) return connectionOf(config, { context });
    // Plain HTTP is `kubectl proxy`, which signs in by itself.
    if (block.token || block.host.startsWith("http:")) return direct(block);
    throw noWayIn(`You have no credentials for ${placeOf(block.host)}, which the provider names. ${ADVICE}`);
  }

  const wanted = block.files?.map(expand) ?? [];
  if (!wanted.every((file) => own.includes(file))) {
    throw noWayIn(
      "The provider's config_path is not your own kubeconfig, and one can run programs. If you trust it, set KUBE_CONFIG_PATH to the same path.",
    );
  }
  // These cannot change where a request goes. The caller's own come first, as they are fresher.
  const { token, client_certificate, client_key, cluster_ca_certificate } = block;
  const given = { token, client_certificate, client_key, cluster_ca_certificate, ...user };
  const files = wanted.length > 0 ? wanted : named;
  if (files.length === 0) {
    if (isUsersHost) return direct(given);
    throw noWayIn(`Nothing that Suture may use says which cluster the provider reads. ${ADVICE}`);
  }
  const found = connectionOf(read(files), {
    context: block.config_context ?? user.config_context,
    cluster: block.config_context_cluster ?? user.config_context_cluster,
    user: block.config_context_auth_info ?? user.config_context_auth_info,
  });
  const { credentials, ...address } = direct({ ...user, host: user.host ?? found.server });
  const overrides = Object.fromEntries(Object.entries(address).filter(([, value]) => value));
  return { ...found, ...overrides, ...((user.token || user.client_key) && { credentials }) };
}

function direct(settings: BlockConnection): ClusterConnection {
  const { token, client_certificate: certificate, client_key: key } = settings;
  return {
    server: settings.host!,
    ca: settings.cluster_ca_certificate,
    isInsecure: /^(true|1)$/i.test(settings.insecure ?? ""),
    serverName: settings.tls_server_name,
    proxy: settings.proxy_url,
    credentials: async () => ({ token: token?.trim(), certificate, key }),
  };
}
