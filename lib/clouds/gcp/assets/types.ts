/** The asset types that are searched, with the Terraform type of each. The kinds list their own types. */
import type { JsonObject } from "../../../base/json";

export interface AssetType {
  /** The start of its API's host. */
  service: string;
  /** As Cloud Asset Inventory calls it, after the service. Some have another name in a region or outside one. */
  names: string[];
  type: string;
  /** The Terraform types of those that are in a region, of global ones, and of those whose `type` is `MANAGED`. */
  variants?: { regions?: string; global?: string; managed?: string };
  /** Its last word is unique among all projects. */
  isGloballyNamed?: boolean;
  /** The path of the resource under which it is shown. */
  parent?(path: string, data: JsonObject): string;
  isNotImportable?: boolean;
}

type Row = [names: string, type: string, more?: Partial<AssetType>];

const alsoIn = (regions: string): Partial<AssetType> => ({ variants: { regions: `google_compute_${regions}` } });
const orRegional = (names: string, type: string): Row => [names, `compute_${type}`, alsoIn(`region_${type}`)];
const orGlobal = (name: string, type: string): Row => [
  `${name} Global${name}`,
  `compute_${type}`,
  { variants: { global: `google_compute_global_${type}` } },
];

const ROWS: Record<string, Row[]> = {
  alloydb: [["Cluster", "alloydb_cluster"]],
  artifactregistry: [["Repository", "artifact_registry_repository"]],
  bigquery: [["Dataset", "bigquery_dataset"]],
  bigtableadmin: [["Instance", "bigtable_instance"]],
  certificatemanager: [
    ["Certificate", "certificate_manager_certificate"],
    ["CertificateMap", "certificate_manager_certificate_map"],
  ],
  cloudkms: [
    ["KeyRing", "kms_key_ring"],
    ["CryptoKey", "kms_crypto_key", { parent: (path) => path.replace(/\/cryptoKeys\/.*/, "") }],
  ],
  cloudtasks: [["Queue", "cloud_tasks_queue"]],
  composer: [["Environment", "composer_environment"]],
  compute: [
    orGlobal("Address", "address"),
    ["BackendBucket", "compute_backend_bucket"],
    orRegional("BackendService RegionBackendService", "backend_service"),
    orRegional("Disk RegionDisk", "disk"),
    ["ExternalVpnGateway", "compute_external_vpn_gateway"],
    ["Firewall", "compute_firewall"],
    orGlobal("ForwardingRule", "forwarding_rule"),
    orRegional("HealthCheck", "health_check"),
    orRegional("InstanceGroupManager", "instance_group_manager"),
    orRegional("InstanceTemplate", "instance_template"),
    ["Network", "compute_network"],
    ["Route", "compute_route"],
    ["Router", "compute_router"],
    orRegional("SecurityPolicy", "security_policy"),
    ["ServiceAttachment", "compute_service_attachment"],
    [
      "SslCertificate",
      "compute_ssl_certificate",
      {
        variants: {
          regions: "google_compute_region_ssl_certificate",
          managed: "google_compute_managed_ssl_certificate",
        },
      },
    ],
    orRegional("SslPolicy", "ssl_policy"),
    ["Subnetwork", "compute_subnetwork", { parent: (_, { network }) => String(network) }],
    orRegional("TargetHttpProxy", "target_http_proxy"),
    orRegional("TargetHttpsProxy", "target_https_proxy"),
    ["TargetPool", "compute_target_pool"],
    ["TargetSslProxy", "compute_target_ssl_proxy"],
    orRegional("TargetTcpProxy", "target_tcp_proxy"),
    ["TargetVpnGateway", "compute_vpn_gateway"],
    orRegional("UrlMap", "url_map"),
    ["VpnGateway", "compute_ha_vpn_gateway"],
    ["VpnTunnel", "compute_vpn_tunnel"],
  ],
  container: [["Cluster", "container_cluster"]],
  dns: [
    ["ManagedZone", "dns_managed_zone"],
    ["Policy", "dns_policy"],
  ],
  eventarc: [["Trigger", "eventarc_trigger"]],
  file: [["Instance", "filestore_instance"]],
  iam: [
    ["Role", "project_iam_custom_role"],
    ["ServiceAccount", "service_account", { isGloballyNamed: true }],
    ["ServiceAccountKey", "service_account_key", { isGloballyNamed: true, isNotImportable: true }],
    ["WorkloadIdentityPool", "iam_workload_identity_pool"],
  ],
  logging: [["LogSink", "logging_project_sink"]],
  memcache: [["Instance", "memcache_instance"]],
  monitoring: [["AlertPolicy", "monitoring_alert_policy"]],
  pubsub: [
    ["Schema", "pubsub_schema"],
    ["Subscription", "pubsub_subscription"],
    ["Topic", "pubsub_topic"],
  ],
  redis: [["Instance", "redis_instance"]],
  run: [["Job", "cloud_run_v2_job"]],
  secretmanager: [["Secret", "secret_manager_secret"]],
  spanner: [["Instance", "spanner_instance"]],
  storage: [["Bucket", "storage_bucket", { isGloballyNamed: true }]],
  vpcaccess: [["Connector", "vpc_access_connector"]],
  workflows: [["Workflow", "workflows_workflow", { isNotImportable: true }]],
};

export const ASSET_TYPES: AssetType[] = Object.entries(ROWS).flatMap(([service, rows]) =>
  rows.map(([names, type, more]) => ({ service, names: names.split(" "), type: `google_${type}`, ...more })),
);

export const BY_ASSET_TYPE = new Map(
  ASSET_TYPES.flatMap((row) => row.names.map((name) => [`${row.service}.googleapis.com/${name}`, row])),
);

export const BY_TERRAFORM_TYPE = new Map(
  ASSET_TYPES.flatMap((row) => [row.type, ...Object.values(row.variants ?? {})].map((type) => [type, row])),
);

const VERSIONS: Record<string, string> = {
  bigquery: "bigquery/v2",
  bigtableadmin: "v2",
  cloudtasks: "v2",
  compute: "compute/v1",
  dns: "dns/v1",
  logging: "v2",
  monitoring: "v3",
  run: "v2",
  storage: "storage/v1",
};

/** What comes before a resource's path in its service's address. */
export function versionOf(service: string): string {
  return VERSIONS[service] ?? "v1";
}
