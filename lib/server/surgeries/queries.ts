import { z } from "zod";
import { UserError } from "../../base/user-error";
import type { Download } from "../../report/export";
import { stateBackup } from "../../surgery/execute/journal";
import { action, byId, id, paging, query, type Page } from "../access/operation";
import { type Actor, canEverywhere, SYSTEM } from "../access/roles";
import { canOnStack } from "../access/scope";
import { audit } from "../audit/record";
import type { Prisma } from "../db/client";
import { db, transaction } from "../runtime";
import { recordedStacks } from "../stacks/recorded";
import { detailOf, type SurgeryDetail } from "./detail";
import { reachOf } from "./reach";
import { findSurgery } from "./record";
import { isHeld, needsOf, whyCannotApprove } from "./rules";
import { ACTIVE_STATUSES, BRANCH_KINDS, DRAFT_STATUSES, HELD_STATUSES } from "./status";
import { planOf, vault } from "./stored-plan";
import { viewFor, type SurgeryView } from "./view";

type Where = Prisma.SurgeryWhereInput;

const filterSchema = z.object({
  view: z
    .enum(["inbox", "open", "drafts", "news", "all"])
    .default("all")
    .describe("`inbox` is what awaits your approval, and `news` your requests with a setback that you have not seen."),
  stackId: id.optional(),
  findingId: id.optional(),
  ...paging,
});

const awaiting = () => ({ status: "requested", expiresAt: { gt: new Date() } });
const among = (rows: { id: string }[]): Where => ({ id: { in: rows.map((row) => row.id) } });

async function inboxOf(actor: Actor): Promise<Where> {
  const requests = await db().surgery.findMany({ where: awaiting(), include: { approvals: true } });
  const stacks = await recordedStacks(SYSTEM, "read", [...new Set(requests.map(({ stackId }) => stackId))]);
  const mine = [];
  for (const request of requests) {
    const needs = await needsOf(db(), request, [stacks.get(request.stackId)!, ...(await reachOf(request))]);
    if (!whyCannotApprove(actor, request, needs)) mine.push(request);
  }
  return among(mine);
}

async function open(): Promise<Where> {
  const stopped = await db().surgery.findMany({
    where: { status: { in: [...HELD_STATUSES] }, expiresAt: { gt: new Date() } },
    select: { id: true, status: true, outcome: true, expiresAt: true },
  });
  return { OR: [awaiting(), { status: { in: [...ACTIVE_STATUSES] } }, among(stopped.filter(isHeld))] };
}

const VIEWS: Record<z.output<typeof filterSchema>["view"], (actor: Actor) => Where | Promise<Where>> = {
  inbox: inboxOf,
  open,
  drafts: ({ personId }) => ({
    status: { in: [...DRAFT_STATUSES] },
    requesterId: personId,
    expiresAt: { gt: new Date() },
  }),
  news: ({ personId }) => ({ requesterId: personId, news: { not: null } }),
  all: () => ({ status: { notIn: [...DRAFT_STATUSES] } }),
};

/** Those of the actor's stacks, and the open ones whose edit reaches one. */
async function listedFor(actor: Actor, stackId: string | undefined): Promise<Where> {
  if (canEverywhere(actor, "read")) return {};
  const own = { stackId: { in: [...(await recordedStacks(actor, "read")).keys()] } };
  if (stackId) return own;
  const edits = await db().surgery.findMany({
    where: { kind: { in: [...BRANCH_KINDS] }, NOT: own, ...(await open()) },
  });
  const reaching = [];
  for (const edit of edits) {
    if ((await reachOf(edit)).some((stack) => canOnStack(actor, "read", stack))) reaching.push(edit);
  }
  return { OR: [own, among(reaching)] };
}

export const surgeries = query(
  "read",
  filterSchema,
  async (actor, { view, stackId, findingId, offset, limit }): Promise<Page<SurgeryView>> => {
    const where = {
      AND: [
        await VIEWS[view](actor),
        await listedFor(actor, stackId),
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
    const stacks = await recordedStacks(SYSTEM, "read", [...new Set(rows.map((row) => row.stackId))]);
    return {
      items: rows.map((row) => viewFor(actor, row, stacks.get(row.stackId)!)),
      total: await db().surgery.count({ where }),
    };
  },
);

export const surgery = query("read", byId, async (actor, { id }) => detailOf(actor, await findSurgery(actor, id)));

/** With their plans, to be read and decided on one page. */
export const surgeriesToDecide = query(
  "read",
  z.object({ view: z.enum(["inbox", "drafts"]).default("inbox"), offset: paging.offset }),
  async (actor, filter): Promise<Page<SurgeryDetail>> => {
    const { items, total } = await surgeries(actor, filter);
    const details = [];
    for (const { id } of items) details.push(await surgery(actor, { id }));
    return { items: details, total };
  },
);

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
