/** Resource Graph as the index of a subscription. */
import type { JsonObject } from "../../base/json";
import { record, text } from "../../drift/attributes";
import type { Claim } from "../../drift/field";
import { INDEX_NAME, type IndexedResource, type IndexListing, type IndexRules } from "../cloud-index";
import { path } from "../rest";
import type { Arm } from "./arm";
import { groupIdOf, subscriptionOf } from "./arm-id";
import { importIdOf, terraformTypeOf } from "./types";

const GROUP_TYPE = "microsoft.resources/subscriptions/resourcegroups";

const GROUPS = `resourcecontainers | where type =~ "${GROUP_TYPE}" | project id, name, type, managedBy, tags | order by id asc`;

/** No more of `properties` is asked for, as it may hold secrets. */
const RESOURCES = [
  "resources",
  "extend os = coalesce(tostring(properties.storageProfile.osDisk.osType), tostring(properties.virtualMachineProfile.storageProfile.osDisk.osType))",
  "extend holder = coalesce(tostring(properties.privateEndpoint.id), tostring(properties.privateLinkService.id), tostring(properties.virtualMachineScaleSet.id))",
  "project id, name, type, kind, managedBy, tags, os, holder",
  "order by id asc",
].join(" | ");

const AZURES_GROUPS =
  /^(NetworkWatcherRG|LogAnalyticsDefaultResources|Default-ActivityLogAlerts|(DefaultResourceGroup-|cloud-shell-storage-|AzureBackupRG_|ResourceMoverRG-).+)$/i;

/** What Azure makes beside another resource, as `type name`. */
const AZURES_RESOURCES = new RegExp(
  `^microsoft\\.(${[
    "alertsmanagement/smartdetectoralertrules failure anomalies - .+",
    "compute/restorepointcollections azurebackup_.+",
    "(compute/virtualmachines|hybridcompute/machines)/extensions .+",
    "eventgrid/systemtopics .+-[\\da-f]{8}-[\\da-f-]{27}",
    "insights/actiongroups application insights smart detection",
    "network/networkintentpolicies .+",
    "network/networkwatchers networkwatcher_.+",
    "sql/servers/databases master",
    "sql/virtualclusters .+",
  ].join("|")})$`,
  "i",
);

function isAzures({ type, name, managedBy, holder, tags }: JsonObject): boolean {
  const isKubernetes = Object.keys(record(tags)).some((key) => /^(aks-managed-|k8s-azure-)/.test(key));
  if (managedBy || holder || isKubernetes) return true;
  return type === GROUP_TYPE ? AZURES_GROUPS.test(text(name)) : AZURES_RESOURCES.test(`${text(type)} ${text(name)}`);
}

export const RESOURCE_GRAPH: IndexRules = {
  name: "Resource Graph",
  types: ["azurerm_*", "azure.*"],
  limit: "Resource Graph has no child resources, such as subnets, and leaves out what the credentials may not read.",
  namesOf: (_, { id }) => (subscriptionOf(text(id)) ? [text(id).toLowerCase()] : []),
};

/** No two storage accounts share a name, and a backend knows its own by nothing else. */
const storageName = (name: string): string => `azure storage account ${name}`;

export function backendClaims({ storageAccount }: { storageAccount?: string }): Claim[] {
  return storageAccount ? [{ type: INDEX_NAME, id: storageName(storageAccount), field: "*" }] : [];
}

/** Resource Manager's own lists, which do not lag as the graph does. Each id as they spell it, by its lower case. */
async function currentIds(arm: Arm): Promise<Map<string, string>> {
  const lists = ["resourcegroups", "resources"].map((what) =>
    arm.list(path`subscriptions/${arm.subscription}/${what}?api-version=2021-04-01`),
  );
  return new Map((await Promise.all(lists)).flat().map(({ id }) => [text(id).toLowerCase(), text(id)]));
}

/** For a CRN's id, which has lost its case. */
export async function findImportId(arm: Arm, id: string): Promise<string | undefined> {
  // Such as a directory's object, whose credentials need no subscription.
  if (!subscriptionOf(id)) return undefined;
  const ids = await currentIds(arm);
  const [own, group] = [ids.get(id.toLowerCase()), ids.get(groupIdOf(id) ?? "")];
  return own && group && importIdOf(own, group);
}

export async function readIndex(arm: Arm): Promise<IndexListing> {
  const [groups, others] = await Promise.all([arm.query(GROUPS), arm.query(RESOURCES)]);
  const groupsById = new Map(groups.map((group) => [text(group.id).toLowerCase(), group]));
  let current: Promise<Map<string, string>> | undefined;
  const resources = [...groups, ...others].flatMap((row): IndexedResource[] => {
    const [spelt, armType] = [text(row.id), text(row.type)];
    const group = groupsById.get(groupIdOf(spelt) ?? "");
    if (isAzures(row) || (group && isAzures(group))) return [];
    const traits = { kind: text(row.kind), os: text(row.os) };
    const type = row === group ? "azurerm_resource_group" : terraformTypeOf(armType, traits);
    const id = spelt.toLowerCase();
    return [
      {
        type: type ?? `azure.${armType.replace(/^microsoft\./, "").replace(/\W/g, ".")}`,
        id,
        region: "",
        name: text(row.name),
        importId: type && importIdOf(spelt, text((group ?? row).id)),
        names: type === "azurerm_storage_account" ? [id, storageName(text(row.name))] : [id],
        exists: async () => (await (current ??= currentIds(arm))).has(id),
      },
    ];
  });
  return { resources };
}
