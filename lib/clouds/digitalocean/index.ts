import type { Json, JsonObject } from "../../base/json";
import { at, strings, text, type Attributes } from "../../drift/attributes";
import { compareVersions } from "../../drift/rules/version";
import { STOPS } from "../costs";
import type { CloudModule } from "../driver";
import type { KindOf } from "../kind";
import { path, restStep, restWait } from "../rest";
import type { CloudCall } from "../revert";
import { SERVICE, connectDigitalOcean, type DigitalOcean } from "./api";
import { DIGITALOCEAN_PROVIDER, terraformEnvironment } from "./provider";

const slug = (value: Json | undefined): string | undefined => text(value).toLowerCase() || undefined;
const IMMOVABLE = { name: "region", take: slug, fixed: "it cannot move to another region" };
const isKubernetes = (raw: JsonObject) => [...strings(raw.tags), text(raw.tag)].some((tag) => tag.startsWith("k8s:"));

/** `shape` names all that is kept of a reply: databases and apps come with their passwords. */
function readFrom(collection: string, member: string, shape: (raw: JsonObject) => Attributes, queries = [""]) {
  const live = (raw: JsonObject): Attributes => ({ id: text(raw.id), name: raw.name, ...shape(raw) });
  return {
    cloud: "digitalocean",
    // Ids are unique across regions, and a database can move between them.
    global: true,
    inventory: true,
    async *list(api) {
      for (const query of queries) for await (const page of api.pages(collection, query)) yield page.map(live);
    },
    get: (api, id) => api.one(collection, member, id).then((raw) => raw && live(raw)),
    foreign: (resource) => resource.foreign === true,
  } satisfies Partial<KindOf<DigitalOcean>>;
}

/** Asking for the power state that it already has is an error. */
function power(id: string, type: string, summary: string): CloudCall {
  return restStep(SERVICE, `POST ${path`droplets/${id}`}/actions`, { type }, summary, ["unprocessable_entity"]);
}

function restorePower(id: string, live: Attributes): CloudCall[] {
  if (live.status === "off") return [];
  return [
    power(id, "power_on", "Start the Droplet"),
    restWait(SERVICE, path`droplets/${id}`, "droplet.status", ["active"], "Wait until it is running"),
  ];
}

const droplet: KindOf<DigitalOcean> = {
  type: "digitalocean_droplet",
  ...readFrom(
    "droplets",
    "droplet",
    (raw) => ({ size: raw.size_slug, region: at(raw, "region.slug"), status: raw.status, foreign: isKubernetes(raw) }),
    ["", "type=gpus&"],
  ),
  fields: [{ name: "size", take: slug }, IMMOVABLE],
  revert({ id, live, value }, { steps, always }) {
    const self = path`droplets/${id}`;
    if (live.status !== "off")
      steps.push(
        power(id, "shutdown", "Shut the Droplet down"),
        restWait(SERVICE, self, "droplet.status", ["off"], "Wait until it is off", 300),
      );
    always.push(...restorePower(id, live));
    const size = text(value("size"));
    steps.push(
      restStep(
        SERVICE,
        `POST ${self}/actions`,
        { type: "resize", size, disk: false },
        `Resize to ${size}, keeping the disk`,
      ),
    );
  },
  power: { fields: STOPS.digitalocean_droplet, restore: restorePower },
  // A resize needs both.
  permissions: { read: ["droplet:read"], write: ["droplet:update", "droplet:create"] },
};

const database: KindOf<DigitalOcean> = {
  type: "digitalocean_database_cluster",
  ...readFrom("databases", "database", ({ engine, version, size, region, num_nodes }) => ({
    engine,
    version,
    size,
    region,
    node_count: num_nodes,
  })),
  fields: [
    // DigitalOcean turned its Redis clusters into Valkey ones, and the provider equates them.
    {
      name: "engine",
      take: (engine) => (engine === "redis" ? "valkey" : engine),
      fixed: "a cluster cannot change its engine",
    },
    { name: "version", rule: "version" },
    { name: "size", take: slug },
    { name: "region", take: slug },
    { name: "node_count" },
  ],
  revert({ id, live, value, changes, refuse }, { steps }) {
    const self = path`databases/${id}`;
    const change = (verb: string, input: JsonObject, summary: string) =>
      steps.push(
        restStep(SERVICE, `PUT ${self}/${verb}`, input, summary),
        ...Object.entries(input).map(([name, wanted]) =>
          restWait(SERVICE, self, `database.${name}`, [wanted], `Wait until ${name} has changed`, 3600),
        ),
        restWait(SERVICE, self, "database.status", ["online"], "Wait until the cluster is online", 3600),
      );
    if (changes("version")) {
      if (compareVersions(value("version"), live.version) < 0)
        refuse("A database engine cannot be downgraded. Accept the new version into the code.");
      change("upgrade", { version: text(value("version")) }, "Upgrade the engine");
    }
    if (changes("size", "node_count"))
      change("resize", { size: text(value("size")), num_nodes: Number(value("node_count")) }, "Resize the cluster");
    if (changes("region")) change("migrate", { region: text(value("region")) }, "Move the cluster");
  },
  adopt: { arguments: ["name"] },
  permissions: { read: ["database:read"], write: ["database:update"] },
};

const vpc: KindOf<DigitalOcean> = {
  type: "digitalocean_vpc",
  ...readFrom("vpcs", "vpc", (raw) => ({
    description: raw.description,
    region: raw.region,
    ip_range: raw.ip_range,
    foreign: raw.default,
  })),
  fields: [{ name: "description", default: "" }],
  revert: ({ id, value }, { steps }) =>
    void steps.push(
      restStep(
        SERVICE,
        `PATCH ${path`vpcs/${id}`}`,
        { description: text(value("description")) },
        "Set the description",
      ),
    ),
  adopt: { arguments: ["name", "region", "ip_range"] },
  permissions: { read: ["vpc:read"], write: ["vpc:update"] },
};

const loadBalancer: KindOf<DigitalOcean> = {
  type: "digitalocean_loadbalancer",
  ...readFrom("load_balancers", "load_balancer", (raw) => ({
    region: at(raw, "region.slug"),
    foreign: isKubernetes(raw),
  })),
  fields: [IMMOVABLE],
  permissions: { read: ["load_balancer:read"] },
};

const app: KindOf<DigitalOcean> = {
  type: "digitalocean_app",
  ...readFrom("apps", "app", (raw) => ({ name: at(raw, "spec.name") })),
  fields: [],
  permissions: { read: ["app:read"] },
};

export const DIGITALOCEAN: CloudModule = {
  cloud: "digitalocean",
  typePrefix: "digitalocean_",
  kinds: [droplet, database, vpc, loadBalancer, app],
  accountRegion: () => ({}),
  // A provider block's `api_endpoint` is not followed: the code must not choose where the caller's token goes.
  ambient: () => ({
    cloud: "digitalocean",
    endpoint: process.env.DIGITALOCEAN_API_URL || undefined,
    read: { method: "ambient" },
    write: { method: "ambient" },
  }),
  connect: connectDigitalOcean,
  provider: DIGITALOCEAN_PROVIDER,
  credentialVariables: /^(DIGITALOCEAN|SPACES)_/,
  terraformEnvironment,
};
