import { randomUUID } from "node:crypto";
import { z } from "zod";
import { UserError } from "../../base/user-error";
import { parseCrn } from "../../clouds/crn";
import type { ResourceResult } from "../../report/types";
import {
  MAX_TARGETS,
  SURGERY_KINDS,
  canBeUndone,
  surgeryRequestSchema,
  type SurgeryKind,
  type SurgeryRequest,
} from "../../surgery/plan/schema";
import { action, byId, id, parseInput } from "../access/operation";
import { type Actor, canEverywhere } from "../access/roles";
import { alsoIn, canOnStack, requireStack, type Scoped } from "../access/scope";
import { toJson, type Finding } from "../db/client";
import { requireFindings } from "../findings/access";
import { requireBranchForCommit } from "../reviews/branch-commit";
import { runtime, transaction } from "../runtime";
import { PLANNING_JOB, requireSurgery } from "./record";
import { needingSavedPlan } from "./saved-plans";
import { planOf } from "./stored-plan";
import { viewOf, type SurgeryView } from "./view";

const DRAFT_LIFE_MS = 24 * 3_600_000;
const MAX_WAITING = 200;

interface Order {
  stackId: string;
  title: string;
  request?: SurgeryRequest;
  undoesId?: string;
  findingIds?: string;
  reviewId?: string | null;
}

/** An adoption's plan shows a resource that is in no stack, and the stack's providers may reach beyond its accounts. */
function requireAdoptedAccounts(actor: Actor, stack: Scoped, { request }: Order): void {
  if (request?.kind !== "adopt" || canEverywhere(actor, "surgery:request")) return;
  const accounts = request.targets.map(({ target }) => parseCrn(target).account);
  if (!canOnStack(actor, "surgery:request", alsoIn(stack, accounts)))
    throw new UserError("That resource is in an account that your role does not cover. Ask an admin.", "forbidden");
}

/** A worker makes each plan; until it is requested, it is a draft that changes nothing. */
async function startDrafts(actor: Actor, orders: Order[]): Promise<SurgeryView[]> {
  const names = new Map<string, string>();
  const refusals = new Map<string, string>();
  for (const stackId of new Set(orders.map((order) => order.stackId))) {
    const stack = await requireStack(actor, "surgery:request", stackId);
    for (const order of orders) if (order.stackId === stackId) requireAdoptedAccounts(actor, stack, order);
    const { name, kind } = stack;
    if (kind !== "terraform") refusals.set(stackId, `Suture cannot reach a state for ${name}, so it cannot repair it.`);
    names.set(stackId, name);
  }
  if (refusals.size === names.size) throw new UserError([...refusals.values()][0]!);
  const drafts = await transaction(async (tx) => {
    if (
      (await tx.surgery.count({ where: { requesterId: actor.personId, status: "planning" } })) + orders.length >
      MAX_WAITING
    ) {
      throw new UserError(`At most ${MAX_WAITING} of your plans can be in the making at once. Wait for them.`, "limit");
    }
    const common = {
      requesterId: actor.personId,
      requestedBy: actor.name,
      expiresAt: new Date(Date.now() + DRAFT_LIFE_MS),
    };
    return tx.surgery.createManyAndReturn({
      data: orders.map(({ request, ...order }) => ({
        ...order,
        ...common,
        ...(refusals.has(order.stackId) && { status: "refused", message: refusals.get(order.stackId) }),
        id: randomUUID(),
        kind: request?.kind ?? "undo",
        request: request && toJson(request),
      })),
    });
  });
  for (const draft of drafts) await runtime().queue.send(PLANNING_JOB, draft.id);
  return drafts.map((draft) => viewOf(draft, { name: names.get(draft.stackId)! }));
}

function orderOf(stackId: string, request: SurgeryRequest): Order {
  const { kind, targets } = request;
  const what = targets.length === 1 ? targets[0]!.target : `${targets.length} resources`;
  return { stackId, request, title: `${kind[0]!.toUpperCase()}${kind.slice(1)} ${what}` };
}

