import { chunks } from "../db/chunks";
import { type Finding, type Occurrence, type Prisma, type Stack, toJson, type Tx } from "../db/client";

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
  actor: true,
  openedAt: true,
} as const;
type Described = Pick<Finding, keyof typeof DESCRIBED>;

function differs(occurrence: Occurrence, finding: Described): boolean {
  return (Object.keys(DESCRIBED) as (keyof Described)[]).some(
    (key) => JSON.stringify(occurrence[key]) !== JSON.stringify(finding[key]),
  );
}

/**
 * Copies what a scan did to its stack's findings into the lasting record. A finding's own row holds only its latest
 * appearance, and goes with its stack.
 */
export async function recordOccurrences(tx: Tx, { id: stackId, labels }: Stack): Promise<void> {
  const ongoing = await tx.occurrence.findMany({ where: { stackId, endedAt: null } });
  const select = { ...DESCRIBED, id: true, resolvedAt: true, resolution: true, lastSeenAt: true };
  const findings = await tx.finding.findMany({ where: { stackId, state: { not: "resolved" } }, select });
  const unresolved = new Set(findings.map(({ id }) => id));
  for (const ids of chunks(ongoing.map(({ findingId }) => findingId).filter((id) => !unresolved.has(id))))
    findings.push(...(await tx.finding.findMany({ where: { id: { in: ids } }, select })));

  const byFinding = new Map(ongoing.map((occurrence) => [occurrence.findingId, occurrence]));
  const created: Prisma.OccurrenceCreateManyInput[] = [];
  const seenAgain = new Map<number, string[]>();
  for (const { id: findingId, resolvedAt, resolution, lastSeenAt, ...described } of findings) {
    const data = { ...described, lastSeenAt, actor: toJson(described.actor ?? {}) };
    const known = byFinding.get(findingId);
    const where = { id: known?.id };
    if (known?.openedAt.getTime() !== described.openedAt.getTime()) {
      if (known) await tx.occurrence.update({ where, data: { endedAt: described.openedAt, ending: "replaced" } });
      if (!resolvedAt) created.push({ ...data, findingId, stackId, labels });
    } else if (resolvedAt) {
      await tx.occurrence.update({ where, data: { ...data, endedAt: resolvedAt, ending: resolution ?? "resolved" } });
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
