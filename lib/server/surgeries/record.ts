import { UserError } from "../../base/user-error";
import { SYSTEM, type Actor, type Permission } from "../access/roles";
import { canOnStack, notFound, requireStack } from "../access/scope";
import type { Surgery, SurgeryApproval } from "../db/client";
import { db } from "../runtime";
import { type RecordedStack, recordedStacks } from "../stacks/recorded";
import { reachOf, type Party } from "./reach";
import { DRAFT_STATUSES, isAmong } from "./status";

export const PLANNING_JOB = "surgery-plan";
export const SURGERY_JOB = "surgery";

export interface Found {
  surgery: Surgery & { approvals: SurgeryApproval[] };
  /** The actor may be able to read only one of `reached`. */
  stack: RecordedStack;
  reached: Party[];
}

/** For reading: its stack may have been removed. Once it is requested, each stack that its edit reaches can read it. */
export async function findSurgery(actor: Actor, id: string): Promise<Found> {
  const surgery = await db().surgery.findUnique({ where: { id }, include: { approvals: { orderBy: { at: "asc" } } } });
  const stack = surgery && (await recordedStacks(SYSTEM, "read", [surgery.stackId])).get(surgery.stackId);
  if (!surgery || !stack) throw notFound("surgery");
  const reached = await reachOf(surgery);
  const readers = isAmong(DRAFT_STATUSES, surgery.status) ? [stack] : [stack, ...reached];
  if (!readers.some((each) => canOnStack(actor, "read", each))) throw notFound("surgery");
  return { surgery, stack, reached };
}

/** For moving it on, which needs its stack. The approvers of a stack that it reaches may approve and reject. */
export async function requireSurgery(actor: Actor, permission: Permission, id: string): Promise<Found> {
  const found = await findSurgery(actor, id);
  const { stack, reached } = found;
  if (stack.isRemoved) throw new UserError(`${stack.name} was removed, so its surgeries can only be read.`, "conflict");
  if (permission !== "surgery:approve" || !reached.some((each) => canOnStack(actor, permission, each)))
    await requireStack(actor, permission, stack.id);
  return found;
}
