import { SEVERITIES } from "../../report/severity";
import { nothing, query } from "../access/operation";
import { allowedStacks, type StackIds } from "../access/scope";
import { findingsWhere, WORST_FIRST } from "../findings/filter";
import { FOR_VIEW, viewOf } from "../findings/view";
import { db } from "../runtime";
import { overdue } from "../stacks/queries";
import { countResources } from "../tree/account-nodes";
import { grid } from "./grid";
import { dayOf, trend, TREND_DAYS } from "./trend";

const SHOWN = 6;
const TROUBLES_SHOWN = 3;

async function timeToResolve(
  stackId: StackIds,
): Promise<{ since: string; resolved: number; medianSeconds: number | null }> {
  const since = dayOf(TREND_DAYS);
  const where = findingsWhere({ state: "resolved", resolvedSince: since }, stackId);
  const resolved = await db().finding.count({ where });
  // One value in the middle of an odd number, and two in that of an even one.
  const middle = await db().finding.findMany({
    where,
    select: { secondsOpen: true },
    orderBy: { secondsOpen: "asc" },
    skip: Math.max(0, Math.ceil(resolved / 2) - 1),
    take: 2 - (resolved % 2),
  });
  const sum = middle.reduce((total, { secondsOpen }) => total + (secondsOpen ?? 0), 0);
  return { since, resolved, medianSeconds: middle.length > 0 ? sum / middle.length : null };
}

/** Counted by the tree that the figures link to. `inPart` are among the `checked`. */
async function coverage(stackId: StackIds): Promise<{ checked: number; inPart: number; total: number }> {
  const total = await countResources(stackId, { managed: true });
  const unchecked = await countResources(stackId, { managed: true, status: ["unchecked"] });
  return { checked: total - unchecked, inPart: await countResources(stackId, { managed: true, inPart: true }), total };
}

export const overview = query("read", nothing, async (actor) => {
  const allowed = await allowedStacks(actor, "read");
  const open = findingsWhere({ state: "open" }, allowed);
  const [severities, attention, healths, late, troubled] = await Promise.all([
    db().finding.groupBy({ by: ["severity"], where: open, _count: true }),
    db().finding.findMany({ where: open, ...FOR_VIEW, orderBy: WORST_FIRST, take: SHOWN }),
    db().stack.groupBy({ by: ["health", "kind"], where: { id: allowed }, _count: true }),
    db().stack.count({ where: { id: allowed, ...(await overdue()) } }),
    db().stack.findMany({
      where: { id: allowed, health: { in: ["failed", "partial"] } },
      select: { id: true, name: true, kind: true, health: true, lastError: true, lastScanAt: true },
      orderBy: [{ health: "asc" }, { lastScanAt: "desc" }],
      take: TROUBLES_SHOWN,
    }),
  ]);
  const total = (groups: { _count: number }[]): number => groups.reduce((sum, group) => sum + group._count, 0);
  const withHealth = (health: string): number => total(healths.filter((group) => group.health === health));
  return {
    open: total(severities),
    bySeverity: SEVERITIES.map((severity, index) => ({
      severity,
      open: total(severities.filter((group) => group.severity === index)),
    })).reverse(),
    attention: attention.map(viewOf),
    stacks: {
      total: total(healths),
      audits: total(healths.filter(({ kind }) => kind === "pipeline")),
      inventories: total(healths.filter(({ kind }) => kind === "inventory")),
      failed: withHealth("failed"),
      partial: withHealth("partial"),
      never: withHealth("never"),
      overdue: late,
    },
    troubled,
    grid: await grid(allowed),
    trend: await trend(allowed, total(severities)),
    timeToResolve: await timeToResolve(allowed),
    coverage: await coverage(allowed),
  };
});
