/** The stacks that have a say in a surgery: its own, and each that its edit reaches. */
import { reachedBy } from "../../surgery/policy/reach";
import type { Stack, Surgery } from "../db/client";
import { db } from "../runtime";
import { wholePlanOf } from "./stored-plan";
import { BRANCH_KINDS, isAmong } from "./status";

export interface Party extends Pick<Stack, "name" | "labels" | "settings"> {
  /** Absent for a root that is no stack. Having no labels and no accounts, only an unlimited role covers it. */
  id?: string;
  tallies: { account: string }[];
}

/** By name, as they are now. A stack that is renamed makes the plan stale, so none can slip out that way. */
export async function reachOf(surgery: Pick<Surgery, "id" | "kind" | "plan" | "stackId">): Promise<Party[]> {
  // The whole plan, since a stack's name may also be a secret variable's value.
  const plan = isAmong(BRANCH_KINDS, surgery.kind) ? await wholePlanOf(surgery) : undefined;
  const names = plan ? reachedBy(plan) : [];
  if (names.length === 0) return [];
  const stacks = await db().stack.findMany({
    where: { name: { in: names }, repository: { stacks: { some: { id: surgery.stackId } } } },
    select: { id: true, name: true, labels: true, settings: true, tallies: { select: { account: true } } },
  });
  return names.map((name) => stacks.find((it) => it.name === name) ?? { name, labels: "", settings: {}, tallies: [] });
}
