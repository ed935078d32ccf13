import type { Actor } from "../access/roles";
import { toJson, type Tx } from "../db/client";

/** Call it with the transaction that makes the change. `detail` must hold no secret. */
export async function audit(
  tx: Tx,
  actor: Pick<Actor, "id" | "name">,
  action: string,
  target: { id?: string; name: string },
  detail?: object,
): Promise<void> {
  await tx.auditEntry.create({
    data: {
      actorId: actor.id,
      actorName: actor.name,
      action,
      targetId: target.id,
      target: target.name,
      detail: detail && toJson(detail),
    },
  });
}
