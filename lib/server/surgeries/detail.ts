import { STATE_BACKUPS, type JournalEntry, type Outcome } from "../../surgery/execute/journal";
import { canBeUndone, type Plan, type SurgeryRequest } from "../../surgery/plan/schema";
import type { Verdict } from "../../surgery/policy/check";
import type { Actor } from "../access/roles";
import { canOnStack } from "../access/scope";
import { db } from "../runtime";
import type { Found } from "./record";
import { rivalOf } from "./rivals";
import { approvalsLacking, hasApproved, isHeld, needsOf, whyCannotApprove } from "./rules";
import { scanOnlyWarnings } from "./scan-only";
import { ACTIVE_STATUSES, DRAFT_STATUSES, isAmong } from "./status";
import { entriesOf } from "./storage";
import { planOf, wholePlanOf } from "./stored-plan";
import { NO_OBJECTION, storedVerdictOf, verdictNow } from "./verdict";
import { viewFor, type SurgeryView } from "./view";

/** Whoever sees a surgery only because it reaches their stack is not shown where it came from. */
export type ShownPlan = Omit<Plan, "location" | "lineage"> & Partial<Plan>;

export interface SurgeryDetail extends SurgeryView, Pick<Outcome, "branch" | "changeRequestUrl"> {
  plan?: ShownPlan;
  verdict: Verdict;
  /** Whether it can still run, so that the verdict and the approvals are of this moment. */
  isWaiting: boolean;
  review: { at: Date | null; isUnderWay: boolean; problem?: string };
  rival?: { id?: string; why: string };
  undoesId: string | null;
  undoneById?: string;
  stackRemoved: boolean;
  findingIds: string[];
  approvals: { name: string; at: Date; counts: boolean }[];
  approvalsLacking: number;
  isProtected: boolean;
  /** Each stack with a say that the actor can read. */
  stacks: { name: string; lacking: number; isProtected: boolean }[];
  unseenStacks: { count: number; lacking: boolean };
  cannotApprove?: string;
  steps: Omit<JournalEntry, "data">[];
  branchFate: string | null;
  can: Record<
    "downloadBackup" | "request" | "approve" | "reject" | "withdraw" | "retry" | "planAgain" | "trySavedPlan" | "undo",
    boolean
  >;
}

async function planFor(actor: Actor, { surgery, stack, reached }: Found): Promise<ShownPlan | undefined> {
  const plan = planOf(surgery);
  if (!plan || reached.length === 0) return plan;
  const whole = (await wholePlanOf(surgery))!;
  const shared = plan.shared.filter((_, index) => {
    const name = whole.shared[index]!.stack;
    return canOnStack(actor, "read", reached.find((each) => each.name === name) ?? stack);
  });
  if (canOnStack(actor, "read", stack)) return { ...plan, shared };
  const { location: _, lineage: __, leftOut: ___, alsoManaged: ____, ...rest } = plan;
  const subjects = plan.subjects.map((subject) => ({ ...subject, crn: undefined }));
  return { ...rest, stackName: "", subjects, shared, warnings: [] };
}

/** All that a surgery's page shows, as far as the actor may know it. */
export async function detailOf(actor: Actor, found: Found): Promise<SurgeryDetail> {
  const { surgery, stack, reached } = found;
  const { id } = surgery;
  const view = viewFor(actor, surgery, stack);
  const is = (...statuses: string[]) => isAmong(statuses, view.status);
  const isInside = canOnStack(actor, "read", stack);
  const plan = await planFor(actor, found);
  const outcome = surgery.outcome as Outcome | null;
  const request = surgery.request as SurgeryRequest | null;
  const needs = await needsOf(db(), surgery, [stack, ...reached]);
  const known = needs.filter((need) => canOnStack(actor, "read", need.stack));
  const unknown = needs.filter((need) => !known.includes(need));
  const mayRequest = !stack.isRemoved && canOnStack(actor, "surgery:request", stack);
  const mayApprove = !stack.isRemoved && needs.some((need) => canOnStack(actor, "surgery:approve", need.stack));
  const isOwn = mayRequest && surgery.requesterId === actor.personId;
  const cannotApprove = whyCannotApprove(actor, surgery, needs);
  const held = isHeld(surgery);
  const isWaiting = !stack.isRemoved && (is("draft", "requested", "approved") || held);
  const verdict = isWaiting ? await verdictNow(actor, found) : NO_OBJECTION;
  const scanOnly = isWaiting && isInside && plan ? await scanOnlyWarnings(plan) : [];
  const rival = isWaiting ? await rivalOf(db(), surgery) : undefined;
  const kept = (await db().surgerySecret.findMany({ where: { surgeryId: id }, select: { item: true } })).map(
    ({ item }) => item,
  );
  const undo = await db().surgery.findFirst({
    where: { stackId: stack.id, undoesId: id, status: "succeeded" },
    select: { id: true },
  });
  const hasEnded = !is("planning", "draft", "requested", ...ACTIVE_STATUSES);
  const isStuck = verdict.blockers.length > 0 || rival !== undefined;
  return {
    ...view,
    plan,
    verdict: { ...verdict, warnings: [...scanOnly, ...verdict.warnings] },
    isWaiting,
    review: {
      at: surgery.reviewedAt,
      isUnderWay:
        (surgery.wantsReview || !surgery.reviewedAt) && is("draft", "requested", "blocked", "timed-out") && isWaiting,
      problem: isInside ? storedVerdictOf(surgery).problem : undefined,
    },
    rival: rival && { id: isInside ? rival.id : undefined, why: rival.why },
    undoesId: surgery.undoesId,
    undoneById: undo?.id,
    stackRemoved: stack.isRemoved,
    findingIds: stack.isRemoved || !isInside ? [] : surgery.findingIds.split(" ").filter(Boolean),
    approvals: surgery.approvals.map(({ name, at, personId }) => ({
      name,
      at,
      counts: !isWaiting || hasApproved({ personId }, needs),
    })),
    approvalsLacking: approvalsLacking(needs),
    isProtected: needs.some((need) => need.isProtected),
    stacks: known.map(({ stack: { name }, lacking, isProtected }) => ({ name, lacking, isProtected })),
    unseenStacks: { count: unknown.length, lacking: unknown.some(({ lacking }) => lacking > 0) },
    cannotApprove,
    steps: isInside ? (await entriesOf(id)).map(({ step, label, at }) => ({ step, label, at })) : [],
    branch: outcome?.branch,
    branchFate: surgery.branchFate,
    changeRequestUrl: outcome?.changeRequestUrl,
    can: {
      downloadBackup: canOnStack(actor, "administer", stack) && STATE_BACKUPS.some((item) => kept.includes(item)),
      request: isOwn && is("draft") && !isStuck,
      approve: is("requested") && !cannotApprove && !rival,
      reject: mayApprove && (is("requested", "approved") || held),
      withdraw: isOwn && (isWaiting || is(...DRAFT_STATUSES)),
      retry: mayRequest && held && !rival,
      planAgain: mayRequest && ((hasEnded && !is("succeeded")) || (is("draft") && isStuck)),
      trySavedPlan: mayRequest && is("refused") && !plan && request?.kind === "revert" && !request.deep,
      undo:
        mayRequest &&
        !undo &&
        plan !== undefined &&
        canBeUndone(plan) &&
        kept.some((item) => item !== "plan") &&
        (is("succeeded") || (is("failed") && !outcome?.retryable)),
    },
  };
}
