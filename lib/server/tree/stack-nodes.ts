import { SEVERITIES } from "../../report/severity";
import { type GroupNode, worstFirst, worstOf } from "../../report/tree";
import { RESOURCE_STATUSES, type StatusCounts } from "../../report/types";
import type { StackIds } from "../access/scope";
import type { Prisma } from "../db/client";
import { db } from "../runtime";
import { countsOf, noCounts } from "../scans/resource-versions";
import { addCounted, type Counted, fitsTallies, shownCounts, shownStatus, totalOf, type TreeFilter } from "./filter";
import { countVersions, worstBy } from "./versions";

/** The healths of a stack that has no current results. */
export const UNREAD = ["failed", "never"];

/** A pipeline's findings belong to a repository, not to an account, so they show only on its own pages. */
export function inTree({ isOneStack, managed, stack }: TreeFilter): Prisma.StackWhereInput {
  const hidden = [...(isOneStack ? [] : ["pipeline"]), ...(managed ? ["inventory"] : [])];
  return { kind: { notIn: hidden }, id: stack?.length ? { in: stack } : undefined };
}

interface Cell extends Counted<Partial<StatusCounts>> {
  account: string;
  stackId: string;
}

async function cells(stackIds: string[], account: string | undefined, filter: TreeFilter): Promise<Cell[]> {
  if (fitsTallies(filter)) {
    const tallies = await db().tally.findMany({ where: { stackId: { in: stackIds }, account } });
    return tallies.map((tally) => ({
      account: tally.account,
      stackId: tally.stackId,
      counts: countsOf(tally),
      inPart: tally.inPart,
    }));
  }
  const groups = await countVersions(["account", "stackId"], { stackIds, account }, filter);
  return groups.map(({ status, count, ...place }) => ({ ...place, counts: { [status]: count } }));
}

/** An empty cell in each account where these stacks were last seen, or under no account. */
async function placesOf(stackIds: string[]): Promise<Cell[]> {
  const tallies = await db().tally.findMany({
    where: { stackId: { in: stackIds } },
    select: { stackId: true, account: true },
  });
  const placed = new Set(tallies.map(({ stackId }) => stackId));
  const unplaced = stackIds.filter((id) => !placed.has(id)).map((stackId) => ({ stackId, account: "" }));
  return [...tallies, ...unplaced].map((place) => ({ ...place, counts: {}, inPart: 0 }));
}

/**
 * A node for each of these stacks in each of its accounts, or in `account` alone. Outside a search, a stack that failed
 * or was never scanned is listed whatever is asked of its resources: hiding it would make it look clean.
 */
export async function nodesOfStacks(
  where: Prisma.StackWhereInput,
  account: string | undefined,
  filter: TreeFilter,
): Promise<GroupNode[]> {
  const rows = await db().stack.findMany({
    where: { AND: [where, inTree(filter)] },
    select: { id: true, name: true, kind: true, health: true, lastError: true },
  });
  if (rows.length === 0) return [];
  const stacks = new Map(rows.map((row) => [row.id, row]));
  const unread = filter.q || filter.scan ? [] : rows.filter(({ health }) => UNREAD.includes(health));
  const found = [
    ...(await cells([...stacks.keys()], account, filter)),
    ...(unread.length > 0 ? await placesOf(unread.map(({ id }) => id)) : []),
  ].filter(
    (cell) =>
      cell.account === (account ?? cell.account) && (!filter.account?.length || filter.account.includes(cell.account)),
  );

  const nodes = new Map<string, GroupNode>();
  for (const cell of found) {
    const stack = stacks.get(cell.stackId)!;
    const health = filter.scan ? "ok" : stack.health;
    const counted = shownCounts(cell, health === "failed", filter);
    if (totalOf(counted.counts) === 0 && !UNREAD.includes(health)) continue;
    const key = `${cell.account} ${stack.id}`;
    const node: GroupNode = nodes.get(key) ?? {
      level: "stack",
      path: { account: cell.account, stackId: stack.id },
      label: stack.name,
      kind: stack.kind,
      counts: noCounts(),
      inPart: 0,
      failed: health === "failed" ? 1 : 0,
      problem: health === "never" ? "Not scanned yet" : health === "ok" ? undefined : (stack.lastError ?? undefined),
    };
    addCounted(node, counted);
    nodes.set(key, node);
  }
  return [...nodes.values()];
}

/** Gives each node the severity of the worst open finding among the resources that it counts. */
export async function withWorst(
  nodes: GroupNode[],
  by: "account" | "stackId",
  where: { stacks: Prisma.StackWhereInput; account?: string },
  filter: TreeFilter,
): Promise<GroupNode[]> {
  const stack = { AND: [where.stacks, inTree(filter)] };
  // With every resource counted, the findings' own index answers, at a fraction of the cost of a join.
  if (fitsTallies(filter) && !filter.status?.length && !filter.managed && !filter.inPart) {
    const open = { state: "open", account: where.account, stack };
    const groups = await db().finding.groupBy({ by: [by], where: open, _max: { severity: true } });
    const worst = new Map(groups.map((group) => [group[by], SEVERITIES[group._max.severity ?? -1]]));
    return nodes.map((node) => ({ ...node, worst: worst.get(node.path[by]!) })).sort(worstFirst);
  }
  const stacks = await db().stack.findMany({
    where: stack,
    select: { id: true, health: true },
  });
  for (const failed of [false, true]) {
    const stackIds = stacks.filter(({ health }) => (health === "failed") === failed).map(({ id }) => id);
    if (stackIds.length === 0) continue;
    const statuses = RESOURCE_STATUSES.filter((status) => shownStatus(status, failed, filter));
    const worst = await worstBy(by, { stackIds, account: where.account, statuses }, filter);
    for (const node of nodes) node.worst = worstOf([node.worst, worst.get(node.path[by]!)]);
  }
  return nodes.sort(worstFirst);
}

export async function stackNodes(id: StackIds, account: string, filter: TreeFilter): Promise<GroupNode[]> {
  if (filter.scan) return nodesOfStacks({ id }, account, filter);
  const tallies = await db().tally.findMany({ where: { stackId: id, account }, select: { stackId: true } });
  const inAccount = { id: { in: tallies.map(({ stackId }) => stackId) } };
  const stacks = account ? inAccount : { OR: [inAccount, { id, tallies: { none: {} } }] };
  return withWorst(await nodesOfStacks(stacks, account, filter), "stackId", { stacks, account }, filter);
}
