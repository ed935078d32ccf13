import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { EXAMPLES as SHAPES, startDigitalOcean } from "../../../lib/sandbox/digitalocean-server";
import { Deploy, DO, Firebase, GCP, Proxmox, Stack } from "../../../lib/sdk";
import { suture } from "../../support";
import { GOOGLE_EXAMPLES, PARENT, PROJECT, startGoogle } from "../clouds/servers/google";
import { startProxmox, TOKEN } from "../clouds/servers/proxmox";
import { EXAMPLES, MANUAL, projectWith, runNode } from "./project";

const REGION = "europe-west1";
const [ocean, proxmox, google] = await Promise.all([startDigitalOcean(), startProxmox(), startGoogle()]);
afterAll(() => Promise.all([ocean.stop(), proxmox.stop(), google.stop()]));

Object.assign(ocean.data, {
  droplets: [SHAPES.droplet(1, "web", "s-2vcpu-4gb", "ams3")],
  databases: [{ ...SHAPES.database("d1", "orders", "db-s-2vcpu-4gb", "ams3", "planted-password"), num_nodes: 3 }],
  vpcs: [SHAPES.vpc("v1", "main", "Shop", "ams3")],
  load_balancers: [SHAPES.loadBalancer("l1", "edge", "ams3")],
  apps: [SHAPES.app("a1", "admin")],
});
proxmox.machines.set(100, {
  node: "pve1",
  config: { name: "build-1", cores: 8, memory: "current=16384", machine: "type=q35" },
});
const container = {
  image: "example/api:1",
  ports: [{ containerPort: 8080 }],
  resources: { limits: { cpu: "1000m", memory: "1024Mi" } },
};
for (const entry of Object.entries({
  ...GOOGLE_EXAMPLES(),
  [`zones/${REGION}-b/instances/web`]: {
    name: "web",
    zone: `zones/${REGION}-b`,
    machineType: `zones/${REGION}-b/machineTypes/e2-small`,
  },
  [`locations/${REGION}/services/api`]: {
    name: `${PARENT}/locations/${REGION}/services/api`,
    template: { containers: [container], scaling: { maxInstanceCount: 5 } },
  },
})) {
  google.data.set(...entry);
}
google.data.get("instances/orders").settings.storageAutoResize = false;

function diffOf(resources: object) {
  class Estate extends Stack {}
  Deploy({
    token: ocean.token,
    digitalocean: { endpoint: ocean.url },
    proxmox: { url: proxmox.url, ca: proxmox.ca, tokenId: TOKEN.id, tokenSecret: TOKEN.secret },
    gcp: { project: PROJECT, region: REGION, token: "example", endpoint: google.url },
  })(Estate);
  return Object.assign(new Estate(), resources).diff();
}

/** For each field: a value that matches, one that does not, and the live one as it is reported, if spelled otherwise. */
const functionFields = (memory: number) => ({
  runtime: ["nodejs20", "nodejs22"],
  entryPoint: ["main", "other"],
  memory: [memory, 512],
  timeout: [60, 30],
  maxInstances: [10, 1],
  minInstances: [0, 1],
});
const KINDS: [string, (name: string) => any, string, Record<string, unknown[]>][] = [
  ["DO.Droplet", DO.Droplet, "web", { size: ["s-2vcpu-4gb", "s-1vcpu-1gb"], region: ["AMS3", "fra1", "ams3"] }],
  [
    "DO.Database",
    DO.Database,
    "orders",
    {
      engine: ["pg", "mysql"],
      version: [16, 17, "16"],
      size: ["db-s-2vcpu-4gb", "db-s-1vcpu-1gb"],
      region: ["ams3", "fra1"],
      nodes: [3, 2],
    },
  ],
  ["DO.VPC", DO.VPC, "main", { description: ["Shop", ""] }],
  ["DO.LoadBalancer", DO.LoadBalancer, "edge", { region: ["ams3", "fra1"] }],
  ["DO.App", DO.App, "admin", {}],
  ["Proxmox.VM", Proxmox.VM, "build-1", { cores: [8, 4], memory: ["16384", 4096, 16384], machine: ["q35", "i440fx"] }],
  ["GCP.VM", GCP.VM, "web", { machineType: ["zones/a/machineTypes/e2-small", "e2-medium", "e2-small"] }],
  [
    "GCP.CloudSQL",
    GCP.CloudSQL,
    "orders",
    {
      databaseVersion: ["POSTGRES_15", "POSTGRES_16"],
      tier: ["db-custom-1-3840", "db-f1-micro"],
      storage: [20, 10],
      publicAccess: [false, true],
    },
  ],
  [
    "GCP.CloudRun",
    GCP.CloudRun,
    "api",
    {
      image: ["example/api:1", "example/api:2"],
      port: [8080, 80],
      cpu: [1, 2, "1000m"],
      memory: ["1Gi", "1G", "1024Mi"],
      minInstances: [0, 1],
      maxInstances: [5, 50],
      public: [false, true],
    },
  ],
  ["Firebase.Functions, first generation", Firebase.Functions, "old", functionFields(256)],
  ["Firebase.Functions, second generation", Firebase.Functions, "new", functionFields(1024)],
  ["Firebase.Firestore", Firebase.Firestore, "(default)", {}],
];

