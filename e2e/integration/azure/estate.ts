/** The Azure estate, applied by real Terraform to the loopback server, and what people then change in the portal. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Principal, TENANT } from "../../../lib/sandbox/azure/entra";
import { type AzureServer, ROLES, startAzure, SUBSCRIPTION } from "../../../lib/sandbox/azure/server";
import { sealedEnvironment, tempFolder, tempRepository, terraformIn } from "../../support";

export const groupId = (name: string) => `/subscriptions/${SUBSCRIPTION}/resourceGroups/${name}`;
export const network = (path: string) => `${groupId("Shop")}/providers/Microsoft.Network/${path}`;
export const APPLICATION = "applications/c0000000-0000-4000-8000-000000000001";
const location = "westeurope";

export const assignment = (group: string, number: number) =>
  `${groupId(group)}/providers/Microsoft.Authorization/roleAssignments/a0000000-0000-4000-8000-00000000000${number}`;

function assign({ resources }: AzureServer, group: string, number: number, role: keyof typeof ROLES) {
  const roleDefinitionId = `/subscriptions/${SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions/${ROLES[role]}`;
  const principalId = `b0000000-0000-4000-8000-00000000000${number}`;
  resources.put(assignment(group, number), { properties: { roleDefinitionId, principalId, principalType: "Group" } });
}

export const allow = (destinationPortRange: string, priority: number, sourceAddressPrefix = "*") => ({
  properties: {
    ...{ direction: "Inbound", access: "Allow", protocol: "TCP", priority, destinationPortRange, sourceAddressPrefix },
    ...{ sourcePortRange: "*", destinationAddressPrefix: "*" },
  },
});

export async function applyEstate() {
  const azure = await startAzure();
  const [reader, owner] = [azure.entra.add("Reader"), azure.entra.add("Owner")];
  azure.resources.put(groupId("Audit"), { location });
  assign(azure, "Audit", 1, "Reader");
  azure.directory.set(APPLICATION, {
    ...{ id: APPLICATION.split("/")[1]!, displayName: "shop", notes: "Signs customers in" },
    ...{ signInAudience: "AzureADMyOrg", api: { requestedAccessTokenVersion: 2 } },
  });

  const folder = await tempFolder({ "ca.pem": azure.ca });
  const envOf = ({ clientId, secret }: Principal): Record<string, string> => ({
    ...sealedEnvironment(),
    ARM_METADATA_HOSTNAME: new URL(azure.url).host,
    ARM_SUBSCRIPTION_ID: SUBSCRIPTION,
    ARM_TENANT_ID: TENANT,
    ARM_CLIENT_ID: clientId,
    ARM_CLIENT_SECRET: secret,
    ARM_USE_CLI: "false",
    ARM_USE_MSI: "false",
    ARM_PROVIDER_ENHANCED_VALIDATION: "false",
    GO_AZURE_SDK_SKIP_POLLING_DELAY: "true",
    SSL_CERT_FILE: join(folder, "ca.pem"),
    XDG_CACHE_HOME: folder,
  });
  const repository = await tempRepository({
    "main.tf": await readFile(join(import.meta.dirname, "estate/main.tf")),
    ".suture.yml": "surgery:\n  protected: ['crn:azure:*/resourceGroups/Audit/*']\n",
  });
  const terraform = terraformIn(repository.path, { env: envOf(owner) });
  await terraform.init();
  await terraform.apply();
  await repository.commit("Lock the providers");
  // The stand-in would otherwise credit Terraform's creations to the same moment as the changes.
  azure.resources.changes.length = 0;
  return { azure, reader, owner, envOf, repository, terraform };
}

export function changeInPortal(azure: AzureServer) {
  const { resources } = azure;
  const edit = (path: string, properties: object) => resources.patch(network(path), { properties } as never);
  const lee = { changedBy: "lee@example.com", clientType: "CLI" };
  resources.patch(network("virtualNetworks/Shop-Net"), { tags: { team: "growth" } });
  edit("virtualNetworks/Shop-Net/subnets/web", { addressPrefix: "10.0.9.0/24", addressPrefixes: ["10.0.9.0/24"] });
  edit("networkSecurityGroups/web/securityRules/https", { sourceAddressPrefix: "*" });
  edit("routeTables/egress", { disableBgpRoutePropagation: true });
  edit("routeTables/egress/routes/default", { nextHopIpAddress: "10.0.0.99" });
  resources.patch(network("publicIPAddresses/front"), { properties: { idleTimeoutInMinutes: 30 } }, lee);
  resources.patch(network("applicationSecurityGroups/web"), { tags: { tier: "edge" } });
  resources.put(network("networkSecurityGroups/inline/securityRules/anyone"), allow("5432", 110));
  resources.delete(`${groupId("Shop")}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/deploy`);
  azure.directory.get(APPLICATION)!.notes = "Edited by hand";

  // Terraform sees none of the rest.
  resources.put(network("networkSecurityGroups/web/securityRules/ssh"), allow("22", 200), lee);
  resources.put(network("networkSecurityGroups/data/securityRules/Reports"), allow("1433", 200, "10.0.2.0/24"));
  resources.put(
    network("networkSecurityGroups/data/securityRules/Microsoft.Sql-managedInstances_UseOnly_mi-probe"),
    allow("*", 300, "AzureLoadBalancer"),
  );
  assign(azure, "Audit", 2, "Owner");
  assign(azure, "Shop", 3, "Contributor");
  resources.put(network("networkSecurityGroups/By-Hand"), { location, tags: { owner: "data" } });
  resources.put(`${groupId("Shop")}/providers/Microsoft.Maps/accounts/atlas`, { location });
  resources.put(groupId("NetworkWatcherRG"), { location });
  resources.put(groupId("MC_shop"), {
    location,
    managedBy: `${groupId("Shop")}/providers/Microsoft.ContainerService/x/y`,
  });
  resources.put(`${groupId("MC_shop")}/providers/Microsoft.Network/loadBalancers/kubernetes`, { location });
}
