import type { ComponentType } from "react";
import type { Cloud } from "@/lib/clouds/account";
import { AwsFields } from "./aws";
import { AzureFields } from "./azure";
import { DigitalOceanFields } from "./digitalocean";
import { GcpFields } from "./gcp";
import { KubernetesFields } from "./kubernetes";
import { OtherFields } from "./other";
import { ProxmoxFields } from "./proxmox";
import type { CloudFieldsProps } from "./shared";

export const CLOUD_FIELDS: { [C in Cloud]: ComponentType<CloudFieldsProps<C>> } = {
  aws: AwsFields,
  azure: AzureFields,
  digitalocean: DigitalOceanFields,
  gcp: GcpFields,
  kubernetes: KubernetesFields,
  other: OtherFields,
  proxmox: ProxmoxFields,
};
