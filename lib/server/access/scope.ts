import { UserError } from "../../base/user-error";
import type { Stack } from "../db/client";
import { db } from "../runtime";
import { type Actor, canEverywhere, grantsFor, leastRole, type Permission, PERMISSIONS } from "./roles";

export interface Scoped {
  labels: string;
  tallies: { account: string }[];
}

export function labelsOf(stack: { labels: string }): string[] {
  return stack.labels.split(" ").filter(Boolean);
}

export function canOnStack(actor: Pick<Actor, "grants">, permission: Permission, stack: Scoped): boolean {
  const labels = labelsOf(stack);
  const accounts = stack.tallies.map((tally) => tally.account).filter(Boolean);
  return grantsFor(actor, permission).some(
    (grant) =>
      grant.labels.every((label) => labels.includes(label)) &&
      (grant.accounts.length === 0 ||
        (accounts.length > 0 && accounts.every((account) => grant.accounts.includes(account)))),
  );
}

/** The stack as if it had resources in these accounts too. One in no account stays beyond every account's roles. */
export function alsoIn<T extends Scoped>(stack: T, accounts: string[]): T {
  if (!stack.tallies.some(({ account }) => account)) return stack;
  return { ...stack, tallies: [...stack.tallies, ...accounts.map((account) => ({ account }))] };
}

/** A Prisma filter for a stack id column; undefined for every stack. */
export type StackIds = { in: string[] } | undefined;

export async function allowedStacks(actor: Actor, permission: Permission): Promise<StackIds> {
  if (canEverywhere(actor, permission)) return undefined;
  const stacks = await db().stack.findMany({
    select: { id: true, labels: true, tallies: { select: { account: true } } },
  });
  return { in: stacks.filter((stack) => canOnStack(actor, permission, stack)).map((stack) => stack.id) };
}

/**
 * A stack that the actor cannot even read is "not found", so that its existence is not given away. `asked` is what the
 * actor asked for, such as a finding, whose id must not show itself to be real either.
 */
export async function requireStack(
  actor: Actor,
  permission: Permission,
  id: string,
  asked = "stack",
): Promise<Stack & Scoped> {
  const stack = await db().stack.findUnique({ where: { id }, include: { tallies: { select: { account: true } } } });
  if (!stack || !canOnStack(actor, "read", stack)) throw notFound(asked);
  if (!canOnStack(actor, permission, stack)) {
    throw new UserError(`This needs the ${leastRole(permission)} role on ${stack.name}. Ask an admin.`, "forbidden");
  }
  return stack;
}

export function notFound(what: string): UserError {
  return new UserError(`That ${what} does not exist, or is outside what your role covers.`, "not-found");
}

/** For a screen to decide which buttons to show. */
export function permissionsOn(actor: Actor, stack: Scoped): Permission[] {
  return PERMISSIONS.filter((permission) => canOnStack(actor, permission, stack));
}
