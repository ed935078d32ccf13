import { type Builder, defineBuilder } from "./define-builder";

export const AWS = {
  /** By its Name tag. */
  EC2: defineBuilder<{ instanceType: string }>({ type: "aws_instance", fields: { instanceType: "instance_type" } }),
  /** `storage` is in GiB. */
  RDS: defineBuilder<{
    engine: string;
    engineVersion: string;
    instanceClass: string;
    storage: number;
    publicAccess: boolean;
  }>({
    type: "aws_db_instance",
    fields: {
      engine: "engine",
      engineVersion: "engine_version",
      instanceClass: "instance_class",
      storage: "allocated_storage",
      publicAccess: "publicly_accessible",
    },
  }),
  /** `memory` is in MB and `timeout` in seconds. The values of `env` are compared, and never shown. */
  Lambda: defineBuilder<{
    runtime: string;
    handler: string;
    memory: number;
    timeout: number;
    env: Record<string, string>;
  }>({
    type: "aws_lambda_function",
    fields: {
      runtime: "runtime",
      handler: "handler",
      memory: "memory_size",
      timeout: "timeout",
      env: "environment.variables",
    },
  }),
  S3: defineBuilder({ type: "aws_s3_bucket", fields: {}, idOf: (name) => name }),
  /** A hosted zone, by its domain. */
  Route53: defineBuilder({
    type: "aws_route53_zone",
    fields: {},
    nameOf: (name) => name.toLowerCase().replace(/\.$/, ""),
  }),
  /** By its first alias, or its comment when it has none. */
  CloudFront: defineBuilder({ type: "aws_cloudfront_distribution", fields: {} }),
};

export const DO = {
  Droplet: defineBuilder<{ size: string; region: string }>({
    type: "digitalocean_droplet",
    fields: { size: "size", region: "region" },
  }),
  Database: defineBuilder<{ engine: string; version: string | number; size: string; region: string; nodes: number }>({
    type: "digitalocean_database_cluster",
    fields: { engine: "engine", version: "version", size: "size", region: "region", nodes: "node_count" },
  }),
  VPC: defineBuilder<{ description: string }>({ type: "digitalocean_vpc", fields: { description: "description" } }),
  LoadBalancer: defineBuilder<{ region: string }>({ type: "digitalocean_loadbalancer", fields: { region: "region" } }),
  App: defineBuilder({ type: "digitalocean_app", fields: {} }),
};

export const Proxmox = {
  /** `cores` are per socket, and `memory` is in MiB. */
  VM: defineBuilder<{ cores: number; memory: number | string; machine: string }>({
    type: "proxmox_virtual_environment_vm",
    fields: { cores: "cpu.cores", memory: "memory.dedicated", machine: "machine" },
  }),
};

export const GCP = {
  VM: defineBuilder<{ machineType: string }>({
    type: "google_compute_instance",
    fields: { machineType: "machine_type" },
  }),
  /** `storage` is in GB. */
  CloudSQL: defineBuilder<{ databaseVersion: string; tier: string; storage: number; publicAccess: boolean }>({
    type: "google_sql_database_instance",
    fields: {
      databaseVersion: "database_version",
      tier: "settings.tier",
      storage: "settings.disk_size",
      publicAccess: "settings.ip_configuration.ipv4_enabled",
    },
  }),
  /** `cpu` and `memory` are quantities, such as `1` and `"512Mi"`. */
  CloudRun: defineBuilder<{
    image: string;
    port: number;
    cpu: number | string;
    memory: string;
    minInstances: number;
    maxInstances: number;
    public: boolean;
  }>({
    type: "google_cloud_run_v2_service",
    fields: {
      image: "template.containers.image",
      port: "template.containers.ports.container_port",
      cpu: "template.containers.resources.limits.cpu",
      memory: "template.containers.resources.limits.memory",
      minInstances: "template.scaling.min_instance_count",
      maxInstances: "template.scaling.max_instance_count",
      public: "public",
    },
  }),
};

/** Firebase deploys 256 MB as `256Mi`, and Google's own tools as `256M`. */
function megabytes(quantity: unknown): number | undefined {
  const [, amount, unit] = /^([\d.]+)(Mi?|Gi?)$/.exec(String(quantity)) ?? [];
  return unit ? Number(amount) * ({ Gi: 1024, G: 1000 }[unit] ?? 1) : undefined;
}

export const Firebase = {
  /** Either generation. `memory` is in MB and `timeout` in seconds. */
  Functions: defineBuilder<{
    runtime: string;
    entryPoint: string;
    memory: number;
    timeout: number;
    maxInstances: number;
    minInstances: number;
  }>(
    {
      type: "google_cloudfunctions2_function",
      convert: { memory: megabytes },
      fields: {
        runtime: "build_config.runtime",
        entryPoint: "build_config.entry_point",
        memory: "service_config.available_memory",
        timeout: "service_config.timeout_seconds",
        maxInstances: "service_config.max_instance_count",
        minInstances: "service_config.min_instance_count",
      },
    },
    {
      type: "google_cloudfunctions_function",
      fields: {
        runtime: "runtime",
        entryPoint: "entry_point",
        memory: "available_memory_mb",
        timeout: "timeout",
        maxInstances: "max_instances",
        minInstances: "min_instances",
      },
    },
  ),
  Firestore: (name = "(default)"): Builder<object> =>
    defineBuilder({ type: "google_firestore_database", fields: {} })(name),
  /** A project has one, so the name is only a label. */
  Auth: (name = "auth"): Builder<object> =>
    defineBuilder({ type: "google_identity_platform_config", fields: {}, idOf: () => "config" })(name),
};
