import { z } from "zod";
import { severityOf } from "../../report/severity";
import { byId, type Page, paging, query } from "../access/operation";
import { allowedStacks, permissionsOn, requireStack } from "../access/scope";
import { db } from "../runtime";
import { inspect } from "../scans/inspect";
import { requireFinding } from "./access";
import { resourceOf } from "./detail";
import { findingFilterSchema, findingsWhere, WORST_FIRST } from "./filter";
import { readSeverityRules } from "./severity-rules";
import { type FindingView, FOR_VIEW, viewOf } from "./view";

const MAX_CHOICES = 200;

export const findings = query(
  "read",
  findingFilterSchema.extend(paging),
  async (actor, filter): Promise<Page<FindingView>> => {
    const where = findingsWhere(filter, await allowedStacks(actor, "read"));
    const [rows, total] = await Promise.all([
      db().finding.findMany({ where, ...FOR_VIEW, orderBy: WORST_FIRST, skip: filter.offset, take: filter.limit }),
      db().finding.count({ where }),
    ]);
    return { items: rows.map(viewOf), total };
  },
);

/** The values that one filter could take, given the others. */
export const findingChoices = query(
  "read",
  findingFilterSchema.extend({ facet: z.enum(["account", "region", "type", "author"]) }),
  async (actor, { facet, ...filter }) => {
    const where = findingsWhere({ ...filter, [facet]: undefined }, await allowedStacks(actor, "read"));
    const groups = await db().finding.groupBy({ by: [facet], where, _count: true });
    return groups
      .flatMap((group) => (group[facet] ? [{ value: group[facet], count: group._count }] : []))
      .sort((a, b) => b.count - a.count)
      .slice(0, MAX_CHOICES);
  },
);

export const finding = query("read", byId, async (actor, { id }) => {
  const row = await requireFinding(actor, "read", id);
  const stack = await requireStack(actor, "read", row.stackId);
  const resource = resourceOf(row);
  const [view, scan, events, ignoreRule] = await Promise.all([
    db().finding.findUniqueOrThrow({ where: { id }, ...FOR_VIEW }),
    db().scan.findUnique({ where: { id: row.scanId } }),
    db().findingEvent.findMany({ where: { findingId: id }, orderBy: [{ at: "desc" }, { id: "desc" }], take: 200 }),
    row.ignoreRuleId ? db().ignoreRule.findUnique({ where: { id: row.ignoreRuleId }, omit: { seen: true } }) : null,
  ]);
  return {
    ...viewOf(view),
    severityRule: severityOf(resource, resource.changes[0], await readSeverityRules(db())).rule,
    inspection: await inspect(actor, stack, scan, resource),
    events: events.reverse(),
    ignoreRule,
    stackError: stack.health === "failed" ? stack.lastError : null,
    permissions: permissionsOn(actor, stack),
  };
});
