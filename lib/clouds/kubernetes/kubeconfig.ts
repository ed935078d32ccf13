import { parse } from "yaml";
import { isBlank, isObject, type Json, type JsonObject } from "../../base/json";
import { stripBom } from "../../base/text";
import { UserError } from "../../base/user-error";
import { blocks, isTrue, text } from "../../drift/attributes";
import type { ClusterConnection, ClusterCredentials } from "./connection";

/** What a kubeconfig may refer to. Only the caller's own has any of it. */
export interface Machine {
  read(path: string): string;
  signIn(user: JsonObject, cluster: JsonObject): ClusterConnection["credentials"] | undefined;
}

interface Entry {
  value: JsonObject;
  machine?: Machine;
}

export interface Kubeconfig {
  current: string;
  contexts: Map<string, Entry>;
  clusters: Map<string, Entry>;
  users: Map<string, Entry>;
}

/** Names in a kubeconfig. A context supplies those of the other two that are absent. */
export interface Choice {
  context?: string;
  cluster?: string;
  user?: string;
}

/** Of several files, the first to name something wins. */
export function parseKubeconfig(files: { text: string; name: string; machine?: Machine }[]): Kubeconfig {
  const config: Kubeconfig = { current: "", contexts: new Map(), clusters: new Map(), users: new Map() };
  for (const { text: source, name, machine } of files) {
    const document = documentOf(source, name);
    config.current ||= text(document["current-context"]);
    for (const section of ["contexts", "clusters", "users"] as const) {
      for (const entry of blocks(document[section])) {
        const value = entry[section.slice(0, -1)];
        if (!config[section].has(text(entry.name)))
          config[section].set(text(entry.name), { value: isObject(value) ? value : {}, machine });
      }
    }
  }
  return config;
}

function documentOf(source: string, name: string): JsonObject {
  let line: number | undefined;
  try {
    const document = (parse(stripBom(source), { logLevel: "error" }) ?? {}) as Json;
    if (isObject(document)) return document;
  } catch (error) {
    // The parser's message would quote the line, which may hold a key.
    line = (error as { linePos?: { line: number }[] }).linePos?.[0]?.line;
  }
  const where = line ? `is not valid YAML at line ${line}` : "is not a kubeconfig";
  throw new UserError(`${name} ${where}. "kubectl config view --minify --flatten" prints a whole one.`);
}

export function serverOfContext({ contexts, clusters }: Kubeconfig, context: string): string {
  return text(clusters.get(text(contexts.get(context)?.value.cluster))?.value.server);
}

export function connectionOf(config: Kubeconfig, choice: Choice = {}): ClusterConnection {
  const names = [...config.contexts.keys()];
  const name = choice.context || config.current || (names.length === 1 ? names[0]! : "");
  const context = config.contexts.get(name)?.value;
  if (!context && (choice.context || !choice.cluster)) {
    const advice = names.length > 0 ? `Name one of: ${names.slice(0, 10).join(", ")}.` : "Add one.";
    throw new UserError(`The kubeconfig has no ${name ? `context ${name}` : "current context"}. ${advice}`);
  }
  const cluster = config.clusters.get(choice.cluster || text(context?.cluster));
  if (!cluster?.value.server) throw new UserError(`The kubeconfig names no server for the context ${name}. Add one.`);
  const user = config.users.get(choice.user || text(context?.user)) ?? { value: {} };
  return {
    server: text(cluster.value.server),
    ca: pem(cluster, "certificate-authority"),
    isInsecure: isTrue(cluster.value["insecure-skip-tls-verify"]),
    serverName: text(cluster.value["tls-server-name"]) || undefined,
    proxy: text(cluster.value["proxy-url"]) || undefined,
    credentials: credentialsOf(user, cluster.value),
  };
}

function credentialsOf(user: Entry, cluster: JsonObject): ClusterConnection["credentials"] {
  const { value, machine } = user;
  const own = machine?.signIn(value, cluster);
  const helper = ["exec", "auth-provider"].find((name) => !isBlank(value[name]));
  if (helper && !own) {
    throw new UserError(
      `The kubeconfig signs in with "${helper}", which would run a program or a plugin here. Use a service account's token, or add an EKS, GKE or AKS cluster through its cloud account.`,
    );
  }
  // Leaving either out would sign in as someone else than the kubeconfig means.
  const other = ["as", "username"].find((name) => value[name]);
  if (other) throw new UserError(`The kubeconfig's user has "${other}". Use a token or a client certificate alone.`);
  const fixed: ClusterCredentials = {
    token: (text(value.token) || file(user, "tokenFile"))?.trim(),
    certificate: pem(user, "client-certificate"),
    key: pem(user, "client-key"),
  };
  return own && !fixed.token && !fixed.certificate ? own : async () => fixed;
}

function pem(entry: Entry, name: string): string | undefined {
  const data = text(entry.value[`${name}-data`]);
  return data ? Buffer.from(data, "base64").toString() : file(entry, name);
}

function file({ value, machine }: Entry, name: string): string | undefined {
  const path = text(value[name]);
  if (!path) return undefined;
  if (machine) return machine.read(path);
  throw new UserError(
    `The kubeconfig's "${name}" names a file, and Suture reads none of this server's. Paste what "kubectl config view --minify --flatten" prints, or use a token.`,
  );
}
