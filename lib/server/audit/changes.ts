/** What changed in a period, and who approved it. It reads only records that outlive their stack. */
import { z } from "zod";
import { SEVERITIES } from "../../report/severity";
import type { Page } from "../access/operation";
import { type Actor, labelSchema } from "../access/roles";
import { labelsOf } from "../access/scope";
import { chunks } from "../db/chunks";
import type { Occurrence, Prisma } from "../db/client";
import { oneOrMore } from "../findings/filter";
import { changedBy } from "../findings/changed-by";
import { db } from "../runtime";
import { type RecordedStack, recordedStacks } from "../stacks/recorded";
import { hasLapsed } from "../surgeries/rules";
import { DRAFT_STATUSES } from "../surgeries/status";
import type { ChangeView, Repair } from "./change-view";
import { period, rangeOf } from "./period";

export const changeFilterSchema = z.object({
  ...period,
  label: oneOrMore(labelSchema).describe("Only stacks that have all of these labels, or had them at the time."),
});
type ChangeFilter = z.output<typeof changeFilterSchema>;
type Stacks = Map<string, RecordedStack>;
type Ending = Pick<NonNullable<ChangeView["finding"]>, "outcome" | "outcomeDetail" | "endedAt">;

const RESOLVED_BY: Record<string, string> = {
  reverted: "The cloud was put back",
  declared: "The code declares it",
  agreed: "The code and the cloud agree",
  gone: "It no longer exists",
};

interface Selection {
  stacks: Stacks;
  removedAt: Map<string, Date>;
  occurrences: Prisma.OccurrenceWhereInput;
  surgeries: Prisma.SurgeryWhereInput;
}

async function select(actor: Actor, { label = [], ...dates }: ChangeFilter): Promise<Selection> {
  const range = rangeOf(dates);
  const stacks = await recordedStacks(actor, "read");
  const removed = await db().removedStack.findMany({ select: { id: true, removedAt: true } });
  const removedAt = new Map(removed.map((stack) => [stack.id, stack.removedAt]));
  const existed = [...stacks.values()].filter(({ id }) => (removedAt.get(id) ?? Infinity) >= (range.gte ?? 0));
  const isLabelled = (holder: { labels: string }): boolean => label.every((one) => labelsOf(holder).includes(one));
  const labelled = { in: existed.filter(isLabelled).map(({ id }) => id) };
  const then = label.length > 0 ? await db().occurrence.groupBy({ by: ["labels"] }) : [];
  return {
    stacks,
    removedAt,
    occurrences: {
      stackId: { in: existed.map(({ id }) => id) },
      openedAt: { lte: range.lte },
      AND: [
        range.gte ? { OR: [{ endedAt: null }, { endedAt: { gte: range.gte } }] } : {},
        label.length > 0
          ? { OR: [{ stackId: labelled }, { labels: { in: then.filter(isLabelled).map(({ labels }) => labels) } }] }
          : {},
      ],
    },
    surgeries: {
      stackId: labelled,
      status: { in: ["succeeded", "failed"] },
      finishedAt: range,
      // An adoption's finding is in an inventory, which a label leaves out.
      OR: [{ findingIds: "" }, ...(label.length > 0 ? [{ kind: "adopt" }] : [])],
    },
  };
}

async function readRepairs(
  where: Prisma.SurgeryWhereInput,
  page: { orderBy: Prisma.SurgeryOrderByWithRelationInput[]; skip?: number; take?: number },
): Promise<{ repair: Repair; stackId: string; findingIds: string[] }[]> {
  const rows = await db().surgery.findMany({
    where,
    omit: { plan: true, request: true, verdict: true, outcome: true },
    include: { approvals: { select: { name: true, at: true }, orderBy: { at: "asc" } } },
    ...page,
  });
  return rows.map((row) => {
    const { id, kind, title, requestedBy, approvals, createdAt, finishedAt, stackId } = row;
    const status = hasLapsed(row) ? "expired" : (row.status as Repair["status"]);
    const repair = { id, kind, title, status, requestedBy, approvals, createdAt, finishedAt };
    return { repair, stackId, findingIds: row.findingIds.split(" ") };
  });
}

