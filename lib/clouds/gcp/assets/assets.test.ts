import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import {
  asset,
  disabledIn,
  googleError,
  PARENT,
  PROJECT,
  startGoogle,
} from "../../../../e2e/integration/clouds/servers/google";
import { stateOf } from "../../../../e2e/integration/scan/fake-stack";
import { scanInventory } from "../../../scan/unmanaged/inventory";
import { ownershipOf } from "../../../stack/ownership";
import { importsIt } from "../../../stack/pending-imports";
import { openSession } from "../../session";

const LINK = `https://www.googleapis.com/compute/v1/${PARENT}`;
const EMAIL = `ci@${PROJECT}.iam.gserviceaccount.com`;

let server;
beforeAll(async () => void (server = await startGoogle()));
afterAll(() => server.stop());
beforeEach(() => void (server.assets.length = server.requests.length = 0));

/** Every asset exists, unless `reply` answers otherwise. */
async function search(state = {}, reply = (_: any): any => undefined, more = {}) {
  server.intercept = (request) =>
    reply(request) ?? (new RegExp(`/${PROJECT}(/assets|/config)?$`).test(request.path) ? undefined : { body: {} });
  const session = openSession({
    config: { cloud: "gcp", project: PROJECT, regions: [], endpoint: server.url, read: { method: "token" } },
    secrets: { read: { token: "reader" } },
  });
  const locations = [{ type: "gcs", bucket: "states" }];
  const request: any = { name: "it", session, unreadStates: [], locations, notBefore: 0, providers: {}, ...more };
  const report = await scanInventory({ ...request, owned: ownershipOf(stateOf(state)) }).finally(session.close);
  return { ...report, names: report.resources.map(({ name }) => name).sort(), gaps: report.searches[0].notSearched };
}

test("a state manages an asset however each spells it", async () => {
  server.assets.push(
    asset("compute/Firewall", `${PARENT}/global/firewalls/web`),
    asset("container/Cluster", `${PARENT}/zones/europe-west1-b/clusters/main`),
    asset("dns/ManagedZone", `${PARENT}/managedZones/8812`, { name: "public" }),
    asset("iam/ServiceAccount", `${PARENT}/serviceAccounts/1049`, { name: `${PARENT}/serviceAccounts/${EMAIL}` }),
    asset("logging/LogSink", "projects/42/sinks/audit"),
    asset("pubsub/Topic", `${PARENT}/topics/orders`),
    asset("redis/Instance", `${PARENT}/locations/europe-west1/instances/main`),
    asset("spanner/Instance", `${PARENT}/instances/ledger`),
    asset("storage/Bucket", "assets"),
    asset("storage/Bucket", "states"),
  );
  const state = {
    "google_compute_firewall.it": { id: "web", self_link: `${LINK.replace("v1", "beta")}/global/firewalls/web` },
    "google_container_cluster.it": { id: `${PARENT}/locations/europe-west1-b/clusters/main` },
    "google_dns_managed_zone.it": { id: `${PARENT}/managedZones/public` },
    "google_service_account.it": { id: `projects/-/serviceAccounts/${EMAIL}` },
    "google_logging_project_sink.it": { id: `${PARENT}/sinks/audit` },
    "google_pubsub_topic.it": { id: "projects/42/topics/orders" },
    "google_redis_instance.it": { id: `${PARENT}/locations/europe-west1/instances/main` },
    "google_spanner_instance.it": { id: `${PROJECT}/ledger`, project: PROJECT },
    "google_storage_bucket.it": { id: "assets", name: "assets" },
  };
  expect((await search(state)).names).toEqual([]);
  expect((await search()).names).toHaveLength(9);
});

test("a policy, or a namesake in another project or service, does not manage it", async () => {
  const cache = `${PARENT}/locations/europe-west1/instances/main`;
  server.assets.push(asset("pubsub/Topic", `${PARENT}/topics/orders`), asset("redis/Instance", cache));
  const { resources } = await search({
    "google_pubsub_topic_iam_policy.it": { id: `${PARENT}/topics/orders` },
    "google_pubsub_topic.it": { id: "projects/shop-data/topics/orders" },
    "google_filestore_instance.it": { id: cache },
  });
  expect(resources.map(({ crn }) => crn)).toEqual([
    `crn:gcp:${PROJECT}::google_pubsub_topic:${PARENT}/topics/orders`,
    `crn:gcp:${PROJECT}:europe-west1:google_redis_instance:${cache}`,
  ]);
});

