import { chunks } from "../db/chunks";
import type { Tx } from "../db/client";
import { afterEvents, type Asking, type Pace } from "./pacing";

/** Makes the writers of one stack's rereads take turns. False when the stack has been removed. */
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
