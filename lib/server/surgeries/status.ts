/** No Node imports: the screens use these too. */

/** Before anyone is asked: only its maker's list shows it. `refused` means that no plan could be made. */
export const DRAFT_STATUSES = ["planning", "draft", "refused"] as const;
/** Waiting for a worker, or with one. */
export const ACTIVE_STATUSES = ["approved", "running"] as const;
/** Approved and then stopped. It can run again until it expires, unless its outcome says otherwise. */
export const HELD_STATUSES = ["blocked", "timed-out", "failed"] as const;
/** The kinds of surgery that make a branch. */
export const BRANCH_KINDS = ["accept", "adopt"] as const;

export const SURGERY_STATUSES = [
  ...DRAFT_STATUSES,
  "requested",
  ...ACTIVE_STATUSES,
  "succeeded",
  "failed",
  "stale",
  "blocked",
  "timed-out",
  "rejected",
  "withdrawn",
  "expired",
] as const;
export type SurgeryStatus = (typeof SURGERY_STATUSES)[number];

/** The ends that a requester did not ask for, by status. */
export const SETBACKS: Record<string, string> = {
  rejected: "was rejected",
  failed: "failed",
  stale: "has gone stale",
  blocked: "is blocked by policy",
  "timed-out": "found the state locked",
  expired: "has expired",
};

export function isAmong(statuses: readonly string[], status: string): boolean {
  return statuses.includes(status);
}
