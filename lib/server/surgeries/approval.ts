import { z } from "zod";
import { UserError } from "../../base/user-error";
import type { Outcome } from "../../surgery/execute/journal";
import { destroyedBy } from "../../surgery/plan/schema";
import type { Verdict } from "../../surgery/policy/check";
import { action, byId } from "../access/operation";
import { can, type Actor, type Permission } from "../access/roles";
import type { Prisma, Stack, Surgery, SurgeryApproval, Tx } from "../db/client";
import { notify } from "../notifications/notify";
import { runtime, transaction } from "../runtime";
import { DEFAULT_APPROVAL_HOURS, readSetting } from "../settings/store";
import { SURGERY_JOB, planOf, recordEvent, requireSurgery } from "./record";
import { approvalsLacking, hasLapsed, whyCannotApprove } from "./rules";
import { DRAFT_STATUSES, isAmong } from "./status";
import { viewOf, type SurgeryView } from "./view";

type Current = Surgery & { approvals: SurgeryApproval[] };
type Decide = (tx: Tx, surgery: Current, stack: Stack) => Promise<Prisma.SurgeryUpdateInput>;

const reason = z.string().trim().max(2000);
const ofPlan = byId.extend({ hash: z.string().max(128).describe("The hash of the plan that you read.") });

/** Decides with the surgery's row locked, so that two clicks, or a click and a worker, take turns. */
async function change(actor: Actor, permission: Permission, id: string, decide: Decide): Promise<SurgeryView> {
  const { stack } = await requireSurgery(actor, permission, id);
  const changed = await transaction(async (tx) => {
    const surgery = await tx.surgery.update({
      where: { id },
      data: { attempts: { increment: 0 } },
      include: { approvals: true },
    });
    return tx.surgery.update({ where: { id }, data: await decide(tx, surgery, stack) });
  });
  if (changed.status === "approved") await runtime().queue.send(SURGERY_JOB, stack.id);
  return viewOf(changed, stack);
}

function expectStatus(surgery: Surgery, ...statuses: string[]): void {
  if (hasLapsed(surgery)) throw new UserError("This request has expired. Plan it again.", "conflict");
  if (!statuses.includes(surgery.status))
    throw new UserError(`That cannot be done now: the surgery's status is ${surgery.status}.`, "conflict");
}

function expectPlan(surgery: Surgery, hash: string): void {
  if (surgery.hash !== hash) throw new UserError("That is not this surgery's plan. Read it again.", "conflict");
}

export const requestSurgery = action(
  "surgery:request",
  ofPlan.extend({ reason: reason.optional(), allowShared: z.boolean().default(false) }),
  async (actor, { id, hash, reason, allowShared }) => {
    const hours = (await readSetting("surgery"))?.value.approvalHours ?? DEFAULT_APPROVAL_HOURS;
    return change(actor, "surgery:request", id, async (tx, surgery, stack) => {
      if (surgery.requesterId !== actor.personId)
        throw new UserError("Only whoever made this draft can request it.", "forbidden");
      expectPlan(surgery, hash);
      if (surgery.status === "requested") return {};
      expectStatus(surgery, "draft");
      const { blockers } = surgery.verdict as unknown as Verdict;
      if (blockers.length > 0) throw new UserError(`Blocked by policy. ${blockers.join(" ")}`, "conflict");
      const { shared, alsoManaged, warnings } = planOf(surgery)!;
      if (shared.length > 0 && !allowShared)
        throw new UserError("The edit also changes other instances. Confirm that you want that.");
      if (alsoManaged && !allowShared)
        throw new UserError("The resource is also managed by another stack. Confirm that you want to repair it here.");
      await recordEvent(tx, actor, surgery, "requested", { reason, shared: shared.length });
      await notify(tx, `approval:${id}`, stack, {
        event: "approval",
        title: `${actor.name} asks for approval in ${stack.name}`,
        lines: [surgery.title, ...(reason ? [reason] : []), ...warnings.slice(0, 5)],
        path: `/surgeries/${id}`,
        data: { surgery: { id, kind: surgery.kind, title: surgery.title, hash } },
      });
      return { status: "requested", reason, expiresAt: new Date(Date.now() + hours * 3_600_000) };
    });
  },
);

export const approveSurgery = action(
  "surgery:approve",
  ofPlan.extend({
    confirm: z
      .array(z.string().trim())
      .max(1000)
      .default([])
      .describe("Each address that the plan destroys or replaces."),
  }),
  (actor, { id, hash, confirm }) =>
    change(actor, "surgery:approve", id, async (tx, surgery, stack) => {
      expectPlan(surgery, hash);
      // A second click changes nothing.
      if (surgery.approvals.some(({ personId }) => personId === actor.personId)) return {};
      expectStatus(surgery, "requested");
      const refusal = whyCannotApprove(actor, surgery, stack);
      if (refusal) throw new UserError(refusal, "forbidden");
      const untyped = destroyedBy(planOf(surgery)!).find((address) => !confirm.includes(address));
      if (untyped) throw new UserError(`The plan destroys ${untyped}. Type that address to approve it.`);
      const approval = await tx.surgeryApproval.create({
        data: { surgeryId: id, personId: actor.personId, name: actor.name, hash },
      });
      await recordEvent(tx, actor, surgery, "approved");
      return approvalsLacking({ ...surgery, approvals: [...surgery.approvals, approval] }, stack) === 0
        ? { status: "approved" }
        : {};
    }),
);

export const rejectSurgery = action(
  "surgery:approve",
  byId.extend({ reason: reason.min(1, "Say why.") }),
  (actor, { id, reason }) =>
    change(actor, "surgery:approve", id, async (tx, surgery) => {
      expectStatus(surgery, "requested", "approved");
      await recordEvent(tx, actor, surgery, "rejected", { reason });
      return { status: "rejected", message: `${actor.name}: ${reason}`, finishedAt: new Date() };
    }),
);

export const withdrawSurgery = action("surgery:request", byId, (actor, { id }) =>
  change(actor, "surgery:request", id, async (tx, surgery) => {
    if (surgery.requesterId !== actor.personId && !can(actor, "administer")) {
      throw new UserError("Only the requester or an admin can withdraw it.", "forbidden");
    }
    // Nobody else has been asked about a draft, so it is simply dropped.
    if (isAmong(DRAFT_STATUSES, surgery.status))
      return { status: "refused", message: "Discarded.", expiresAt: new Date() };
    expectStatus(surgery, "requested", "approved");
    await recordEvent(tx, actor, surgery, "withdrawn");
    return { status: "withdrawn", message: `${actor.name} withdrew it.`, finishedAt: new Date() };
  }),
);

/** Runs the approved plan again, after a lock, a freeze or a passing failure. */
export const retrySurgery = action("surgery:request", byId, (actor, { id }) =>
  change(actor, "surgery:request", id, async (tx, surgery) => {
    expectStatus(surgery, "timed-out", "blocked", "failed");
    if (!(surgery.outcome as Outcome | null)?.retryable)
      throw new UserError("This plan cannot run again. Plan it anew.", "conflict");
    if (surgery.expiresAt <= new Date()) throw new UserError("Its approval has expired. Plan it again.", "conflict");
    await recordEvent(tx, actor, surgery, "retried");
    return { status: "approved", message: null, finishedAt: null };
  }),
);
