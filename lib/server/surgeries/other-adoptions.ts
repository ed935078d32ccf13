import type { Stack } from "../../stack/types";
import { db } from "../runtime";
import { awaitedImports } from "../scans/adoptions";
import { planOf } from "./stored-plan";

/** No reason names a stack, because whoever plans for this one may not be allowed to know the others. */
export async function otherAdoptions(stackId: string, planId: string): ReturnType<NonNullable<Stack["adoptions"]>> {
  const stacks = await db().stack.findMany({ select: { id: true } });
  const surgeries = await db().surgery.findMany({
    where: {
      ...{ kind: "adopt", id: { not: planId }, stackId: { in: stacks.map(({ id }) => id) } },
      OR: [{ status: "running" }, { status: "succeeded", branchFate: null }],
    },
  });
  const onBranch =
    "Another adoption of it waits for a merge. Merge its branch, or delete that branch and scan its stack.";
  const merged = "Another stack has adopted it, and waits for an apply.";
  return [
    ...(await awaitedImports()).flatMap(({ stack, ...one }) => (stack.id === stackId ? [] : [{ ...one, why: merged }])),
    ...surgeries.flatMap((surgery) =>
      (planOf(surgery)?.subjects ?? []).flatMap(({ crn }) => (crn ? [{ crn, why: onBranch }] : [])),
    ),
  ];
}
