import { z } from "zod";
import { SURGERY_KINDS } from "../../surgery/plan/schema";
import type { Surgery } from "../db/client";
import { hasLapsed } from "./rules";
import { SURGERY_STATUSES } from "./status";

export const surgeryViewSchema = z.object({
  id: z.string(),
  stackId: z.string(),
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
