import { hostname } from "node:os";
import { UserError, isUserError } from "../../base/user-error";
import type { KnownSecrets } from "../../secrets/known-secrets";
import { executePlan } from "../../surgery/execute/execute";
import { Superseded, type Outcome } from "../../surgery/execute/journal";
import { releaseLateLock } from "../../surgery/execute/state-lock";
import { hashOf } from "../../surgery/plan/fingerprint";
import { planSurgery, planUndo } from "../../surgery/plan/planner";
import { surgeryRequestSchema, type Plan } from "../../surgery/plan/schema";
import { SYSTEM } from "../access/roles";
import { toJson, type Prisma, type Surgery } from "../db/client";
import { describeFailure } from "../failure";
import type { Job } from "../jobs/job";
import { log } from "../log";
import { openStack } from "../stacks/open-stack";
import { db, transaction } from "../runtime";
import { secretsOfStackId } from "../stacks/secret-variables";
import { recordEvent } from "./events";
import { askForApproval } from "./notices";
import { PLANNING_JOB, SURGERY_JOB, findSurgery } from "./record";
import { rivalOf } from "./rivals";
import { approvalsLacking, hasLapsed, needsOf } from "./rules";
import { ACTIVE_STATUSES, DRAFT_STATUSES } from "./status";
import { endedLocksOf, entriesOf, journalOf } from "./storage";
import { planOf, storePlan, vault, wholePlanOf } from "./stored-plan";
import { readVerdict } from "./verdict";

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
      : await planSurgery(stack, surgeryRequestSchema.parse(surgery.request), vault, surgery.id, {
          mayLeaveOut: surgery.findingIds.includes(" "),
        });
    return {
      status: "draft",
      title: plan.title,
      plan: await storePlan(plan, secrets),
      hash: hashOf(plan),
      verdict: toJson(await readVerdict(plan, stack, secrets)),
      reviewedAt: new Date(),
      ...(plan.leftOut && { request: toJson(plan.request), findingIds: await findingsPlanned(surgery, plan) }),
    };
  } finally {
    stack.close();
  }
}

/** A finding that was left out must not be told that it is being repaired. */
async function findingsPlanned({ findingIds }: Surgery, { leftOut = [] }: Plan): Promise<string> {
  const findings = await db().finding.findMany({ where: { id: { in: findingIds.split(" ") } } });
  return findings
    .filter(({ address, field }) => !leftOut.some((left) => left.target === address && (left.field ?? field) === field))
    .map(({ id }) => id)
    .join(" ");
}

/** The job's id is the stack's, so one stack has one surgery at a time, and an interrupted one is settled first. */
export const surgeryJob: Job = {
  name: SURGERY_JOB,
  concurrency: () => 4,
  async due() {
    const where = { OR: [{ status: { in: [...ACTIVE_STATUSES] } }, overdue(), { lockCheckAt: { lte: new Date() } }] };
    return [
      ...new Set((await db().surgery.findMany({ where, select: { stackId: true } })).map(({ stackId }) => stackId)),
    ];
  },
  async run(stackId, leaseLost) {
    await expire(stackId);
    await releaseLateLocks(stackId);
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
      await recordEvent(tx, SYSTEM, surgery, "expired", { message: data.message });
    }
  });
}

async function releaseLateLocks(stackId: string): Promise<void> {
  const where = { stackId, lockCheckAt: { lte: new Date() } };
  for (const surgery of await db().surgery.updateManyAndReturn({ where, data: { lockCheckAt: null } })) {
    try {
      const stack = await openStack(stackId, { plannedLocation: planOf(surgery)?.location });
      await releaseLateLock(stack.source, await entriesOf(surgery.id)).finally(() => stack.close());
    } catch (err) {
      log.warn({ err, surgery: surgery.id }, "could not look for a lock left behind; the next surgery will");
    }
  }
}

async function claim(stackId: string): Promise<Surgery | undefined> {
  const first = await db().surgery.findFirst({
    where: { stackId, status: { in: [...ACTIVE_STATUSES] } },
    orderBy: [{ status: "desc" }, { createdAt: "asc" }],
    select: { id: true, status: true },
  });
  if (!first) return undefined;
  const { surgery: next, stack, reached } = await findSurgery(SYSTEM, first.id);
  if (next.status !== first.status || hasLapsed(next)) return undefined;
  return transaction(async (tx) => {
    const where = { id: next.id, status: next.status, attempts: next.attempts };
    const stacks = [stack, ...reached];
    const isUnfit = async () =>
      approvalsLacking(await needsOf(tx, next, stacks)) > 0 || (await rivalOf(tx, next))?.hasRun === true;
    if (next.status === "approved" && (await isUnfit())) {
      const { count } = await tx.surgery.updateMany({ where, data: { status: "requested" } });
      if (count === 0) return undefined;
      await recordEvent(tx, SYSTEM, next, "returned");
      await askForApproval(tx, next, stacks, `approval:${next.id}:${Date.now()}`);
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
    const endedLocks = () => endedLocksOf(surgery.stackId);
    const who = `suture@${hostname()}`;
    await executePlan({ plan, hash: surgery.hash!, stack, journal, vault, who, endedLocks, describeBug });
  } finally {
    stack.close();
  }
}
