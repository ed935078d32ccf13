import { chunks } from "../db/chunks";
import { type Finding, type Prisma, type Stack, toJson, type Tx } from "../db/client";

const DESCRIBED = {
  address: true,
  field: true,
  account: true,
  region: true,
  status: true,
  cause: true,
  severity: true,
  summary: true,
  author: true,
} as const;
type Described = Pick<Finding, keyof typeof DESCRIBED>;

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a ?? {}) === JSON.stringify(b ?? {});

function differs(a: Described, b: Described): boolean {
  return (Object.keys(DESCRIBED) as (keyof Described)[]).some((key) => a[key] !== b[key]);
}

/**
 * Copies what a scan did to its stack's findings into the lasting record. A finding's own row holds only its latest
 * appearance and its latest value, and goes with its stack.
 */
export async function recordOccurrences(tx: Tx, { id: stackId, labels }: Stack): Promise<void> {
  const ongoing = await tx.occurrence.findMany({ where: { stackId, endedAt: null } });
  const times = { openedAt: true, lastSeenAt: true, resolvedAt: true };
  const select = { ...DESCRIBED, ...times, id: true, actor: true, resolution: true };
  const findings = await tx.finding.findMany({ where: { stackId, state: { not: "resolved" } }, select });
  const unresolved = new Set(findings.map(({ id }) => id));
  for (const ids of chunks(ongoing.map(({ findingId }) => findingId).filter((id) => !unresolved.has(id))))
    findings.push(...(await tx.finding.findMany({ where: { id: { in: ids } }, select })));

  const byFinding = new Map(ongoing.map((occurrence) => [occurrence.findingId, occurrence]));
  const created: Prisma.OccurrenceCreateManyInput[] = [];
  const seenAgain = new Map<number, string[]>();
  for (const { id: findingId, actor, openedAt, lastSeenAt, resolvedAt, resolution, ...described } of findings) {
    const data = { ...described, lastSeenAt };
    const known = byFinding.get(findingId);
    const where = { id: known?.id };
    if (!known) {
      // It was thought resolved, and turns out to have been there all along.
      if (openedAt < lastSeenAt) await tx.occurrence.deleteMany({ where: { findingId, openedAt } });
      created.push({ ...data, findingId, stackId, labels, openedAt, actor: toJson(actor ?? {}) });
    } else if (resolvedAt) {
      await tx.occurrence.update({ where, data: { endedAt: resolvedAt, ending: resolution ?? "resolved" } });
    } else if (known.summary !== described.summary) {
      await tx.occurrence.update({ where, data: { endedAt: lastSeenAt, ending: "replaced" } });
      // The finding may still name whoever made an earlier change.
      const isItsActor = Date.parse((actor as { time?: string } | null)?.time ?? "") > known.lastSeenAt.getTime();
      created.push({
        ...data,
        findingId,
        stackId,
        labels,
        openedAt: lastSeenAt,
        actor: isItsActor ? toJson(actor) : {},
      });
    } else if (known.openedAt <= openedAt && !isSame(known.actor, actor)) {
      await tx.occurrence.update({ where, data: { ...data, actor: toJson(actor ?? {}) } });
    } else if (differs(known, described)) {
      await tx.occurrence.update({ where, data });
    } else if (known.lastSeenAt < lastSeenAt) {
      const ids = seenAgain.get(lastSeenAt.getTime()) ?? [];
      ids.push(known.id);
      seenAgain.set(lastSeenAt.getTime(), ids);
    }
  }
  for (const data of chunks(created, 200)) await tx.occurrence.createMany({ data });
  for (const [time, seen] of seenAgain) {
    for (const ids of chunks(seen))
      await tx.occurrence.updateMany({ where: { id: { in: ids } }, data: { lastSeenAt: new Date(time) } });
  }
}