test("what Google or another tool made is left out, and what a person named alike is not", async () => {
  const compute = (word: string, path: string, data = {}) => asset(`compute/${word}`, `${PARENT}/${path}`, data);
  const subnet = (name: string, network: string, ipCidrRange: string) =>
    compute("Subnetwork", `regions/europe-west1/subnetworks/${name}`, {
      network: `${LINK}/global/networks/${network}`,
      ipCidrRange,
    });
  const key = (id: string, keyType: string) =>
    asset("iam/ServiceAccountKey", `${PARENT}/serviceAccounts/1049/keys/${id}`, { keyType });
  server.assets.push(
    ...["default", "gke-network"].map((name) => compute("Network", `global/networks/${name}`)),
    ...[subnet("default", "default", "10.132.0.0/20"), subnet("extra", "default", "10.0.0.0/24")],
    subnet("pods", "gke-network", "10.1.0.0/24"),
    ...["default-allow-ssh", "default-allow-http", "gke-main-1a2b3c4d-vms", "k8s-fw-a81f"].map((name) =>
      compute("Firewall", `global/firewalls/${name}`),
    ),
    compute("Route", "global/routes/default-route-5f3a"),
    compute("Disk", "zones/europe-west1-b/disks/web", { users: [`${LINK}/zones/europe-west1-b/instances/web`] }),
    compute("Disk", "zones/europe-west1-b/disks/claim", { description: '{"kubernetes.io/created-for/pv/name":"a"}' }),
    asset("iam/ServiceAccount", `${PARENT}/serviceAccounts/42-compute@developer.gserviceaccount.com`),
    asset("iam/Role", `${PARENT}/roles/old`, { deleted: true }),
    ...[key("googles", "SYSTEM_MANAGED"), key("downloaded", "USER_MANAGED")],
    asset("logging/LogSink", "projects/42/sinks/_Default"),
    asset("storage/Bucket", `${PROJECT}_cloudbuild`),
    asset("storage/Bucket", "dags", { labels: { "goog-composer-environment": "main" } }),
    asset("storage/Bucket", "forgotten", { labels: { "goog-terraform-provisioned": "true" } }),
  );
  const { names, resources } = await search();
  expect(names).toEqual(["default-allow-http", "downloaded", "extra", "forgotten", "gke-network"]);
  expect(resources.flatMap(({ parts = [] }) => parts.map(({ name }) => name))).toEqual(["pods"]);
});

test("one that is gone is not reported, and one that cannot be read says that it may be", async () => {
  server.assets.push(...["gone", "hidden"].map((name) => asset("pubsub/Topic", `${PARENT}/topics/${name}`)));
  const { resources } = await search({}, ({ path }) =>
    path.includes("/topics/") ? googleError(path.endsWith("gone") ? 404 : 403, "No") : undefined,
  );
  expect(resources).toMatchObject([{ name: "hidden", notes: [expect.stringMatching(/after it is deleted.*denied/)] }]);
});

test.each([
  ["a denial", googleError(403, "No", "forbidden"), /Give the credentials roles\/cloudasset\.viewer/],
  ["an API that is off", disabledIn("42"), /gcloud services enable cloudasset\.googleapis\.com --project shop-prod$/],
])("%s is named, and nothing counts as searched", async (_, refusal, reason) => {
  const { gaps, searches } = await search({}, ({ path }) => (path.endsWith("/assets") ? refusal : undefined));
  expect(gaps).toEqual([{ cause: "denied", types: ["*"], reason: expect.stringMatching(reason) }]);
  expect(searches[0].index).toBeUndefined();
});

test("an API that is off in the credentials' own project does not make the scanned one empty", async () => {
  server.assets.push(asset("storage/Bucket", "assets"));
  const { names, gaps } = await search({}, ({ path, query }) =>
    /\/(assets|databases)$/.test(path) && path.includes(PARENT) && !query.has("$userProject")
      ? disabledIn("7")
      : undefined,
  );
  expect(names).toEqual(["assets"]);
  expect(gaps[0]).toMatchObject({
    types: ["google_firestore_database"],
    reason: expect.stringContaining("own project, 7"),
  });
});

test("a quick search says that it does not ask the inventory", async () => {
  const { gaps } = await search({}, undefined, { providers: undefined });
  expect(gaps).toMatchObject([{ cause: "quick", reason: expect.stringContaining("Cloud Asset Inventory") }]);
  expect(server.requests.filter(({ path }) => path.endsWith("/assets"))).toEqual([]);
});

test("an import block names an asset by its self link too", () => {
  const [type, id] = ["google_compute_network", `${PARENT}/global/networks/main`];
  const imports = (given: string) =>
    importsIt({ type, id: given }, { cloud: "gcp", account: PROJECT, region: "", type, id }, [id]);
  expect(["main", "other"].map((name) => imports(`${LINK}/global/networks/${name}`))).toEqual([true, false]);
});
