import type { StateLocation } from "../../backends/location";
import { backendClaims, type CloudSession, crnOf, kindOf, parseCrn } from "../../clouds";
import { assembleReport } from "../../report/assemble";
import type { Report, ReportDiagnostic, ResourceResult } from "../../report/types";
import { ClaimIndex } from "../../stack/ownership";
import type { Ownership } from "../../stack/types";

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
}

/** What is in an account and in none of its states. */
export async function scanInventory(request: InventoryRequest): Promise<Report> {
  const { name, session, regions, unreadStates, notBefore } = request;
  const startedAt = new Date().toISOString();
  const { account } = await session.identity();
  const owned = [...request.owned, ...request.locations.flatMap(backendClaims)].filter(({ field }) => field === "*");
  const claims = new ClaimIndex();
  claims.add(owned);
  // Only spares calls: the claims below also cover those with no known region.
  const managed = new Set(
    owned.flatMap(({ type, id, region = "", account: owner = account }) => {
      const kind = kindOf(type);
      return kind ? [crnOf(kind, owner, region, id)] : [];
    }),
  );
  const { items, gaps } = await session.inventory({ regions, managed, notBefore });

  const isSure = unreadStates.length === 0;
  const unread = `${unreadStates.slice(0, 5).join(", ")}${unreadStates.length > 5 ? " and others" : ""}`;
  const resources = items
    .filter(({ type, id, region }) => claims.on(type, id, account, region).length === 0)
    .map(({ crn, type, region, name, exposure, exposureUnread }): ResourceResult => ({
      type,
      crn,
      account,
      ...(region && { region }),
      name: name ?? parseCrn(crn).id,
      ...(exposure && { exposure }),
      ...(exposureUnread && { notes: [`Whether it is public could not be read. ${exposureUnread}`] }),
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
  return assembleReport({ stackName: name, resources, mode: "sweep", startedAt, diagnostics });
}
