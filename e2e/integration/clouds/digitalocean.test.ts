import { afterEach, beforeEach, expect, test } from "vitest";
import { testConnection } from "../../../lib/clouds";
import { EXAMPLES, startDigitalOcean } from "../../../lib/sandbox/digitalocean-server";
import { suture } from "../../support";
import { compare, findings, revertAll, stateFolder, unmanaged } from "./harness";

const CODE = `
resource "digitalocean_droplet" "web" {
  size   = "S-2vcpu-4gb"
  region = "AMS3"
}
resource "digitalocean_database_cluster" "orders" {
  engine     = "pg"
  version    = 16
  size       = "db-s-2vcpu-4gb"
  region     = "ams3"
  node_count = 2
}
resource "digitalocean_vpc" "main" {
  description = "Shop"
}
resource "digitalocean_loadbalancer" "edge" {
  region = "ams3"
}
resource "digitalocean_app" "front" {}
`;

let server, account, dir;

beforeEach(async () => {
  server = await startDigitalOcean();
  Object.assign(server.data, {
    droplets: [EXAMPLES.droplet(1, "web", "s-2vcpu-4gb", "ams3")],
    databases: [EXAMPLES.database("d1", "orders", "db-s-2vcpu-4gb", "ams3", "planted-password")],
    vpcs: [
      EXAMPLES.vpc("v1", "main", "Shop", "ams3"),
      { ...EXAMPLES.vpc("v0", "default-ams3", "", "ams3"), default: true },
    ],
    load_balancers: [EXAMPLES.loadBalancer("l1", "edge", "ams3")],
    apps: [EXAMPLES.app("a1", "front")],
  });
  const [auth, secret] = [{ method: "token" }, { token: server.token }];
  account = {
    config: { cloud: "digitalocean", endpoint: server.url, read: auth, write: auth },
    secrets: { read: secret, write: secret },
  };
  dir = await stateFolder(
    "digitalocean/digitalocean",
    {
      "digitalocean_droplet.web": { id: "1", size: "s-2vcpu-4gb", region: "ams3" },
      "digitalocean_database_cluster.orders": {
        id: "d1",
        engine: "pg",
        version: "16",
        size: "db-s-2vcpu-4gb",
        region: "ams3",
        node_count: 2,
      },
      "digitalocean_vpc.main": { id: "v1", description: "Shop" },
      "digitalocean_loadbalancer.edge": { id: "l1", region: "ams3" },
      "digitalocean_app.front": { id: "a1" },
    },
    CODE,
  );
});
afterEach(() => server.stop());

test("every field is in sync, drifts, and is reverted where it can change in place", async () => {
  expect(findings(await compare(dir, account))).toEqual({});
  const { droplets, databases, vpcs, load_balancers } = server.data;
  Object.assign(droplets[0], { size_slug: "s-4vcpu-8gb", region: { slug: "fra1" } });
  Object.assign(databases[0], { engine: "mysql", version: "17", size: "db-s-4vcpu-8gb", region: "fra1", num_nodes: 1 });
  vpcs[0].description = "edited";
  load_balancers[0].region.slug = "fra1";
  server.data.apps = [];

  const drifted = await compare(dir, account);
  expect(server.requests.every((request) => request.method === "GET")).toBe(true);
  expect(findings(drifted)).toEqual({
    "digitalocean_droplet.web": ["region", "size"],
    "digitalocean_database_cluster.orders": ["engine", "node_count", "region", "size", "version"],
    "digitalocean_vpc.main": ["description"],
    "digitalocean_loadbalancer.edge": ["region"],
    "digitalocean_app.front": ["missing"],
  });

  const { refused, failed, plans } = await revertAll(drifted, account);
  expect(failed).toEqual({});
  expect(refused["digitalocean_database_cluster.orders version"]).toMatch(/cannot be downgraded/);
  expect(plans["digitalocean_droplet.web"].steps.at(-1).input).toEqual({
    type: "resize",
    size: "s-2vcpu-4gb",
    disk: false,
  });
  expect(droplets[0].status).toBe("active");
  expect(findings(await compare(dir, account))).toEqual({
    "digitalocean_droplet.web": ["region"],
    "digitalocean_database_cluster.orders": ["engine", "version"],
    "digitalocean_loadbalancer.edge": ["region"],
    "digitalocean_app.front": ["missing"],
  });
  expect(JSON.stringify([plans, drifted.map((one) => one.read?.live)])).not.toContain("planted");
});

