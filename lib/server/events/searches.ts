/** What events ask of an account's inventory: a search of some services in one region. */
import { type Cloud, KINDS } from "../../clouds";
import type { Scope } from "../../report/types";
import { serviceScope } from "../../scan/unmanaged/inventory";
import { canonicalService, servicesIn } from "./names";
import { serviceIn } from "./targets";

/** The targets that one search can answer. The others stay due. */
export function inOneRegion(targets: string[]): string[] {
  return targets.filter((target) => serviceIn(target)?.region === serviceIn(targets[0]!)?.region);
}

/** Where a cloud lists only its kinds, their names tell their service. */
function typesOf(cloud: Cloud, service: string): string[] {
  const listed = serviceScope(cloud, service, "").unmanaged!.types;
  const kinds = KINDS.filter((kind) => kind.cloud === cloud && servicesIn([])(kind.type) === canonicalService(service));
  return listed.length > 0 ? listed : kinds.map(({ type }) => type);
}

/** An event from outside the account's `regions` may still be about a global resource, which any region shows. */
export function searchScope(targets: string[], { cloud, regions }: { cloud: Cloud; regions: string[] }): Scope {
  const services = targets.flatMap((target) => serviceIn(target) ?? []);
  const region = regions.find((one) => one === services[0]?.region) ?? regions[0] ?? "";
  const types = [...new Set(services.flatMap(({ service }) => typesOf(cloud, service)))];
  return { addresses: [], unmanaged: { region, types } };
}
