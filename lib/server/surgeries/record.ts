import { UserError } from "../../base/user-error";
import { planSchema, type Plan } from "../../surgery/plan/schema";
import type { Actor, Permission } from "../access/roles";
import { notFound, requireStack } from "../access/scope";
import { audit } from "../audit/record";
import type { Stack, Surgery, SurgeryApproval, Tx } from "../db/client";
import { db } from "../runtime";
import { type RecordedStack, recordedStacks } from "../stacks/recorded";

export const PLANNING_JOB = "surgery-plan";
export const SURGERY_JOB = "surgery";

type Found<Owner> = { surgery: Surgery & { approvals: SurgeryApproval[] }; stack: Owner };

/** For reading: its stack may have been removed. */
export async function findSurgery(actor: Actor, id: string): Promise<Found<RecordedStack>> {
  const surgery = await db().surgery.findUnique({ where: { id }, include: { approvals: { orderBy: { at: "asc" } } } });
  const stack = surgery && (await recordedStacks(actor, "read", [surgery.stackId])).get(surgery.stackId);
  if (!surgery || !stack) throw notFound("surgery");
  return { surgery, stack };
}

/** For moving it on, which needs its stack. */
export async function requireSurgery(actor: Actor, permission: Permission, id: string): Promise<Found<Stack>> {
  const { surgery, stack } = await findSurgery(actor, id);
  if (stack.isRemoved) throw new UserError(`${stack.name} was removed, so its surgeries can only be read.`, "conflict");
  return { surgery, stack: await requireStack(actor, permission, stack.id) };
}

export function planOf(surgery: Pick<Surgery, "plan">): Plan | undefined {
  return surgery.plan === null ? undefined : planSchema.parse(JSON.parse(surgery.plan));
}

/** Into the audit log, and the activity of the findings that it repairs. */
export async function recordEvent(
  tx: Tx,
  actor: Pick<Actor, "id" | "name">,
  surgery: Pick<Surgery, "id" | "title" | "stackId" | "hash" | "findingIds">,
  event: string,
  detail?: object,
): Promise<void> {
  const { id, title, stackId, hash } = surgery;
  await audit(tx, actor, `surgery.${event}`, { id, name: title }, { stackId, hash, ...detail });
  if (event !== "requested" && event !== "succeeded") return;
  const findings = await tx.finding.findMany({
    where: { id: { in: surgery.findingIds.split(" ") } },
    select: { id: true },
  });
  await tx.findingEvent.createMany({
    data: findings.map((finding) => ({
      findingId: finding.id,
      kind: `surgery-${event}`,
      actorName: actor.name,
      text: title,
    })),
  });
}
