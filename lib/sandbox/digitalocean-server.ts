/** A stand-in for the part of DigitalOcean's API that Suture uses; no emulator of it exists. */
import type { JsonObject } from "../base/json";
import { serveJson, type JsonReply, type JsonRequest, type JsonServer } from "./json-server";

const MEMBERS = {
  droplets: "droplet",
  databases: "database",
  vpcs: "vpc",
  load_balancers: "load_balancer",
  apps: "app",
};
type Collection = keyof typeof MEMBERS;

export interface DigitalOceanServer extends JsonServer {
  token: string;
  /** Change these as a person in the control panel would. */
  data: Record<Collection, JsonObject[]>;
  pageSize: number;
}

const CREATED = "2026-01-05T09:00:00Z";
const ACCOUNT = {
  ...{ uuid: "user", email: "platform@example.com", email_verified: true, status: "active", status_message: "" },
  ...{ droplet_limit: 25, floating_ip_limit: 5, team: { uuid: "example-team", name: "Example" } },
};
const region = (slug: string) => ({ slug, name: slug, features: [], available: true, sizes: [] });
const failure = (status: number, id: string, message: string): JsonReply => ({ status, body: { id, message } });
const NOT_FOUND = failure(404, "not_found", "The resource you were accessing could not be found.");

export const EXAMPLES = {
  droplet: (id: number, name: string, size: string, slug: string): JsonObject => ({
    ...{ id, name, memory: 4096, vcpus: 2, disk: 80, locked: false, status: "active", created_at: CREATED },
    ...{ features: [], backup_ids: [], next_backup_window: null, snapshot_ids: [], volume_ids: [], tags: [] },
    image: { slug: "debian-12-x64" },
    size: {
      slug: size,
      memory: 4096,
      vcpus: 2,
      disk: 80,
      transfer: 4,
      price_monthly: 24,
      price_hourly: 0.036,
      regions: [slug],
      available: true,
      description: "Basic",
    },
    size_slug: size,
    networks: { v4: [], v6: [] },
    region: region(slug),
  }),
  database: (id: string, name: string, size: string, slug: string, password: string): JsonObject => ({
    ...{
      id,
      name,
      engine: "pg",
      version: "16",
      num_nodes: 2,
      size,
      region: slug,
      status: "online",
      created_at: CREATED,
    },
    connection: { host: `${name}.db.example.com`, port: 25060, user: "doadmin", password },
  }),
  vpc: (id: string, name: string, description: string, slug: string): JsonObject => ({
    ...{ id, name, description, region: slug, ip_range: "10.10.0.0/20", default: false, created_at: CREATED },
  }),
  loadBalancer: (id: string, name: string, slug: string): JsonObject => ({
    ...{ id, name, status: "active", region: region(slug) },
    forwarding_rules: [{ entry_protocol: "http", entry_port: 80, target_protocol: "http", target_port: 80 }],
  }),
  app: (id: string, name: string): JsonObject => ({ id, spec: { name } }),
};

export async function startDigitalOcean(): Promise<DigitalOceanServer> {
  const data: DigitalOceanServer["data"] = { droplets: [], databases: [], vpcs: [], load_balancers: [], apps: [] };
  // An action takes effect when it is first asked about, so a client that does not wait sees nothing happen.
  const actions: (() => void)[] = [];

  function list(collection: Collection, { query }: JsonRequest): JsonReply {
    const wantsGpus = query.get("type") === "gpus";
    const all = data[collection].filter((one) => String(one.size_slug).startsWith("gpu-") === wantsGpus);
    if (collection === "databases") return { body: { databases: all } };
    const [page, size] = [
      Number(query.get("page") ?? 1),
      Math.min(Number(query.get("per_page") ?? 20), server.pageSize),
    ];
    const links =
      page * size < all.length ? { pages: { next: `${server.url}/v2/${collection}?page=${page + 1}` } } : {};
    return { body: { [collection]: all.slice((page - 1) * size, page * size), links, meta: { total: all.length } } };
  }

  function act(droplet: JsonObject, { type, size }: JsonObject): JsonReply {
    const needs = type === "shutdown" ? "active" : "off";
    if (droplet.status !== needs) return failure(422, "unprocessable_entity", `Droplet is not ${needs}.`);
    const effect = type === "resize" ? { size_slug: size } : { status: type === "power_on" ? "active" : "off" };
    return {
      status: 201,
      body: { action: { id: actions.push(() => Object.assign(droplet, effect)), status: "in-progress", type } },
    };
  }

  function answer(request: JsonRequest): JsonReply {
    const { method, body } = request;
    if (request.authorization !== `Bearer ${server.token}`)
      return failure(401, "unauthorized", "Unable to authenticate you.");
    const [, , name = "", id, verb, actionId] = request.path.split("/");
    if (name === "account")
      return {
        body: {
          account: ACCOUNT,
        },
      };
    if (!Object.hasOwn(MEMBERS, name)) return NOT_FOUND;
    const collection = name as Collection;
    if (!id) return list(collection, request);
    const found = data[collection].find((one) => String(one.id) === id);
    if (!found) return NOT_FOUND;
    if (actionId) {
      actions[Number(actionId) - 1]?.();
      return { body: { action: { id: Number(actionId), status: "completed" } } };
    }
    if (verb === "actions") return act(found, body);
    if (verb === "resize" && !(body.size && body.num_nodes))
      return failure(422, "unprocessable_entity", "size and num_nodes are required.");
    if (method !== "GET") Object.assign(found, body);
    return method === "PUT" ? { status: verb === "upgrade" ? 204 : 202 } : { body: { [MEMBERS[collection]]: found } };
  }

  const server: DigitalOceanServer = Object.assign(await serveJson(answer), {
    token: "dop_v1_example",
    data,
    pageSize: 200,
  });
  return server;
}
