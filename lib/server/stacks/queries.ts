import { z } from "zod";
import { describeLocation } from "../../backends/location";
import { byId, nothing, type Page, paging, query } from "../access/operation";
import { can } from "../access/roles";
import { allowedStacks, labelsOf, permissionsOn, requireStack } from "../access/scope";
import { removedAccounts } from "../connections/removed-accounts";
import { repositoryConfigOf } from "../connections/stored";
import type { Prisma } from "../db/client";
import { oneOrMore } from "../findings/filter";
import { db } from "../runtime";
import { addCounts, countsOf, noCounts, trusted } from "../scans/resource-versions";
import { countsSchema, depthReached, headingOf } from "../scans/view";
import { storedVariables } from "./secret-variables";
import { type Health, settingsOf, STACK_KINDS, type StackKind } from "./settings";
import { locationOf } from "./state-source";
import { stackWarningSchema } from "./warnings";

const OVERDUE_AFTER_MS = 15 * 60_000;

export const stackViewSchema = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(STACK_KINDS),
  labels: z.array(z.string()),
  accounts: z.array(z.string()),
  health: z
    .enum(["never", "ok", "partial", "failed"])
    .describe("Of the last scan. `partial` means that some reads failed, or that a provider did not run."),
  lastError: z.string().nullable(),
  counts: countsSchema,
  inPart: z.number().describe("How many of the resources in sync were compared only in part."),
  schedule: z.string().nullable(),
  nextScanAt: z.date().nullable(),
  lastScanAt: z.date().nullable(),
  reportScanId: z
    .string()
    .nullable()
    .describe("The last scan that gave a report of the whole stack, or else of a part."),
  warnings: z.array(stackWarningSchema).describe("About its state. Each stays until it is dismissed."),
});
export type StackView = z.output<typeof stackViewSchema>;

const FOR_VIEW = {
  id: true,
  name: true,
  kind: true,
  labels: true,
  health: true,
  lastError: true,
  schedule: true,
  nextScanAt: true,
  lastScanAt: true,
  reportScanId: true,
  tallies: true,
  warnings: { omit: { stackId: true }, orderBy: { at: "desc" } },
} as const;

function viewOf({ tallies, ...row }: Prisma.StackGetPayload<{ select: typeof FOR_VIEW }>): StackView {
  return {
    ...row,
    kind: row.kind as StackKind,
    health: row.health as Health,
    labels: labelsOf(row),
    accounts: tallies.map((tally) => tally.account).filter(Boolean),
    counts: trusted(tallies.map(countsOf).reduce(addCounts, noCounts()), row.health),
    inPart: row.health === "failed" ? 0 : tallies.reduce((sum, { inPart }) => sum + inPart, 0),
  };
}

/** Its schedule did not fire, or it fired and no worker has finished the scan. */
export async function overdue(): Promise<Prisma.StackWhereInput> {
  const late = { lt: new Date(Date.now() - OVERDUE_AFTER_MS) };
  // As a subquery, or with the time in its filter, this would read every scan that ever ran.
  const queued = await db().scan.findMany({ where: { status: "queued" }, select: { stackId: true, queuedAt: true } });
  const waiting = queued.filter(({ queuedAt }) => queuedAt < late.lt).map(({ stackId }) => stackId);
  return { OR: [{ nextScanAt: late }, { id: { in: waiting } }] };
}

const stackFilter = z.object({
  q: z.string().max(200).optional().describe("Words that the name or labels must all contain."),
  health: z.enum(["never", "ok", "partial", "failed", "overdue"]).optional(),
  kind: oneOrMore(z.enum(STACK_KINDS)),
  ...paging,
});

export const stacks = query(
  "read",
  stackFilter,
  async (actor, { q, health, kind, offset, limit }): Promise<Page<StackView>> => {
    const where = {
      id: await allowedStacks(actor, "read"),
      kind: kind?.length ? { in: kind } : undefined,
      ...(health === "overdue" ? await overdue() : { health }),
    };
    const words = (q ?? "").toLowerCase().split(/\s+/);
    const all = await db().stack.findMany({
      where,
      select: { id: true, name: true, labels: true },
      orderBy: { name: "asc" },
    });
    const matching = all.filter(({ name, labels }) =>
      words.every((word) => `${name} ${labels}`.toLowerCase().includes(word)),
    );
    const ids = matching.slice(offset, offset + limit).map(({ id }) => id);
    const rows = await db().stack.findMany({ where: { id: { in: ids } }, select: FOR_VIEW, orderBy: { name: "asc" } });
    return { items: rows.map(viewOf), total: matching.length };
  },
);

export const stackNames = query("read", nothing, async (actor) =>
  db().stack.findMany({
    where: { id: await allowedStacks(actor, "read") },
    select: { id: true, name: true, kind: true },
    orderBy: { name: "asc" },
  }),
);

export const stack = query("read", byId, async (actor, { id }) => {
  const row = await requireStack(actor, "read", id);
  const { repository, backend, ...view } = await db().stack.findUniqueOrThrow({
    where: { id },
    select: {
      ...FOR_VIEW,
      repository: { select: { id: true, name: true, config: true } },
      backend: { select: { name: true } },
    },
  });
  const heading = headingOf(await db().scan.findUnique({ where: { id: row.reportScanId ?? "" } }));
  const isAdmin = can(actor, "administer");
  const variables = isAdmin ? storedVariables(row) : [];
  const chosen = Object.values(settingsOf(row).providers).map(({ accountId }) => accountId);
  const removed = await removedAccounts(db(), isAdmin ? chosen : []);
  return {
    ...viewOf(view),
    root: row.root,
    workspace: row.workspace,
    state: row.location ? describeLocation(locationOf(row)) : null,
    backendName: backend?.name ?? null,
    repository: repository && {
      id: repository.id,
      name: repository.name,
      branch: repositoryConfigOf(repository).branch,
    },
    settings: settingsOf(row),
    variableNames: [...new Set(variables.map(({ name }) => name))],
    environmentNames: variables.filter(({ isEnvironment }) => isEnvironment).map(({ name }) => name),
    /** The names of the accounts that its settings choose and that were removed, by id. */
    removedAccounts: Object.fromEntries([...removed].map(([id, { name }]) => [id, name])),
    commit: heading?.commit ?? null,
    reached: depthReached(row, heading),
    searches: heading?.searches ?? [],
    /** Set for an inventory. */
    accountId: row.accountId,
    knowledge: heading?.knowledge ?? null,
    diagnostics: heading?.diagnostics ?? [],
    openFindings: await db().finding.count({ where: { stackId: id, state: "open" } }),
    permissions: permissionsOn(actor, row),
  };
});
