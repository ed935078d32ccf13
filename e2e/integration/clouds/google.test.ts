import { generateKeyPairSync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { cloudModule, indexNamesOf, openSession, testConnection } from "../../../lib/clouds";
import { ASSET_TYPES } from "../../../lib/clouds/gcp/assets/types";
import { readerFor } from "../../../lib/readers/for-depth";
import { scanStack } from "../../../lib/scan/scan";
import { withUnmanaged } from "../../../lib/scan/unmanaged/local";
import { registeredAccounts } from "../../../lib/stack/connect";
import { openLocalStack } from "../../../lib/stack/local/open";
import { tempFolder, tempRepository, terraformIn } from "../../support";
import { pending } from "../../support/pending";
import { rigProvider } from "../../support/providers";
import { stubEnvs } from "../../support/stubs";
import { auditEntry } from "../events/records";
import { readPlan, surgeon } from "../surgery/surgeon";
import { compare, findings, revertAll, stateFolder, unmanaged } from "./harness";
import {
  GOOGLE_EXAMPLES,
  OTHER_PROJECT,
  PARENT,
  PROJECT,
  PROJECT_NUMBER,
  asset,
  googleError,
  startGoogle,
} from "./servers/google";

let server, account;

beforeAll(async () => {
  server = await startGoogle();
  const [auth, secret] = [{ method: "token" }, { token: "example" }];
  const config = {
    cloud: "gcp",
    project: PROJECT,
    regions: ["europe-west1"],
    endpoint: server.url,
    read: auth,
    write: auth,
  };
  account = { config, secrets: { read: secret, write: secret } };
});
beforeEach(() => {
  server.data.clear();
  server.objects.clear();
 server.policies.clear();
  server.assets.length = server.entries.length = server.requests.length = 0;
  Object.assign(server, { intercept: undefined, pageSize: 500 });
});
afterAll(() => server.stop());

const service = (name: string) => `
resource "google_cloud_run_v2_service" "${name}" {
  name     = "${name}"
  location = "europe-west1"
  template {
    scaling {
      min_instance_count = 1
      max_instance_count = 5
    }
    containers {
      image = "example/api:1"
      ports {
        container_port = 8080
      }
      env {
        name  = "KEY"
        value = "planted-password"
      }
      resources {
        limits = { cpu = "1", memory = "1Gi" }
      }
    }
  }
}`;

const PROVIDER_CODE = (url: string) => `
provider "google" {
  project                         = "${PROJECT}"
  access_token                    = "example"
  add_terraform_attribution_label = false
  compute_custom_endpoint         = "${url}/compute/v1/"
  cloud_run_v2_custom_endpoint    = "${url}/v2/"
}
resource "google_compute_instance" "web" {
  name         = "web"
  zone         = "europe-west1-b"
  machine_type = "e2-small"
  boot_disk {
    initialize_params {
      image = "${PARENT}/global/images/debian"
    }
  }
  network_interface {
    network = "default"
  }
}
${service("api")}
${service("site")}
resource "google_cloud_run_v2_service_iam_member" "everyone" {
  name     = google_cloud_run_v2_service.site.name
  location = "europe-west1"
  role     = "roles/run.invoker"
  member   = "allUsers"
}
`;

test("a VM and Cloud Run services that the real provider made drift and revert as its plan says", async () => {
  const dir = await tempFolder({ "main.tf": PROVIDER_CODE(server.url) });
  // The provider also asks Google who it is; the proxy keeps that on loopback.
  const terraform = terraformIn(dir, { env: { HTTPS_PROXY: server.url, NO_PROXY: "127.0.0.1" } });
  const planned = async () => (await pending(terraform)).map((line) => line.split(" ")[1]);
  await terraform.init();
  await terraform.apply();
  const container = () => server.data.get("locations/europe-west1/services/api").template.containers[0];
  container().resources.limits = { cpu: "1000m", memory: "1024Mi" };
  expect(findings(await compare(dir, account))).toEqual({});

  const vm = server.data.get("zones/europe-west1-b/instances/web");
  vm.machineType = vm.machineType.replace("e2-small", "e2-standard-4");
  Object.assign(container(), { image: "example/api:2", ports: [{ containerPort: 9090 }] });
  container().resources.limits = { cpu: "2", memory: "2Gi" };
  Object.assign(server.data.get("locations/europe-west1/services/api").template, {
    scaling: { maxInstanceCount: 50 },
    revision: "api-by-hand",
  });
  server.policies.set("locations/europe-west1/services/api", {
    etag: "BwAB",
    bindings: [{ role: "roles/run.invoker", members: ["allUsers", "user:a@example.com"] }],
  });

  const drifted = await compare(dir, account);
  const containers = ["image", "ports.container_port", "resources.limits.cpu", "resources.limits.memory"].map(
    (name) => `template.containers.${name}`,
  );
  expect(findings(drifted)).toEqual({
    "google_compute_instance.web": ["machine_type"],
    "google_cloud_run_v2_service.api": [
      "public",
      ...containers,
      "template.scaling.max_instance_count",
      "template.scaling.min_instance_count",
    ],
  });
  expect((await planned()).sort()).toEqual(Object.keys(findings(drifted)).sort());

  const { plans, ...problems } = await revertAll(drifted, account);
  expect(problems).toEqual({ failed: {}, refused: {} });
  expect(JSON.stringify(plans)).not.toContain("planted");
  expect([vm.status, container().env[0].value]).toEqual(["RUNNING", "planted-password"]);
  expect(server.policies.get("locations/europe-west1/services/api").bindings).toEqual([
    { role: "roles/run.invoker", members: ["user:a@example.com"] },
  ]);
  expect(findings(await compare(dir, account))).toEqual({});
  expect(await planned()).toEqual([]);

  server.policies.delete("locations/europe-west1/services/site");
  server.data.delete("zones/europe-west1-b/instances/web");
  expect(findings(await compare(dir, account))).toEqual({
    "google_cloud_run_v2_service_iam_member.everyone": ["missing"],
    "google_compute_instance.web": ["missing"],
  });
});

describe("IAM members", () => {
  const [OF_PROJECT, OF_BUCKET] = ["google_project.it", "google_storage_bucket.it"];
  const condition = { title: "Office hours", expression: "request.time.getHours('UTC') < 18" };
  const viewer = { project: PROJECT, role: "roles/viewer", member: "user:Ops@example.com", condition: [condition] };
  const readers = { bucket: "b/assets", role: "roles/storage.objectViewer", members: ["group:web@example.com"] };
  const resources = {
    [OF_PROJECT]: { project_id: PROJECT, number: "42" },
    [OF_BUCKET]: { name: "assets", project: PROJECT },
    "google_project_iam_member.ops": viewer,
    "google_storage_bucket_iam_binding.readers": readers,
    "google_storage_bucket_acl.logs": { bucket: "assets", role_entity: ["WRITER:group-logs@example.com"] },
  };
  const binding = (role: string, ...members: string[]) => ({ role: `roles/${role}`, members });
  const robot = (name: string) => `serviceAccount:${name}.gserviceaccount.com`;
  const added = async (dir: string) =>
    (await compare(dir, account)).flatMap(({ differences }) => differences.flatMap((one) => one.added));
  let ofProject, ofBucket;

  beforeEach(() => {
    ofProject = [
      { ...binding("viewer", "user:ops@example.com"), condition },
      binding("editor", robot("42@cloudservices"), robot("42-compute@developer")),
      binding("run.serviceAgent", robot("service-42@serverless-robot-prod.iam")),
    ];
    ofBucket = [
      binding("storage.objectViewer", "group:web@example.com"),
      binding("storage.legacyBucketOwner", `projectOwner:${PROJECT}`, `projectEditor:${PROJECT}`),
      binding("storage.legacyBucketWriter", "group:logs@example.com"),
      binding("storage.legacyObjectReader", `projectViewer:${PROJECT}`),
    ];
    server.policies.set(PARENT, { bindings: ofProject }).set("b/assets", { bindings: ofBucket });
  });

  test("that a resource declares, or that Google added, are no drift", async () => {
    const [project, bucket] = await compare(await stateFolder("hashicorp/google", resources), account);
    for (const { result } of [project, bucket])
      expect(result).toMatchObject({ status: "unchecked", compared: ["iam_members"] });
  });

  test("that nobody declares are drift, even once a binding's state has absorbed one", async () => {
    ofProject.push(
      binding("viewer", "user:ops@example.com"),
      binding("run.serviceAgent", robot("service-42@other.iam")),
    );
    ofBucket[0].members.push("allUsers");
    const dir = await stateFolder("hashicorp/google", resources);
    const path = join(dir, "terraform.tfstate");
    writeFileSync(path, readFileSync(path, "utf8").replace('"group:web@example.com"', '$&,"allUsers"'));
    expect(await added(dir)).toEqual([
      { role: "roles/viewer", member: "user:ops@example.com" },
      { role: "roles/run.serviceAgent", member: robot("service-42@other.iam") },
      { role: "roles/storage.objectViewer", member: "allUsers" },
    ]);
  });

  test("are not read where a policy resource holds them all, and not compared where they may not be read", async () => {
    const whole = { ...resources, "google_project_iam_policy.all": { project: PROJECT } };
    server.requests.length = 0;
    server.intercept = ({ path }) => (path.endsWith("/iam") ? googleError(403, "Denied", "forbidden") : undefined);
    const [, { result }] = await compare(await stateFolder("hashicorp/google", whole), account);
    expect(server.requests.filter(({ method }) => method === "POST")).toEqual([]);
    expect([result.failed, result.compared]).toEqual([undefined, undefined]);
    expect(result.notChecked.iam_members).toContain("storage.buckets.getIamPolicy");
  });
});

describe("Cloud SQL and Firebase", () => {
  const [SQL, OLD, NEW] = [
    "google_sql_database_instance.orders",
    "google_cloudfunctions_function.old",
    "google_cloudfunctions2_function.new",
  ];
  const project = PROJECT;
  const folder = (disk_autoresize: boolean) =>
    stateFolder("hashicorp/google", {
      [SQL]: {
        project,
        name: "orders",
        database_version: "POSTGRES_15",
        settings: [
          { tier: "db-custom-1-3840", disk_size: 20, disk_autoresize, ip_configuration: [{ ipv4_enabled: false }] },
        ],
      },
      [OLD]: {
        project,
        name: "old",
        region: "europe-west1",
        runtime: "nodejs20",
        entry_point: "main",
        available_memory_mb: 256,
        timeout: 60,
        max_instances: 10,
        min_instances: 0,
      },
      [NEW]: {
        ...{
          project,
          name: "new",
          location: "europe-west1",
          build_config: [{ runtime: "nodejs20", entry_point: "main" }],
        },
        service_config: [
          { available_memory: "1Gi", timeout_seconds: 60, max_instance_count: 10, min_instance_count: 0 },
        ],
      },
      "google_firestore_database.main": { project, name: "(default)" },
      "google_identity_platform_config.main": { project, name: `${PARENT}/config` },
    });
  let data;

  beforeEach(() => {
    data = GOOGLE_EXAMPLES();
    for (const [name, resource] of Object.entries(data)) server.data.set(name, resource);
  });

  test("every field is in sync, drifts, and is reverted where it can change in place", async () => {
    const dir = await folder(false);
    expect(findings(await compare(dir, account))).toEqual({});
    const sql = data["instances/orders"];
    sql.databaseVersion = "POSTGRES_16";
    Object.assign(sql.settings, { tier: "db-custom-4-15360", dataDiskSizeGb: "50" });
    sql.settings.ipConfiguration.ipv4Enabled = true;
    Object.assign(data["locations/europe-west1/functions/old"], {
      runtime: "nodejs22",
      entryPoint: "other",
      availableMemoryMb: 512,
      timeout: "90s",
      maxInstances: 99,
      minInstances: 1,
    });
    Object.assign(data["locations/europe-west1/functions/new"], {
      buildConfig: { runtime: "nodejs22", entryPoint: "other" },
      serviceConfig: { availableMemory: "1G", timeoutSeconds: 90, maxInstanceCount: 99, minInstanceCount: 1 },
    });

    const drifted = await compare(dir, account);
    for (const { result, differences } of drifted)
      expect(differences.map((one) => one.field).sort()).toEqual(result.compared.toSorted());
    expect(JSON.stringify(drifted.map((one) => one.read.live))).not.toContain("planted");
    expect((await revertAll(drifted, account)).failed).toEqual({});
    expect(findings(await compare(dir, account))).toEqual({
      [SQL]: ["database_version", "settings.disk_size"],
      [OLD]: ["entry_point"],
    });
  });

  test("a disk that may grow by itself has not drifted", async () => {
    data["instances/orders"].settings.dataDiskSizeGb = "50";
    expect(findings(await compare(await folder(true), account))).toEqual({});
  });

  test("each is missing once deleted, though Cloud SQL answers 403", async () => {
    server.data.clear();
    expect(Object.values(findings(await compare(await folder(true), account)))).toEqual(Array(5).fill(["missing"]));
  });

  test("throttling with a 403 is waited out, and a denial is unchecked", async () => {
    let refusals = 2;
    server.intercept = ({ path }) => {
      if (path.includes("/instances"))
        return googleError(403, "Permission 'cloudsql.instances.list' denied", "forbidden");
      if (path.includes("/functions/") && refusals-- > 0)
        return googleError(403, "Quota exceeded", "rateLimitExceeded");
    };
    expect(findings(await compare(await folder(true), account))).toEqual({
      [SQL]: [expect.stringMatching(/^unchecked.*cloudsql\.instances\.list/)],
    });
  });

  test("unmanaged resources come from every page, and a partial list is a gap", async () => {
    server.pageSize = 1;
    server.data.set("instances/stray", { ...data["instances/orders"], name: "stray" });
    const resources = await compare(await folder(true), account);
    expect(await unmanaged(account, resources)).toEqual({
      crns: [`crn:gcp:${PROJECT}::google_sql_database_instance:stray`],
      gaps: [],
    });

    server.intercept = ({ path }) => {
      if (path === `/v2/${PARENT}/locations/-/functions`)
        return { body: { unreachable: [`${PARENT}/locations/asia-east1`] } };
      if (path.endsWith("/databases"))
        return googleError(403, "Firestore API has not been used", "accessNotConfigured");
    };
    expect((await unmanaged(account, resources)).gaps).toMatchObject([
      { type: "google_cloudfunctions2_function", reason: expect.stringContaining("asia-east1") },
    ]);
  });
});

describe("a full scan", () => {
  const userEnv = () => ({ SUTURE_GOOGLE_ENDPOINT: server.url, GOOGLE_OAUTH_ACCESS_TOKEN: "reader" });
  async function open(dir: string) {
    stubEnvs(userEnv());
    onTestFinished(() => void vi.unstubAllEnvs());
    const stack = await openLocalStack(dir, { inputsComplete: true });
    onTestFinished(stack.close);
    return stack;
  }

  test("reads each resource in its own project, folder or organisation, and says who changed it", async () => {
    const topic = (project: string, name: string) => ({
      ...{ id: `projects/${project}/topics/${name}`, name, project },
      ...{ message_retention_duration: "900s", deletion_policy: "DELETE" },
    });
    const ring = `projects/${OTHER_PROJECT}/locations/europe-west4/keyRings/main`;
    const key = `${PARENT}/serviceAccounts/ci@${PROJECT}.iam.gserviceaccount.com/keys/1`;
    const state = {
      "google_pubsub_topic.own": topic(PROJECT, "orders"),
      "google_pubsub_topic.twin": topic(OTHER_PROJECT, "orders"),
      "google_pubsub_topic.gone": topic(OTHER_PROJECT, "gone"),
      "google_kms_key_ring_import_job.gone": { id: `${ring}/importJobs/it`, name: `${ring}/importJobs/it` },
      "google_folder_iam_member.gone": {
        id: "folders/7/roles/viewer/user:a@example.com",
        folder: "folders/7",
        role: "roles/viewer",
        member: "user:a@example.com",
      },
      "google_organization_iam_custom_role.it": { id: "organizations/1/roles/audit", org_id: "1", role_id: "audit" },
      "google_service_account_key.denied": { id: key, name: key },
      "google_project_default_service_accounts.it": { id: PARENT, project: PROJECT, action: "DISABLE" },
    };
    // The provider's project comes from a variable of CI, and is not the one that most resources are in.
    const code = `provider "google" { add_terraform_attribution_label = false }
      ${["own", "twin", "gone"]
        .map((name) => {
          const { project, name: own } = state[`google_pubsub_topic.${name}`];
          const named = project === PROJECT ? "" : `project = "${project}"`;
          return `resource "google_pubsub_topic" "${name}" {\n name = "${own}"\n message_retention_duration = "900s"\n ${named}\n}`;
        })
        .join("\n")}
      resource "google_kms_key_ring_import_job" "gone" {}
      resource "google_folder_iam_member" "gone" {}
      resource "google_service_account_key" "denied" {}
      resource "google_project_default_service_accounts" "it" {}
      resource "google_organization_iam_custom_role" "it" {
        org_id      = "1"
        role_id     = "audit"
        title       = "Audit"
        permissions = ["logging.logs.list"]
      }`;
    const put = (name: string, object: object) => server.objects.set(`/v1/${name}`, { name, ...object });
    put(`${PARENT}/topics/orders`, { messageRetentionDuration: "900s" });
    put(`projects/${OTHER_PROJECT}/topics/orders`, { messageRetentionDuration: "600s" });
    put("organizations/1/roles/audit", { title: "Audit", includedPermissions: ["iam.roles.update"], stage: "GA" });
    server.intercept = ({ path }) => {
      if (path.endsWith(key)) return googleError(403, "Permission denied", "forbidden");
      if (path.endsWith("/folders/7:getIamPolicy")) return { body: { etag: "ACAB" } };
    };
    const logged = (holder: string, methodName: string, name: string, person: string, more = {}) => {
      const call = { methodName, resourceName: holder + name, authenticationInfo: { principalEmail: person }, ...more };
      const logName = `${holder}/logs/cloudaudit.googleapis.com%2Factivity`;
      server.entries.push(auditEntry(call, { logName, timestamp: new Date(Date.now() - 60_000).toISOString() }));
    };
    const bindingDeltas = [{ action: "REMOVE", role: "roles/viewer", member: "user:a@example.com" }];
    logged(`projects/${OTHER_PROJECT}`, "google.pubsub.v1.Publisher.UpdateTopic", "/topics/orders", "dana");
    logged(`projects/${OTHER_PROJECT}`, "google.pubsub.v1.Publisher.DeleteTopic", "/topics/gone", "omar");
    logged(PARENT, "google.pubsub.v1.Publisher.UpdateTopic", "/topics/orders", "lee");
    logged("organizations/1", "google.iam.admin.v1.UpdateRole", "/roles/audit", "kim");
    logged("folders/7", "SetIamPolicy", "", "sam", { serviceData: { policyDelta: { bindingDeltas } } });

    const stack = await open(await stateFolder("hashicorp/google", state, code));
    const seenThrough = async (connect = stack.connect) => {
      const scanned = { ...stack, connect };
      const { report } = await scanStack(scanned, await readerFor(scanned, "full"), undefined, { withActors: true });
      const lines = report.resources.map(({ address, status, crn, actor, changes }) => {
        const who = [actor?.name, ...changes.map((change) => `${change.field} ${change.actor?.name}`)];
        return [address, [status, crn?.split(":").slice(2, 4).join(":"), ...who].filter(Boolean).join(" ")];
      });
      return Object.fromEntries(lines);
    };
    const expected = {
      "google_pubsub_topic.own": `in-sync ${PROJECT}:`,
      "google_pubsub_topic.twin": `drift ${OTHER_PROJECT}: message_retention_duration dana`,
      "google_pubsub_topic.gone": `missing ${OTHER_PROJECT}: omar`,
      "google_kms_key_ring_import_job.gone": `missing ${OTHER_PROJECT}:europe-west4`,
      "google_folder_iam_member.gone": "missing folders/7: sam",
      "google_organization_iam_custom_role.it": "drift organizations/1: permissions kim",
      "google_service_account_key.denied": `unchecked ${PROJECT}:`,
      "google_project_default_service_accounts.it": "unchecked",
    };
    expect(await seenThrough()).toEqual(expected);

    // On a server, where only the smaller project is connected, and is chosen for the stack.
    const session = openSession(account);
    onTestFinished(session.close);
    const only = {
      id: "one",
      name: "one",
      cloud: "gcp" as const,
      cloudId: PROJECT,
      regions: [],
      session: () => session,
    };
    expect(await seenThrough(() => registeredAccounts([only], { google: { accountId: "one" } }))).toEqual(expected);
    expect(
      server.requests.filter(({ method, path }) => method !== "GET" && !/:(list|getIamPolicy)$/.test(path)),
    ).toEqual([]);
  });

  test("lists what Cloud Asset Inventory has and no state does, which Adopt then imports with no change", async () => {
    const repository = await tempRepository({
      ".gitignore": ".terraform*\n*.tfstate*\n",
      "main.tf": `provider "google" {
  project                        = "${PROJECT}"
  access_token                   = "example"
  default_labels                 = { team = "core" }
  pubsub_custom_endpoint         = "${server.url}/v1/"
  secret_manager_custom_endpoint = "${server.url}/v1/"
}
resource "google_secret_manager_secret" "managed" {
  secret_id = "managed"
  replication {
    auto {}
  }
}
`,
    });
    const terraform = terraformIn(repository.path, { env: { HTTPS_PROXY: server.url, NO_PROXY: "127.0.0.1" } });
    await terraform.init();
    await terraform.apply();
    const [secret, topic] = [`projects/${PROJECT_NUMBER}/secrets/by-hand`, `${PARENT}/topics/by-hand`];
    server.objects.set(`/v1/${PARENT}/secrets/by-hand`, { name: secret, replication: { automatic: {} } });
    server.objects.set(`/v1/${topic}`, { name: topic, messageRetentionDuration: "600s", labels: { team: "core" } });
    server.pageSize = 2;
    server.assets.push(
      asset("secretmanager/Secret", `projects/${PROJECT_NUMBER}/secrets/managed`),
      asset("secretmanager/Secret", secret),
      asset("pubsub/Topic", topic),
      asset("pubsub/Topic", `${PARENT}/topics/deleted-a-moment-ago`),
      asset("compute/Network", `${PARENT}/global/networks/default`),
    );

    const stack = await open(repository.path);
    const { report } = await scanStack(stack, await readerFor(stack, "quick"));
    const { resources, searches } = await withUnmanaged(report, stack);
    const crns = resources.filter(({ status }) => status === "unmanaged").map(({ crn }) => crn);
    expect(crns).toEqual([
      `crn:gcp:${PROJECT}::google_pubsub_topic:${topic}`,
      `crn:gcp:${PROJECT}::google_secret_manager_secret:${PARENT}/secrets/by-hand`,
    ]);
    expect(searches).toMatchObject([
      { index: { name: "Cloud Asset Inventory" }, notSearched: [{ cause: "not-listable", types: ["*"] }] },
    ]);

    const cli = await surgeon(repository.path, userEnv());
    const { file, stdout } = await cli.plan("adopt", ...crns);
    expect(stdout).toContain("will also add the provider's default labels to it: team.");
    await cli.apply(file);
    await repository.git("merge", "--ff-only", (await readPlan(file)).operation.branch);
    const changed = (await terraform.plan()).resource_changes.map(
      ({ address, change: { importing, before, after } }) => [
        importing ? `import ${address}` : address,
        Object.keys(after).filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name])),
      ],
    );
    // No code can keep the provider from recording and adding its default labels.
    expect(Object.fromEntries(changed)).toEqual({
      "import google_pubsub_topic.by_hand": ["terraform_labels"],
      "import google_secret_manager_secret.by_hand": ["effective_labels", "terraform_labels"],
      "google_secret_manager_secret.managed": [],
    });
  });

  test("the provider imports each type of asset by its id, at the address that shows whether it exists", async () => {
    const [global, region, zone] = ["global", "regions/europe-west1", "zones/europe-west1-b"];
    const SCOPES = {
      ...{ Address: [region], GlobalAddress: [global], ForwardingRule: [region], GlobalForwardingRule: [global] },
      ...{ Disk: [zone], RegionDisk: [region], BackendService: [global], InstanceGroupManager: [zone, region] },
    };
    const REGIONAL = /^(Region|Router|ServiceAttachment|Subnetwork|TargetPool|(Target)?Vpn)/;
    const plural = (word: string) =>
      word
        .replace(/^(Global|Region|Log)/, "")
        .replace(/^./, (first) => first.toLowerCase())
        .replace(/(?<!a|e)y$/, "ie")
        .replace(/s$/, "se") + "s";
    const ODD = {
      "storage/Bucket": "it-is-a-bucket",
      "cloudkms/CryptoKey": `${PARENT}/locations/europe-west1/keyRings/ring/cryptoKeys/thing-one`,
      "iam/ServiceAccount": `${PARENT}/serviceAccounts/thing-one@${PROJECT}.iam.gserviceaccount.com`,
    };
    for (const { service, names, variants } of ASSET_TYPES.filter((row) => !row.isNotImportable)) {
      for (const word of names) {
        const isInProject =
          /^(bigquery|bigtableadmin|dns|logging|monitoring|pubsub|secretmanager|spanner)$/.test(service) ||
          word === "Role";
        const ofCompute =
          SCOPES[word] ?? (REGIONAL.test(word) ? [region] : variants?.regions ? [global, region] : [global]);
        const located = /^(iam|certificatemanager)$/.test(service) ? "locations/global" : "locations/europe-west1";
        for (const scope of service === "compute" ? ofCompute : [isInProject ? "" : located]) {
          const name = [PARENT, scope, plural(word), "thing1"].filter(Boolean).join("/");
          server.assets.push(asset(`${service}/${word}`, ODD[`${service}/${word}`] ?? name));
        }
      }
    }
    server.assets.push(asset("compute/SslCertificate", `${PARENT}/global/sslCertificates/other`, { type: "MANAGED" }));
    const session = openSession(account);
    onTestFinished(session.close);
    const { resources } = await session.readIndex();
    const { pool, access } = await (await open(await stateFolder("hashicorp/google", {}))).providers();
    const installed = rigProvider("google");
    const link = { session, account: PROJECT, isVouched: true };
    const granted: any = await access({ ...installed, link, settingNames: () => pool.settingNames(installed) });
    const provider = await pool.acquire({ ...granted, provider: installed });
    onTestFinished(() => provider.release());

    // A cluster's import waits for it to be at rest.
    server.intercept = ({ path }) =>
      path.includes("/clusters/") && server.requests.length === 1
        ? { body: { status: "RUNNING" } }
        : googleError(404, "The resource was not found", "notFound");
    const askedBy = async (work: () => Promise<unknown>) => {
      server.requests.length = 0;
      await work().catch(() => {});
      return server.requests.map(({ path }) => path);
    };
    const wrong = {};
    for (const { type, importId, names, exists } of resources) {
      const [ours] = await askedBy(exists);
      let known: string[];
      const theirs = await askedBy(async () => {
        const stub = await provider.import(type, { id: importId });
        known = indexNamesOf(type, stub.value);
        // Bigtable is read over gRPC.
        if (type !== "google_bigtable_instance") await provider.read(stub);
      });
      const isAtSameAddress = theirs.includes(ours) || type === "google_bigtable_instance";
      if (!isAtSameAddress || !known?.some((name) => names.includes(name))) wrong[type] = { ours, theirs, known };
    }
    expect(wrong).toEqual({});
    const covered = [...resources.map(({ type }) => type), "google_service_account_key", "google_workflows_workflow"];
    expect(covered.sort()).toEqual(cloudModule("gcp").index.types);
  });
});

test("the connection test signs with a key, and names what is wrong", async () => {
  const withKey = (serviceAccountKey: string) => ({
    config: { ...account.config, read: { method: "key" } },
    secrets: { read: { serviceAccountKey } },
  });
  const private_key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  });
  const key = JSON.stringify({ type: "service_account", client_email: "scan@example.com", private_key });
  await expect(testConnection(withKey(key))).resolves.toEqual({
    cloud: "gcp",
    account: PROJECT,
    principal: "scan@example.com",
  });
  await expect(testConnection(withKey(key.slice(0, 200)))).rejects.toThrow(
    /^That is not a service account key\. Paste the whole JSON file\.$/,
  );
  await expect(testConnection({ ...account, config: { ...account.config, project: "other" } })).rejects.toThrow(
    /other does not exist/,
  );
  await expect(testConnection({ ...account, secrets: { read: { token: "expired" } } })).rejects.toThrow(
    /rejected the credentials/,
  );
});
