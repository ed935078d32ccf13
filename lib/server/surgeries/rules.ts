import { parseCrn } from "../../clouds/crn";
import type { Outcome } from "../../surgery/execute/journal";
import { SYSTEM, type Actor, type Grant } from "../access/roles";
import { alsoIn, canOnStack } from "../access/scope";
import type { Surgery, SurgeryApproval, Tx } from "../db/client";
import { settingsOf } from "../stacks/settings";
import type { Party } from "./reach";
import { HELD_STATUSES, isAmong } from "./status";
import { planOf } from "./stored-plan";

type Approved = Pick<Surgery, "hash" | "requesterId" | "plan"> & { approvals: SurgeryApproval[] };

/** What one stack still asks of a surgery. */
export interface Need {
  stack: Party;
  isProtected: boolean;
  /** The people whose approval counts for it. */
  approvedBy: string[];
  lacking: number;
}

/**
 * By settings and roles as they are now. An approval counts for a stack if it was given with the role on that stack,
 * and its giver still has that role. `stacks` starts with its own, where the role must also cover each account that the
 * plan changes: the last scan may not have met one.
 */
export async function needsOf(tx: Tx, surgery: Approved, [own, ...reached]: Party[]): Promise<Need[]> {
  const given: { personId: string; roles: Grant[][] }[] = [];
  for (const approval of surgery.approvals.filter(({ hash }) => hash === surgery.hash))
    given.push({ personId: approval.personId, roles: await rolesBehind(tx, approval) });
  const accounts = (planOf(surgery)?.subjects ?? []).flatMap(({ crn }) => (crn ? parseCrn(crn).account : []));
  return [alsoIn(own!, accounts), ...reached].map((stack) => {
    const settings = settingsOf(stack);
    const approvedBy = given
      .filter(({ roles }) => roles.every((grants) => canOnStack({ grants }, "surgery:approve", stack)))
      .map(({ personId }) => personId)
      .filter((personId) => !(settings.protected && personId === surgery.requesterId));
    const lacking = Math.max((settings.protected ? settings.approvals : 1) - approvedBy.length, 0);
    return { stack, isProtected: settings.protected, approvedBy, lacking };
  });
}

async function rolesBehind(tx: Tx, { personId, tokenId, grants }: SurgeryApproval): Promise<Grant[][]> {
  const holders = [
    personId === SYSTEM.personId ? SYSTEM : await tx.user.findUnique({ where: { id: personId } }),
    ...(tokenId ? [await tx.apiToken.findUnique({ where: { id: tokenId } })] : []),
    ...(grants ? [{ grants }] : []),
  ];
  return holders.map((holder) => (holder?.grants ?? []) as Grant[]);
}

/** The fewest that could be enough. */
export function approvalsLacking(needs: Need[]): number {
  return Math.max(...needs.map(({ lacking }) => lacking));
}

export function hasApproved({ personId }: Pick<Actor, "personId">, needs: Need[]): boolean {
  return needs.some(({ approvedBy }) => approvedBy.includes(personId));
}

/** Names no stack that the actor cannot read. */
export function whyCannotApprove(actor: Actor, { requesterId }: Approved, needs: Need[]): string | undefined {
  const theirs = needs.filter(({ stack }) => canOnStack(actor, "surgery:approve", stack));
  if (theirs.length === 0) {
    const known = needs.find(({ stack }) => canOnStack(actor, "read", stack));
    return `Approving needs the approver role on ${known?.stack.name ?? "its stack, and on each account that it changes"}.`;
  }
  // Settings or roles have changed so that it has enough, and any approver may start it.
  if (approvalsLacking(needs) === 0) return undefined;
  const open = theirs.filter(({ lacking, approvedBy }) => lacking > 0 && !approvedBy.includes(actor.personId));
  if (open.some(({ isProtected }) => !isProtected || actor.personId !== requesterId)) return undefined;
  if (open[0]) return `${open[0].stack.name} is protected, so someone other than the requester must approve.`;
  if (theirs.some(({ lacking }) => lacking > 0)) return "You have approved this already.";
  return "Another approver is needed, because the edit also changes a stack that your role does not cover.";
}

/** A worker records the expiry, but it holds from its moment on. */
export function hasLapsed({ status, expiresAt }: Pick<Surgery, "status" | "expiresAt">): boolean {
  return (status === "requested" || status === "approved") && expiresAt <= new Date();
}

/** Approved, stopped on its way, and able to run again. */
export function isHeld({ status, outcome, expiresAt }: Pick<Surgery, "status" | "outcome" | "expiresAt">): boolean {
  return isAmong(HELD_STATUSES, status) && (outcome as Outcome | null)?.retryable === true && expiresAt > new Date();
}
