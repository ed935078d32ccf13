import { chunks } from "../db/chunks";
import type { Prisma, Scan, Tx } from "../db/client";
import { afterEvents, type Asking, type Pace } from "./pacing";
import { scopeOf } from "../scans/view";
import { db } from "../runtime";
import { isAddress, WHOLE_STACK } from "./targets";

export const EVENT_TRIGGER = "event";

/** Leaves out the scans that read again what events named. They are no part of a stack's history. */
export const NOT_REREADS: Prisma.ScanWhereInput = { OR: [{ trigger: { not: EVENT_TRIGGER } }, { scope: null }] };

export function isReread(scan: Pick<Scan, "trigger" | "scope">): boolean {
  return scan.trigger === EVENT_TRIGGER && scan.scope !== null;
}

/** What a scan that begins now will answer. */
export async function rereadsFor(scan: Scan): Promise<Pace[]> {
  // What was read elsewhere may be older than the events.
  if (scan.sealedInput) return [];
  const rows = await db().reread.findMany({ where: { stackId: scan.stackId, since: { not: null } } });
  if (!isReread(scan)) return rows;
  const targets = new Set(scopeOf(scan)!.addresses);
  return rows.filter(({ target }) => targets.has(target));
}

/** The addresses that events have had read since then. */
export async function rereadSince(stackId: string, time: Date): Promise<string[]> {
  const rows = await db().reread.findMany({ where: { stackId, readAt: { gt: time } }, select: { target: true } });
  return rows.map(({ target }) => target).filter(isAddress);
}

/** Makes the transactions that write about one stack take turns. False when the stack has been removed. */
export async function lockStack(tx: Tx, id: string): Promise<boolean> {
  return (await tx.stack.updateMany({ where: { id }, data: { scanCount: { increment: 0 } } })).count === 1;
}

/** Replaces each target's row with what `change` makes of it. Call `lockStack` first. */
export async function changeRereads(
  tx: Tx,
  stackId: string,
  targets: string[],
  change: (target: string, row: Pace | undefined) => Pace | undefined,
): Promise<void> {
  for (const some of chunks(targets)) {
    const where = { stackId, target: { in: some } };
    const known = new Map((await tx.reread.findMany({ where })).map((row) => [row.target, row]));
    const rows = some.flatMap((target) => change(target, known.get(target)) ?? []);
    if (known.size > 0) await tx.reread.deleteMany({ where });
    await tx.reread.createMany({ data: rows.map((row) => ({ ...row, stackId })) });
  }
}

export function askForRereads(tx: Tx, stackId: string, askings: Asking[]): Promise<void> {
  const merged = new Map<string, Asking>();
  for (const one of askings) {
    const { first, last, isApply } = merged.get(one.target) ?? one;
    merged.set(one.target, {
      target: one.target,
      first: Math.min(first, one.first),
      last: Math.max(last, one.last),
      isApply: isApply || one.isApply,
    });
  }
  const now = Date.now();
  return changeRereads(tx, stackId, [...merged.keys()], (target, row) => afterEvents(row, merged.get(target)!, now));
}

export function askForWholeScan(tx: Tx, stackId: string): Promise<void> {
  // No event wrote the state, so there is no further write to wait for.
  return askForRereads(tx, stackId, [{ target: WHOLE_STACK, first: 0, last: 0, isApply: false }]);
}
