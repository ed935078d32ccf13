import type { Actor } from "../access/roles";
import { audit } from "../audit/record";
import type { Surgery, Tx } from "../db/client";
import { notify } from "../notifications/notify";
import { setbackNotice } from "./notices";
import { SETBACKS } from "./status";

type Recorded = Omit<Surgery, "plan">;

interface Detail {
  reason?: string;
  message?: string;
  branch?: string;
  shared?: number;
}

/** A worker's own comings and goings, which a finding's activity does without. */
const ROUTINE = ["started", "resumed"];

/** Into the audit log and the activity of the findings that it repairs. The requester is told of a setback. */
export async function recordEvent(
  tx: Tx,
  actor: Pick<Actor, "id" | "name">,
  surgery: Recorded,
  event: string,
  detail: Detail = {},
): Promise<void> {
  const { id, title, stackId, hash, attempts } = surgery;
  await audit(tx, actor, `surgery.${event}`, { id, name: title }, { stackId, hash, ...detail });
  if (!ROUTINE.includes(event)) await tellFindings(tx, actor.name, surgery, event, detail);
  if (!(event in SETBACKS) || actor.id === surgery.requesterId) return;
  await tx.surgery.updateMany({ where: { id }, data: { news: "unsent" } });
  const stack = await tx.stack.findUniqueOrThrow({ where: { id: stackId } });
  const message = detail.reason ? `${actor.name}: ${detail.reason}` : (detail.message ?? null);
  await notify(tx, `${event}:${id}:${attempts}`, stack, setbackNotice({ ...surgery, status: event, message }, stack));
}

async function tellFindings(tx: Tx, actorName: string, surgery: Recorded, event: string, detail: Detail) {
  const { kind, title, undoesId } = surgery;
  const undone = undoesId && event === "succeeded" ? await tx.surgery.findUnique({ where: { id: undoesId } }) : null;
  const told = undone ? "undone" : event === "succeeded" && detail.branch ? "pushed" : event;
  // An adoption runs in another stack than its finding's, and its messages are about that one.
  const message = kind === "adopt" || event === "succeeded" ? undefined : detail.message;
  const text =
    (event === "requested" ? title : (detail.reason ?? detail.branch ?? message)) ?? (undone ?? surgery).title;
  const findings = await tx.finding.findMany({
    where: { id: { in: (undone ?? surgery).findingIds.split(" ") } },
    select: { id: true },
  });
  await tx.findingEvent.createMany({
    data: findings.map(({ id }) => ({ findingId: id, kind: `surgery-${told}`, actorName, text })),
  });
}
