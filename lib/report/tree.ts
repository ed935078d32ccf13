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
  /** How many of the stacks here have a last scan that failed. */
  failed: number;
  /** For a stack: what went wrong, or that it was never scanned. */
  problem?: string;
}

export interface ResourceNode {
  level: "resource";
  path: TreePath;
  label: string;
  status: ResourceStatus;
  fields: string[];
}

export type TreeNode = GroupNode | ResourceNode;

export function resourceNode(resource: ResourceResult, path: TreePath, key: string): ResourceNode {
  const local = resource.address?.slice(resource.module ? resource.module.length + 1 : 0);
  const label = local ?? `${resource.type} ${resource.name ?? key.split(":").slice(5).join(":")}`;
  return {
    level: "resource",
    path: { ...path, key },
    label,
    status: resource.status,
    fields: resource.changes.map(({ field }) => field),
  };
}

function rankOf(node: GroupNode): number {
  const worst = RESOURCE_STATUSES.findIndex((status) => node.counts[status] > 0);
  return node.failed > 0 ? -1 : worst < 0 ? RESOURCE_STATUSES.length : worst;
}

export function worstFirst(a: GroupNode, b: GroupNode): number {
  return rankOf(a) - rankOf(b) || (a.label < b.label ? -1 : 1);
}