test.each(KINDS)("%s is in sync, drifts in every field, and is missing", async (_kind, builder, name, fields) => {
  const entries = Object.entries(fields);
  const declaring = (column: number) =>
    entries.reduce((it, [field, values]) => it[field](values[column]), builder(name));
  const changes = entries.map(([field, [same, declared, live = same]]) => ({ field, declared, live }));
  expect(
    (await diffOf({ same: declaring(0), other: declaring(1), bare: builder(name), absent: builder("nothing") }))
      .resources,
  ).toEqual([
    { prop: "same", resource: name, status: "in-sync", changes: [] },
    { prop: "other", resource: name, status: changes.length > 0 ? "drift" : "in-sync", changes },
    { prop: "bare", resource: name, status: "in-sync", changes: [] },
    { prop: "absent", resource: "nothing", status: "missing", changes: [] },
  ]);
  expect([ocean, proxmox, google].flatMap(({ requests }) => requests).filter(({ method }) => method !== "GET")).toEqual(
    [],
  );
});

test("a region tells two functions of one name apart, and Auth is found without a name", async () => {
  const twin = "locations/us-central1/functions/old";
  google.data.set(twin, { ...GOOGLE_EXAMPLES()["locations/europe-west1/functions/old"], name: `${PARENT}/${twin}` });
  const { resources } = await diffOf({
    any: Firebase.Functions("old"),
    one: Firebase.Functions("old", { region: REGION }),
    auth: Firebase.Auth(),
  });
  google.data.delete(twin);
  expect(resources.map(({ status }) => status)).toEqual(["unchecked", "in-sync", "in-sync"]);
});

test("the manual's first example prints what the manual says, and scans, with the vendors' variables", async () => {
  const { path } = await projectWith({
    "shop.ts": EXAMPLES["shop.ts"]!,
    "check.ts": EXAMPLES["check.ts"]!,
    "ca.pem": proxmox.ca,
  });
  const env = {
    DIGITALOCEAN_TOKEN: ocean.token,
    DIGITALOCEAN_API_URL: ocean.url,
    PROXMOX_VE_ENDPOINT: proxmox.url,
    PROXMOX_VE_API_TOKEN: `${TOKEN.id}=${TOKEN.secret}`,
    NODE_EXTRA_CA_CERTS: join(path, "ca.pem"),
  };
  await build({ entryPoints: ["shop.ts", "check.ts"], absWorkingDir: path, outdir: "." });
  expect((await runNode(["check.js"], path, env)).stdout).toBe(/```text\n([^]*?)```/.exec(MANUAL)![1]);

  const { code, stdout } = await suture(["scan", "shop.ts"], { cwd: path, env });
  expect(code).toBe(2);
  expect(stdout).toMatch(/nodes: 2 → 3.*\n +at shop\.ts:5 \(\w{7}\) Add the first files/);
  expect(stdout).toMatch(/missing +web\n +shop\.ts:7 /);
  expect(stdout).not.toContain("planted-password");
});
