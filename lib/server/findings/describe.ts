import { type Observation, primaryLocation, summarize } from "../../report/observations";
import { SEVERITIES, severityOf, type SeverityRule } from "../../report/severity";
import type { Report, ResourceResult } from "../../report/types";
import type { Finding } from "../db/client";
import { searchText } from "../db/search";
import { keyOf } from "../scans/resource-versions";

/** The columns of a finding that each sighting sets. */
export type Described = Pick<
  Finding,
  | "address"
  | "field"
  | "type"
  | "account"
  | "region"
  | "status"
  | "cause"
  | "severity"
  | "stray"
  | "author"
  | "search"
  | "summary"
  | "detail"
>;

export function rate(resource: ResourceResult, rules: SeverityRule[]): number {
  return SEVERITIES.indexOf(severityOf(resource, resource.changes[0], rules).severity);
}

export function describe(observation: Observation, report: Report, rules: SeverityRule[]): Described {
  const { resource, change } = observation;
  const summary = summarize(observation);
  return {
    address: keyOf(resource),
    field: change?.field ?? "",
    type: resource.type,
    account: resource.account ?? "",
    region: resource.region ?? "",
    status: resource.status,
    cause: change?.cause ?? null,
    severity: rate(resource, rules),
    stray: Boolean(change?.stray && !change.removed?.length),
    author: report.commits[primaryLocation(observation)?.commit ?? ""]?.author ?? null,
    search: searchText(keyOf(resource), resource.name, change?.field, summary),
    summary,
    detail: JSON.stringify(resource),
  };
}

export function isMadeInCloud({ status, cause }: Pick<Finding, "status" | "cause">): boolean {
  return status === "missing" || (status === "drift" && cause !== "unapplied");
}
