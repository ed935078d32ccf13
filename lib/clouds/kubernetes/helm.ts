/**
 * Reads a release from the record that Helm keeps in the cluster. Helm's provider downloads the chart, reads files and
 * may run a program to plan one, and takes a denial for a deleted release.
 */
import { gunzipSync } from "node:zlib";
import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import { at, type Attributes, blocks, text } from "../../drift/attributes";
import type { Watched } from "../../drift/field";
import { canonical } from "../../drift/rules";
import { sha256 } from "../../secrets/encryption";
import { objectIn } from "../event-records";
import type { KindOf } from "../kind";
import { SAVED_PLAN } from "../provider-limits";
import { path } from "../rest";
import { CloudError } from "../transport";
import { type Cluster, isDenial } from "./api";

export const HELM_RELEASE = "helm_release";

const MAX_RECORD_BYTES = 64 * 1024 * 1024;
/** What the provider stores in place of a `set_sensitive` value. */
const CLOAKED = "(sensitive value)";
const UPGRADES = `Only an upgrade of the whole release changes it. ${SAVED_PLAN}`;

const namespaceOf = (attributes: Attributes): string => text(attributes.namespace) || "default";

/** Undefined when there is no such release. */
export async function readRelease(cluster: Cluster, state: Attributes): Promise<Attributes | undefined> {
  const release = await latestRecord(cluster, state);
  if (!release) return undefined;
  const installed = Math.floor(Date.parse(text(at(release, "info.first_deployed"))) / 1000);
  return {
    name: state.name,
    namespace: namespaceOf(state),
    version: at(release, "chart.metadata.version"),
    status: at(release, "info.status"),
    set_wo_revision: state.set_wo_revision,
    metadata: { first_deployed: installed, values: JSON.stringify(cloaked(release.config ?? {}, valuesIn(state))) },
  };
}

/** Helm keeps each revision in a secret, or with another driver in a config map. */
async function latestRecord(cluster: Cluster, state: Attributes): Promise<JsonObject | undefined> {
  const selector = encodeURIComponent(`owner=helm,name=${text(state.name)}`);
  let denial: unknown;
  for (const store of ["secrets", "configmaps"]) {
    const folder = path`api/v1/namespaces/${namespaceOf(state)}/${store}`;
    const list = await cluster.find(`${folder}?labelSelector=${selector}`, "metadata of each").catch((error) => {
      if (!isDenial(error)) throw error;
      denial ??= error;
    });
    const revision = (item: Json): number => Number(at(item, "metadata.labels.version"));
    const [latest] = blocks(list?.items).sort((left, right) => revision(right) - revision(left));
    if (!latest) continue;
    const stored = text(at(await cluster.find(`${folder}/${path`${at(latest, "metadata.name")}`}`), "data.release"));
    return decoded(store === "secrets" ? Buffer.from(stored, "base64").toString() : stored);
  }
  if (denial) throw denial;
  return undefined;
}

function decoded(record: string): JsonObject {
  try {
    const json = gunzipSync(Buffer.from(record, "base64"), { maxOutputLength: MAX_RECORD_BYTES });
    return JSON.parse(json.toString()) as JsonObject;
  } catch {
    // The parser's message would quote the values.
    throw new CloudError('Helm\'s record of the release cannot be read. See what "helm history" says.', "error");
  }
}

function valuesIn(attributes: Attributes): JsonObject {
  return objectIn(text(at(attributes, "metadata.values"))) ?? {};
}

function cloaked(live: Json | undefined, stored: Json | undefined): Json | undefined {
  if (stored === CLOAKED) return CLOAKED;
  if (!isObject(live) || !isObject(stored)) return live;
  const keys = Object.keys({ ...live, ...stored });
  return Object.fromEntries(keys.map((key) => [key, cloaked(childOf(live, key), childOf(stored, key))])) as JsonObject;
}

/** A range such as `~1.2` leaves the choice to Helm. */
function exactVersion(value: Json | undefined): Json | undefined {
  return /^v?(\d+\.\d+\.\d+([-+]\S+)?)$/.exec(text(value))?.[1];
}

export const helmRelease: KindOf<Cluster> = {
  cloud: "kubernetes",
  type: HELM_RELEASE,
  global: true,
  identify: (attributes) => (attributes.name ? `${namespaceOf(attributes)}/${text(attributes.name)}` : undefined),
  fields: [
    {
      name: "version",
      take: exactVersion,
      fixed: UPGRADES,
    },
    { name: "status", default: "deployed", fixed: UPGRADES },
  ],
  get: (cluster, _id, state) => readRelease(cluster, state),
  permissions: { read: ["list and get on secrets in its namespace"] },
  notCompared: "the objects that its chart made",
};

/** `helm upgrade --set` changes these, and `terraform plan` does not notice. */
export const RELEASE_VALUES: Watched = {
  name: "metadata.values",
  isSensitive: true,
  instead: 'copy what "helm get values" prints into the code',
  inputs: ["values", "set", "set_list", "set_sensitive", "set_wo_revision", "chart", "version"],
  // With write-only values, the state keeps none at all.
  valueIn: (attributes) =>
    at(attributes, "metadata.values") && !Number(attributes.set_wo_revision)
      ? sha256(canonical(valuesIn(attributes)))
      : "",
  statedValue: () => undefined,
  valueOfFile: () => undefined,
  isIgnored: (declared) => ["values", "set", "metadata"].some((name) => declared.ignores([name])),
};
