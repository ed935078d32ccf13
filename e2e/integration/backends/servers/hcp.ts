import { md5 } from "../../../../lib/backends/checksum";
import { serve, type Response } from "./serve";

/** HCP Terraform's workspaces, locks, state versions and variables, for the organization acme. Runs are local. */
export async function startHcp(token: string) {
  const workspaces = new Map<string, { lock?: string; versions: Buffer[]; pending?: boolean; settings?: object }>();
  const lists = new Map<string, object[]>();
  const failure = (status: number, title: string): Response => [status, { errors: [{ status: `${status}`, title }] }];
  const describe = (name: string) => {
    const { lock, versions, settings } = workspaces.get(name)!;
    const attributes = {
      name,
      locked: lock !== undefined,
      "locked-reason": lock,
      "execution-mode": "local",
      operations: false,
      ...settings,
    };
    const current = versions.length > 0 ? { id: `sv-${name}-${versions.length}`, type: "state-versions" } : null;
    return {
      id: `ws-${name}`,
      type: "workspaces",
      attributes,
      relationships: { "current-state-version": { data: current } },
    };
  };
  const server = await serve(({ method, url, headers, body }) => {
    if (url.pathname === "/.well-known/terraform.json") return [200, { "tfe.v2.1": "/api/v2/", "tfe.v2": "/api/v2/" }];
    const path = url.pathname.replace("/api/v2/", "");
    if (path === "ping") return [204, "", { "tfp-api-version": "2.5" }];
    if (headers.authorization !== `Bearer ${token}`) return failure(401, "unauthorized");
    if (lists.has(path)) return [200, { data: lists.get(path) }];
    if (path === "organizations/acme/entitlement-set") {
      return [200, { data: { id: "org-acme", type: "entitlement-sets", attributes: { "state-storage": true } } }];
    }
    if (path === "organizations/acme/workspaces") {
      const page = Number(url.searchParams.get("page[number]") ?? 1);
      const pagination = {
        "current-page": page,
        "next-page": page < workspaces.size ? page + 1 : null,
        "total-pages": workspaces.size,
      };
      return [200, { data: [...workspaces.keys()].slice(page - 1, page).map(describe), meta: { pagination } }];
    }
    const [, name = "", rest] =
      /^(?:organizations\/acme\/workspaces\/|workspaces\/ws-)([^/]+)\/?(.*)$/.exec(path) ?? [];
    const workspace = workspaces.get(name);
    if (!workspace) return failure(404, "not found");
    const latest = workspace.versions.at(-1);
    const version = () => {
      const download = `${headers["x-forwarded-proto"] ?? "http"}://${headers.host}/api/v2/workspaces/ws-${name}/download`;
      return {
        data: {
          ...describe(name).relationships["current-state-version"].data,
          attributes: { "hosted-state-download-url": download },
        },
      };
    };
    if (rest === "download") return [200, latest];
    if (rest === "current-state-version") return latest ? [200, version()] : failure(404, "not found");
    if (rest === "actions/lock") {
      if (workspace.lock !== undefined) return failure(409, "conflict");
      workspace.lock = JSON.parse(body.toString()).reason ?? "";
    } else if (rest === "actions/unlock") {
      if (workspace.pending)
        return ((workspace.pending = false), failure(400, "latest state version is still pending"));
      workspace.lock = undefined;
    } else if (rest === "state-versions" && method === "POST") {
      const { attributes } = JSON.parse(body.toString()).data;
      if (!attributes.state) return failure(422, "param is missing or the value is empty: state");
      const state = Buffer.from(attributes.state, "base64");
      const previous = latest && JSON.parse(latest.toString());
      if (workspace.lock === undefined || (previous && attributes.serial <= previous.serial))
        return failure(409, "conflict");
      if (attributes.md5 !== md5(state) || (previous && attributes.lineage !== previous.lineage))
        return failure(412, "precondition");
      workspace.versions.push(state);
      workspace.pending = headers["user-agent"] === "suture";
      return [201, version()];
    }
    return [200, { data: describe(name) }];
  });
  return {
    ...server,
    lists,
    addWorkspace: (name: string, settings = {}, ...versions: Buffer[]) =>
      void workspaces.set(name, { versions, settings }),
  };
}
