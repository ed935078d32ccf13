import type { DeclaredBody } from "../../code/hcl/types";
import { strings, text } from "../../drift/attributes";
import type { Json } from "../../base/json";

const TEXTS = [
  "host",
  "token",
  "cluster_ca_certificate",
  "client_certificate",
  "client_key",
  "insecure",
  "tls_server_name",
  "proxy_url",
  "config_context",
  "config_context_cluster",
  "config_context_auth_info",
] as const;

/** How a provider block connects, as far as that could be evaluated. It may hold secrets. */
export type BlockConnection = Partial<Record<(typeof TEXTS)[number], string>> & { files?: string[] };

/** Helm's block has the same settings inside `kubernetes`, which is a block in version 2 and an object in 3. */
export function blockConnection(block: DeclaredBody | undefined): BlockConnection {
  if (!block) return {};
  const [first] = block.keys(["kubernetes"]).keys;
  const parent = first === undefined ? [] : first === 0 ? ["kubernetes", 0] : ["kubernetes"];
  const known = (name: string): Json | undefined => {
    const found = block.get([...parent, name]);
    return found.status === "known" ? found.value : undefined;
  };
  const files = [...strings(known("config_path")), ...strings(known("config_paths"))];
  const texts = TEXTS.map((name) => [name, text(known(name))]).filter(([, value]) => value);
  return { ...Object.fromEntries(texts), ...(files.length > 0 && { files }) };
}
