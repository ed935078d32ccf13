import { hostname } from "node:os";
import { UserError, isUserError } from "../../base/user-error";
import type { KnownSecrets } from "../../secrets/known-secrets";
import { executePlan } from "../../surgery/execute/execute";
import { Superseded, type Outcome } from "../../surgery/execute/journal";
import { hashOf } from "../../surgery/plan/fingerprint";
import { planSurgery, planUndo } from "../../surgery/plan/planner";
import { surgeryRequestSchema } from "../../surgery/plan/schema";
import { checkPolicy } from "../../surgery/policy/check";
import { SYSTEM } from "../access/roles";
import { toJson, type Prisma, type Surgery } from "../db/client";
import { describeFailure } from "../failure";
import type { Job } from "../jobs/job";
import { openStack } from "../stacks/open-stack";
import { db, transaction } from "../runtime";
import { secretsOfStackId } from "../stacks/secret-variables";
import { PLANNING_JOB, SURGERY_JOB, recordEvent } from "./record";
import { approvalsLacking, hasLapsed } from "./rules";
import { ACTIVE_STATUSES, DRAFT_STATUSES } from "./status";
import { journalOf, storePlan, vault, wholePlanOf } from "./storage";

const MAX_CRASHES = 5;

const overdue = (): Prisma.SurgeryWhereInput => ({
  status: { in: [...DRAFT_STATUSES, "requested", "approved"] },
  expiresAt: { lte: new Date() },
});

export const planningJob: Job = {
  name: PLANNING_JOB,
  concurrency: () => 2,
  due: async () =>
    (await db().surgery.findMany({ where: { status: "planning" }, select: { id: true } })).map(({ id }) => id),
  async run(id) {
    const where = { id, status: "planning" };
    const surgery = await db().surgery.findFirst({ where });
    if (!surgery) return;
    const secrets = await secretsOfStackId(surgery.stackId);
    const data = await draft(surgery, secrets).catch((error: unknown) => ({
      status: "refused",
      message: secrets.text(describeFailure(error).message),
    }));
    await db().surgery.updateMany({ where, data });
  },
};

async function draft(surgery: Surgery, secrets: KnownSecrets): Promise<Prisma.SurgeryUpdateManyMutationInput> {
  const stack = await openStack(surgery.stackId, { requester: surgery });
  try {
    const undone =
      surgery.undoesId &&
      (await wholePlanOf(await db().surgery.findUniqueOrThrow({ where: { id: surgery.undoesId } })));
    const plan = undone
      ? await planUndo(stack, undone, vault, surgery.id)
      : await planSurgery(stack, surgeryRequestSchema.parse(surgery.request), vault, surgery.id);
    const verdict = toJson(secrets.hideIn(await checkPolicy(plan, stack)));
    return { status: "draft", title: plan.title, plan: await storePlan(plan, secrets), hash: hashOf(plan), verdict };
  } finally {
    stack.close();
  }
}

/** The job's id is the stack's, so one stack has one surgery at a time, and an interrupted one is settled first. */
export const surgeryJob: Job = {
  name: SURGERY_JOB,
  concurrency: () => 4,
  async due() {
    const where = { OR: [{ status: { in: [...ACTIVE_STATUSES] } }, overdue()] };
    return [
      ...new Set((await db().surgery.findMany({ where, select: { stackId: true } })).map(({ stackId }) => stackId)),
    ];
  },
  async run(stackId, leaseLost) {
    await expire(stackId);
    const surgery = await claim(stackId);
    if (!surgery) return;
    await execute(surgery, leaseLost).catch((error: unknown) => {
      if (!(error instanceof Superseded)) throw error;
    });
  },
};

function expire(stackId: string): Promise<void> {
  return transaction(async (tx) => {
    await tx.surgery.deleteMany({ where: { ...overdue(), stackId, status: { in: [...DRAFT_STATUSES] } } });
    const data = { status: "expired", message: "It was not approved and run in time.", finishedAt: new Date() };
    for (const surgery of await tx.surgery.updateManyAndReturn({ where: { ...overdue(), stackId }, data })) {
      await recordEvent(tx, SYSTEM, surgery, "expired");
    }
  });
}

function claim(stackId: string): Promise<Surgery | undefined> {
  return transaction(async (tx) => {
    const next = await tx.surgery.findFirst({
      where: { stackId, status: { in: [...ACTIVE_STATUSES] } },
      orderBy: [{ status: "desc" }, { createdAt: "asc" }],
      include: { approvals: true },
    });
    if (!next || hasLapsed(next)) return undefined;
    const where = { id: next.id, status: next.status, attempts: next.attempts };
    const stack = await tx.stack.findUniqueOrThrow({ where: { id: stackId } });
    if (next.status === "approved" && approvalsLacking(next, stack) > 0) {
      await tx.surgery.updateMany({ where, data: { status: "requested" } });
      return undefined;
    }
    const [claimed] = await tx.surgery.updateManyAndReturn({
      where,
      data: { status: "running", attempts: { increment: 1 } },
    });
    if (claimed) await recordEvent(tx, SYSTEM, claimed, next.status === "running" ? "resumed" : "started");
    return claimed;
  });
}

async function execute(surgery: Surgery, leaseLost: AbortSignal): Promise<void> {
  const journal = await journalOf(surgery, leaseLost);
  let stack: Awaited<ReturnType<typeof openStack>>;
  let plan;
  try {
    const finished = (await journal.entries()).filter(({ step }) => step === "finish").length;
    if (surgery.attempts === (finished + 1) * (MAX_CRASHES + 1)) {
      throw new UserError(
        "Workers keep stopping during this surgery. Check their logs and memory, then run it again to settle it.",
      );
    }
    plan = (await wholePlanOf(surgery))!;
    stack = await openStack(surgery.stackId, { requester: surgery, plannedLocation: plan.location });
  } catch (error) {
    // Anything else may be the database restarting; the surgery stays unfinished, and is taken up again.
    if (!isUserError(error)) throw error;
    const outcome: Outcome = { status: "failed", message: error.message, retryable: true };
    return journal.append({ step: "finish", label: outcome.message, at: new Date().toISOString(), data: outcome });
  }
  try {
    const describeBug = (error: unknown) => describeFailure(error).message;
    await executePlan({ plan, hash: surgery.hash!, stack, journal, vault, who: `suture@${hostname()}`, describeBug });
  } finally {
    stack.close();
  }
}
