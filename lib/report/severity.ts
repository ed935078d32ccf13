import { matchesPattern } from "./pattern";
import { BUILT_IN_RULES, DEFAULT_RULE } from "./severity-table";
import type { FieldChange, ResourceResult } from "./types";

/** Rising; a finding stores the index. */
export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];
export const CRITICAL = SEVERITIES.indexOf("critical");

/** An admin's rule. `type` and `field` are patterns. */
export interface SeverityRule {
  type: string;
  field: string;
  severity: Severity;
}

const specificity = ({ type, field }: SeverityRule): number => `${type}${field}`.replaceAll("*", "").length;

/** An admin's rules come before the built-in ones: the most specific that matches, and of equals the most severe. */
export function severityOf(
  resource: ResourceResult,
  change?: FieldChange,
  adminRules: SeverityRule[] = [],
): { severity: Severity; rule: string } {
  if (resource.violation) return { severity: resource.violation.severity, rule: resource.violation.title };
  const [own] = adminRules
    .filter(({ type, field }) => matchesPattern(type, resource.type) && matchesPattern(field, change?.field ?? ""))
    .sort((a, b) => specificity(b) - specificity(a) || SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity));
  if (own) return { severity: own.severity, rule: `An admin's rule for ${own.type} ${own.field}` };
  if (change?.rating) return change.rating;
  const { severity, name } = BUILT_IN_RULES.find((rule) => rule.applies(resource, change)) ?? DEFAULT_RULE;
  return { severity, rule: name };
}
