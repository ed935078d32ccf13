/** Real Kubernetes API servers on loopback, over one etcd. They have no nodes, so no pod ever runs. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { jsonIfAny, request } from "../../../../lib/base/http";
import {
  answers,
  freePort,
  requireProgram,
  runOrThrow,
  sealedEnvironment,
  startService,
  tempFolder,
} from "../../../support";

/** Each user's token is `tokenOf(user)`. Only `admin` may do anything until a role says so. */
const USERS = ["admin", "reader", "narrow", "writer"];
export const tokenOf = (user: string) => `token-of-the-${user}`;

export type Cluster = Awaited<ReturnType<typeof startApiServer>>;

export async function startEtcd() {
  const [url, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const flags = {
    "data-dir": await tempFolder(),
    "listen-client-urls": url,
    "advertise-client-urls": url,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    "unsafe-no-fsync": true,
  };
  return { url, ...(await start("etcd", flags, () => answers(`${url}/health`))) };
}

function start(program: string, flags: object, isReady: () => Promise<boolean>) {
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  return startService(requireProgram(program as never), args, { env: sealedEnvironment(), isReady });
}

/** Servers of different names are different clusters. */
export async function startApiServer(etcd: string, name: string) {
  const tokens = USERS.map((user) => `${tokenOf(user)},${user},${user}${user === "admin" ? ",system:masters" : ""}\n`);
  const folder = await tempFolder({ "tokens.csv": tokens.join("") });
  const file = (name: string) => join(folder, name);
  const certify = (stem: string, subject: string, ...more: string[]) =>
    runOrThrow(
      requireProgram("openssl"),
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${stem}.key -out ${stem}.pem -subj ${subject}`
        .split(" ")
        .concat(more),
      { cwd: folder },
    );
  await certify("server", `/CN=${name}`, "-addext", "subjectAltName=IP:127.0.0.1");
  await certify("reader", "/CN=reader", "-CA", "server.pem", "-CAkey", "server.key");
  const [ca, certificate, key] = await Promise.all(
    ["server.pem", "reader.pem", "reader.key"].map((name) => readFile(file(name), "utf8")),
  );
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;

  /** As `admin`. `manager` is the name that the writer gives itself. */
  async function call(method: string, path: string, body?: object, manager = "kubectl-edit"): Promise<any> {
    const type = method !== "PATCH" ? "json" : Array.isArray(body) ? "json-patch+json" : "merge-patch+json";
    const headers = { authorization: `Bearer ${tokenOf("admin")}`, "content-type": `application/${type}` };
    const reply = await request(`${url}/${path}${body ? `?fieldManager=${manager}` : ""}`, {
      ...{ method, headers, body: body && JSON.stringify(body), tls: { ca }, attempts: 1 },
    });
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.body}`);
    return jsonIfAny(reply);
  }

  const flags = {
    "etcd-servers": etcd,
    "etcd-prefix": `/${name}`,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "secure-port": port,
    "tls-cert-file": file("server.pem"),
    "tls-private-key-file": file("server.key"),
    "client-ca-file": file("server.pem"),
    "token-auth-file": file("tokens.csv"),
    "authorization-mode": "RBAC",
    "service-account-issuer": url,
    "service-account-key-file": file("server.pem"),
    "service-account-signing-key-file": file("server.key"),
    "service-cluster-ip-range": "10.0.0.0/24",
    "enable-priority-and-fairness": false,
    "watch-cache": false,
  };
  const isReady = () => call("GET", "readyz").then(() => call("GET", "api/v1/namespaces/kube-system"));
  const { stop } = await start("kube-apiserver", flags, isReady);

  const kubeconfig = (user: object) =>
    stringify({
      "current-context": name,
      contexts: [{ name, context: { cluster: name, user: name } }],
      clusters: [{ name, cluster: { server: url, "certificate-authority-data": btoa(ca) } }],
      users: [{ name, user }],
    });
  return {
    url,
    ca,
    call,
    stop,
    id: (await call("GET", "api/v1/namespaces/kube-system")).metadata.uid as string,
    env: (user: string) => ({ KUBE_HOST: url, KUBE_CLUSTER_CA_CERT_DATA: ca, KUBE_TOKEN: tokenOf(user) }),
    readersKubeconfig: kubeconfig({ "client-certificate-data": btoa(certificate), "client-key-data": btoa(key) }),

    /** In one namespace, or else in all. */
    async grant(user: string, rule: { verbs: string[]; resources: string[] }, namespace?: string) {
      const [scope, kind] = namespace ? [`namespaces/${namespace}/`, "Role"] : ["", "ClusterRole"];
      const [path, metadata] = [`apis/rbac.authorization.k8s.io/v1/${scope}${kind.toLowerCase()}`, { name: user }];
      await call("POST", `${path}s`, { metadata, rules: [{ apiGroups: ["*"], ...rule }] });
      const subjects = [{ kind: "User", name: user }];
      await call("POST", `${path}bindings`, { metadata, subjects, roleRef: { kind, name: user } });
    },

    /** Runs Kubernetes' own controllers of deployments and autoscalers until they have done something. */
    async runControllers(isDone: () => Promise<boolean>) {
      const config = await tempFolder({ config: kubeconfig({ token: tokenOf("admin") }) });
      const controllers = "deployment-controller,horizontal-pod-autoscaler-controller";
      const flags = { kubeconfig: join(config, "config"), controllers, "secure-port": 0, "leader-elect": false };
      const sync = { "horizontal-pod-autoscaler-sync-period": "1s" };
      await (await start("kube-controller-manager", { ...flags, ...sync }, isDone)).stop();
    },
  };
}
