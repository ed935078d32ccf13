import { z } from "zod";
import { RESOURCE_STATUSES, type ResourceStatus, type StatusCounts } from "../../report/types";
import { findingFilterSchema, oneOrMore } from "../findings/filter";
import { noCounts, type ScanRef } from "../scans/resource-versions";

export const treeFilterSchema = findingFilterSchema
  .pick({ account: true, region: true, stack: true, type: true, severity: true, cause: true })
  .extend({
    status: oneOrMore(z.enum(RESOURCE_STATUSES)),
    q: z.string().trim().max(200).optional(),
    /** Only what some stack's code or state holds. */
    managed: z.boolean().optional(),
  });

export interface TreeFilter extends z.output<typeof treeFilterSchema> {
  /** An earlier scan, in place of the current results. */
  scan?: ScanRef & { id: string };
  /** In an earlier scan, the resources that have the wanted severity and cause. */
  keys?: string[];
  /** One stack was asked for by its id. */
  isOneStack?: boolean;
}

export function asksForFindings({ severity, cause }: TreeFilter): boolean {
  return Boolean(severity?.length || cause?.length);
}

/** Whether the stacks' tallies answer it, with no look at single resources. */
export function fitsTallies(filter: TreeFilter): boolean {
  return !(filter.q || filter.scan || filter.region?.length || filter.type?.length || asksForFindings(filter));
}

/**
 * How a stored status is shown, or undefined when the filter leaves it out. After a failed scan nothing in the stack
 * was checked: what was in sync is unknown, and its earlier drift is listed both as drift and as unchecked.
 */
export function shownStatus(stored: ResourceStatus, failed: boolean, filter: TreeFilter): ResourceStatus | undefined {
  if (filter.managed && stored === "unmanaged") return undefined;
  const candidates: ResourceStatus[] = !failed
    ? [stored]
    : stored === "in-sync"
      ? ["unchecked"]
      : [stored, "unchecked"];
  return candidates.find((status) => !filter.status?.length || filter.status.includes(status));
}

export function shownCounts(stored: Partial<StatusCounts>, failed: boolean, filter: TreeFilter): StatusCounts {
  const counts = noCounts();
  for (const status of RESOURCE_STATUSES) {
    const shown = shownStatus(status, failed, filter);
    if (shown) counts[shown] += stored[status] ?? 0;
  }
  return counts;
}

export function totalOf(counts: StatusCounts): number {
  return RESOURCE_STATUSES.reduce((sum, status) => sum + counts[status], 0);
}
