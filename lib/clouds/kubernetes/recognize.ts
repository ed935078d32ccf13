/**
 * A state does not name its cluster, and two clusters often hold objects of the same names. But a cluster gives each
 * object an id that no other has, and the state keeps it.
 */
import { isDeepStrictEqual } from "node:util";
import { at, text } from "../../drift/attributes";
import { knownText } from "../../drift/declared";
import type { ProviderUsage, Recognition } from "../driver";
import { CloudError } from "../transport";
import type { Cluster } from "./api";
import { blockConnection, type BlockConnection } from "./block";
import { type ClusterAddress, placeOf } from "./connection";
import { HELM_RELEASE, readRelease } from "./helm";
import { objectNameOf, type Objects, uidOf } from "./objects";

/** `other` is one of the same name. */
type Sighting = "same" | "other" | "absent" | "unread";

const MAX_LOOKS = 48;
const AT_ONCE = 6;
/** A tunnel or a pod reaches any cluster by these. */
const RELATIVE = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\]|kubernetes(\.default[\w.]*|\.docker\.internal)?)(:|$)/;

export async function recognize(cluster: Cluster, objects: Objects, usages: ProviderUsage[]): Promise<Recognition> {
  const [own, ...others] = usages as [ProviderUsage, ...ProviderUsage[]];
  const block = blockConnection(own.block);
  if (/^(sql|memory)$/i.test(knownText(own.block, "helm_driver") ?? ""))
    return { verdict: "other", why: "its releases are kept outside the cluster (helm_driver)" };

  const instances = [own, ...others.filter((other) => isTwin(own, other))].flatMap((usage) => usage.instances);
  const looks = instances
    // A namespace is the least likely to have been made again.
    .toSorted((left, right) => Number(right.type.includes("namespace")) - Number(left.type.includes("namespace")))
    .flatMap((instance) => lookFor(instance, cluster, objects) ?? [])
    .slice(0, MAX_LOOKS);
  const seen = new Set<Sighting>();
  for (let start = 0; start < looks.length && !seen.has("same"); start += AT_ONCE) {
    const batch = looks.slice(start, start + AT_ONCE).map((look) => look().catch(unlessOutage));
    for (const sighting of await Promise.all(batch)) seen.add(sighting);
  }

  if (seen.has("same") || isNamedBy(block, cluster.connection)) return { verdict: "same" };
  if (seen.has("other")) return { verdict: "other", why: "its objects of the same names are not the state's" };
  if (seen.has("absent")) return { verdict: "other", why: "it has none of the state's objects" };
  return block.host && placeOf(block.host) !== placeOf(cluster.connection.server)
    ? { verdict: "doubtful", why: `the provider's block names ${placeOf(block.host)}` }
    : { verdict: "unknown" };
}

/** `helm.eu` beside `kubernetes.eu`, with blocks that connect alike. */
function isTwin(own: ProviderUsage, other: ProviderUsage): boolean {
  const placed = ({ key, block }: ProviderUsage) => {
    const { host, files, config_context: context, config_context_cluster: name } = blockConnection(block);
    return [key.replace(/\b(helm|kubernetes)\b/g, ""), host, files, context, name];
  };
  return isDeepStrictEqual(placed(own), placed(other));
}

function lookFor(
  { type, attributes }: ProviderUsage["instances"][number],
  cluster: Cluster,
  objects: Objects,
): (() => Promise<Sighting>) | undefined {
  const compare = (mark: string, found: string | undefined): Sighting =>
    found === undefined ? "absent" : found === mark ? "same" : "other";
  if (type === HELM_RELEASE) {
    const second = text(at(attributes, "metadata.first_deployed"));
    if (!second) return undefined;
    return async () => {
      const release = await readRelease(cluster, attributes);
      return compare(second, release && text(at(release, "metadata.first_deployed")));
    };
  }
  const [uid, name] = [uidOf(attributes), objectNameOf(type, attributes)];
  if (!uid || !name || name.kind === "secret") return undefined;
  return async () => compare(uid, (await objects.metadata(name))?.uid as string | undefined);
}

/** One object may be denied, but a cluster that is down must not be taken for another. */
function unlessOutage(error: unknown): Sighting {
  const isOfOneObject = error instanceof CloudError && ["denied", "error"].includes(error.failure);
  if (isOfOneObject && !error.reply.transient) return "unread";
  throw error;
}

function isNamedBy({ host, cluster_ca_certificate: ca }: BlockConnection, address: ClusterAddress): boolean {
  if (!host || placeOf(host) !== placeOf(address.server)) return false;
  const bare = (pem: string): string => pem.replace(/\s/g, "");
  return ca && address.ca ? bare(ca) === bare(address.ca) : !RELATIVE.test(placeOf(host));
}
