/** No Node imports: the screens use these too. */

/** Before anyone is asked: only its maker's list shows it. `refused` means that no plan could be made. */
export const DRAFT_STATUSES = ["planning", "draft", "refused"] as const;
/** Waiting for a worker, or with one. */
export const ACTIVE_STATUSES = ["approved", "running"] as const;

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

export function isAmong(statuses: readonly string[], status: string): boolean {
  return statuses.includes(status);
}
