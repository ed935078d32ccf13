/** The sandbox's stack on Azure. Its state is written here, which spares the start an apply. */
import { PutObjectCommand, S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { type AzureServer, SUBSCRIPTION } from "./azure/server";
import { writtenState } from "./written-state";

/** Elsewhere, the provider trusts only the system's certificates, and so not the stand-in's. */
export const CAN_RUN_AZURERM = process.platform === "linux";

const location = "westeurope";
const GROUP = `/subscriptions/${SUBSCRIPTION}/resourceGroups/analytics`;
const WAREHOUSE = `${GROUP}/providers/Microsoft.Network/networkSecurityGroups/warehouse`;
const REPORTS = `${WAREHOUSE}/securityRules/reports`;

export async function applyAnalytics({ resources }: AzureServer, s3: S3ClientConfig, Bucket: string): Promise<void> {
  const rule = { priority: 100, direction: "Inbound", access: "Allow", protocol: "Tcp" };
  const office = "203.0.113.0/24";
  resources.put(GROUP, { location });
  resources.put(WAREHOUSE, { location });
  resources.put(REPORTS, {
    properties: {
      ...{ ...rule, sourceAddressPrefix: office, sourcePortRange: "*" },
      ...{ destinationAddressPrefix: "*", destinationPortRange: "1433" },
    },
  });
  resources.changes.length = 0;

  const inGroup = { resource_group_name: "analytics" };
  const state = {
    azurerm_resource_group: { id: GROUP, name: "analytics", location },
    azurerm_network_security_group: { id: WAREHOUSE, name: "warehouse", location, ...inGroup, security_rule: [] },
    azurerm_network_security_rule: {
      ...{ id: REPORTS, name: "reports", ...inGroup, network_security_group_name: "warehouse", ...rule },
      ...{ source_address_prefix: office, source_port_range: "*" },
      ...{ destination_address_prefix: "*", destination_port_range: "1433" },
    },
  };
  const Body = writtenState("hashicorp/azurerm", state);
  await new S3Client(s3).send(new PutObjectCommand({ Bucket, Key: "analytics.tfstate", Body }));
}

export function changeAnalytics({ resources }: AzureServer): void {
  resources.put(`${GROUP}/providers/Microsoft.Network/routeTables/migration`, { location });
  resources.patch(REPORTS, { properties: { sourceAddressPrefix: "*" } });
  resources.put(`${WAREHOUSE}/securityRules/remote-desktop`, {
    properties: {
      ...{ priority: 110, direction: "Inbound", access: "Allow", protocol: "Tcp" },
      ...{ sourceAddressPrefix: "198.51.100.7", sourcePortRange: "*" },
      ...{ destinationAddressPrefix: "*", destinationPortRange: "3389" },
    },
  });
}
