import { md5 } from "../../../../lib/backends/checksum";
import { serve } from "./serve";

/** Terraform's http backend protocol, at GitLab's addresses, with GitLab's GraphQL listing one state to a page. */
export function startGitlab(token: string) {
  const states = new Map<string, Buffer>();
  const locks = new Map<string, Buffer>();
  const idOf = (info?: Buffer) => info && JSON.parse(info.toString()).ID;
  return serve(({ method, url, headers, body }) => {
    const [scheme, credential = ""] = headers.authorization?.split(" ") ?? [];
    if ((scheme === "Basic" ? Buffer.from(credential, "base64").toString().split(":")[1] : credential) !== token)
      return [401];
    if (url.pathname === "/api/v4/projects/7") return [200, { path_with_namespace: "acme/infra" }];
    if (url.pathname === "/api/graphql") {
      const at = Number(JSON.parse(body.toString()).variables.after ?? 0);
      const nodes = [...states.keys()].slice(at, at + 1).map((name) => ({ name }));
      const pageInfo = { hasNextPage: at + 1 < states.size, endCursor: `${at + 1}` };
      return [200, { data: { project: { terraformStates: { nodes, pageInfo } } } }];
    }
    const [, name, isLock] = /^\/api\/v4\/projects\/7\/terraform\/state\/([^/]+)(\/lock)?$/.exec(url.pathname) ?? [];
    if (!name) return [404];
    const holder = locks.get(name);
    if (isLock && method === "POST") return holder ? [409, holder] : (locks.set(name, body), [200]);
    if (isLock) return idOf(holder) === idOf(body) ? (locks.delete(name), [200]) : [409];
    if (method === "GET") return states.has(name) ? [200, states.get(name)] : [404];
    if (holder && url.searchParams.get("ID") !== idOf(holder)) return [409];
    if (headers["content-md5"] !== md5(body, "base64")) return [400];
    states.set(name, body);
    return [200];
  });
}