/** By finding. Only those on stacks that the viewer may read: an adoption runs on another stack than its finding's. */
async function repairsOf(occurrences: Occurrence[], stacks: Stacks): Promise<Map<string, Repair[]>> {
  const earliest = occurrences.reduce((time, { openedAt }) => (openedAt < time ? openedAt : time), new Date());
  const where = {
    stackId: { in: [...stacks.keys()] },
    status: { notIn: [...DRAFT_STATUSES] },
    findingIds: { not: "" },
    createdAt: { gte: earliest },
  };
  const byFinding = new Map<string, Repair[]>();
  for (const { repair, findingIds } of await readRepairs(where, { orderBy: [{ createdAt: "asc" }] }))
    for (const id of findingIds) byFinding.set(id, [...(byFinding.get(id) ?? []), repair]);
  return byFinding;
}

/** Who ignores each of these findings today, and why. */
async function ignoresOf(occurrences: Occurrence[]): Promise<Map<string, string>> {
  const ignores = new Map<string, string>();
  for (const ids of chunks(occurrences.filter(({ endedAt }) => !endedAt).map(({ findingId }) => findingId))) {
    const ignored = await db().finding.findMany({
      where: { id: { in: ids }, state: "ignored" },
      select: { id: true, ignoreRule: { select: { createdBy: true, reason: true } } },
    });
    for (const { id, ignoreRule: rule } of ignored)
      ignores.set(id, rule ? `By ${rule.createdBy}: ${rule.reason}` : "By the code's ignore_changes");
  }
  return ignores;
}

function endingOf({ ending, endedAt }: Occurrence, ignored: string | undefined, removedAt: Date | undefined): Ending {
  if (ending === "replaced") return { outcome: "replaced", outcomeDetail: "A different change followed", endedAt };
  if (ending) return { outcome: "resolved", outcomeDetail: RESOLVED_BY[ending] ?? null, endedAt };
  if (removedAt) return { outcome: "stack-removed", outcomeDetail: "It was never seen fixed", endedAt: removedAt };
  return { outcome: ignored ? "ignored" : "open", outcomeDetail: ignored ?? null, endedAt: null };
}

function placeOf(stack: RecordedStack, labels: string[] = []): Omit<ChangeView, "id" | "finding" | "repairs"> {
  const all = [...new Set([...labelsOf(stack), ...labels])];
  return {
    stackId: stack.id,
    stackName: stack.name,
    stackKind: stack.kind,
    stackRemoved: stack.isRemoved,
    labels: all,
  };
}

async function viewsOf(occurrences: Occurrence[], { stacks, removedAt }: Selection): Promise<ChangeView[]> {
  const [repairs, ignores] = [await repairsOf(occurrences, stacks), await ignoresOf(occurrences)];
  return occurrences.map((occurrence) => {
    const { id, findingId, stackId, openedAt, endedAt, lastSeenAt } = occurrence;
    const { address, field, account, region, status, cause, summary } = occurrence;
    return {
      id,
      ...placeOf(stacks.get(stackId)!, labelsOf(occurrence)),
      finding: {
        ...{ id: findingId, address, field, account, region, status, cause, summary, lastSeenAt },
        severity: SEVERITIES[occurrence.severity] ?? "medium",
        lineAuthor: occurrence.author,
        changedBy: changedBy(occurrence.actor),
        firstSeenAt: openedAt,
        ...endingOf(occurrence, ignores.get(findingId), removedAt.get(stackId)),
      },
      repairs: (repairs.get(findingId) ?? []).filter(
        ({ createdAt }) => createdAt >= openedAt && (!endedAt || createdAt <= endedAt),
      ),
    };
  });
}

/**
 * A row for each time that a finding was unresolved within the period, newest first. Then one for each surgery that ran
 * in it without a finding.
 */
export async function changesIn(
  actor: Actor,
  filter: ChangeFilter,
  { offset, limit }: { offset: number; limit: number },
): Promise<Page<ChangeView>> {
  const selection = await select(actor, filter);
  const where = selection.occurrences;
  const found = await db().occurrence.count({ where });
  const orderBy = [{ openedAt: "desc" as const }, { id: "desc" as const }];
  const occurrences = await db().occurrence.findMany({ where, orderBy, skip: offset, take: limit });
  const others = await readRepairs(selection.surgeries, {
    orderBy: [{ finishedAt: "desc" }, { id: "asc" }],
    skip: Math.max(0, offset - found),
    take: limit - occurrences.length,
  });
  return {
    items: [
      ...(await viewsOf(occurrences, selection)),
      ...others.map(({ repair, stackId }) => ({
        id: repair.id,
        ...placeOf(selection.stacks.get(stackId)!),
        finding: null,
        repairs: [repair],
      })),
    ],
    total: found + (await db().surgery.count({ where: selection.surgeries })),
  };
}
