/** The stacks that lasting records, such as surgeries, can belong to: those of today, and those that were removed. */
import type { Actor, Permission } from "../access/roles";
import { canOnStack } from "../access/scope";
import type { Stack } from "../db/client";
import { db } from "../runtime";

export interface RecordedStack extends Pick<Stack, "id" | "name" | "labels" | "settings"> {
  tallies: { account: string }[];
  /** Not kept for a removed stack. */
  kind?: string;
  isRemoved: boolean;
}

/** By id, those on which the actor holds `permission`. A removed stack keeps the labels and accounts that it last had. */
export async function recordedStacks(
  actor: Pick<Actor, "grants">,
  permission: Permission,
  ids?: string[],
): Promise<Map<string, RecordedStack>> {
  const where = { id: ids && { in: ids } };
  const select = { id: true, name: true, labels: true, settings: true };
  const present = await db().stack.findMany({
    where,
    select: { ...select, kind: true, tallies: { select: { account: true } } },
  });
  const removed = await db().removedStack.findMany({ where, select: { ...select, accounts: true } });
  const stacks: RecordedStack[] = [
    ...present.map((stack) => ({ ...stack, isRemoved: false })),
    ...removed.map(({ accounts, ...stack }) => ({
      ...stack,
      tallies: accounts.split(" ").map((account) => ({ account })),
      isRemoved: true,
    })),
  ];
  return new Map(stacks.filter((stack) => canOnStack(actor, permission, stack)).map((stack) => [stack.id, stack]));
}
