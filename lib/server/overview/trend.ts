import type { StackIds } from "../access/scope";
import { chunks } from "../db/chunks";
import type { Prisma } from "../db/client";
import { db, transaction } from "../runtime";

export const TREND_DAYS = 30;

export function dayOf(daysAgo: number): string {
  return new Date(Date.now() - daysAgo * 86_400_000).toISOString().slice(0, 10);
}

/** Notes which findings are open today. The last note of a day stands for that day. */
export function recordOpenFindings(): Promise<void> {
  const today = dayOf(0);
  return transaction(async (tx) => {
    const closed = { toDay: null, finding: { state: { not: "open" } } };
    await tx.openSpan.deleteMany({ where: { ...closed, fromDay: today } });
    await tx.openSpan.updateMany({ where: closed, data: { toDay: today } });
    const opened = await tx.finding.findMany({
      where: { state: "open", openSpans: { none: { toDay: null } } },
      select: { id: true, stackId: true },
    });
    for (const batch of chunks(opened)) {
      await tx.openSpan.createMany({
        data: batch.map(({ id, stackId }) => ({ findingId: id, stackId, fromDay: today })),
      });
    }
  });
}

const endsAfter = (day: string): Prisma.OpenSpanWhereInput => ({ OR: [{ toDay: null }, { toDay: { gt: day } }] });

/** The findings behind a day's bar, whatever has become of them since. */
export function openOn(day: string): Prisma.FindingWhereInput {
  return day >= dayOf(0) ? { state: "open" } : { openSpans: { some: { fromDay: { lte: day }, ...endsAfter(day) } } };
}

/** How many findings `openOn` gives for each day, oldest first. */
export async function trend(stackId: StackIds, openNow: number): Promise<{ day: string; open: number }[]> {
  const past = Array.from({ length: TREND_DAYS - 1 }, (_, index) => dayOf(TREND_DAYS - 1 - index));
  const spans = await db().openSpan.groupBy({
    by: ["toDay", "fromDay"],
    where: { stackId, ...endsAfter(past[0]!) },
    _count: true,
  });
  const count = (day: string): number =>
    spans
      .filter(({ fromDay, toDay }) => fromDay <= day && (toDay === null || toDay > day))
      .reduce((sum, { _count }) => sum + _count, 0);
  return [...past.map((day) => ({ day, open: count(day) })), { day: dayOf(0), open: openNow }];
}
