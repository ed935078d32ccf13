/** A repository's ignore rules, applied to a report where no server keeps findings. */
import { matchesPattern } from "./pattern";
import { severityOf } from "./severity";
import type { FieldChange, FileIgnoreRule, Report, ResourceResult } from "./types";

export const MAX_IGNORE_RULES = 500;

export function hasExpired({ expiresAt }: FileIgnoreRule): boolean {
  return expiresAt !== undefined && Date.parse(expiresAt) <= Date.now();
}

/** Sets `ignoredBy` on what a rule covers. Statuses and counts stay as they were found. */
export function markIgnored(report: Report): Report {
  const rules = report.ignoreRules?.filter((rule) => !hasExpired(rule)) ?? [];
  if (rules.length === 0) return report;
  function markOf(resource: ResourceResult, change?: FieldChange): { ignoredBy?: FileIgnoreRule } {
    const ignoredBy = rules.find(
      ({ address, field, coversCritical }) =>
        matchesPattern(address, resource.address ?? resource.crn ?? "") &&
        matchesPattern(field, change?.field ?? "") &&
        (coversCritical || severityOf(resource, change).severity !== "critical"),
    );
    return ignoredBy ? { ignoredBy } : {};
  }
  const resources = report.resources.map((resource) => {
    if (["missing", "orphaned", "unmanaged"].includes(resource.status)) return { ...resource, ...markOf(resource) };
    return { ...resource, changes: resource.changes.map((change) => ({ ...change, ...markOf(resource, change) })) };
  });
  return { ...report, resources };
}
