import { db, transaction } from "../runtime";

export const TREND_DAYS = 30;
const WHOLE_INSTALLATION = "";

export function dayOf(daysAgo: number): string {
  return new Date(Date.now() - daysAgo * 86_400_000).toISOString().slice(0, 10);
}

/** A stack with nothing open has no row; the installation's row says that the day was recorded at all. */
export async function recordDailyCounts(): Promise<void> {
  const day = dayOf(0);
  const groups = await db().finding.groupBy({ by: ["stackId"], where: { state: "open" }, _count: true });
  const data = groups.map(({ stackId, _count }) => ({ stackId, day, open: _count }));
  data.push({ stackId: WHOLE_INSTALLATION, day, open: data.reduce((sum, row) => sum + row.open, 0) });
  await transaction(async (tx) => {
    await tx.dailyCount.deleteMany({ where: { OR: [{ day }, { day: { lt: dayOf(TREND_DAYS) } }] } });
    await tx.dailyCount.createMany({ data });
  });
}

/** Oldest first. `open` is null for a day on which Suture was not running. */
export async function trend(
  allowed: { in: string[] } | undefined,
  openNow: number,
): Promise<{ day: string; open: number | null }[]> {
  const recorded = await db().dailyCount.findMany({ where: { stackId: WHOLE_INSTALLATION } });
  const counts = new Map(recorded.map((row) => [row.day, allowed ? 0 : row.open]));
  if (allowed) {
    const sums = await db().dailyCount.groupBy({ by: ["day"], where: { stackId: allowed }, _sum: { open: true } });
    for (const { day, _sum } of sums) counts.set(day, _sum.open ?? 0);
  }
  counts.set(dayOf(0), openNow);
  return Array.from({ length: TREND_DAYS }, (_, index) => dayOf(TREND_DAYS - 1 - index)).map((day) => ({
    day,
    open: counts.get(day) ?? null,
  }));
}
