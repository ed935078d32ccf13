/** Finds the object behind a resource, for what only its metadata says: which one it is, and who wrote each field. */
import type { Json, JsonObject } from "../../base/json";
import { getOrAdd } from "../../base/maps";
import { at, type Attributes, blocks, text } from "../../drift/attributes";
import { path } from "../rest";
import { CloudError } from "../transport";
import type { Cluster } from "./api";
import { MANIFEST } from "./manifest";

/** The provider's types, without their prefix and version, by the API that serves them. */
// prettier-ignore
const APIS: Record<string, string> = {
  v1: "config_map endpoints limit_range namespace persistent_volume persistent_volume_claim pod replication_controller resource_quota secret service service_account",
  "admissionregistration.k8s.io/v1": "mutating_webhook_configuration validating_webhook_configuration validating_admission_policy",
  "apiregistration.k8s.io/v1": "api_service",
  "apps/v1": "daemon_set daemonset deployment stateful_set",
  "autoscaling/v2": "horizontal_pod_autoscaler",
  "batch/v1": "cron_job job",
  "discovery.k8s.io/v1": "endpoint_slice",
  "networking.k8s.io/v1": "ingress ingress_class network_policy",
  "node.k8s.io/v1": "runtime_class",
  "policy/v1": "pod_disruption_budget",
  "rbac.authorization.k8s.io/v1": "cluster_role cluster_role_binding role role_binding",
  "scheduling.k8s.io/v1": "priority_class",
  "storage.k8s.io/v1": "csi_driver storage_class",
};

export interface ObjectName {
  apiVersion: string;
  /** In lower case. */
  kind: string;
  namespace: string;
  name: string;
}

/** Undefined for a type that manages only a part of an object, such as `kubernetes_labels`. */
export function objectNameOf(type: string, attributes: Attributes): ObjectName | undefined {
  const stem = type.replace(/^kubernetes_|_v\d(beta\d)?$/g, "");
  const object =
    type === MANIFEST
      ? manifestIn(attributes)
      : {
          apiVersion: Object.keys(APIS).find((api) => APIS[api]!.split(" ").includes(stem)),
          kind: stem.replaceAll("_", ""),
          metadata: attributes.metadata,
        };
  const [apiVersion = "", kind = "", namespace = "", name = ""] = [
    "apiVersion",
    "kind",
    "metadata.namespace",
    "metadata.name",
  ].map((field) => text(at(object, field)));
  return /^([a-z\d][a-z\d.-]*\/)?v\w+$/.test(apiVersion) && kind && name
    ? { apiVersion, kind: kind.toLowerCase(), namespace, name }
    : undefined;
}

/** A state keeps it as `{ value, type }`. */
function manifestIn({ manifest, object }: Attributes): Json | undefined {
  return at(manifest ?? object, "value") ?? manifest ?? object;
}

export function uidOf(attributes: Attributes): string {
  return text(at(attributes, "metadata.uid"));
}

const NOT_SERVED = "not served";

/** An older cluster may have a kind only in another version than the one named here. */
export function isNotServed(error: unknown): boolean {
  return error instanceof CloudError && error.reply.code === NOT_SERVED;
}

export class Objects {
  private readonly underWay = new Map<string, Promise<JsonObject | undefined>>();

  constructor(private readonly cluster: Cluster) {}

  /** Undefined when the cluster has no such object. */
  async metadata({ apiVersion, kind, namespace, name }: ObjectName): Promise<JsonObject | undefined> {
    const root = apiVersion.includes("/") ? `apis/${apiVersion}` : `api/${apiVersion}`;
    const resource = blocks((await this.findShared(root))?.resources).find(
      (it) => text(it.kind).toLowerCase() === kind && !text(it.name).includes("/"),
    );
    if (!resource)
      throw new CloudError(`The cluster does not serve ${kind} in ${apiVersion}.`, "error", { code: NOT_SERVED });
    const scope = resource.namespaced ? path`namespaces/${namespace || "default"}/` : "";
    const found = await this.cluster.find(`${root}/${scope}${path`${resource.name}/${name}`}`, "metadata");
    return blocks(found?.metadata)[0];
  }

  async hasAutoscaler({ kind, namespace, name }: ObjectName): Promise<boolean> {
    const list = await this.findShared(
      path`apis/autoscaling/v1/namespaces/${namespace || "default"}/horizontalpodautoscalers`,
    );
    const targets = blocks(list?.items).flatMap((item) => blocks(at(item, "spec.scaleTargetRef")));
    return targets.some((target) => text(target.kind).toLowerCase() === kind && target.name === name);
  }

  /** A scan inspects its objects together, and each would otherwise fetch the same list. */
  private findShared(target: string): Promise<JsonObject | undefined> {
    return getOrAdd(this.underWay, target, () => this.cluster.find(target).finally(() => this.underWay.delete(target)));
  }
}
