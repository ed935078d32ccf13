import { isAdoptable } from "../../report/observations";
import type { Outcome } from "../../surgery/execute/journal";
import { byId, query } from "../access/operation";
import type { Finding, Surgery } from "../db/client";
import { requireFinding } from "../findings/access";
import { db } from "../runtime";
import { recordedStacks } from "../stacks/recorded";
import { isHeld } from "./rules";
import { BRANCH_KINDS, DRAFT_STATUSES, isAmong, type SurgeryStatus } from "./status";
import { viewOf } from "./view";

/** A surgery that succeeded has done its part, which is not always the end of the repair. */
export type RepairStage =
  | Exclude<SurgeryStatus, "succeeded" | (typeof DRAFT_STATUSES)[number]>
  | "awaiting-merge"
  | "branch-deleted"
  | "awaiting-apply"
  | "not-imported"
  | "awaiting-scan"
  | "still-differs"
  | "done"
  | "undone";

const SETTLED: RepairStage[] = ["rejected", "withdrawn", "expired", "stale", "branch-deleted", "undone"];

function afterSuccess({ kind, branchFate, finishedAt }: Omit<Surgery, "plan">, finding: Finding): RepairStage {
  if (branchFate === "deleted") return "branch-deleted";
  // A branch is open until it is merged, even when something else has fixed the finding.
  if (isAmong(BRANCH_KINDS, kind) && !branchFate) return "awaiting-merge";
  if (finding.resolvedAt) return "done";
  if (branchFate) return kind === "adopt" && isAdoptable(finding) ? "not-imported" : "awaiting-apply";
  if (!finishedAt || finding.lastSeenAt <= finishedAt) return "awaiting-scan";
  return kind === "excise" ? "awaiting-apply" : "still-differs";
}

/** Where the repair of a finding stands: each surgery that is still on its way, or else the last one. */
export const findingRepairs = query("read", byId, async (actor, { id }) => {
  const finding = await requireFinding(actor, "read", id);
  const rows = await db().surgery.findMany({
    where: { findingIds: { contains: id }, status: { notIn: [...DRAFT_STATUSES] } },
    omit: { plan: true },
    orderBy: { createdAt: "desc" },
  });
  const undos = await db().surgery.findMany({
    where: { undoesId: { in: rows.map((row) => row.id) }, status: "succeeded" },
    select: { undoesId: true },
  });
  const stacks = await recordedStacks(actor, "read", [...new Set(rows.map((row) => row.stackId))]);
  const repairs = rows.flatMap((row) => {
    const stack = stacks.get(row.stackId);
    const isUndone = undos.some(({ undoesId }) => undoesId === row.id);
    // What ended before the finding came back belongs to its activity.
    if (!stack || (!isUndone && row.finishedAt && row.finishedAt < finding.openedAt)) return [];
    const { status, title, requestedBy, reason, message } = viewOf(row, stack);
    const stage = isUndone ? "undone" : status === "succeeded" ? afterSuccess(row, finding) : (status as RepairStage);
    const { branch, changeRequestUrl } = (row.outcome ?? {}) as Partial<Outcome>;
    const isOpen = status === "succeeded" || !row.finishedAt ? !SETTLED.includes(stage) : isHeld(row);
    return [{ id: row.id, stage, isOpen, title, requestedBy, reason, message, branch, changeRequestUrl }];
  });
  const open = repairs.filter(({ isOpen }) => isOpen);
  return open.length > 0 ? open : repairs.slice(0, 1);
});
