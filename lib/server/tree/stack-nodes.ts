import { type GroupNode, worstFirst } from "../../report/tree";
import type { StatusCounts } from "../../report/types";
import type { Prisma } from "../db/client";
import { db } from "../runtime";
import { addCounts, countsOf, noCounts, trusted } from "../scans/resource-versions";
import { countsFrom, isEmpty, onlyWanted, type TreeFilter, versionsWhere } from "./filter";

export type StackIds = { in: string[] } | undefined;

/** A pipeline's findings belong to a repository, not to an account, so they show only on its own pages. */
export function inTree({ isOneStack }: TreeFilter): { kind?: { not: string } } {
  return isOneStack ? {} : { kind: { not: "pipeline" } };
}

interface Cell {
  account: string;
  stackId: string;
  counts: StatusCounts;
}

async function cells(stackId: StackIds, account: string | undefined, filter: TreeFilter): Promise<Cell[]> {
  if (!filter.q && !filter.scan) {
    const tallies = await db().tally.findMany({ where: { stackId, account } });
    return tallies.map((tally) => ({ account: tally.account, stackId: tally.stackId, counts: countsOf(tally) }));
  }
  const where = { stackId, account, ...versionsWhere(filter) };
  const groups = await db().resourceVersion.groupBy({ by: ["account", "stackId", "status"], where, _count: true });
  return groups.map(({ account, stackId, status, _count }) => ({
    account,
    stackId,
    counts: countsFrom(status, _count),
  }));
}

/**
 * A node for each of these stacks in each of its accounts, or in `account` alone. A stack that failed, or was never
 * scanned, is listed whatever status is asked for: hiding it would make it look clean.
 */
export async function nodesOfStacks(
  where: Prisma.StackWhereInput,
  account: string | undefined,
  filter: TreeFilter,
): Promise<GroupNode[]> {
  const rows = await db().stack.findMany({
    where: { ...where, ...inTree(filter) },
    select: { id: true, name: true, health: true, lastError: true },
  });
  if (rows.length === 0) return [];
  const stacks = new Map(rows.map((row) => [row.id, row]));
  const found = await cells({ in: [...stacks.keys()] }, account, filter);
  if (!account && !filter.q && !filter.scan) {
    const counted = new Set(found.map((cell) => cell.stackId));
    found.push(
      ...rows.filter(({ id }) => !counted.has(id)).map(({ id }) => ({ account: "", stackId: id, counts: noCounts() })),
    );
  }

  const nodes = new Map<string, GroupNode>();
  for (const cell of found) {
    const stack = stacks.get(cell.stackId)!;
    const health = filter.scan ? "ok" : stack.health;
    const counts = onlyWanted(trusted(cell.counts, health), filter);
    if (isEmpty(counts) && health !== "failed" && health !== "never") continue;
    const key = `${cell.account} ${stack.id}`;
    const node: GroupNode = nodes.get(key) ?? {
      level: "stack",
      path: { account: cell.account, stackId: stack.id },
      label: stack.name,
      counts: noCounts(),
      failed: health === "failed" ? 1 : 0,
      problem: health === "never" ? "Not scanned yet" : health === "ok" ? undefined : (stack.lastError ?? undefined),
    };
    addCounts(node.counts, counts);
    nodes.set(key, node);
  }
  return [...nodes.values()];
}

export async function stackNodes(id: StackIds, account: string, filter: TreeFilter): Promise<GroupNode[]> {
  if (filter.scan) return nodesOfStacks({ id }, account, filter);
  const tallies = await db().tally.findMany({ where: { stackId: id, account }, select: { stackId: true } });
  const inAccount = { id: { in: tallies.map(({ stackId }) => stackId) } };
  return (
    await nodesOfStacks(account ? inAccount : { OR: [inAccount, { id, tallies: { none: {} } }] }, account, filter)
  ).sort(worstFirst);
}
