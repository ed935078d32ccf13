import { z } from "zod";
import { SURGERY_KINDS } from "../../surgery/plan/schema";
import type { Actor } from "../access/roles";
import { canOnStack } from "../access/scope";
import type { Surgery } from "../db/client";
import type { Party } from "./reach";
import { hasLapsed } from "./rules";
import { SURGERY_STATUSES } from "./status";

export const surgeryViewSchema = z.object({
  id: z.string(),
  stackId: z.string().describe("Empty when you see the surgery only because its edit reaches a stack of yours."),
  stackName: z.string(),
  kind: z.enum([...SURGERY_KINDS, "undo"]),
  title: z.string(),
  status: z.enum(SURGERY_STATUSES),
  hash: z.string().nullable().describe("Of the plan. Send it back to request or approve exactly that plan."),
  message: z.string().nullable(),
  reason: z.string().nullable(),
  requestedBy: z.string(),
  createdAt: z.date(),
  expiresAt: z.date(),
  finishedAt: z.date().nullable(),
});
export type SurgeryView = z.output<typeof surgeryViewSchema>;

export function viewOf(surgery: Omit<Surgery, "plan">, stack: { name: string }): SurgeryView {
  return surgeryViewSchema.parse({
    ...surgery,
    stackName: stack.name,
    status: hasLapsed(surgery) ? "expired" : surgery.status,
  });
}

/** What a worker says of a stop may describe the stack, so only a person's own words reach those outside it. */
export function viewFor(actor: Actor, surgery: Omit<Surgery, "plan">, stack: Party): SurgeryView {
  if (canOnStack(actor, "read", stack)) return viewOf(surgery, stack);
  const message = ["rejected", "withdrawn", "expired"].includes(surgery.status) ? surgery.message : null;
  return viewOf({ ...surgery, stackId: "", message }, { name: "Another stack" });
}
