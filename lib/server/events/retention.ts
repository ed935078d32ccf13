import { chunks } from "../db/chunks";
import { db } from "../runtime";
import { lastWholeScan } from "../scans/stored-report";
import { CREATION, CREATION_KEPT_MS } from "./creators";
import { EVENT_TRIGGER } from "./rereads";

const DAY_MS = 86_400_000;
/** Longer than any queue keeps a message, so that a late copy is still known. */
const SEEN_FOR_MS = 15 * DAY_MS;

/** Once the whole stack has been scanned again, a reread serves only the findings that point at it. */
async function pruneRereadScans(before: Date): Promise<void> {
  const old = { trigger: EVENT_TRIGGER, scope: { not: null }, status: "succeeded", queuedAt: { lt: before } };
  for (const { stackId } of await db().scan.groupBy({ by: ["stackId"], where: old })) {
    const whole = await lastWholeScan(db(), { stackId, number: 2 ** 31 - 1 });
    if (!whole) continue;
    const scans = await db().scan.findMany({
      where: { stackId, ...old, number: { lt: whole.number } },
      select: { id: true },
    });
    const findings = await db().finding.findMany({
      where: { stackId },
      select: { scanId: true, lastCleanScanId: true },
    });
    const used = new Set(findings.flatMap(({ scanId, lastCleanScanId }) => [scanId, lastCleanScanId]));
    for (const ids of chunks(scans.map(({ id }) => id).filter((id) => !used.has(id))))
      await db().scan.deleteMany({ where: { id: { in: ids } } });
  }
}

/** `cutoff` is the installation's retention. */
export async function pruneEvents(cutoff: Date, now: Date): Promise<void> {
  const ago = (ms: number) => ({ lt: new Date(now.getTime() - ms) });
  await db().stackEvent.deleteMany({ where: { at: { lt: cutoff } } });
  await db().stackEvent.deleteMany({ where: { kind: CREATION, at: ago(CREATION_KEPT_MS) } });
  await db().seenEvent.deleteMany({ where: { receivedAt: ago(SEEN_FOR_MS) } });
  await db().reread.deleteMany({ where: { dueAt: null, since: null, readAt: ago(DAY_MS) } });
  await pruneRereadScans(ago(DAY_MS).lt);
}
