import type { StateLocation } from "../../backends/location";
import { getOrAdd } from "../../base/maps";
import {
  backendClaims,
  type Cloud,
  cloudModule,
  type CloudSession,
  crnOf,
  formatCrn,
  kindOf,
  parseCrn,
} from "../../clouds";
import { assembleReport } from "../../report/assemble";
import { inScope, isTypeAmong } from "../../report/scope";
import type { Report, ReportDiagnostic, ResourceResult, Scope, UnmanagedPart } from "../../report/types";
import { ClaimIndex } from "../../stack/ownership";
import type { Ownership } from "../../stack/types";
import { type Candidate, holderOf } from "./candidate";
import { logFailure, searchFully } from "./full-search";
import { searchIndex } from "./index-search";
import type { ListingProviders } from "./lister";
import { Managed } from "./managed";
import { SearchLog } from "./search-log";

export interface InventoryRequest {
  name: string;
  session: CloudSession;
  /** The account's own when absent. */
  regions?: string[];
  /** What every registered state manages. */
  owned: Ownership;
  /** The names of the states that could not be read. */
  unreadStates: string[];
  /** Where those states are kept: their buckets and lock tables are not reported. */
  locations: StateLocation[];
  /** `Date.now()` from after the states were read. */
  notBefore: number;
  /** Without them the search is quick: it lists only the types that have a kind. */
  providers?: ListingProviders;
  /** Its `unmanaged` narrows the search to some types in one region. */
  scope?: Scope;
}

type Finding = Omit<ResourceResult, "status" | "changes">;

/** The scope of a search for what one service holds in a region. `service` is as the audit log names it: `eks`. */
export function serviceScope(cloud: Cloud, service: string, region: string): Scope {
  return { addresses: [], unmanaged: { region, types: cloudModule(cloud).listing?.typesOfService(service) ?? [] } };
}

/** What is in an account and in none of its states. */
export async function scanInventory(request: InventoryRequest): Promise<Report> {
  const { name, session, unreadStates, notBefore, providers, scope } = request;
  const startedAt = new Date().toISOString();
  const { account } = await session.identity();
  const { listing, index } = cloudModule(session.cloud);
  const owned = [...request.owned, ...request.locations.flatMap(backendClaims)].filter(({ field }) => field === "*");
  const claims = new ClaimIndex();
  claims.add(owned);
  // Only spares calls: the claims below also cover those with no known region.
  const crns = new Set(
    owned.flatMap(({ type, id, region = "", account: owner = account }) => {
      const kind = kindOf(type);
      return kind ? [crnOf(kind, owner, region, id)] : [];
    }),
  );

  const only = scope?.unmanaged;
  const isInScope = (type: string): boolean => !only || isTypeAmong(only.types, type);
  const wants = (type: string): boolean =>
    isInScope(type) ||
    Object.entries(listing?.types ?? {}).some(([other, { child }]) => child?.parent === type && wants(other));
  const wanted = only ? [only.region] : request.regions;
  const inventory = await session.inventory({ regions: wanted, managed: crns, notBefore, wants });
  const { regions, gaps } = inventory;
  const log = new SearchLog();
  for (const type of inventory.types) log.types.add(type);
  for (const gap of gaps) logFailure(log, gap.type, gap.region, gap);

  const swept = inventory.items.map((item) => {
    const isManaged = claims.on(item.type, item.id, account, item.region).length > 0;
    return { ...item, standing: isManaged ? "managed" : "unmanaged" } as const;
  });
  let others: Candidate[] = [];
  if (index) {
    // An event's search is too soon for an index, which lags.
    if (providers && !only) others = await searchIndex({ session, account, claims, notBefore, log });
    else log.miss("*", "", "quick", `A full search of the whole account also asks ${index.name}.`);
  } else if (!listing) log.miss("*", "", "not-listable", "Suture cannot list them in this cloud.");
  else if (!providers)
    log.miss("*", "", "quick", "A full search also lists them through the provider, and by their tags.");
  else {
    const known = [...swept, ...inventory.managed.map((item) => ({ ...item, standing: "managed" }) as const)];
    const managed = new Managed(owned, account);
    others = await searchFully({ session, account, regions, providers, notBefore, managed, swept: known, wants, log });
  }

  const unmanaged = others.filter(({ standing }) => standing === "unmanaged");
  const parts = partsByHolder(unmanaged);
  const findings = [
    ...swept
      .filter(({ standing }) => standing === "unmanaged")
      .map((item): Finding => {
        const { crn, type, region, name, exposure, exposureUnread } = item;
        const notes = exposureUnread ? [`Whether it is public could not be read. ${exposureUnread}`] : undefined;
        return {
          type,
          crn,
          account,
          region: region || undefined,
          name: name ?? parseCrn(crn).id,
          exposure,
          notes,
          parts: parts.get(item),
        };
      }),
    ...unmanaged
      .filter((one) => !holderOf(one))
      .map((one): Finding => {
        const { type, region, id, name = id, importAs, arn, notes } = one;
        const crn = formatCrn({ cloud: session.cloud, account, region, type, id });
        return { type, crn, account, region: region || undefined, name, importAs, arn, notes, parts: parts.get(one) };
      }),
  ];

  const isSure = unreadStates.length === 0;
  const unread = `${unreadStates.slice(0, 5).join(", ")}${unreadStates.length > 5 ? " and others" : ""}`;
  // The tagging API may give a global resource in each region.
  const resources = [...new Map(findings.map((finding) => [finding.crn!, finding])).values()]
    .filter(({ crn }) => inScope(scope, crn!))
    .sort((left, right) => left.crn!.localeCompare(right.crn!, "en"))
    .map((finding): ResourceResult => ({
      ...finding,
      // It may be in the state that could not be read, so it is not called unmanaged.
      ...(isSure
        ? { status: "unmanaged" }
        : { status: "unchecked", reason: `It is in no state that was read, but may be in ${unread}.` }),
      changes: [],
    }));
  const diagnostics = gaps.map(({ type, region, reason }): ReportDiagnostic => ({
    severity: "error",
    incomplete: true,
    message: `Unmanaged ${type} resources${region && ` in ${region}`} could not be listed. ${reason}`,
  }));
  if (!isSure) {
    const message = `The list of unmanaged resources may be wrong: ${unread} could not be read.`;
    diagnostics.push({ severity: "warning", message, incomplete: true });
  }
  const searches = [log.summary(account, regions, isInScope)];
  return assembleReport({ stackName: name, resources, mode: "sweep", scope, searches, startedAt, diagnostics });
}

function partsByHolder(unmanaged: Candidate[]): Map<Candidate, UnmanagedPart[]> {
  const parts = new Map<Candidate, UnmanagedPart[]>();
  const key = ({ type, id }: Candidate): string => `${type} ${id}`;
  for (const part of unmanaged.toSorted((left, right) => key(left).localeCompare(key(right), "en"))) {
    const holder = holderOf(part);
    const { type, id, name = id, importAs = {} } = part;
    if (holder) getOrAdd(parts, holder, () => []).push({ type, name, importAs });
  }
  return parts;
}
