/** Quick scans and reverts of Google's kinds. */
import { generateKeyPairSync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { testConnection } from "../../../lib/clouds";
import { tempFolder, terraformIn } from "../../support";
import { pending } from "../../support/pending";
import { compare, findings, revertAll, stateFolder, unmanaged } from "./harness";
import { GOOGLE_EXAMPLES, PARENT, PROJECT, googleAccount, googleError, startGoogle } from "./servers/google";

let server, account;
beforeEach(async () => {
  server = await startGoogle();
  account = googleAccount(server.url);
  return server.stop;
});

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
