import type { FindingMark } from "./digest";
import { isInSyncInPart } from "./in-part";
import { SEVERITIES, type Severity } from "./severity";
import { RESOURCE_STATUSES, type ResourceResult, type ResourceStatus, type StatusCounts } from "./types";

/** Where a node is in account → stack → module → resource. Each level adds one part. */
export interface TreePath {
  account?: string;
  stackId?: string;
  module?: string;
  key?: string;
}

export interface GroupNode {
  level: "account" | "stack" | "module";
  path: TreePath;
  label: string;
  counts: StatusCounts;
  /** How many of those in sync were compared only in part. */
  inPart: number;
  /** How many of the stacks here have a last scan that failed. */
  failed: number;
  /** For a stack: what went wrong, or that it was never scanned. */
  problem?: string;
  /** For a stack: whether it is Terraform's, an account's inventory or a repository's audit. */
  kind?: string;
  /** Of the open findings here. */
  worst?: Severity;
}

export interface ResourceNode {
  level: "resource";
  path: TreePath;
  label: string;
  status: ResourceStatus;
  inPart: boolean;
  fields: string[];
  findings: FindingMark[];
}

export type TreeNode = GroupNode | ResourceNode;

export function resourceNode(
  resource: ResourceResult,
  path: TreePath,
  key: string,
  findings: FindingMark[],
): ResourceNode {
  const local = resource.address?.slice(resource.module ? resource.module.length + 1 : 0);
  const label = local ?? `${resource.type} ${resource.name ?? key.split(":").slice(5).join(":")}`;
  return {
    level: "resource",
    path: { ...path, key },
    label,
    status: resource.status,
    inPart: isInSyncInPart(resource),
    fields: resource.changes.map(({ field }) => field),
    findings,
  };
}

const weightOf = (severity: Severity | undefined): number => (severity ? SEVERITIES.indexOf(severity) : -1);

export function worstOf(severities: (Severity | undefined)[]): Severity | undefined {
  return SEVERITIES.findLast((severity) => severities.includes(severity));
}

export function worstOpen(findings: FindingMark[]): Severity | undefined {
  return worstOf(findings.filter(({ state }) => state === "open").map(({ severity }) => severity));
}

/** Whether all that was wrong with a resource has been fixed since. */
export function isResolved(findings: FindingMark[]): boolean {
  return findings.length > 0 && findings.every(({ state }) => state === "resolved");
}

function rankOf({ counts }: GroupNode): number {
  const worst = RESOURCE_STATUSES.findIndex((status) => counts[status] > 0);
  return worst < 0 ? RESOURCE_STATUSES.length : worst;
}

export function worstFirst(a: GroupNode, b: GroupNode): number {
  return (
    Math.sign(b.failed) - Math.sign(a.failed) ||
    weightOf(b.worst) - weightOf(a.worst) ||
    rankOf(a) - rankOf(b) ||
    (a.label < b.label ? -1 : 1)
  );
}
