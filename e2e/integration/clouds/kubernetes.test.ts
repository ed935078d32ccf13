/** One stack is applied to a real API server, changed by hand and by controllers, and repaired. Terraform is the oracle. */
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { readerFor } from "../../../lib/readers/for-depth";
import { selfSignedCertificate } from "../../../lib/sandbox/azure/certificate";
import { serveJson } from "../../../lib/sandbox/json-server";
import { scanStack } from "../../../lib/scan/scan";
import { SYSTEM } from "../../../lib/server/access/roles";
import { exportConfiguration } from "../../../lib/server/configuration/export";
import { importConfiguration } from "../../../lib/server/configuration/import";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db } from "../../../lib/server/runtime";
import { SCAN_JOB } from "../../../lib/server/scans/enqueue";
import { openLocalStack } from "../../../lib/stack/local/open";
import type { CodeOperation } from "../../../lib/surgery/plan/schema";
import { onLoopback, type Repository, sealedEnvironment, tempRepository, terraformIn } from "../../support";
import { pending } from "../../support/pending";
import { stubEnvs } from "../../support/stubs";
import { problems } from "../providers/observe";
import { repairInProcess } from "../providers/revert";
import { everythingStored, jobNamed, openInstallation } from "../server/installation";
import { type Cluster, startApiServer, startEtcd, tokenOf } from "./servers/kubernetes";

const [PLANTED, ROTATED, IN_VARIABLE] = ["planted-Pa55word", "rotated-Pa55word", "variable-Pa55word"];

const deployment = (name: string) => `resource "kubernetes_deployment_v1" "${name}" {
  wait_for_rollout = false
  metadata {
    name      = "${name}"
    namespace = kubernetes_namespace_v1.shop.metadata[0].name
  }
  spec {
    replicas = 2 # ${name}
    selector {
      match_labels = { app = "${name}" }
    }
    template {
      metadata {
        labels = { app = "${name}" }
      }
      spec {
        container {
          name  = "app"
          image = "${name}:1"
        }
      }
    }
  }
}`;
const configMap = (name: string) => `resource "kubernetes_config_map_v1" "${name}" {
  metadata {
    name      = "${name}"
    namespace = kubernetes_namespace_v1.shop.metadata[0].name
  }
  data = {
    mode = "${name}-mode"
  }
}`;
const manifest = (name: string) => `resource "kubernetes_manifest" "${name}" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "${name}", namespace = kubernetes_namespace_v1.shop.metadata[0].name, labels = var.labels }
    spec = {
      replicas = 2 # ${name}
      selector = { matchLabels = { app = "${name}" } }
      template = {
        metadata = { labels = { app = "${name}" } }
        spec = {
          containers = [
            { name = "proxy", image = "proxy:1", env = [{ name = "WORD", value = "${IN_VARIABLE}" }] },
            { name = "app", image = "${name}:1" },
          ]
        }
      }
    }
  }
}`;
const release = (name: string) => `resource "helm_release" "${name}" {
  name          = "${name}"
  namespace     = kubernetes_namespace_v1.shop.metadata[0].name
  chart         = "./chart"
  version       = "1.0.0" # ${name}
  set           = [{ name = "size", value = 1 }]
  set_sensitive = [{ name = "db.password", value = var.password }]
}`;

