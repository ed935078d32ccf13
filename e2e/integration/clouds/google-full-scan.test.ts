/** Google's real provider and Cloud Asset Inventory, on the loopback server. */
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { cloudModule, indexNamesOf, openSession } from "../../../lib/clouds";
import { ASSET_TYPES } from "../../../lib/clouds/gcp/assets/types";
import { readerFor } from "../../../lib/readers/for-depth";
import { scanStack } from "../../../lib/scan/scan";
import { withUnmanaged } from "../../../lib/scan/unmanaged/local";
import { registeredAccounts } from "../../../lib/stack/connect";
import { openLocalStack } from "../../../lib/stack/local/open";
import { tempRepository, terraformIn } from "../../support";
import { rigProvider } from "../../support/providers";
import { stubEnvs } from "../../support/stubs";
import { auditEntry } from "../events/records";
import { readPlan, surgeon } from "../surgery/surgeon";
import { stateFolder } from "./harness";
import {
  OTHER_PROJECT,
  PARENT,
  PROJECT,
  PROJECT_NUMBER,
  asset,
  googleAccount,
  googleError,
  startGoogle,
} from "./servers/google";

let server, account;
beforeEach(async () => {
  server = await startGoogle();
  account = googleAccount(server.url);
  return server.stop;
});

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
  expect(server.requests.filter(({ method, path }) => method !== "GET" && !/:(list|getIamPolicy)$/.test(path))).toEqual(
    [],
  );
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
  const changed = (await terraform.plan()).resource_changes.map(({ address, change: { importing, before, after } }) => [
    importing ? `import ${address}` : address,
    Object.keys(after).filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name])),
  ]);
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
