/** Turns the rereads that are due into a scan, unless an apply must end first. */
import { hasLocking } from "../../backends/location";
import type { Scan } from "../db/client";
import { db, transaction } from "../runtime";
import { addScan } from "../scans/enqueue";
import { locationOf, type StackWithBackend } from "../stacks/state-source";
import { isInSurgery, isLocked } from "./applies";
import { afterRead, afterWaiting, claimsApply, mayWait, type Pace } from "./pacing";
import { changeRereads, EVENT_TRIGGER, lockStack } from "./rereads";
import { inOneRegion } from "./searches";
import { WHOLE_STACK } from "./targets";

/** Terraform saves its state every 20 seconds while it applies. Without a lock, only a longer pause shows the end. */
const BETWEEN_WRITES_MS = 30_000;

const isDue = (): object => ({ dueAt: { lte: new Date() } });

export async function stacksWithDueRereads(): Promise<string[]> {
  return (await db().reread.groupBy({ by: ["stackId"], where: isDue() })).map(({ stackId }) => stackId);
}

/** Gives the rows that must wait. Where nothing hints at an apply, the lock is asked only after a read finds drift. */
async function waiting(stack: StackWithBackend, due: Pace[]): Promise<Pace[]> {
  const now = Date.now();
  const patient = due.filter((row) => mayWait(row, now));
  if (stack.kind === "inventory") return patient.filter((row) => claimsApply(row, now));
  if (await isInSurgery(stack.id)) return patient;
  const hintsAtApply = patient.some(({ target, applyAt, heldSince }) => target === WHOLE_STACK || applyAt || heldSince);
  if (!hintsAtApply || !stack.backend) return [];
  if (await isLocked(stack)) return patient;
  const location = locationOf(stack);
  // An http backend cannot be asked about its lock.
  if (hasLocking(location) && location.type !== "http") return [];
  return patient.filter(({ target, until }) => target === WHOLE_STACK && now - until.getTime() < BETWEEN_WRITES_MS);
}

/** For a stack with no unfinished scan. */
export async function beginReread(stackId: string): Promise<Scan | undefined> {
  const due = await db().reread.findMany({ where: { stackId, ...isDue() }, orderBy: { dueAt: "asc" } });
  const stack = due[0] && (await db().stack.findUnique({ where: { id: stackId }, include: { backend: true } }));
  if (!stack) return undefined;
  const held = new Set((await waiting(stack, due)).map(({ target }) => target));
  const ready = due.map(({ target }) => target).filter((target) => !held.has(target));
  const targets = stack.kind === "inventory" && !ready.includes(WHOLE_STACK) ? inOneRegion(ready) : ready;
  return transaction(async (tx) => {
    if (!(await lockStack(tx, stackId))) return undefined;
    const now = Date.now();
    await changeRereads(tx, stackId, [...held], (_, row) => row && afterWaiting(row, now));
    if (targets.length === 0) return undefined;
    if (!targets.includes(WHOLE_STACK))
      return addScan(tx, stackId, { trigger: EVENT_TRIGGER, scope: { addresses: targets } });
    // From here on it is a scan like any other, which is not repeated if it fails.
    await changeRereads(tx, stackId, [WHOLE_STACK], (_, row) => row && afterRead(row, row.asked, "handed-on", now));
    return addScan(tx, stackId, { trigger: EVENT_TRIGGER });
  });
}
