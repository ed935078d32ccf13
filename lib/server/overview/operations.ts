import { SEVERITIES } from "../../report/severity";
import { nothing, query } from "../access/operation";
import { allowedStacks } from "../access/scope";
import { WORST_FIRST } from "../findings/filter";
import { FOR_VIEW, viewOf } from "../findings/view";
import { db } from "../runtime";
import { overdue } from "../stacks/queries";
import { grid } from "./grid";
import { dayOf, trend, TREND_DAYS } from "./trend";

type Allowed = { in: string[] } | undefined;
const SHOWN = 6;
const TROUBLES_SHOWN = 3;

async function timeToResolve(
  stackId: Allowed,
): Promise<{ since: string; resolved: number; medianSeconds: number | null }> {
  const since = dayOf(TREND_DAYS);
  const where = { stackId, state: "resolved", resolvedAt: { gte: new Date(since) } };
  const resolved = await db().finding.count({ where });
  const middle = await db().finding.findFirst({
    where,
    select: { secondsOpen: true },
    orderBy: { secondsOpen: "asc" },
    skip: Math.floor(resolved / 2),
  });
  return { since, resolved, medianSeconds: middle?.secondsOpen ?? null };
}

/** Nothing in a stack whose last scan failed counts as checked. */
async function coverage(stackId: Allowed): Promise<{ checked: number; total: number }> {
  const sum = async (failed: boolean): Promise<{ checked: number; unchecked: number }> => {
    const { _sum } = await db().tally.aggregate({
      where: {
        stackId,
        stack: { kind: { in: ["terraform", "pushed"] }, health: failed ? "failed" : { not: "failed" } },
      },
      _sum: { drift: true, missing: true, orphaned: true, adopted: true, inSync: true, unchecked: true },
    });
    const { unchecked, ...read } = _sum;
    return {
      checked: Object.values(read).reduce<number>((total, count) => total + (count ?? 0), 0),
      unchecked: unchecked ?? 0,
    };
  };
  const [good, failed] = [await sum(false), await sum(true)];
  return { checked: good.checked, total: good.checked + good.unchecked + failed.checked + failed.unchecked };
}

export const overview = query("read", nothing, async (actor) => {
  const allowed = await allowedStacks(actor, "read");
  const open = { stackId: allowed, state: "open" };
  const [severities, attention, healths, late, troubled] = await Promise.all([
    db().finding.groupBy({ by: ["severity"], where: open, _count: true }),
    db().finding.findMany({ where: open, ...FOR_VIEW, orderBy: WORST_FIRST, take: SHOWN }),
    db().stack.groupBy({ by: ["health"], where: { id: allowed }, _count: true }),
    db().stack.count({ where: { id: allowed, ...(await overdue()) } }),
    db().stack.findMany({
      where: { id: allowed, health: { in: ["failed", "partial"] } },
      select: { id: true, name: true, health: true, lastError: true, lastScanAt: true },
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
