/** Tells whether Terraform, or a surgery, is changing a stack at this moment. */
import pLimit from "p-limit";
import { openStore } from "../../backends/backend";
import { isUserError } from "../../base/user-error";
import { db } from "../runtime";
import { sourceOf, type StackWithBackend } from "../stacks/state-source";
import { ACTIVE_STATUSES } from "../surgeries/status";

const LOCKS_AT_ONCE = 8;

export async function isInSurgery(stackId: string): Promise<boolean> {
  return (await db().surgery.count({ where: { stackId, status: { in: [...ACTIVE_STATUSES] } } })) > 0;
}

/** A store that does not answer is left for the scan to report. */
export async function isLocked(stack: StackWithBackend): Promise<boolean> {
  if (!stack.backend) return false;
  try {
    const store = await openStore(sourceOf(stack));
    return (await store.status()).locked;
  } catch (error) {
    if (isUserError(error)) return false;
    throw error;
  }
}

/** What an apply has made so far is in no state yet. */
export async function isAnyLockedIn(cloudId: string | null | undefined): Promise<boolean> {
  const where = { backendId: { not: null }, tallies: { some: { account: cloudId ?? "" } } };
  const stacks = await db().stack.findMany({ where, include: { backend: true } });
  return (await pLimit(LOCKS_AT_ONCE).map(stacks, isLocked)).includes(true);
}
