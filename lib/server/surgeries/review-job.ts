import { readState } from "../../backends/backend";
import type { Stack } from "../../stack/types";
import type { Outcome } from "../../surgery/execute/journal";
import { Halt } from "../../surgery/execute/run";
import type { Plan } from "../../surgery/plan/schema";
import { fateOfBranch } from "../../surgery/remedies/code/branch-fate";
import { recheckEdit } from "../../surgery/remedies/code/still-holds";
import { SYSTEM } from "../access/roles";
import { toJson, type Prisma, type Surgery } from "../db/client";
import { describeFailure } from "../failure";
import type { Job } from "../jobs/job";
import { db, transaction } from "../runtime";
import { openStack } from "../stacks/open-stack";
import { secretsOfStackId } from "../stacks/secret-variables";
import { recordEvent } from "./events";
import { BRANCH_KINDS } from "./status";
import { vault, wholePlanOf } from "./stored-plan";
import { readVerdict, storedVerdictOf } from "./verdict";

const WAITING = ["draft", "requested", "blocked", "timed-out"];

/** The plans that wait for a person, and the branches that wait for a merge. */
export function underReview(): Prisma.SurgeryWhereInput {
  return {
    hash: { not: null },
    OR: [
      { status: { in: WAITING }, expiresAt: { gt: new Date() } },
      { status: "succeeded", kind: { in: [...BRANCH_KINDS] }, branchFate: null },
    ],
  };
}

/** Holds what waits against the code and the cloud again: after each scan of its stack, and when someone looks at it. */
export const reviewJob: Job = {
  name: "surgery-review",
  concurrency: () => 2,
  async due() {
    const waiting = await db().surgery.findMany({
      where: underReview(),
      select: { id: true, stackId: true, status: true, reviewedAt: true, wantsReview: true },
    });
    if (waiting.length === 0) return [];
    const stacks = await db().stack.findMany({
      where: { id: { in: [...new Set(waiting.map(({ stackId }) => stackId))] } },
      select: { id: true, lastScanAt: true, lastRereadAt: true },
    });
    const scanned = new Map(
      stacks.map(({ id, lastScanAt, lastRereadAt }) => [id, Math.max(Number(lastScanAt), Number(lastRereadAt))]),
    );
    return waiting
      .filter(({ stackId, status, reviewedAt, wantsReview }) => {
        const at = scanned.get(stackId);
        return at !== undefined && (wantsReview || !reviewedAt || (status !== "draft" && at > reviewedAt.getTime()));
      })
      .map(({ id }) => id);
  },
  async run(id) {
    const surgery = await db().surgery.findFirst({ where: { id, ...underReview() } });
    if (!surgery) return;
    const reviewedAt = new Date();
    const secrets = await secretsOfStackId(surgery.stackId);
    let verdict = storedVerdictOf(surgery);
    let problem: string | undefined;
    let stack: Stack | undefined;
    try {
      const plan = (await wholePlanOf(surgery))!;
      stack = await openStack(surgery.stackId, { requester: surgery });
      if (surgery.status === "succeeded") await followBranch(surgery, plan, stack);
      else {
        verdict = await readVerdict(plan, stack, secrets);
        if (plan.operation.type === "code")
          await recheckEdit(plan, plan.operation, { stack, vault, state: (await readState(stack.source)).state });
      }
    } catch (error) {
      if (error instanceof Halt) await markStale(surgery, secrets.text(error.message));
      else problem = secrets.text(describeFailure(error).message);
    } finally {
      stack?.close();
    }
    const data = { verdict: toJson({ ...verdict, problem }), reviewedAt, wantsReview: false };
    await db().surgery.updateMany({ where: { id }, data });
  },
};

function markStale({ id }: Surgery, message: string): Promise<void> {
  return transaction(async (tx) => {
    // Nobody else has been asked about a draft, so it stays out of their lists.
    await tx.surgery.updateMany({ where: { id, status: "draft" }, data: { status: "refused", message } });
    const [stale] = await tx.surgery.updateManyAndReturn({
      where: { id, status: { in: WAITING } },
      data: { status: "stale", message, finishedAt: new Date() },
    });
    if (stale) await recordEvent(tx, SYSTEM, stale, "stale", { message });
  });
}

async function followBranch(surgery: Surgery, { id, operation }: Plan, stack: Stack): Promise<void> {
  const { commit, branch } = surgery.outcome as Outcome;
  const branchFate = operation.type === "code" && commit && (await fateOfBranch(stack, id, operation, commit));
  if (!branchFate) return;
  await transaction(async (tx) => {
    const { count } = await tx.surgery.updateMany({ where: { id, branchFate: null }, data: { branchFate } });
    if (count > 0) await recordEvent(tx, SYSTEM, surgery, `branch-${branchFate}`, { branch });
  });
}
