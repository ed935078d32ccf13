import type { ComponentType } from "react";
import type { Cloud, ConfigOf } from "@/lib/clouds/account";
import type { EventField } from "../event-field";
import { AWS_EVENTS, AwsFields } from "./aws";
import { AZURE_EVENTS, AzureFields } from "./azure";
import { DigitalOceanFields } from "./digitalocean";
import { GCP_EVENTS, GcpFields } from "./gcp";
import { KubernetesFields } from "./kubernetes";
import { OTHER_TESTED, OtherFields, OtherSummary } from "./other";
import { ProxmoxFields } from "./proxmox";
import type { CloudFieldsProps } from "./shared";

interface CloudUi<C extends Cloud> {
  Fields: ComponentType<CloudFieldsProps<C>>;
  /** For a cloud that announces its changes. */
  events?: EventField;
  /** Stands for the cloud's name in the list of accounts. */
  Summary?: ComponentType<{ config: ConfigOf<C> }>;
  /** What a passed connection test means, where it cannot say who the credentials are. */
  tested?: string;
}

const CLOUD_UI: { [C in Cloud]: CloudUi<C> } = {
  aws: { Fields: AwsFields, events: AWS_EVENTS },
  azure: { Fields: AzureFields, events: AZURE_EVENTS },
  digitalocean: { Fields: DigitalOceanFields },
  gcp: { Fields: GcpFields, events: GCP_EVENTS },
  kubernetes: { Fields: KubernetesFields },
  other: { Fields: OtherFields, Summary: OtherSummary, tested: OTHER_TESTED },
  proxmox: { Fields: ProxmoxFields },
};

export function cloudUi(cloud: Cloud): CloudUi<Cloud> {
  return CLOUD_UI[cloud] as CloudUi<Cloud>;
}
