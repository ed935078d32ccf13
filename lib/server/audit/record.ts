import type { Actor } from "../access/roles";
import { toJson, type Tx } from "../db/client";
import { searchText } from "../db/search";
import { type AuditSubject, impliedSubjects, withStackNames } from "./subjects";

/**
 * Call it with the transaction that makes the change. `detail` must hold no secret. Give `subjects` where the target is
 * neither a stack nor a surgery, and `detail` has no `stackId`.
 */
export async function audit(
  tx: Tx,
  actor: Pick<Actor, "id" | "name">,
  action: string,
  target: { id?: string; name: string; subjects?: AuditSubject[] },
  detail?: object,
): Promise<void> {
  const given = target.subjects ?? (await impliedSubjects(tx, { action, targetId: target.id, detail }));
  const subjects = await withStackNames(tx, given);
  const words = new Set(subjects.flatMap(({ stackId, stackName, address }) => [stackId, stackName, address]));
  await tx.auditEntry.create({
    data: {
      actorId: actor.id,
      actorName: actor.name,
      action,
      targetId: target.id,
      target: target.name,
      detail: detail && toJson(detail),
      subjects: toJson(subjects),
      search: searchText(actor.name, action, target.name, target.id, JSON.stringify(detail), [...words].join(" ")),
    },
  });
}
