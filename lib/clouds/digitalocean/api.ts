import type { JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import { at, blocks, text } from "../../drift/attributes";
import type { Access, Account, ConfigOf } from "../account";
import type { Driver, Memo } from "../driver";
import { RestClient, orAbsent, path, requestOf, type RestReply, type RestRequest } from "../rest";
import { CloudError, type Transport } from "../transport";

export const SERVICE = "digitalocean";

const SCOPES: Record<string, string> = {
  droplets: "droplet",
  databases: "database",
  vpcs: "vpc",
  load_balancers: "load_balancer",
  apps: "app",
};

export class DigitalOcean {
  constructor(
    private readonly client: RestClient,
    private readonly memo: Memo,
  ) {}

  get(target: string): Promise<JsonObject> {
    return this.memo(target, () => this.client.send({ service: SERVICE, method: "GET", path: target }));
  }

  async one(collection: string, member: string, id: string): Promise<JsonObject | undefined> {
    const reply = await orAbsent(this.get(path`${collection}/${id}`));
    const [found] = blocks(reply?.[member]);
    if (reply && !found) throw new CloudError(`DigitalOcean's reply holds no ${member}.`, "error");
    return found;
  }

  /** Counts pages itself: the token must not follow a link to wherever a reply points. */
  async *pages(collection: string, query = ""): AsyncGenerator<JsonObject[]> {
    for (let page = 1, seen = 0; ; page++) {
      const reply = await this.get(`${collection}?${query}per_page=200&page=${page}`);
      const found = blocks(reply[collection]);
      seen += found.length;
      yield found;
      if (at(reply, "links.pages.next") && found.length > 0) continue;
      const total = Number(at(reply, "meta.total") ?? seen);
      if (seen < total)
        throw new CloudError(`DigitalOcean listed ${seen} of ${total} ${collection}. Scan again.`, "error");
      return;
    }
  }
}

function explain({ status, headers, body }: RestReply, request: RestRequest): CloudError {
  const reply = { status, code: text(body.id) };
  const collection = request.path.split(/[/?]/)[0]!;
  if (status === 401)
    return new CloudError(
      "DigitalOcean rejected the token. Check that it has not expired or been revoked.",
      "credentials",
      reply,
    );
  if (status === 403) {
    const scope = `${SCOPES[collection] ?? collection}:${request.method === "GET" ? "read" : "update"}`;
    const orResize =
      at(request.body ?? null, "type") === "resize" ? " or droplet:create, which a resize needs too" : "";
    return new CloudError(`Access denied: the token lacks the scope ${scope}${orResize}.`, "denied", reply);
  }
  if (status === 429) {
    const seconds = headers["retry-after"]
      ? Number(headers["retry-after"])
      : Number(headers["ratelimit-reset"]) - Date.now() / 1000;
    const retryAfterMs = seconds > 0 ? seconds * 1000 : undefined;
    return new CloudError("DigitalOcean's rate limit for this token is used up. Scan again later.", "throttled", {
      ...reply,
      retryAfterMs,
    });
  }
  const code = status === 404 && body.id === "not_found" ? "absent" : reply.code;
  return new CloudError(
    `DigitalOcean answered ${status} for ${collection}: ${text(body.message).slice(0, 200)}`,
    "error",
    { status, code, transient: status >= 500 },
  );
}

export function apiRoot(endpoint = "https://api.digitalocean.com"): string {
  return endpoint.replace(/(\/v2)?\/*$/, "");
}

export function connectDigitalOcean(account: Account, access: Access, transport: Transport): Driver {
  const config = account.config as ConfigOf<"digitalocean">;
  const { env } = process;
  const ambient = config[access]?.method === "ambient";
  const token = ambient ? env.DIGITALOCEAN_TOKEN || env.DIGITALOCEAN_ACCESS_TOKEN : account.secrets?.[access]?.token;
  const vendor = {
    name: "DigitalOcean",
    key: SERVICE,
    perSecond: 20,
    baseUrl: () => `${apiRoot(config.endpoint)}/v2`,
    async authorization() {
      if (!token)
        throw new CloudError(
          ambient ? "Set DIGITALOCEAN_TOKEN to a DigitalOcean API token." : "Enter the API token.",
          "credentials",
        );
      return `Bearer ${token.trim()}`;
    },
    explain,
  };
  const client = new RestClient(vendor, transport);
  const get = (target: string) => client.send({ service: SERVICE, method: "GET", path: target });

  return {
    regions: [],
    api: ({ memo }) => new DigitalOcean(client, memo),
    async identity() {
      const reply = await get("account").catch((error: unknown) => {
        // A token without account:read can still read what it is scoped to.
        if (error instanceof CloudError && [403, 404].includes(error.reply.status ?? 0)) return {};
        throw error;
      });
      const team = text(at(reply, "account.team.uuid") ?? at(reply, "account.uuid")) || "default";
      vendor.key = `${SERVICE}:${team}`;
      return { cloud: "digitalocean", account: team, principal: text(at(reply, "account.email")) || "a scoped token" };
    },
    providerCredentials: async () => ({ env: { DIGITALOCEAN_TOKEN: token?.trim() } }),
    async send(call) {
      const reply = await client.send(requestOf(call));
      const id = at(reply, "action.id");
      if (id === undefined) return reply;
      return transport.poll(call.summary, 1800, async () => {
        const status = at(await get(`${requestOf(call).path}/${text(id)}`), "action.status");
        if (status === "errored")
          throw new UserError(`DigitalOcean could not finish this step: ${call.summary}.`, "unavailable");
        return status === "completed" ? reply : undefined;
      });
    },
  };
}
