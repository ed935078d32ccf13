import { pruneEvents } from "../events/retention";
import { db, transaction } from "../runtime";
import { DEFAULT_RETENTION_DAYS, readSetting } from "../settings/store";

const DAY_MS = 86_400_000;

/** Findings, audit entries and shared snapshots stay, and so does each stack's latest report, however old. */
export async function pruneHistory(now = new Date()): Promise<void> {
  const days = (await readSetting("retention"))?.value.days ?? DEFAULT_RETENTION_DAYS;
  const cutoff = new Date(now.getTime() - days * DAY_MS);
  const old = { queuedAt: { lt: cutoff }, finishedAt: { not: null } };

  for (const { stackId } of await db().scan.groupBy({ by: ["stackId"], where: old })) {
    await transaction(async (tx) => {
      const stack = await tx.stack.findUnique({ where: { id: stackId } });
      const report = await tx.scan.findUnique({ where: { id: stack?.reportScanId ?? "" }, select: { number: true } });
      // The scans of parts that came after the latest report belong to it.
      const latest = report ? { status: "succeeded", number: { gte: report.number } } : undefined;
      await tx.scan.deleteMany({ where: { stackId, ...old, NOT: latest } });
      const oldest = await tx.scan.findFirst({ where: { stackId, status: "succeeded" }, orderBy: { number: "asc" } });
      if (!oldest) return;
      await tx.resourceVersion.deleteMany({ where: { stackId, toScan: { lte: oldest.number } } });
      await tx.source.deleteMany({ where: { stackId, lastScan: { lt: oldest.number } } });
    });
  }
  await pruneEvents(cutoff, now);
  await db().delivery.deleteMany({ where: { createdAt: { lt: cutoff }, status: { not: "pending" } } });
  await db().review.deleteMany({ where: { endedAt: { lt: cutoff } } });
  await db().task.deleteMany({ where: { createdAt: { lt: new Date(now.getTime() - DAY_MS) } } });
  const expired = { where: { expiresAt: { lt: now } } };
  await db().rateWindow.deleteMany(expired);
  await db().invitation.deleteMany(expired);
  await db().session.deleteMany(expired);
}
