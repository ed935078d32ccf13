import type { Surgery, Tx } from "../db/client";
import { overlaps } from "../findings/sightings";
import { hasLapsed, isHeld } from "./rules";
import { ACTIVE_STATUSES, HELD_STATUSES, isAmong } from "./status";
import { planOf } from "./stored-plan";

const OPPOSITES: Record<string, string> = { accept: "revert", revert: "accept" };

export interface Rival {
  id: string;
  hasRun: boolean;
  why: string;
}

/** A revert and an accept of one field undo each other, so the first to be approved shuts the other out. */
export async function rivalOf(tx: Tx, surgery: Surgery): Promise<Rival | undefined> {
  const kind = OPPOSITES[surgery.kind];
  const plan = kind && planOf(surgery);
  if (!plan) return undefined;
  const others = await tx.surgery.findMany({
    where: {
      stackId: surgery.stackId,
      kind,
      OR: [
        { status: { in: [...ACTIVE_STATUSES] } },
        { status: { in: [...HELD_STATUSES] }, expiresAt: { gt: new Date() } },
        { status: "succeeded", finishedAt: { gte: new Date(plan.createdAt) }, kind: "revert" },
        { status: "succeeded", branchFate: null, kind: "accept" },
      ],
    },
    orderBy: { createdAt: "asc" },
  });
  for (const other of others) {
    if (hasLapsed(other) || (isAmong(HELD_STATUSES, other.status) && !isHeld(other))) continue;
    for (const theirs of planOf(other)?.subjects ?? []) {
      const ours = plan.subjects.find(({ address }) => address === theirs.address)?.changes ?? [];
      const field = ours.find((one) => theirs.changes.some((two) => overlaps(one.field, two.field)))?.field;
      if (field === undefined) continue;
      const hasRun = other.status === "succeeded";
      return { id: other.id, hasRun, why: explain(kind, hasRun, `${field} of ${theirs.address}`) };
    }
  }
  return undefined;
}

function explain(kind: string, hasRun: boolean, what: string): string {
  if (!hasRun)
    return `${kind === "accept" ? "An accept" : "A revert"} of ${what} is already approved. Withdraw that first.`;
  return kind === "accept"
    ? `An accept of ${what} waits for a merge. To revert instead, delete its branch first.`
    : `${what} has been reverted since this plan was made.`;
}
