/** Terraform only ever raises a state's serial, and never changes its lineage. */
import { z } from "zod";
import type { Report } from "../../report/types";
import { action, id } from "../access/operation";
import { notFound, requireStack } from "../access/scope";
import { audit } from "../audit/record";
import type { Scan, Tx } from "../db/client";
import { transaction } from "../runtime";
import { headingOf } from "../scans/view";

type StateHeading = NonNullable<Report["state"]>;

export const stackWarningSchema = z.object({
  id: z.string(),
  kind: z.string().describe("`serial`, `lineage` or `unannounced`."),
  message: z.string(),
  at: z.date(),
});

function warningOn(before: StateHeading, now: StateHeading): { kind: string; message: string } | undefined {
  if (before.lineage !== now.lineage) {
    return {
      kind: "lineage",
      message: `The state's lineage changed from ${before.lineage} to ${now.lineage}: another state took its place. Check that it is the right one, since what only the old state held is no longer compared.`,
    };
  }
  if (now.serial >= before.serial) return undefined;
  return {
    kind: "serial",
    message: `The state's serial went back from ${before.serial} to ${now.serial}: an older copy took its place. Check that this was meant, since what was made in between is no longer compared.`,
  };
}

/** The state that the stack's last scan read, of those with a number below `before`. */
export async function lastKnownState(tx: Tx, stackId: string, before?: number): Promise<StateHeading | undefined> {
  const last = await tx.scan.findFirst({
    where: {
      stackId,
      status: "succeeded",
      number: { lt: before },
      heading: { contains: '"lineage":"' },
      NOT: { heading: { contains: '"lineage":""' } },
    },
    select: { heading: true },
    orderBy: { number: "desc" },
  });
  return headingOf(last)?.state;
}

export async function warnOfReplacedState(tx: Tx, { stackId, number }: Scan, { state }: Report): Promise<void> {
  // A report from a posted plan names no state.
  if (!state?.lineage) return;
  const before = await lastKnownState(tx, stackId, number);
  const warning = before && warningOn(before, state);
  if (!warning) return;
  // Two states pushed in turns under one name would otherwise add a row at every scan.
  await tx.stackWarning.deleteMany({ where: { stackId, message: warning.message } });
  await tx.stackWarning.create({ data: { stackId, ...warning } });
}

export const dismissStackWarning = action(
  "finding:triage",
  z.object({ stackId: id, id }),
  async (actor, { stackId, id }) => {
    const stack = await requireStack(actor, "finding:triage", stackId);
    await transaction(async (tx) => {
      const warning = await tx.stackWarning.findFirst({ where: { id, stackId } });
      if (!warning) throw notFound("warning");
      await tx.stackWarning.deleteMany({ where: { id } });
      await audit(tx, actor, "stack.warning-dismissed", stack, { message: warning.message });
    });
  },
);
