import { type GroupNode, resourceNode, type TreeNode, type TreePath, worstFirst } from "../../report/tree";
import type { ResourceStatus } from "../../report/types";
import type { Page } from "../access/operation";
import type { Prisma, Stack } from "../db/client";
import { db } from "../runtime";
import { addCounts, noCounts, resultOf, trusted } from "../scans/resource-versions";
import { countsFrom, type TreeFilter, versionsWhere } from "./filter";

/** The stored statuses that are shown as one of `wanted`. */
function storedStatuses(wanted: ResourceStatus[] | undefined, failed: boolean): { in: string[] } | undefined {
  if (!wanted?.length) return undefined;
  return {
    in: failed
      ? wanted.flatMap((status) =>
          status === "in-sync" ? [] : status === "unchecked" ? [status, "in-sync"] : [status],
        )
      : wanted,
  };
}

async function moduleNodes(
  where: Prisma.ResourceVersionWhereInput,
  parent: TreePath,
  health: string,
): Promise<GroupNode[]> {
  const groups = await db().resourceVersion.groupBy({
    by: ["module", "status"],
    where: { ...where, module: { not: "" } },
    _count: true,
  });
  const nodes = new Map<string, GroupNode>();
  for (const { module, status, _count } of groups) {
    const node = nodes.get(module) ?? {
      level: "module",
      path: { ...parent, module },
      label: module,
      counts: noCounts(),
      failed: 0,
    };
    addCounts(node.counts, trusted(countsFrom(status, _count), health));
    nodes.set(module, node);
  }
  return [...nodes.values()].sort(worstFirst);
}

/** A stack's modules and then its root's resources, or one module's resources. */
export async function nodesInStack(
  stack: Stack,
  parent: TreePath,
  filter: TreeFilter,
  { offset, limit }: { offset: number; limit: number },
): Promise<Page<TreeNode>> {
  const health = filter.scan ? "ok" : stack.health;
  const inStack = {
    ...versionsWhere(filter),
    stackId: stack.id,
    account: parent.account,
    status: storedStatuses(filter.status, health === "failed"),
  };
  const modules = parent.module === undefined ? await moduleNodes(inStack, parent, health) : [];
  const shown = modules.slice(offset, offset + limit);

  const where = { ...inStack, module: parent.module ?? "" };
  const versions = await db().resourceVersion.findMany({
    where,
    select: { key: true, result: true },
    orderBy: [{ rank: "asc" }, { key: "asc" }],
    skip: Math.max(0, offset - modules.length),
    take: limit - shown.length,
  });
  const resources = versions
    .map((version) => resourceNode(resultOf(version), parent, version.key))
    .map((node) =>
      health === "failed" && node.status === "in-sync" ? { ...node, status: "unchecked" as const } : node,
    );
  return { items: [...shown, ...resources], total: modules.length + (await db().resourceVersion.count({ where })) };
}