const CODE = `provider "kubernetes" {}
provider "helm" {}

variable "labels" {
  type    = map(string)
  default = { team = "shop" }
}
variable "password" {
  sensitive = true
  default   = "${PLANTED}"
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}
resource "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = kubernetes_namespace_v1.shop.metadata[0].name
  }
  data = { word = var.password }
}
resource "kubernetes_manifest" "clerk" {
  manifest   = yamldecode(file("clerk.yaml"))
  depends_on = [kubernetes_namespace_v1.shop]
}
resource "kubernetes_manifest" "login" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "plain", namespace = kubernetes_namespace_v1.shop.metadata[0].name }
    data       = { word = "b2xk" }
  }
}
${[
  ...["web", "api", "scaled"].map(deployment),
  ...["settings", "flags", "gone"].map(configMap),
  ...["worker", "mailer"].map(manifest),
  ...["cache", "queue", "removed"].map(release),
].join("\n")}
`;
const FILES = {
  "main.tf": CODE,
  "clerk.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: { name: clerk, namespace: shop }
spec:
  replicas: 2 # By day
  selector: { matchLabels: { app: clerk } }
  template:
    metadata: { labels: { app: clerk } }
    spec:
      containers:
        - { name: proxy, image: "proxy:1", env: [{ name: WORD, value: ${IN_VARIABLE} }] }
        - name: app
          image: clerk:1
`,
  "chart/Chart.yaml": "apiVersion: v2\nname: tiny\nversion: 1.0.0\n",
  "chart/templates/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n",
  ".gitignore": ".terraform*\n*.tfstate*\n",
};

const [WEB, API, SCALED] = ["web", "api", "scaled"].map((name) => `kubernetes_deployment_v1.${name}`);
const [SETTINGS, FLAGS, GONE] = ["settings", "flags", "gone"].map((name) => `kubernetes_config_map_v1.${name}`);
const [WORKER, MAILER, CLERK] = ["worker", "mailer", "clerk"].map((name) => `kubernetes_manifest.${name}`);
const IMAGE = "spec.template.spec.container.image";
const SECOND_IMAGE = "manifest.spec.template.spec.containers.image";
const DRIFT = {
  [WEB]: ["spec.replicas", IMAGE],
  [API]: ["spec.replicas", IMAGE],
  [SETTINGS]: ["data.extra", "data.mode"],
  [FLAGS]: ["data.extra", "data.mode"],
  [GONE]: ["missing"],
  [WORKER]: ["manifest.spec.replicas", SECOND_IMAGE],
  [MAILER]: ["manifest.spec.replicas", SECOND_IMAGE],
  [CLERK]: ["manifest.spec.replicas", SECOND_IMAGE],
  "kubernetes_secret_v1.login": ["data.word"],
  "kubernetes_manifest.login": ["manifest.data.word"],
  "helm_release.cache": ["metadata.values", "version"],
  "helm_release.removed": ["missing"],
};
const DEPLOYMENTS = "apis/apps/v1/namespaces/shop/deployments";
const SHOP = "api/v1/namespaces/shop";

let etcd: Awaited<ReturnType<typeof startEtcd>>, cluster: Cluster, other: Cluster, repository: Repository;
let clean: Scan, drifted: Scan, oracle: string[];

type Scan = Awaited<ReturnType<typeof scan>>;

function useEnvironment(env: Record<string, string>) {
  for (const name of Object.keys(process.env)) if (/^KUBE|_PROXY$/i.test(name)) vi.stubEnv(name, undefined);
  stubEnvs({ ...sealedEnvironment(), ...env });
}

async function scan(env: Record<string, string>, depth: "full" | "deep" = "full", readSecrets = true) {
  useEnvironment(env);
  const stack = await openLocalStack(repository.path, { readSecrets });
  try {
    const { report } = await scanStack(stack, await readerFor(stack, depth));
    return { report, of: (address: string) => report.resources.find((one) => one.address === address)! };
  } finally {
    stack.close();
    vi.unstubAllEnvs();
  }
}

const terraform = () => terraformIn(repository.path, { env: cluster.env("admin") });

const planned = async () => (await pending(terraform())).map((line) => line.split(" ")[1]).sort();

async function changeByHand() {
  const { call } = cluster;
  for (const [name, index] of Object.entries({ web: 0, api: 0, worker: 1, mailer: 1, clerk: 1 })) {
    const path = `/spec/template/spec/containers/${index}/image`;
    await call("PATCH", `${DEPLOYMENTS}/${name}/scale`, { spec: { replicas: 5 } }, "kubectl");
    await call("PATCH", `${DEPLOYMENTS}/${name}`, [{ op: "replace", path, value: `${name}:2` }], "kubectl-set");
  }
  for (const name of ["settings", "flags"])
    await call("PATCH", `${SHOP}/configmaps/${name}`, { data: { mode: "debug", extra: "yes" } });
  for (const name of ["login", "plain"])
    await call("PATCH", `${SHOP}/secrets/${name}`, { data: { word: btoa(ROTATED) } });
  await call("DELETE", `${SHOP}/configmaps/gone`);

  // What `helm uninstall` and `helm upgrade` leave of a release.
  const record = (name: string, revision: number) => `sh.helm.release.v1.${name}.v${revision}`;
  await call("DELETE", `${SHOP}/secrets/${record("removed", 1)}`);
  const { type, data, metadata } = await call("GET", `${SHOP}/secrets/${record("cache", 1)}`);
  const upgraded = JSON.parse(gunzipSync(Buffer.from(atob(data.release), "base64")).toString());
  Object.assign(upgraded, { version: 2, config: { ...upgraded.config, size: 9 } }).chart.metadata.version = "1.1.0";
  await call("POST", `${SHOP}/secrets`, {
    type,
    metadata: { name: record("cache", 2), labels: { ...metadata.labels, version: "2" } },
    data: { release: btoa(gzipSync(JSON.stringify(upgraded)).toString("base64")) },
  });
}

async function changeByControllers() {
  const { call } = cluster;
  const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "scaled" };
  await call("POST", "apis/autoscaling/v1/namespaces/shop/horizontalpodautoscalers", {
    metadata: { name: "scaled" },
    spec: { scaleTargetRef, minReplicas: 4, maxReplicas: 8 },
  });
  await cluster.runControllers(async () => (await call("GET", `${DEPLOYMENTS}/scaled`)).spec.replicas === 4);
  const mesh = { name: "mesh", image: "mesh:1", imagePullPolicy: "Always", resources: { limits: { cpu: "1" } } };
  const injection = [
    { op: "add", path: "/spec/template/spec/containers/0", value: mesh },
    { op: "add", path: "/spec/template/metadata/annotations", value: { "mesh.example.com/injected": "true" } },
  ];
  await call("PATCH", `${DEPLOYMENTS}/scaled`, injection, "mesh-operator");
  await injectByWebhook("web", injection);
}

async function injectByWebhook(name: string, patch: object[]) {
  const HOOKS = "apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
  const tls = await selfSignedCertificate();
  const hook = await serveJson(({ body: { apiVersion, kind, request } }: any) => {
    const response = { uid: request.uid, allowed: true, patchType: "JSONPatch", patch: btoa(JSON.stringify(patch)) };
    return { body: { apiVersion, kind, response } };
  }, tls);
  const webhook = {
    ...{ name: "mesh.example.com", admissionReviewVersions: ["v1"], sideEffects: "None", failurePolicy: "Ignore" },
    clientConfig: { url: hook.url, caBundle: btoa(tls.cert) },
    rules: [{ operations: ["UPDATE"], apiGroups: ["apps"], apiVersions: ["v1"], resources: ["deployments"] }],
  };
  try {
    await cluster.call("POST", HOOKS, { metadata: { name: "mesh" }, webhooks: [webhook] });
    // The API server takes a moment to notice a new webhook.
    await vi.waitUntil(
      async () => (await cluster.call("PATCH", `${DEPLOYMENTS}/${name}`, {})).spec.template.metadata.annotations,
      { timeout: 120_000, interval: 200 },
    );
    await cluster.call("DELETE", `${HOOKS}/mesh`);
  } finally {
    await hook.stop();
  }
}

beforeAll(async () => {
  etcd = await startEtcd();
  cluster = await startApiServer(etcd.url, "prod");
  repository = await tempRepository(FILES);
  await terraform().init();
  await terraform().apply();
  await cluster.grant("reader", { verbs: ["get", "list"], resources: ["*"] });
  await cluster.grant("narrow", { verbs: ["get"], resources: ["configmaps"] }, "shop");
  await cluster.grant("writer", { verbs: ["*"], resources: ["*"] }, "shop");
  clean = await scan(cluster.env("reader"), "full", false);
  await changeByHand();
  await changeByControllers();
  [drifted, oracle] = [await scan(cluster.env("reader")), await planned()];
  // Even an idle API server takes CPU time, so this one runs only while it is needed.
  other = await startApiServer(etcd.url, "staging");
}, 400_000);
afterAll(() => Promise.all([cluster?.stop(), other?.stop(), etcd?.stop()]));

test("a fresh apply is in sync, for a role that can only read, and secrets are left unread", () => {
  const skipped = [expect.stringContaining("would fetch a secret")];
  expect(problems(clean)).toEqual({ "kubernetes_secret_v1.login": skipped, "kubernetes_manifest.login": skipped });
  expect(clean.report.diagnostics).toEqual([]);
  expect(clean.report.resources.flatMap(({ notes }) => notes ?? [])).toEqual([]);
  expect([WEB, WORKER, "helm_release.cache"].map((address) => clean.of(address).crn)).toEqual([
    `crn:kubernetes:${cluster.id}::kubernetes_deployment_v1:shop/web`,
    `crn:kubernetes:${cluster.id}::kubernetes_manifest:deployment.apps/shop/worker`,
    `crn:kubernetes:${cluster.id}::helm_release:shop/cache`,
  ]);
});

test("a scan names what Terraform would change, less what controllers wrote", () => {
  expect(problems(drifted)).toEqual(DRIFT);
  expect(oracle).toEqual([...Object.keys(DRIFT), SCALED].sort());
  expect(drifted.of(SCALED).notes).toEqual([
    expect.stringContaining("kube-controller-manager wrote to spec.replicas"),
    expect.stringContaining("mesh-operator wrote to spec.template.metadata.annotations"),
    expect.stringContaining("mesh-operator wrote to spec.template.spec.container"),
  ]);
  expect(drifted.of(WEB).notes).toContainEqual(
    expect.stringContaining("An admission webhook wrote to spec.template.spec.container"),
  );
});

test("each change has its line, and no secret is shown", () => {
  const lineOf = (address: string, field: string) =>
    CODE.split("\n")[drifted.of(address).changes.find((it) => it.field === field)!.origin!.line - 1]!.trim();
  expect(lineOf(WEB, "spec.replicas")).toBe("replicas = 2 # web");
  expect(lineOf(WEB, IMAGE)).toBe('image = "web:1"');
  expect(lineOf(SETTINGS, "data.mode")).toBe('mode = "settings-mode"');
  expect(lineOf(WORKER, "manifest.spec.replicas")).toBe("replicas = 2 # worker");
  expect(lineOf(WORKER, SECOND_IMAGE)).toContain('image = "worker:1"');
  expect(lineOf("helm_release.cache", "version")).toContain('"1.0.0" # cache');
  for (const secret of [PLANTED, ROTATED, btoa(ROTATED), IN_VARIABLE])
    expect(JSON.stringify(drifted.report)).not.toContain(secret);
});

test("wrong credentials leave everything unchecked, and a denial what it covers", async () => {
  const wrong = await scan(cluster.env("stranger"));
  for (const { reason } of wrong.report.resources) expect(reason).toContain("rejected the credentials");
  const narrow = problems(await scan(cluster.env("narrow")));
  expect(narrow).toMatchObject({
    [SETTINGS]: DRIFT[SETTINGS],
    [GONE]: ["missing"],
    [WEB]: [expect.stringMatching(/^unchecked: Access was denied.*cannot get resource "deployments"/)],
    "helm_release.removed": [expect.stringMatching(/^unchecked: Access denied.*cannot list resource "secrets"/)],
  });
});

test("another cluster gives no finding, even with objects of the same names", async () => {
  const reasons = async () =>
    new Set(
      (await scan(other.env("admin"))).report.resources.map(
        ({ status, reason }) => `${status}: ${reason?.split(": ")[1].split(".")[0]}`,
      ),
    );
  expect(await reasons()).toEqual(new Set(["unchecked: it has none of the state's objects"]));
  await other.call("POST", "api/v1/namespaces", { metadata: { name: "shop" } });
  await other.call("POST", `${SHOP}/configmaps`, { metadata: { name: "settings" }, data: { mode: "staging" } });
  expect(await reasons()).toEqual(new Set(["unchecked: its objects of the same names are not the state's"]));
});

describe("on a server", () => {
  let stackId: string;
  async function scanOnServer() {
    await use.queueScan(SYSTEM, { stackId });
    await jobNamed(SCAN_JOB).run(stackId, new AbortController().signal);
    const { items } = await use.findings(SYSTEM, { stack: stackId, limit: 100 });
    expect((await use.stack(SYSTEM, { id: stackId })).lastError).toBeFalsy();
    return items.map(({ address, field }) => `${address} ${field || "missing"}`).sort();
  }

  beforeAll(async () => {
    useEnvironment({});
    await openInstallation();
    const secrets = { STAGING: tokenOf("admin"), PROD: cluster.readersKubeconfig };
    const file = {
      version: 1,
      accounts: [
        {
          name: "staging",
          endpoint: other.url,
          ca: other.ca,
          read: { method: "token" },
          secrets: { read: { token: { env: "STAGING" } } },
        },
        { name: "prod", read: { method: "kubeconfig" }, secrets: { read: { kubeconfig: { env: "PROD" } } } },
      ].map((account) => ({ ...account, cloud: "kubernetes" })),
      backends: [{ name: "states", type: "local", folder: repository.path }],
      repositories: [{ name: "code", path: repository.path }],
      stacks: [
        {
          name: "shop",
          backend: "states",
          state: "terraform.tfstate",
          repository: "code",
          root: ".",
          readSecrets: true,
        },
      ],
    };
    await importConfiguration(SYSTEM, {
      name: "suture.yml",
      text: JSON.stringify(file),
      readSecret: ({ env }: any) => secrets[env],
    });
    stackId = (await db().stack.findFirstOrThrow({ where: { name: "shop" } })).id;
  });
  afterAll(async () => {
    await closeRuntime();
    await other.stop();
    vi.unstubAllEnvs();
  });

  test("a stack finds its own among the imported clusters, and full and deep scans agree", async () => {
    const expected = Object.entries(DRIFT).flatMap(([address, fields]) => fields.map((field) => `${address} ${field}`));
    expect(await scanOnServer()).toEqual(expected.sort());
    await use.updateStack(SYSTEM, { id: stackId, settings: { depth: "deep" } });
    expect(await scanOnServer()).toEqual(expected);
    expect(await use.stack(SYSTEM, { id: stackId })).toMatchObject({ reached: { depth: "deep" } });
    const stored = (await everythingStored()) + (await exportConfiguration());
    for (const secret of [ROTATED, btoa(ROTATED), tokenOf("admin"), "client-key-data"])
      expect(stored).not.toContain(secret);
  });

  test("a role for reverts may be kept to a namespace, but not be of another cluster", async () => {
    const { id } = await db().account.findFirstOrThrow({ where: { name: "prod" } });
    const withWriter = ({ url, ca }: Cluster, user: string) => {
      const clusters = [{ name: "it", cluster: { server: url, "certificate-authority-data": btoa(ca) } }];
      const contexts = [{ name: "it", context: { cluster: "it", user } }];
      const kubeconfig = JSON.stringify({
        clusters,
        contexts,
        users: [{ name: user, user: { token: tokenOf(user) } }],
      });
      const config = { cloud: "kubernetes", read: { method: "kubeconfig" }, write: { method: "kubeconfig" } } as const;
      return use.testAccount(SYSTEM, { id, config, secrets: { write: { kubeconfig } } });
    };
    expect(await withWriter(cluster, "writer")).toMatchObject({
      read: { account: cluster.id, principal: "reader" },
      write: { account: cluster.id },
    });
    await expect(withWriter(other, "admin")).rejects.toThrow("Use one account for both");
    await expect(withWriter(cluster, "stranger")).rejects.toThrow(/for reverts failed.*rejected the credentials/);
  });

  test("a GKE cluster signs in through its project's account, for as long as there is one", async () => {
    const google = await serveJson(() => ({
      body: { endpoint: new URL(cluster.url).host, masterAuth: { clusterCaCertificate: btoa(cluster.ca) } },
    }));
    onTestFinished(google.stop);
    const project = (id: string) => ({
      name: "project",
      config: { cloud: "gcp", project: id, endpoint: google.url, read: { method: "token" } } as const,
      secrets: { read: { token: tokenOf("reader") } },
    });
    const managed = { service: "gke", account: "shop", location: "europe-west1", name: "prod" } as const;
    const config = { cloud: "kubernetes", managed, read: { method: "cloud" } } as const;
    const { id } = await use.saveAccount(SYSTEM, { ...project("shop"), verify: false });
    expect((await use.saveAccount(SYSTEM, { name: "gke", config })).cloudId).toBe(cluster.id);

    await use.saveAccount(SYSTEM, { id, ...project("shop") });
    const warning = "The cluster gke signs in through it";
    await expect(use.saveAccount(SYSTEM, { id, ...project("other") })).rejects.toThrow(warning);
    expect(JSON.stringify(await use.removalEffects(SYSTEM, { kind: "account", id }))).toContain(warning);
    await use.removeAccount(SYSTEM, { id });
    await expect(use.testAccount(SYSTEM, { config })).rejects.toThrow("not among the connections");
    await use.saveAccount(SYSTEM, project("shop"));
    expect((await use.testAccount(SYSTEM, { config })).read.account).toBe(cluster.id);
  });

  test("a cluster's own authority and a client certificate hold through a proxy", async () => {
    let tunnels = 0;
    const proxy = createServer().on("connect", (_, socket) => {
      tunnels++;
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(Number(new URL(cluster.url).port), "127.0.0.1"), socket, () => {});
    });
    const { url, stop } = await onLoopback(proxy);
    onTestFinished(stop);
    const setting = `proxy-url: ${url}`;
    const kubeconfig = cluster.readersKubeconfig.replace(/( +)server:/, `$1${setting}\n$&`);
    const config = { cloud: "kubernetes", read: { method: "kubeconfig" } } as const;
    const { read } = await use.testAccount(SYSTEM, { config, secrets: { read: { kubeconfig } } });
    expect([read.account, tunnels]).toEqual([cluster.id, 1]);
  });
});

describe("repairs", () => {
  const repair = (kind: "revert" | "accept", user: string, addresses: string[]) =>
    repairInProcess(kind, repository.path, { ...sealedEnvironment(), ...cluster.env(user) }, addresses);
  let outcomes: unknown[], shown: string, code: string, preview: string, left: string[];

  beforeAll(async () => {
    const reverted = await repair("revert", "admin", [WEB, SETTINGS, WORKER]);
    const accepted = await repair("accept", "reader", [API, FLAGS, MAILER, CLERK]);
    shown = JSON.stringify([reverted.plan, reverted.entries]);
    preview = accepted.plan.excerpts.map(({ after }) => after).join("\n");
    outcomes = [reverted.outcome, accepted.outcome];
    await repository.git("merge", (accepted.plan.operation as CodeOperation).branch);
    code = readFileSync(join(repository.path, "main.tf"), "utf8");
    const targets = [SETTINGS, WORKER, API, FLAGS, MAILER, CLERK].map((address) => `-target=${address}`);
    const { resource_changes }: any = await terraform().plan(...targets);
    // An accepted manifest is still written to the state, so it is the object that must stay as it is.
    left = resource_changes
      .filter(({ change: { before, after } }) => !isDeepStrictEqual(before.object ?? before, after.object ?? after))
      .map(({ address }) => address);
  }, 400_000);

  test("Revert restores the declared values, and keeps what a controller injected", async () => {
    expect(outcomes[0]).toMatchObject({ status: "succeeded" });
    expect(shown).not.toContain(IN_VARIABLE);
    expect(shown).toContain("added to spec.template.spec.container is kept, but the provider may write it again");
    const shape = async (name: string) => {
      const { replicas, template } = (await cluster.call("GET", `${DEPLOYMENTS}/${name}`)).spec;
      return [replicas, ...template.spec.containers.map(({ image }) => image), template.metadata.annotations];
    };
    expect(await shape("web")).toEqual([2, "mesh:1", "web:1", { "mesh.example.com/injected": "true" }]);
    expect(await shape("worker")).toEqual([2, "proxy:1", "worker:1", undefined]);
    expect(left.filter((address) => [SETTINGS, WORKER].includes(address))).toEqual([]);
  });

  test("Accept edits just those values", () => {
    expect(outcomes[1]).toMatchObject({ status: "succeeded" });
    const added = code.split("\n").filter((line) => !CODE.split("\n").includes(line));
    expect(added.map((line) => line.trim().replace(/ +/g, " "))).toEqual([
      "replicas = 5 # api",
      'image = "api:2"',
      'mode = "debug"',
      'extra = "yes"',
      "replicas = 5 # mailer",
      '{ name = "app", image = "mailer:2" },',
    ]);
    expect(readFileSync(join(repository.path, "clerk.yaml"), "utf8")).toBe(
      FILES["clerk.yaml"].replace("replicas: 2", "replicas: 5").replace("clerk:1", "clerk:2"),
    );
    expect(preview).toMatch(/\(hidden\)\s+\(hidden\)\s+image: clerk:2/);
    expect(left.filter((address) => [API, FLAGS, MAILER, CLERK].includes(address))).toEqual([]);
  });

  test("what a revert cannot do is refused before it begins", async () => {
    await cluster.call("PATCH", `${DEPLOYMENTS}/worker`, {
      spec: { template: { metadata: { labels: { by: "hand" } } } },
    });
    await expect(repair("revert", "admin", [WORKER])).rejects.toThrow("Remove it with kubectl");
    await expect(repair("revert", "admin", ["helm_release.cache"])).rejects.toThrow("saved plan");
  });
});
