import { UserError } from "../../base/user-error";
import { at, text } from "../../drift/attributes";
import type { Access, Account } from "../account";
import type { Driver } from "../driver";
import type { Transport } from "../transport";
import { Cluster, isDenial } from "./api";
import { placeOf, principalOf, providerVariables } from "./connection";
import { inspect } from "./controllers";
import { HELM_RELEASE, readRelease } from "./helm";
import { isNotServed, Objects } from "./objects";
import { recognize } from "./recognize";
import { signIn } from "./sign-in";

export function connectKubernetes(account: Account, access: Access, transport: Transport): Driver {
  // Set by `identity`, which a session asks first.
  let cluster: Cluster;
  let objects: Objects;
  const open = async (wanted: Access): Promise<Cluster> => new Cluster(await signIn(account, wanted), transport);

  /** One of the two roles may be kept to a namespace, and both must give the cluster one name. */
  async function nameOfCluster(): Promise<string> {
    const own = await idOf(cluster);
    if (access === "read" || account.local) return own;
    const reader = await open("read");
    return placeOf(reader.connection.server) === placeOf(cluster.connection.server) ? idOf(reader) : own;
  }

  return {
    regions: [],
    api: () => cluster,
    async identity() {
      cluster = await open(access);
      objects = new Objects(cluster);
      const { principal, credentials } = cluster.connection;
      const name = await nameOfCluster();
      return { cloud: "kubernetes", account: name, principal: principal ?? principalOf(await credentials()) };
    },
    providerCredentials: () => providerVariables(cluster.connection),
    recognize: (usages) => recognize(cluster, objects, usages),
    async inspect(type, attributes) {
      if (type === HELM_RELEASE) return { exists: (await readRelease(cluster, attributes)) !== undefined };
      return inspect(objects, type, attributes).catch((error: unknown) =>
        isNotServed(error) ? undefined : Promise.reject(error),
      );
    },
    send: () => Promise.reject(new UserError("Only its provider changes a cluster.")),
  };
}

/** Kubernetes has no id for a cluster, but `kube-system` lasts as long as one. Who may not read that has its address. */
async function idOf(cluster: Cluster): Promise<string> {
  const namespace = await cluster.find("api/v1/namespaces/kube-system", "metadata").catch((error: unknown) => {
    if (!isDenial(error)) throw error;
  });
  return text(at(namespace ?? undefined, "metadata.uid")) || placeOf(cluster.connection.server);
}
