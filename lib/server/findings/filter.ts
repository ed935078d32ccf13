import { z } from "zod";
import { FINDING_STATES, type FindingState } from "../../report/digest";
import { SEVERITIES } from "../../report/severity";
import { CAUSES } from "../../report/types";
import type { StackIds } from "../access/scope";
import type { Prisma } from "../db/client";
import { matchingAll } from "../db/search";
import { openOn } from "../overview/trend";
import { STACK_KINDS } from "../stacks/settings";

export { FINDING_STATES, type FindingState };
export const FINDING_STATUSES = ["drift", "missing", "orphaned", "unmanaged"] as const;

/** A query string gives one value bare, and several by repeating the name. */
export function oneOrMore<Item extends z.ZodType<string, string>>(
  item: Item,
): z.ZodOptional<z.ZodType<z.output<Item>[], string | string[]>> {
  return z.preprocess((value: string | string[]) => [value].flat(), z.array(item).max(200)).optional();
}

const text = z.string().max(500);

export const findingFilterSchema = z.object({
  state: z.enum([...FINDING_STATES, "all"]).default("open"),
  q: text.optional().describe("Words that the address, field or summary must all contain."),
  account: oneOrMore(text),
  region: oneOrMore(text),
  stack: oneOrMore(text).describe("Stack ids."),
  kind: oneOrMore(z.enum(STACK_KINDS)).describe("Of the stack."),
  type: oneOrMore(text),
  status: oneOrMore(z.enum(FINDING_STATUSES)),
  cause: oneOrMore(z.enum(CAUSES)),
  severity: oneOrMore(z.enum(SEVERITIES)),
  author: oneOrMore(text).describe("Who last changed the line of code, which is not who changed the cloud."),
  assignee: oneOrMore(text).describe("User ids."),
  openOn: z.iso.date().optional().describe("Only findings that were open at the end of this UTC day."),
  resolvedSince: z.iso.date().optional(),
});
export type FindingFilter = z.output<typeof findingFilterSchema>;

const among = <T>(values: T[] | undefined): { in: T[] } | undefined => (values?.length ? { in: values } : undefined);

export function findingsWhere(filter: FindingFilter, allowed: StackIds): Prisma.FindingWhereInput {
  return {
    state: filter.state === "all" ? undefined : filter.state,
    stackId: allowed,
    stack: filter.kind?.length ? { kind: { in: filter.kind } } : undefined,
    account: among(filter.account),
    region: among(filter.region),
    type: among(filter.type),
    status: among(filter.status),
    cause: among(filter.cause),
    severity: among(filter.severity?.map((severity) => SEVERITIES.indexOf(severity))),
    author: among(filter.author),
    assigneeId: among(filter.assignee),
    resolvedAt: filter.resolvedSince ? { gte: new Date(filter.resolvedSince) } : undefined,
    AND: [{ stackId: among(filter.stack) }, filter.openOn ? openOn(filter.openOn) : {}, ...matchingAll(filter.q)],
  };
}

export const WORST_FIRST: Prisma.FindingOrderByWithRelationInput[] = [
  { severity: "desc" },
  { openedAt: "desc" },
  { id: "desc" },
];
