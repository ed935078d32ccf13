/** Which Terraform type imports a resource of Resource Manager. */

/** What tells apart the Terraform types that share one of Azure's. */
export interface Traits {
  kind?: string;
  os?: string;
}

type Choice = string | ((traits: Required<Traits>) => string | undefined);

const byOs =
  (name: string): Choice =>
  ({ os }) =>
    /^(linux|windows)$/.test(os) ? `${os}_${name}` : undefined;

function siteType({ kind }: Required<Traits>): string {
  if (kind.includes("workflowapp")) return "logic_app_standard";
  return `${kind.includes("linux") ? "linux" : "windows"}_${kind.includes("functionapp") ? "function" : "web"}_app`;
}

/** Spelt as the provider's import demands, which minds the case that Azure ignores. */
const TYPES: Record<string, Record<string, Choice>> = {
  "Microsoft.ApiManagement": { service: "api_management" },
  "Microsoft.App": { containerApps: "container_app", managedEnvironments: "container_app_environment" },
  "Microsoft.AppConfiguration": { configurationStores: "app_configuration" },
  "Microsoft.Automation": { automationAccounts: "automation_account" },
  "Microsoft.Cache": { redis: "redis_cache" },
  "Microsoft.CognitiveServices": { accounts: "cognitive_account" },
  "Microsoft.Compute": {
    availabilitySets: "availability_set",
    disks: "managed_disk",
    images: "image",
    snapshots: "snapshot",
    sshPublicKeys: "ssh_public_key",
    virtualMachines: byOs("virtual_machine"),
    virtualMachineScaleSets: byOs("virtual_machine_scale_set"),
  },
  "Microsoft.ContainerInstance": { containerGroups: "container_group" },
  "Microsoft.ContainerRegistry": { registries: "container_registry" },
  "Microsoft.ContainerService": { managedClusters: "kubernetes_cluster" },
  "Microsoft.Databricks": { workspaces: "databricks_workspace" },
  "Microsoft.DataFactory": { factories: "data_factory" },
  "Microsoft.DBforMySQL": { flexibleServers: "mysql_flexible_server" },
  "Microsoft.DBforPostgreSQL": { flexibleServers: "postgresql_flexible_server" },
  "Microsoft.DocumentDB": { databaseAccounts: "cosmosdb_account" },
  "Microsoft.EventGrid": { topics: "eventgrid_topic" },
  "Microsoft.EventHub": { namespaces: "eventhub_namespace" },
  "Microsoft.Insights": {
    actionGroups: "monitor_action_group",
    components: "application_insights",
    metricAlerts: "monitor_metric_alert",
  },
  "Microsoft.KeyVault": { vaults: "key_vault" },
  "Microsoft.Logic": { workflows: "logic_app_workflow" },
  "Microsoft.ManagedIdentity": { userAssignedIdentities: "user_assigned_identity" },
  "Microsoft.Network": {
    applicationGateways: "application_gateway",
    applicationSecurityGroups: "application_security_group",
    azureFirewalls: "firewall",
    bastionHosts: "bastion_host",
    dnsZones: "dns_zone",
    firewallPolicies: "firewall_policy",
    loadBalancers: "lb",
    natGateways: "nat_gateway",
    networkInterfaces: "network_interface",
    networkSecurityGroups: "network_security_group",
    privateDnsZones: "private_dns_zone",
    privateEndpoints: "private_endpoint",
    publicIPAddresses: "public_ip",
    publicIPPrefixes: "public_ip_prefix",
    routeTables: "route_table",
    virtualNetworkGateways: "virtual_network_gateway",
    virtualNetworks: "virtual_network",
  },
  "Microsoft.OperationalInsights": { workspaces: "log_analytics_workspace" },
  "Microsoft.RecoveryServices": { vaults: "recovery_services_vault" },
  "Microsoft.Search": { searchServices: "search_service" },
  "Microsoft.ServiceBus": { namespaces: "servicebus_namespace" },
  "Microsoft.Sql": { servers: "mssql_server", "servers/databases": "mssql_database" },
  "Microsoft.Storage": { storageAccounts: "storage_account" },
  "Microsoft.Web": { serverFarms: "service_plan", sites: siteType, staticSites: "static_web_app" },
};

const BY_LOWER_CASE = new Map(
  Object.entries(TYPES).flatMap(([namespace, types]) =>
    Object.entries(types).map(([type, choice]) => {
      const spelt = `${namespace}/${type}`;
      return [spelt.toLowerCase(), { spelt, choice }] as const;
    }),
  ),
);

export function terraformTypeOf(armType: string, { kind = "", os = "" }: Traits = {}): string | undefined {
  const choice = BY_LOWER_CASE.get(armType.toLowerCase())?.choice;
  const name = typeof choice === "function" ? choice({ kind: kind.toLowerCase(), os: os.toLowerCase() }) : choice;
  return name && `azurerm_${name}`;
}

/** `groupId` is the group's own spelling of its id. Undefined for a type that is not in the table. */
export function importIdOf(id: string, groupId: string): string | undefined {
  const [, , subscription, , group] = groupId.split("/");
  const head = `/subscriptions/${subscription}/resourceGroups/${group}`;
  const [namespace, ...steps] = id.split("/").slice(6);
  if (!namespace) return head;
  const armType = [namespace, ...steps.filter((_, at) => at % 2 === 0)].join("/");
  const [speltNamespace, ...words] = BY_LOWER_CASE.get(armType.toLowerCase())?.spelt.split("/") ?? [];
  if (!speltNamespace) return undefined;
  return [head, "providers", speltNamespace, ...steps.map((step, at) => (at % 2 === 0 ? words[at / 2] : step))].join(
    "/",
  );
}
