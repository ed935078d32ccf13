/** A first scan of an old estate finds much that no code declares. A baseline accepts that, and nothing after it. */
import { z } from "zod";
import { CRITICAL } from "../../report/severity";
import { action, id, query } from "../access/operation";
import type { Actor } from "../access/roles";
import { allowedStacks, requireStack } from "../access/scope";
import type { Prisma } from "../db/client";
import { db, transaction } from "../runtime";
import { findingFilterSchema, findingsWhere } from "./filter";
import { ignoreExactly, reasonSchema } from "./ignoring";

const subject = z
  .object({
    stackId: id.optional().describe("Its stray parts and unmanaged resources."),
    filter: findingFilterSchema.optional().describe("The stray parts among these findings."),
  })
  .refine(({ stackId, filter }) => !stackId !== !filter, "Give either a stack or a filter.");

async function candidates(
  actor: Actor,
  { stackId, filter }: z.output<typeof subject>,
): Promise<Prisma.FindingWhereInput> {
  if (filter)
    return { AND: [findingsWhere(filter, await allowedStacks(actor, "finding:triage"))], state: "open", stray: true };
  await requireStack(actor, "finding:triage", stackId!);
  return { stackId, state: "open", OR: [{ stray: true }, { status: "unmanaged" }] };
}

/** What `acceptBaseline` would accept. */
export const baseline = query("finding:triage", subject, async (actor, input) => {
  const groups = await db().finding.groupBy({
    by: ["stray", "severity"],
    where: await candidates(actor, input),
    _count: true,
  });
  const count = (test: (group: (typeof groups)[number]) => boolean): number =>
    groups.filter(test).reduce((sum, { _count }) => sum + _count, 0);
  return {
    strays: count(({ stray }) => stray),
    unmanaged: count(({ stray }) => !stray),
    critical: count(({ severity }) => severity === CRITICAL),
  };
});

export const acceptBaseline = action(
  "finding:triage",
  subject.safeExtend({ reason: reasonSchema }),
  async (actor, { reason, ...input }) => {
    const where = await candidates(actor, input);
    const title = `Baseline of ${new Date().toISOString().slice(0, 10)}`;
    return transaction(async (tx) => {
      const findings = await tx.finding.findMany({ where });
      await ignoreExactly(tx, actor, findings, { reason: `${title}: ${reason}` });
      return { accepted: findings.length };
    });
  },
);
