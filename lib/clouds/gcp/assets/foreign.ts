/** Tells what Google or another tool made from what a person made. */
import type { JsonObject } from "../../../base/json";
import { at, lastSegment, record, strings, text } from "../../../drift/attributes";

/** Terraform's own label is not among them: what it made and no state has is unmanaged. */
const OWNER_LABEL =
  /^(goog-(gke|k8s|composer|dataproc|dataflow|datafusion|firebase|managed-by|dm$|pulumi|config-partner)|managed-by-cnrm$|crossplane-kind$|dataflow_job_id$|notebooks-product$|firebase-extensions)/;

/** GKE puts a hash in its names, which tells them from a person's `gke-nodes`. */
const KUBERNETES_NAME =
  /^(gk[e3]-.+-[\da-f]{8}(-|$)|gkegw\d-|gkemcg\d-|k8s[12]-|k8s-(fws?|be|um|tps?|ssl|rm)-|k8s-[\da-f]{16}-|a[\da-f]{31}$|(mcrt|pvc)-[\da-f]{8}-)/;
const KUBERNETES_DESCRIPTION = /"(networking\.gke\.io|kubernetes\.io|storage\.gke\.io)\/|^k8s-node-route$/;

const BUILT_IN_NAMES: Record<string, RegExp> = {
  google_artifact_registry_repository:
    /^(gcf-artifacts|cloud-run-source-deploy|gae-(standard|flexible)|firebaseapphosting-images)$/,
  // The hidden datasets that hold queries' results.
  google_bigquery_dataset: /^_/,
  google_compute_address: /^(nat-auto-ip-|serverless-ipv[46]-|dns-forwarding-[\da-f]{16}|sca-auto-)/,
  google_compute_firewall: /^(default-allow-(icmp|internal|rdp|ssh)$|aet-)/,
  google_compute_network: /^default$/,
  google_compute_route: /^(default|peering)-route-/,
  google_compute_subnetwork: /^aet-/,
  google_dns_managed_zone: /^(goog-sd-|cloud-sql-psa-dns-)/,
  google_iam_workload_identity_pool: /\.id\.goog$/,
  google_kms_key_ring: /^autokey$/,
  google_logging_project_sink: /^_(Default|Required)$/,
  google_pubsub_subscription: /^(eventarc-.+-sub-\d+$|gcf-)/,
  google_pubsub_topic: /^(eventarc-.+-\d+$|container-analysis-(notes|occurrences)-|firebase-schedule-)/,
  google_service_account: /^firebase-(adminsdk|app-hosting)|@(developer|appspot)\.gserviceaccount\.com$/,
  google_storage_bucket:
    /^(gcf-(v2-)?(sources|uploads)-\d|run-sources-|dataproc-(staging|temp)-|dataflow-staging-|cloud-ai-platform-)|(_cloudbuild|_clouddeploy|\.appspot\.com|\.firebasestorage\.app)$/,
};

/** It is made with its VM, and is named after it or holds its system. */
function isDiskOfVm(name: string, { users, sourceImage }: JsonObject): boolean {
  const vms = strings(users).map(lastSegment);
  return vms.some((vm) => Boolean(sourceImage) || [name, name.replace(/-\d$/, "")].includes(vm));
}

const IS_BUILT_IN: Record<string, (name: string, data: JsonObject) => boolean> = {
  google_compute_disk: isDiskOfVm,
  google_compute_region_disk: isDiskOfVm,
  // A network in auto mode has one of its own name in each region, from 10.128.0.0/9.
  google_compute_subnetwork: (name, { network, ipCidrRange }) =>
    name === lastSegment(network) && Number(/^10\.(\d+)\./.exec(text(ipCidrRange))?.[1]) >= 128,
  google_kms_crypto_key: (_, { name }) => text(name).includes("/keyRings/autokey/"),
  google_service_account_key: (_, { keyType }) => keyType !== "USER_MANAGED",
};

export function isForeign(type: string, name: string, data: JsonObject): boolean {
  const labels = [data.labels, data.resourceLabels, at(data, "metadata.labels"), at(data, "properties.labels")];
  const isOfKubernetes =
    /^google_(compute|dns)_/.test(type) &&
    (KUBERNETES_NAME.test(name) || KUBERNETES_DESCRIPTION.test(text(data.description)));
  return (
    isOfKubernetes ||
    labels.flatMap((some) => Object.keys(record(some))).some((key) => OWNER_LABEL.test(key)) ||
    Boolean(BUILT_IN_NAMES[type]?.test(name) || IS_BUILT_IN[type]?.(name, data))
  );
}
