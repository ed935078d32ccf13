import { z } from "zod";
import { RESOURCE_STATUSES, type ResourceStatus, type StatusCounts } from "../../report/types";
import { findingFilterSchema, oneOrMore } from "../findings/filter";
import { addCounts, noCounts, type ScanRef } from "../scans/resource-versions";

export const treeFilterSchema = findingFilterSchema
  .pick({ account: true, region: true, stack: true, type: true, severity: true, cause: true })
  .extend({
    status: oneOrMore(z.enum(RESOURCE_STATUSES)),
    q: z.string().trim().max(200).optional(),
    /** Only what some stack's code or state holds. */
    managed: z.boolean().optional(),
    /** Only what is in sync as far as it was compared, and was not compared whole. */
    inPart: z.boolean().optional(),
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
  if (filter.inPart && (failed || stored !== "in-sync")) return undefined;
  const candidates: ResourceStatus[] = !failed
    ? [stored]
    : stored === "in-sync"
      ? ["unchecked"]
      : [stored, "unchecked"];
  return candidates.find((status) => !filter.status?.length || filter.status.includes(status));
}

/** Resources by status, with how many of those in sync were compared only in part. */
export interface Counted<Counts = StatusCounts> {
  counts: Counts;
  inPart: number;
}

export function shownCounts(
  { counts: all, inPart }: Counted<Partial<StatusCounts>>,
  failed: boolean,
  filter: TreeFilter,
): Counted {
  const stored = filter.inPart ? { "in-sync": inPart } : all;
  const counts = noCounts();
  for (const status of RESOURCE_STATUSES) {
    const shown = shownStatus(status, failed, filter);
    if (shown) counts[shown] += stored[status] ?? 0;
  }
  return { counts, inPart: shownStatus("in-sync", failed, filter) === "in-sync" ? inPart : 0 };
}

export function addCounted(total: Counted, more: Counted): void {
  addCounts(total.counts, more.counts);
  total.inPart += more.inPart;
}

export function totalOf(counts: StatusCounts): number {
  return RESOURCE_STATUSES.reduce((sum, status) => sum + counts[status], 0);
}
