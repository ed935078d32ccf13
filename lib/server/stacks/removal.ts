import { UserError } from "../../base/user-error";
import type { Actor } from "../access/roles";
import { audit } from "../audit/record";
import { type Prisma, toJson, type Tx } from "../db/client";
import { queueReviews } from "../reviews/queue";
import { recordEvent } from "../surgeries/events";
import { ACTIVE_STATUSES, DRAFT_STATUSES } from "../surgeries/status";

/** The one way in which stacks are deleted. Their scans and findings go; their surgeries and state backups stay. */
export async function deleteStacks(tx: Tx, actor: Actor, where: Prisma.StackWhereInput): Promise<void> {
  for (const stack of await tx.stack.findMany({ where, include: { tallies: true } })) {
    const { id, name, labels } = stack;
    await tx.surgery.deleteMany({ where: { stackId: id, status: { in: [...DRAFT_STATUSES] } } });
    // Withdrawing first makes an approval that is given at this moment either wait for us or be seen below.
    const withdrawn = await tx.surgery.updateManyAndReturn({
      where: { stackId: id, status: "requested" },
      data: { status: "withdrawn", message: `${actor.name} removed its stack.`, finishedAt: new Date() },
    });
    if (await tx.surgery.count({ where: { stackId: id, status: { in: [...ACTIVE_STATUSES] } } })) {
      throw new UserError(`A surgery on ${name} is under way. Remove the stack once it has ended.`, "conflict");
    }
    for (const surgery of withdrawn) await recordEvent(tx, actor, surgery, "withdrawn");
    const accounts = stack.tallies.map(({ account }) => account).join(" ");
    await tx.removedStack.create({ data: { id, name, labels, accounts, settings: toJson(stack.settings) } });
    await audit(tx, actor, "stack.removed", stack);
    await queueReviews(tx, { stacks: { some: { stackId: id } } });
    await tx.stack.delete({ where: { id } });
  }
}
