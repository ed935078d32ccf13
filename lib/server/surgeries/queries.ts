import { z } from "zod";
import { UserError } from "../../base/user-error";
import type { Download } from "../../report/export";
import { stateBackup, type Outcome } from "../../surgery/execute/journal";
import { canBeUndone } from "../../surgery/plan/schema";
import type { Verdict } from "../../surgery/policy/check";
import { action, byId, id, paging, query, type Page } from "../access/operation";
import type { Actor } from "../access/roles";
import { allowedStacks, canOnStack } from "../access/scope";
import { audit } from "../audit/record";
import type { Prisma } from "../db/client";
import { db, transaction } from "../runtime";
import { settingsOf } from "../stacks/settings";
import { planOf, requireSurgery } from "./record";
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
    where: { ...awaiting(), stackId: await allowedStacks(actor, "surgery:approve") },
    select: {
      id: true,
      hash: true,
      requesterId: true,
      approvals: true,
      stack: { select: { name: true, settings: true } },
    },
  });
  return {
    id: { in: requests.filter((request) => !whyCannotApprove(actor, request, request.stack)).map(({ id }) => id) },
  };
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
        { stackId: await allowedStacks(actor, "read") },
        { stackId, findingIds: findingId && { contains: findingId } },
      ],
    };
    const rows = await db().surgery.findMany({
      where,
      omit: { plan: true },
      include: { stack: { select: { name: true } } },
      orderBy: [{ createdAt: "desc" }, { id: "asc" }],
      skip: offset,
      take: limit,
    });
    return { items: rows.map((row) => viewOf(row, row.stack)), total: await db().surgery.count({ where }) };
  },
);

export const surgery = query("read", byId, async (actor, { id }) => {
  const { surgery, stack } = await requireSurgery(actor, "read", id);
  const view = viewOf(surgery, stack);
  const plan = planOf(surgery);
  const outcome = surgery.outcome as Outcome | null;
  const mayRequest = canOnStack(actor, "surgery:request", stack);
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
    findingIds: surgery.findingIds.split(" ").filter(Boolean),
    approvals: surgery.approvals.map(({ name, at }) => ({ name, at })),
    approvalsLacking: approvalsLacking(surgery, stack),
    isProtected: settingsOf(stack).protected,
    cannotApprove,
    steps: (await entriesOf(id)).map(({ step, label, at }) => ({ step, label, at })),
    branch: outcome?.branch,
    changeRequestUrl: outcome?.changeRequestUrl,
    can: {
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
        kept.length > 0 &&
        (is("succeeded") || (is("failed") && !outcome?.retryable)),
    },
  };
});

export const surgeryPatch = query("read", byId, async (actor, { id }): Promise<Download> => {
  const body = planOf((await requireSurgery(actor, "read", id)).surgery)?.patch;
  if (!body) throw new UserError("Only accept and adopt have a patch.", "not-found");
  return { fileName: `suture-${id.slice(0, 8)}.patch`, contentType: "text/x-diff", body };
});

/** The one way in which a state leaves the server, secrets and all: for an admin, and on the record. */
export const downloadStateBackup = action("administer", byId, async (actor, { id }): Promise<Download> => {
  const { surgery } = await requireSurgery(actor, "administer", id);
  const backup = await stateBackup(vault, id);
  if (!backup) throw new UserError("This surgery wrote no state, so it has no backup.", "not-found");
  await transaction((tx) => audit(tx, actor, "surgery.backup-downloaded", { id, name: surgery.title }));
  return { fileName: `suture-${id.slice(0, 8)}.tfstate`, contentType: "application/json", body: backup.toString() };
});
