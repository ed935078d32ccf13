import type { Surgery, Tx } from "../db/client";
import type { Notice } from "../notifications/notices";
import { notify } from "../notifications/notify";
import type { Party } from "./reach";
import { SETBACKS } from "./status";
import { planOf } from "./stored-plan";

const WARNINGS_TOLD = 5;

export function setbackNotice(surgery: Omit<Surgery, "plan">, stack: { name: string }): Notice {
  const { id, kind, title, status, message, requestedBy } = surgery;
  return {
    event: "setback",
    title: `${requestedBy}’s surgery in ${stack.name} ${SETBACKS[status]}`,
    lines: message ? [title, message] : [title],
    path: `/surgeries/${id}`,
    data: { surgery: { id, kind, title, status } },
  };
}

/** Each stack's channels hear of their own stack alone. A channel that covers several hears once. */
export async function askForApproval(tx: Tx, surgery: Surgery, stacks: Party[], eventKey: string): Promise<void> {
  const { id, kind, title, hash, reason, requestedBy } = surgery;
  for (const stack of stacks) {
    if (!stack.id) continue;
    const reach = stacks.length > 1 ? ["The edit is to shared code. Each stack that it changes must approve it."] : [];
    const about =
      stack.id === surgery.stackId
        ? (planOf(surgery)?.warnings.slice(0, WARNINGS_TOLD) ?? [])
        : [`It was requested in another stack, and would also change ${stack.name}.`];
    await notify(
      tx,
      eventKey,
      { ...stack, id: stack.id },
      {
        event: "approval",
        title: `${requestedBy} asks for approval in ${stack.name}`,
        lines: [title, ...(reason ? [reason] : []), ...reach, ...about],
        path: `/surgeries/${id}`,
        data: { surgery: { id, kind, title, hash } },
      },
    );
  }
}
