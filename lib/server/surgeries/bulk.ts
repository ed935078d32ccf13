import { z } from "zod";
import { isUserError } from "../../base/user-error";
import { action, byId } from "../access/operation";
import type { Actor, Permission } from "../access/roles";
import { approveSurgery, requestSurgery, withdrawSurgery } from "./approval";
import { requireSurgery } from "./record";

const MAX_AT_ONCE = 200;
const plans = z
  .array(byId.extend({ hash: z.string().max(128) }))
  .min(1)
  .max(MAX_AT_ONCE);

interface Tally {
  done: number;
  refused: { id: string; title: string; why: string }[];
}

/** The role must cover them all. Past that, one that is refused does not hold up the others. */
async function forEach<Item extends { id: string }>(
  actor: Actor,
  permission: Permission,
  items: Item[],
  act: (item: Item) => Promise<unknown>,
): Promise<Tally> {
  const titles = new Map<string, string>();
  for (const { id } of items) titles.set(id, (await requireSurgery(actor, permission, id)).surgery.title);
  const refused: Tally["refused"] = [];
  for (const item of items) {
    await act(item).catch((error: unknown) => {
      if (!isUserError(error)) throw error;
      refused.push({ id: item.id, title: titles.get(item.id)!, why: error.message });
    });
  }
  return { done: items.length - refused.length, refused };
}

/** A plan that needs an explicit choice or a typed address is refused here, and decided on its own page. */
export const requestSurgeries = action(
  "surgery:request",
  z.object({ plans, reason: z.string().trim().max(2000).optional() }),
  (actor, { plans, reason }) =>
    forEach(actor, "surgery:request", plans, (plan) => requestSurgery(actor, { ...plan, reason })),
);

export const approveSurgeries = action("surgery:approve", z.object({ plans }), (actor, { plans }) =>
  forEach(actor, "surgery:approve", plans, (plan) => approveSurgery(actor, plan)),
);

export const discardDrafts = action(
  "surgery:request",
  z.object({ drafts: z.array(byId).min(1).max(MAX_AT_ONCE) }),
  (actor, { drafts }) =>
    forEach(actor, "surgery:request", drafts, (draft) => withdrawSurgery(actor, { ...draft, onlyDraft: true })),
);
