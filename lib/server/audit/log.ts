import { z } from "zod";
import { nothing, type Page, paging, query } from "../access/operation";
import type { Prisma } from "../db/client";
import { matchingAll, searchText } from "../db/search";
import { oneOrMore } from "../findings/filter";
import { db } from "../runtime";
import { recordedStacks } from "../stacks/recorded";
import { csvDownload, MAX_EXPORTED_ROWS, requireExportable } from "./csv";
import { period, rangeOf } from "./period";
import { type AuditSubject, impliedSubjects, withStackNames } from "./subjects";

export const auditEntrySchema = z.object({
  id: z.string(),
  at: z.date(),
  actorId: z.string(),
  actorName: z.string(),
  action: z.string().describe("Such as `surgery.approved`."),
  targetId: z.string().nullable(),
  target: z.string(),
  detail: z.unknown(),
  subjects: z.array(
    z.object({
      stackId: z.string(),
      stackName: z.string().optional(),
      stackKind: z.string().optional(),
      stackRemoved: z.boolean(),
      address: z.string().optional(),
      findingId: z.string().optional(),
    }),
  ),
});
type AuditEntryView = z.output<typeof auditEntrySchema>;

const text = z.string().max(200);

const filterSchema = z.object({
  q: text.optional().describe("Words that the entry must all contain."),
  actor: oneOrMore(text).describe("Names of people or tokens."),
  action: oneOrMore(text),
  stack: oneOrMore(text).describe("Stack ids."),
  ...period,
});

function whereOf({ q, actor, action, stack, ...dates }: z.output<typeof filterSchema>): Prisma.AuditEntryWhereInput {
  return {
    at: rangeOf(dates),
    actorName: actor?.length ? { in: actor } : undefined,
    action: action?.length ? { in: action } : undefined,
    OR: stack?.length ? stack.map((id) => ({ search: { contains: searchText(id) } })) : undefined,
    AND: matchingAll(q),
  };
}

async function entries(where: Prisma.AuditEntryWhereInput, skip: number, take: number): Promise<AuditEntryView[]> {
  const orderBy = [{ at: "desc" as const }, { id: "desc" as const }];
  const rows = await db().auditEntry.findMany({ where, omit: { search: true }, orderBy, skip, take });
  const stacks = await db().stack.findMany({ select: { id: true, kind: true } });
  const kinds = new Map(stacks.map(({ id, kind }) => [id, kind]));
  const views: AuditEntryView[] = [];
  for (const row of rows) {
    // The first release stored no subjects.
    const subjects =
      (row.subjects as AuditSubject[] | null) ?? (await withStackNames(db(), await impliedSubjects(db(), row)));
    views.push({
      ...row,
      subjects: subjects.map((one) => ({
        ...one,
        stackKind: kinds.get(one.stackId),
        stackRemoved: !kinds.has(one.stackId),
      })),
    });
  }
  return views;
}

export const auditLog = query(
  "administer",
  filterSchema.extend(paging),
  async (_actor, { offset, limit, ...filter }): Promise<Page<AuditEntryView>> => {
    const where = whereOf(filter);
    return { items: await entries(where, offset, limit), total: await db().auditEntry.count({ where }) };
  },
);

/** The values that the log's filters could take. */
export const auditChoices = query("administer", nothing, async (actor) => ({
  actors: (await db().auditEntry.groupBy({ by: ["actorName"] })).map(({ actorName }) => actorName).sort(),
  actions: (await db().auditEntry.groupBy({ by: ["action"] })).map(({ action }) => action).sort(),
  stacks: [...(await recordedStacks(actor, "read")).values()]
    .map(({ id, name, isRemoved }) => ({ id, name, isRemoved }))
    .sort((a, b) => (a.name < b.name ? -1 : 1)),
}));

const listed = (values: (string | undefined)[]): string => [...new Set(values)].filter(Boolean).join("\n");

export const exportAuditLog = query("administer", filterSchema, async (_actor, filter) => {
  const where = whereOf(filter);
  requireExportable(await db().auditEntry.count({ where }));
  return csvDownload("audit", await entries(where, 0, MAX_EXPORTED_ROWS), {
    at: ({ at }) => at,
    actor: ({ actorName }) => actorName,
    action: ({ action }) => action,
    target: ({ target }) => target,
    stacks: ({ subjects }) => listed(subjects.map(({ stackName }) => stackName)),
    addresses: ({ subjects }) => listed(subjects.map(({ address }) => address)),
    detail: ({ detail }) => detail && JSON.stringify(detail),
    id: ({ id }) => id,
  });
});
