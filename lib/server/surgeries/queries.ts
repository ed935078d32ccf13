import { z } from "zod";
import { UserError } from "../../base/user-error";
import type { Download } from "../../report/export";
import { STATE_BACKUPS, stateBackup, type Outcome } from "../../surgery/execute/journal";
import { canBeUndone } from "../../surgery/plan/schema";
import type { Verdict } from "../../surgery/policy/check";
import { action, byId, id, paging, query, type Page } from "../access/operation";
import { type Actor, canEverywhere } from "../access/roles";
import { canOnStack } from "../access/scope";
import { audit } from "../audit/record";
import type { Prisma } from "../db/client";
import { db, transaction } from "../runtime";
import { recordedStacks } from "../stacks/recorded";
import { settingsOf } from "../stacks/settings";
import { findSurgery, planOf } from "./record";
import { approvalsLacking, whyCannotApprove } from "./rules";
import { ACTIVE_STATUSES, DRAFT_STATUSES, isAmong } from "./status";
import { entriesOf, vault } from "./storage";
import { viewOf, type SurgeryView } from "./view";

const filterSchema = z.object({
  view: z.enum(["inbox", "open", "drafts", "all"]).default("all").describe("`inbox` is what awaits your approval."),
  stackId: id.optional(),
  findingId: id.optional(),
  ...paging,
});

const awaiting = () => ({ status: "requested", expiresAt: { gt: new Date() } });

async function inboxOf(actor: Actor): Promise<Prisma.SurgeryWhereInput> {
  const requests = await db().surgery.findMany({
    where: awaiting(),
    select: { id: true, hash: true, requesterId: true, approvals: true, stackId: true },
  });
  const stacks = await recordedStacks(actor, "surgery:approve", [...new Set(requests.map(({ stackId }) => stackId))]);
  const mine = requests.filter((request) => {
    const stack = stacks.get(request.stackId);
    return stack && !whyCannotApprove(actor, request, stack);
  });
  return { id: { in: mine.map(({ id }) => id) } };
}

export const surgeries = query(
  "read",
  filterSchema,
  async (actor, { view, stackId, findingId, offset, limit }): Promise<Page<SurgeryView>> => {
    const views: Record<Exclude<typeof view, "inbox">, Prisma.SurgeryWhereInput> = {
      open: { OR: [awaiting(), { status: { in: [...ACTIVE_STATUSES] } }] },
      drafts: { status: { in: [...DRAFT_STATUSES] }, requesterId: actor.personId, expiresAt: { gt: new Date() } },
      all: { status: { notIn: [...DRAFT_STATUSES] } },
    };
    const where = {
      AND: [
        view === "inbox" ? await inboxOf(actor) : views[view],
        canEverywhere(actor, "read") ? {} : { stackId: { in: [...(await recordedStacks(actor, "read")).keys()] } },
        { stackId, findingIds: findingId && { contains: findingId } },
      ],
    };
    const rows = await db().surgery.findMany({
      where,
      omit: { plan: true },
      orderBy: [{ createdAt: "desc" }, { id: "asc" }],
      skip: offset,
      take: limit,
    });
    const stacks = await recordedStacks(
      actor,
      "read",
      rows.map((row) => row.stackId),
    );
    return {
      items: rows.map((row) => viewOf(row, stacks.get(row.stackId)!)),
      total: await db().surgery.count({ where }),
    };
  },
);

export const surgery = query("read", byId, async (actor, { id }) => {
  const { surgery, stack } = await findSurgery(actor, id);
  const view = viewOf(surgery, stack);
  const plan = planOf(surgery);
  const outcome = surgery.outcome as Outcome | null;
  const mayRequest = !stack.isRemoved && canOnStack(actor, "surgery:request", stack);
  const mayApprove = canOnStack(actor, "surgery:approve", stack);
  const isOwn = mayRequest && surgery.requesterId === actor.personId;
  const cannotApprove = mayApprove
    ? whyCannotApprove(actor, surgery, stack)
    : `Approving needs the approver role on ${stack.name}.`;
  const is = (...statuses: string[]) => isAmong(statuses, view.status);
  const kept = (await db().surgerySecret.findMany({ where: { surgeryId: id }, select: { item: true } })).map(
    ({ item }) => item,
  );
  const verdict = (surgery.verdict ?? { blockers: [], warnings: [] }) as unknown as Verdict;
  const undo = await db().surgery.findFirst({
    where: { stackId: stack.id, undoesId: id, status: "succeeded" },
    select: { id: true },
  });
  const hasEnded = !is("planning", "draft", "requested", ...ACTIVE_STATUSES);
  return {
    ...view,
    plan,
    verdict,
    undoesId: surgery.undoesId,
    undoneById: undo?.id,
    stackRemoved: stack.isRemoved,
    findingIds: stack.isRemoved ? [] : surgery.findingIds.split(" ").filter(Boolean),
    approvals: surgery.approvals.map(({ name, at }) => ({ name, at })),
    approvalsLacking: approvalsLacking(surgery, stack),
    isProtected: settingsOf(stack).protected,
    cannotApprove,
    steps: (await entriesOf(id)).map(({ step, label, at }) => ({ step, label, at })),
    branch: outcome?.branch,
    changeRequestUrl: outcome?.changeRequestUrl,
    can: {
      downloadBackup: canOnStack(actor, "administer", stack) && STATE_BACKUPS.some((item) => kept.includes(item)),
      request: isOwn && is("draft") && verdict.blockers.length === 0,
      approve: is("requested") && !cannotApprove,
      reject: mayApprove && is("requested", "approved"),
      withdraw: isOwn && is("draft", "requested", "approved"),
      retry:
        mayRequest &&
        is("timed-out", "blocked", "failed") &&
        outcome?.retryable === true &&
        surgery.expiresAt > new Date(),
      planAgain: mayRequest && ((hasEnded && !is("succeeded")) || (is("draft") && verdict.blockers.length > 0)),
      undo:
        mayRequest &&
        !undo &&
        plan !== undefined &&
        canBeUndone(plan) &&
        kept.some((item) => item !== "plan") &&
        (is("succeeded") || (is("failed") && !outcome?.retryable)),
    },
  };
});

export const surgeryPatch = query("read", byId, async (actor, { id }): Promise<Download> => {
  const body = planOf((await findSurgery(actor, id)).surgery)?.patch;
  if (!body) throw new UserError("Only accept and adopt have a patch.", "not-found");
  return { fileName: `suture-${id.slice(0, 8)}.patch`, contentType: "text/x-diff", body };
});

/** The one way in which a state leaves the server, secrets and all: for an admin, and on the record. */
export const downloadStateBackup = action("administer", byId, async (actor, { id }): Promise<Download> => {
  const { surgery } = await findSurgery(actor, id);
  const backup = await stateBackup(vault, id);
  if (!backup) throw new UserError("This surgery wrote no state, so it has no backup.", "not-found");
  await transaction((tx) => audit(tx, actor, "surgery.backup-downloaded", { id, name: surgery.title }));
  return { fileName: `suture-${id.slice(0, 8)}.tfstate`, contentType: "application/json", body: backup.toString() };
});
