import { z } from "zod";
import { UserError } from "../../base/user-error";
import { EFFECTS, type JournalEntry, type Outcome } from "../../surgery/execute/journal";
import { destroyedBy } from "../../surgery/plan/schema";
import { action, byId, id } from "../access/operation";
import { can, type Actor, type Permission } from "../access/roles";
import { toJson, type Prisma, type Surgery, type Tx } from "../db/client";
import { lockStack } from "../events/rereads";
import { db, runtime, transaction } from "../runtime";
import { DEFAULT_APPROVAL_HOURS, readSetting } from "../settings/store";
import { recordEvent } from "./events";
import { askForApproval } from "./notices";
import type { Party } from "./reach";
import { SURGERY_JOB, findSurgery, requireSurgery, type Found } from "./record";
import { underReview } from "./review-job";
import { rivalOf } from "./rivals";
import { approvalsLacking, hasApproved, hasLapsed, isHeld, needsOf, whyCannotApprove } from "./rules";
import { DRAFT_STATUSES, HELD_STATUSES, isAmong } from "./status";
import { planOf } from "./stored-plan";
import { verdictNow } from "./verdict";
import { viewFor, type SurgeryView } from "./view";

/** `stacks` are the surgery's own, and those that its edit reaches. */
type Decide = (tx: Tx, surgery: Found["surgery"], stacks: Party[]) => Promise<Prisma.SurgeryUpdateInput>;

const REVIEW_LASTS_MS = 60_000;

const reason = z.string().trim().max(2000);
const ofPlan = byId.extend({ hash: z.string().max(128).describe("The hash of the plan that you read.") });

/** Decides with the surgery's row locked, so that two clicks, or a click and a worker, take turns. */
async function change(actor: Actor, permission: Permission, id: string, decide: Decide): Promise<SurgeryView> {
  const { stack, reached } = await requireSurgery(actor, permission, id);
  const changed = await transaction(async (tx) => {
    const surgery = await tx.surgery.update({
      where: { id },
      data: { attempts: { increment: 0 } },
      include: { approvals: true },
    });
    return tx.surgery.update({ where: { id }, data: await decide(tx, surgery, [stack, ...reached]) });
  });
  if (changed.status === "approved") await runtime().queue.send(SURGERY_JOB, stack.id);
  return viewFor(actor, changed, stack);
}

async function expectNoRival(tx: Tx, surgery: Surgery): Promise<void> {
  // With the stack's row locked, two rivals that are approved at one moment take turns.
  await lockStack(tx, surgery.stackId);
  const rival = await rivalOf(tx, surgery);
  if (rival) throw new UserError(rival.why, "conflict");
}

