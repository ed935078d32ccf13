import type { Digest } from "@/lib/report/digest";
import { type GroupNode, resourceNode, type TreeNode, type TreePath, worstFirst } from "@/lib/report/tree";
import { RESOURCE_STATUSES, type ResourceResult, type StatusCounts } from "@/lib/report/types";

export interface Placed {
  /** A stack's id here is its position in the digest. */
  path: Required<Pick<TreePath, "account" | "stackId" | "key">> & TreePath;
  labels: Record<GroupNode["level"], string | undefined>;
  resource: ResourceResult;
}

export function placeResources(digest: Digest): Placed[] {
  return digest.stacks.flatMap(({ name, resources }, index) =>
    resources.map((resource) => ({
      path: {
        account: resource.account ?? "",
        stackId: String(index),
        module: resource.module,
        key: resource.address ?? resource.crn ?? "",
      },
      labels: {
        account: digest.accounts?.[resource.account ?? ""] ?? (resource.account || "No account"),
        stack: name,
        module: resource.module,
      },
      resource,
    })),
  );
}

function groups(placed: Placed[], level: GroupNode["level"], part: keyof TreePath, parent: TreePath): GroupNode[] {
  const nodes = new Map<string, GroupNode>();
  for (const { path, labels, resource } of placed) {
    const value = path[part];
    if (value === undefined) continue;
    const counts = Object.fromEntries(RESOURCE_STATUSES.map((status) => [status, 0])) as StatusCounts;
    const node = nodes.get(value) ?? {
      level,
      path: { ...parent, [part]: value },
      label: labels[level] ?? value,
      counts,
      failed: 0,
    };
    node.counts[resource.status] += 1;
    nodes.set(value, node);
  }
  return [...nodes.values()].sort(worstFirst);
}

export function childrenOf(all: Placed[], parent: TreePath): TreeNode[] {
  const inside = all.filter(({ path }) =>
    Object.entries(parent).every(([part, value]) => path[part as keyof TreePath] === value),
  );
  if (parent.account === undefined) return groups(inside, "account", "account", parent);
  if (parent.stackId === undefined) return groups(inside, "stack", "stackId", parent);
  const resources = inside
    .filter(({ path }) => path.module === parent.module)
    .map(({ path, resource }) => resourceNode(resource, parent, path.key));
  return [...(parent.module === undefined ? groups(inside, "module", "module", parent) : []), ...resources];
}