test("a Droplet is started again when its resize fails, and one that was off stays off", async () => {
  const [droplet] = server.data.droplets;
  droplet.size_slug = "s-4vcpu-8gb";
  server.intercept = ({ body }) =>
    body.type === "resize"
      ? { status: 422, body: { id: "unprocessable_entity", message: "The disk is too large." } }
      : undefined;
  expect(Object.values((await revertAll(await compare(dir, account), account)).failed)).toEqual([
    expect.stringContaining("too large"),
  ]);
  expect(droplet.status).toBe("active");

  server.intercept = undefined;
  droplet.status = "off";
  await revertAll(await compare(dir, account), account);
  expect(droplet).toMatchObject({ status: "off", size_slug: "s-2vcpu-4gb" });
});

test("unmanaged resources come from every page, with GPU Droplets and without default VPCs", async () => {
  server.pageSize = 1;
  server.data.droplets.push(
    EXAMPLES.droplet(2, "stray", "s-1vcpu-1gb", "ams3"),
    EXAMPLES.droplet(3, "train", "gpu-h100x1-80gb", "ams3"),
  );
  expect(await unmanaged(account, await compare(dir, account))).toEqual({
    crns: [
      "crn:digitalocean:example-team::digitalocean_droplet:2",
      "crn:digitalocean:example-team::digitalocean_droplet:3",
    ],
    gaps: [],
  });
});

test("a list that ends short of its total is reported as partial", async () => {
  server.intercept = ({ path }) =>
    path === "/v2/vpcs" ? { body: { vpcs: [], links: {}, meta: { total: 2 } } } : undefined;
  expect((await unmanaged(account)).gaps).toMatchObject([
    { type: "digitalocean_vpc", reason: expect.stringContaining("0 of 2") },
  ]);
});

test("throttling is waited out, and what stays throttled or is denied is unchecked", async () => {
  let refusals = 2;
  server.intercept = ({ path }) => {
    if (path.includes("databases")) return { status: 403, body: { id: "forbidden" } };
    if (path.includes("apps") || (path.includes("droplets") && refusals-- > 0))
      return { status: 429, headers: { "retry-after": "0.01" }, body: {} };
  };
  expect(findings(await compare(dir, account))).toEqual({
    "digitalocean_database_cluster.orders": [expect.stringMatching(/^unchecked.*database:read/)],
    "digitalocean_app.front": [expect.stringMatching(/^unchecked.*rate limit/)],
  });
});

test("the connection test names a bad token", async () => {
  await expect(testConnection(account)).resolves.toMatchObject({ account: "example-team" });
  await expect(testConnection({ ...account, secrets: { read: { token: "wrong" } } })).rejects.toThrow(
    /rejected the token/,
  );
});

test("the command uses DigitalOcean's own variables, and prints no password", async () => {
  server.data.databases[0].num_nodes = 3;
  const { code, stdout, stderr } = await suture(["scan", dir, "--json"], {
    env: { DIGITALOCEAN_TOKEN: server.token, DIGITALOCEAN_API_URL: server.url },
  });
  expect(code, stderr).toBe(2);
  expect(JSON.parse(stdout).resources.flatMap((resource) => resource.changes)).toMatchObject([
    { field: "node_count", declared: 2, live: 3, source: { line: 11 } },
  ]);
  expect(stdout + stderr).not.toContain("planted");
});
