import type { Tx } from "../db/client";
import { afterEvents, afterRead, afterWaiting, isOutOfTries, type Outcome, type Pace } from "./pacing";
import { askForWholeScan, changeRereads, lockStack } from "./rereads";

interface Settlement {
  /** The rereads as they were when the scan began. */
  asked: Pace[];
  outcomeOf(target: string): Outcome;
  /** Addresses that were held back although nothing had asked for them, and when an event last spoke of an apply. */
  added?: string[];
  applyAt?: Date | null;
}

/** What keeps failing is left to a scan of the whole stack, which reports what is wrong. */
export async function settleRereads(
  tx: Tx,
  stackId: string,
  { asked, outcomeOf, added = [], applyAt = null }: Settlement,
): Promise<void> {
  const counts = new Map(asked.map((row) => [row.target, row.asked]));
  const targets = [...new Set([...counts.keys(), ...added])];
  if (targets.length === 0 || !(await lockStack(tx, stackId))) return;
  const now = Date.now();
  let needsWholeScan = false;
  await changeRereads(tx, stackId, targets, (target, row) => {
    if (!counts.has(target)) {
      const asking = { target, first: now, last: now, isApply: false };
      return afterWaiting(row?.since ? row : { ...afterEvents(row, asking, now), applyAt }, now);
    }
    if (!row) return undefined;
    const given = outcomeOf(target);
    const outcome = given === "failed" && isOutOfTries(row) ? "handed-on" : given;
    needsWholeScan ||= outcome === "handed-on";
    return afterRead(row, counts.get(target)!, outcome, now);
  });
  if (needsWholeScan) await askForWholeScan(tx, stackId);
}