export const planSurgery = action(
  "surgery:request",
  surgeryRequestSchema.extend({ stackId: id }),
  async (actor, { stackId, ...request }) => (await startDrafts(actor, [orderOf(stackId, request)]))[0]!,
);

/**
 * One surgery for each stack, or for each resource when excising. `stackId` is the stack that adopts them all. With
 * `reviewId`, an accept adds its commit to that request's branch.
 */
export const planRepairs = action(
  "surgery:request",
  z.object({
    findingIds: z.array(id).min(1).max(MAX_TARGETS),
    kind: z.enum(SURGERY_KINDS),
    stackId: id.optional(),
    reviewId: id.optional(),
  }),
  async (actor, { findingIds, kind, stackId, reviewId }) => {
    const findings = await requireFindings(actor, "surgery:request", findingIds);
    if (kind === "adopt" && !stackId) throw new UserError("Choose the stack that is to manage it.");
    if (reviewId && kind !== "accept") throw new UserError("Only an accept can go to a request's branch.");
    for (const each of new Set(findings.map((finding) => finding.stackId)))
      if (reviewId) await requireBranchForCommit(reviewId, each);
    const bySavedPlan = new Set(kind === "revert" ? await needingSavedPlan(findings) : []);
    const groups = new Map<string, Finding[]>();
    for (const finding of findings) {
      const key =
        kind === "adopt"
          ? kind
          : `${finding.stackId} ${kind === "excise" ? finding.address : bySavedPlan.has(finding)}`;
      groups.set(key, [...(groups.get(key) ?? []), finding]);
    }
    const orders = [...groups.values()].map((group) => ({
      ...orderOf(
        kind === "adopt" ? stackId! : group[0]!.stackId,
        parseInput(surgeryRequestSchema, requestFor(kind, group, bySavedPlan.has(group[0]!))),
      ),
      findingIds: group.map((finding) => finding.id).join(" "),
      reviewId,
    }));
    return { items: await startDrafts(actor, orders) };
  },
);

function requestFor(kind: SurgeryKind, findings: Finding[], deep: boolean): SurgeryRequest {
  const addresses = [...new Set(findings.map(({ address }) => address))];
  const targets = (kind === "adopt" ? addresses.sort() : addresses).map((target) => {
    if (kind === "adopt") {
      const { detail } = findings.find(({ address }) => address === target)!;
      const { importAs, parts } = JSON.parse(detail) as ResourceResult;
      return { target, importAs, parts };
    }
    const fields = findings
      .filter(({ address, field }) => address === target && field !== "")
      .map(({ field }) => field);
    return kind === "excise" || fields.length === 0 ? { target } : { target, fields };
  });
  return { kind, targets, deep: deep || undefined };
}

export const planUndo = action("surgery:request", byId, async (actor, { id }) => {
  const { surgery } = await requireSurgery(actor, "surgery:request", id);
  const plan = planOf(surgery);
  if (!plan || !canBeUndone(plan) || !["succeeded", "failed"].includes(surgery.status)) {
    throw new UserError("Only a revert or an excision that has run can be undone.", "conflict");
  }
  return (await startDrafts(actor, [{ stackId: surgery.stackId, undoesId: id, title: `Undo: ${surgery.title}` }]))[0]!;
});

/** The same remedy from what is true now, for a plan that has gone stale or lapsed. With `deep`, by a saved plan. */
export const planAgain = action(
  "surgery:request",
  byId.extend({ deep: z.literal(true).optional() }),
  async (actor, { id, ...way }) => {
    const { stackId, title, request, undoesId, findingIds, reviewId } = (
      await requireSurgery(actor, "surgery:request", id)
    ).surgery;
    const what = undoesId ? { undoesId } : { request: { ...surgeryRequestSchema.parse(request), ...way } };
    return (await startDrafts(actor, [{ stackId, title, findingIds, reviewId, ...what }]))[0]!;
  },
);
