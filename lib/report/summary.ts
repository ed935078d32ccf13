import { type Report, RESOURCE_STATUSES, type ResourceResult, type StatusCounts } from "./types";

export function summarize(resources: Pick<ResourceResult, "status">[]): Pick<Report, "summary" | "hasDrift"> {
  const summary = Object.fromEntries(RESOURCE_STATUSES.map((status) => [status, 0])) as StatusCounts;
  for (const { status } of resources) summary[status]++;
  return { summary, hasDrift: summary.drift + summary.missing > 0 };
}

/** Something that should have been read was not. A type with no reader is no failure. */
export function hasFailures({ resources, diagnostics }: Report): boolean {
  return (
    resources.some(({ failed, unread }) => failed || unread) || diagnostics.some(({ severity }) => severity === "error")
  );
}

/** As `terraform plan -detailed-exitcode`. A failure outranks drift: the findings may be incomplete. */
export function exitCodeOf(report: Report): 0 | 1 | 2 {
  if (hasFailures(report)) return 1;
  return report.hasDrift || report.summary.orphaned + report.summary.unmanaged > 0 ? 2 : 0;
}
