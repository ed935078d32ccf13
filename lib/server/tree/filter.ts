import { RESOURCE_STATUSES, type ResourceStatus, type StatusCounts } from "../../report/types";
import type { Prisma } from "../db/client";
import { matchingAll } from "../db/search";
import { asOf, noCounts, type ScanRef } from "../scans/resource-versions";

export interface TreeFilter {
  status?: ResourceStatus[];
  q?: string;
  /** An earlier scan, in place of the current results. */
  scan?: ScanRef;
  /** One stack was asked for by its id. */
  isOneStack?: boolean;
}

/** All but the status, which a failed scan can change; see `trusted`. */
export function versionsWhere({ q, scan }: TreeFilter): Prisma.ResourceVersionWhereInput {
  return { ...(scan ? asOf(scan) : { toScan: null }), AND: matchingAll(q) };
}

export function countsFrom(status: string, count: number): StatusCounts {
  return { ...noCounts(), [status]: count };
}

export function onlyWanted(counts: StatusCounts, { status }: TreeFilter): StatusCounts {
  if (!status?.length) return counts;
  return { ...noCounts(), ...Object.fromEntries(status.map((wanted) => [wanted, counts[wanted]])) };
}

export function isEmpty(counts: StatusCounts): boolean {
  return RESOURCE_STATUSES.every((status) => counts[status] === 0);
}
