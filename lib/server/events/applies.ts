/** Tells whether Terraform, or a surgery, is changing a stack at this moment. */
import { openStore } from "../../backends/backend";
import { isUserError } from "../../base/user-error";
import { db } from "../runtime";
import { ACTIVE_STATUSES } from "../surgeries/status";
import type { StateSource } from "../../backends/contract";

export async function isInSurgery(stackId: string): Promise<boolean> {
  return (await db().surgery.count({ where: { stackId, status: { in: [...ACTIVE_STATUSES] } } })) > 0;
}

/** A store that does not answer is left for the scan to report. */
export async function isLocked(source: StateSource): Promise<boolean> {
  try {
    return (await (await openStore(source)).status()).locked;
  } catch (error) {
    if (isUserError(error)) return false;
    throw error;
  }
}
