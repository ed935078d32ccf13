import type { Actor } from "../access/roles";
import type { Stack, Surgery, SurgeryApproval } from "../db/client";
import { settingsOf } from "../stacks/settings";

type Approved = Pick<Surgery, "hash" | "requesterId"> & { approvals: SurgeryApproval[] };

/** By the stack's settings as they are now, so that protecting a stack also covers what was requested before. */
export function approvalsLacking(surgery: Approved, stack: Pick<Stack, "settings">): number {
  const settings = settingsOf(stack);
  const counted = surgery.approvals.filter(
    ({ hash, personId }) => hash === surgery.hash && !(settings.protected && personId === surgery.requesterId),
  );
  return Math.max((settings.protected ? settings.approvals : 1) - counted.length, 0);
}

/** For someone who has the role. */
export function whyCannotApprove(
  actor: Actor,
  surgery: Approved,
  stack: Pick<Stack, "name" | "settings">,
): string | undefined {
  if (settingsOf(stack).protected && actor.personId === surgery.requesterId) {
    return `${stack.name} is protected, so someone other than the requester must approve.`;
  }
  return surgery.approvals.some(({ personId }) => personId === actor.personId)
    ? "You have approved this already."
    : undefined;
}

/** A worker records the expiry, but it holds from its moment on. */
export function hasLapsed({ status, expiresAt }: Pick<Surgery, "status" | "expiresAt">): boolean {
  return (status === "requested" || status === "approved") && expiresAt <= new Date();
}
