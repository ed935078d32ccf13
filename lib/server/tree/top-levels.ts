import { type GroupNode, worstFirst } from "../../report/tree";
import type { StatusCounts } from "../../report/types";
import { db } from "../runtime";
import { addCounts, countsOf, noCounts, trusted } from "../scans/resource-versions";
import { countsFrom, isEmpty, onlyWanted, type TreeFilter, versionsWhere } from "./filter";

type Stacks = { in: string[] } | undefined;

interface Cell {
  account: string;
  stackId: string;
  counts: StatusCounts;
}

async function cells(stackId: Stacks, account: string | undefined, filter: TreeFilter): Promise<Cell[]> {
  if (!filter.q && !filter.scan) {
    const tallies = await db().tally.findMany({ where: { stackId, account } });
    return tallies.map((tally) => ({ account: tally.account, stackId: tally.stackId, counts: countsOf(tally) }));
  }
  const groups = await db().resourceVersion.groupBy({
    by: ["account", "stackId", "status"],
    where: { stackId, account, ...versionsWhere(filter) },
    _count: true,
  });
  return groups.map(({ account, stackId, status, _count }) => ({
    account,
    stackId,
    counts: countsFrom(status, _count),
  }));
}

/** A stack that failed, or has no results, is listed whatever the filter: hiding it would make it look clean. */
export async function stackNodes(
  allowed: Stacks,
  account: string | undefined,
  filter: TreeFilter,
): Promise<GroupNode[]> {
  const rows = await db().stack.findMany({
    where: {
      id: allowed,
      kind: { not: "pipeline" },
      tallies: account && !filter.scan ? { some: { account } } : undefined,
    },
    select: { id: true, name: true, health: true, lastError: true, reportScanId: true },
  });
  const stacks = new Map(rows.map((row) => [row.id, row]));
  const found = await cells(account && !filter.scan ? { in: [...stacks.keys()] } : allowed, account, filter);
  if (!account && !filter.q) {
    const tallied = new Set(
      (account === undefined ? found : await db().tally.findMany({ where: { stackId: allowed } })).map(
        (cell) => cell.stackId,
      ),
    );
    const silent = rows.filter((row) => !tallied.has(row.id) && row.health !== "ok");
    found.push(...silent.map((row) => ({ account: "", stackId: row.id, counts: noCounts() })));
  }

  const nodes = new Map<string, GroupNode>();
  for (const cell of found) {
    const stack = stacks.get(cell.stackId);
    if (!stack) continue;
    const health = filter.scan ? "ok" : stack.health;
    const key = `${cell.account} ${stack.id}`;
    const node: GroupNode = nodes.get(key) ?? {
      level: "stack",
      path: { account: cell.account, stackId: stack.id },
      label: stack.name,
      counts: noCounts(),
      failed: health === "failed" ? 1 : 0,
      problem: health === "never" ? "Not scanned yet" : health === "ok" ? undefined : (stack.lastError ?? undefined),
    };
    addCounts(node.counts, onlyWanted(trusted(cell.counts, health), filter));
    nodes.set(key, node);
  }
  return [...nodes.values()]
    .filter((node) => !isEmpty(node.counts) || node.failed > 0 || !stacks.get(node.path.stackId!)!.reportScanId)
    .sort(worstFirst);
}

export async function accountNodes(allowed: Stacks, filter: TreeFilter): Promise<GroupNode[]> {
  const named = await db().account.findMany({ select: { cloudId: true, name: true } });
  const names = new Map(named.map(({ cloudId, name }) => [cloudId, name]));
  const nodes = new Map<string, GroupNode>();
  for (const stack of await stackNodes(allowed, undefined, filter)) {
    const account = stack.path.account!;
    const label = names.get(account) ?? (account || "No account");
    const node = nodes.get(account) ?? { level: "account", path: { account }, label, counts: noCounts(), failed: 0 };
    addCounts(node.counts, stack.counts);
    node.failed += stack.failed;
    nodes.set(account, node);
  }
  return [...nodes.values()].sort(worstFirst);
}
