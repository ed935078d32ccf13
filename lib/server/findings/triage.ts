import { z } from "zod";
import { UserError } from "../../base/user-error";
import { action, id, query } from "../access/operation";
import type { Actor } from "../access/roles";
import { canOnStack, notFound, requireStack } from "../access/scope";
import type { User } from "../db/client";
import { db, transaction } from "../runtime";
import { findingIds as ids, requireFindings } from "./access";

/** Gives the name of a stack among these that a person cannot see. */
async function hiddenStackFinder(actor: Actor, stackIds: string[]): Promise<(user: User) => string | undefined> {
  const stacks = await Promise.all([...new Set(stackIds)].map((id) => requireStack(actor, "finding:triage", id)));
  return (user) => stacks.find((stack) => !canOnStack({ grants: user.grants as Actor["grants"] }, "read", stack))?.name;
}

/** The people who can see the findings of all these stacks. */
export const assignees = query(
  "finding:triage",
  z.object({ stackIds: z.array(id).max(500) }),
  async (actor, { stackIds }) => {
    const hiddenFrom = await hiddenStackFinder(actor, stackIds);
    const users = await db().user.findMany({ orderBy: { name: "asc" } });
    return users.filter((user) => !hiddenFrom(user)).map(({ id, name }) => ({ id, name }));
  },
);

export const assignFindings = action(
  "finding:triage",
  z.object({ ids, userId: id.nullable() }),
  async (actor, { ids, userId }) => {
    const findings = await requireFindings(actor, "finding:triage", ids);
    const user = userId ? await db().user.findUnique({ where: { id: userId } }) : undefined;
    if (user === null) throw notFound("user");
    const stackIds = findings.map(({ stackId }) => stackId);
    const hidden = user && (await hiddenStackFinder(actor, stackIds))(user);
    if (hidden)
      throw new UserError(
        `${user.name} cannot see ${hidden}. Choose someone else, or ask an admin to widen their role.`,
      );
    await transaction(async (tx) => {
      await tx.finding.updateMany({ where: { id: { in: ids } }, data: { assigneeId: userId } });
      await tx.findingEvent.createMany({
        data: findings.map(({ id }) => ({
          findingId: id,
          actorName: actor.name,
          kind: user ? "assigned" : "unassigned",
          text: user?.name,
        })),
      });
    });
  },
);

export const commentOnFindings = action(
  "finding:triage",
  z.object({ ids, text: z.string().trim().min(1, "Write a comment first.").max(5000) }),
  async (actor, { ids, text }) => {
    const findings = await requireFindings(actor, "finding:triage", ids);
    await db().findingEvent.createMany({
      data: findings.map(({ id }) => ({ findingId: id, actorName: actor.name, kind: "comment", text })),
    });
  },
);