/** One that had begun to change things stays `failed`, which says so and can be undone. */
async function calledOff(
  tx: Tx,
  surgery: Surgery,
  status: string,
  message: string,
): Promise<Prisma.SurgeryUpdateInput> {
  if (!isHeld(surgery)) expectStatus(surgery, "requested", "approved");
  const steps = await tx.surgeryStep.findMany({ where: { surgeryId: surgery.id } });
  const ended = { status, message, finishedAt: new Date() };
  if (!steps.some(({ entry }) => EFFECTS.includes((entry as unknown as JournalEntry).step))) return ended;
  const outcome = { ...(surgery.outcome as Outcome), retryable: false };
  return {
    ...ended,
    status: "failed",
    message: `${outcome.message} It was then ${status}. ${message}`,
    outcome: toJson(outcome),
  };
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
    const { blockers } = await verdictNow(actor, await requireSurgery(actor, "surgery:request", id));
    // The repository's policy may have changed, which only a worker can tell.
    if (blockers.length > 0) await askForReview([id]);
    return change(actor, "surgery:request", id, async (tx, surgery, stacks) => {
      if (surgery.requesterId !== actor.personId)
        throw new UserError("Only whoever made this draft can request it.", "forbidden");
      expectPlan(surgery, hash);
      if (surgery.status === "requested") return {};
      expectStatus(surgery, "draft");
      if (blockers.length > 0) throw new UserError(`Blocked by policy. ${blockers.join(" ")}`, "conflict");
      const { shared, alsoManaged } = planOf(surgery)!;
      if (shared.length > 0 && !allowShared)
        throw new UserError("The edit also changes other instances. Confirm that you want that.");
      if (alsoManaged && !allowShared)
        throw new UserError("The resource is also managed by another stack. Confirm that you want to repair it here.");
      await expectNoRival(tx, surgery);
      await recordEvent(tx, actor, surgery, "requested", { reason, shared: shared.length });
      await askForApproval(
        tx,
        { ...surgery, reason: reason ?? null, requestedBy: actor.name },
        stacks,
        `approval:${id}`,
      );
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
    change(actor, "surgery:approve", id, async (tx, surgery, stacks) => {
      expectPlan(surgery, hash);
      const needs = await needsOf(tx, surgery, stacks);
      const refusal = whyCannotApprove(actor, surgery, needs);
      // A second click changes nothing.
      if (hasApproved(actor, needs) && (refusal || surgery.status !== "requested")) return {};
      expectStatus(surgery, "requested");
      if (refusal) throw new UserError(refusal, "forbidden");
      await expectNoRival(tx, surgery);
      const untyped = destroyedBy(planOf(surgery)!).find((address) => !confirm.includes(address));
      if (untyped) throw new UserError(`The plan destroys ${untyped}. Type that address to approve it.`);
      const { personId, name, grants, kind } = actor;
      const given = { name, hash, grants: toJson(grants), tokenId: kind === "token" ? actor.id : null, at: new Date() };
      await tx.surgeryApproval.upsert({
        where: { surgeryId_personId: { surgeryId: id, personId } },
        create: { surgeryId: id, personId, ...given },
        update: given,
      });
      await recordEvent(tx, actor, surgery, "approved");
      const approvals = await tx.surgeryApproval.findMany({ where: { surgeryId: id } });
      return approvalsLacking(await needsOf(tx, { ...surgery, approvals }, stacks)) === 0 ? { status: "approved" } : {};
    }),
);

export const rejectSurgery = action(
  "surgery:approve",
  byId.extend({ reason: reason.min(1, "Say why.") }),
  (actor, { id, reason }) =>
    change(actor, "surgery:approve", id, async (tx, surgery) => {
      const ended = await calledOff(tx, surgery, "rejected", `${actor.name}: ${reason}`);
      await recordEvent(tx, actor, surgery, "rejected", { reason });
      return ended;
    }),
);

export const withdrawSurgery = action(
  "surgery:request",
  byId.extend({ onlyDraft: z.boolean().default(false).describe("Refuse if it has been requested.") }),
  (actor, { id, onlyDraft }) =>
    change(actor, "surgery:request", id, async (tx, surgery) => {
      if (surgery.requesterId !== actor.personId && !can(actor, "administer")) {
        throw new UserError("Only the requester or an admin can withdraw it.", "forbidden");
      }
      // Nobody else has been asked about a draft, so it is simply dropped.
      if (isAmong(DRAFT_STATUSES, surgery.status))
        return { status: "refused", message: "Discarded.", expiresAt: new Date() };
      if (onlyDraft) throw new UserError("It is no longer a draft. Withdraw it on its page.", "conflict");
      const ended = await calledOff(tx, surgery, "withdrawn", `${actor.name} withdrew it.`);
      await recordEvent(tx, actor, surgery, "withdrawn");
      return { ...ended, news: null };
    }),
);

/** Runs the approved plan again, after a lock, a freeze or a passing failure. */
export const retrySurgery = action("surgery:request", byId, (actor, { id }) =>
  change(actor, "surgery:request", id, async (tx, surgery) => {
    expectStatus(surgery, ...HELD_STATUSES);
    if (!(surgery.outcome as Outcome | null)?.retryable)
      throw new UserError("This plan cannot run again. Plan it anew.", "conflict");
    if (surgery.expiresAt <= new Date()) throw new UserError("Its approval has expired. Plan it again.", "conflict");
    await expectNoRival(tx, surgery);
    await recordEvent(tx, actor, surgery, "retried");
    return { status: "approved", message: null, finishedAt: null, news: null };
  }),
);

async function askForReview(ids: string[]): Promise<void> {
  await db().surgery.updateMany({
    where: { id: { in: ids }, reviewedAt: { lt: new Date(Date.now() - REVIEW_LASTS_MS) }, ...underReview() },
    data: { wantsReview: true },
  });
}

/** Someone is looking at these: a worker checks that they still hold, and their requester has had the news. */
export const seeSurgeries = action("read", z.object({ ids: z.array(id).max(200) }), async (actor, { ids }) => {
  for (const each of ids) await findSurgery(actor, each);
  await askForReview(ids);
  await db().surgery.updateMany({
    where: { id: { in: ids }, requesterId: actor.personId, news: { not: null } },
    data: { news: null },
  });
});
