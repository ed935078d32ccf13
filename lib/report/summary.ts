import { observationsOf } from "./observations";
import { SEVERITIES, type Severity, severityOf } from "./severity";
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
export function exitCodeOf(report: Report, failOn: Severity = "low"): 0 | 1 | 2 {
  if (hasFailures(report)) return 1;
  const least = SEVERITIES.indexOf(failOn);
  const fails = report.resources
    .flatMap(observationsOf)
    .filter(({ resource, change }) => !(change ?? resource).ignoredBy)
    .some(({ resource, change }) => SEVERITIES.indexOf(severityOf(resource, change).severity) >= least);
  return fails ? 2 : 0;
}
