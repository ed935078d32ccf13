import { z } from "zod";
import { SEVERITIES } from "../../report/severity";
import { SURGERY_STATUSES } from "../surgeries/status";
import { changedBySchema } from "../findings/changed-by";

const repairSchema = z.object({
  id: z.string(),
  kind: z.string(),
  title: z.string(),
  status: z.enum(SURGERY_STATUSES),
  requestedBy: z.string(),
  approvals: z.array(z.object({ name: z.string(), at: z.date() })),
  createdAt: z.date(),
  finishedAt: z.date().nullable(),
});
export type Repair = z.output<typeof repairSchema>;

export const changeViewSchema = z.object({
  id: z.string(),
  stackId: z.string(),
  stackName: z.string(),
  stackKind: z.string().optional(),
  stackRemoved: z.boolean(),
  labels: z.array(z.string()).describe("Those that the stack has, and those that it had then."),
  finding: z
    .object({
      id: z.string(),
      address: z.string(),
      field: z.string(),
      account: z.string(),
      region: z.string(),
      status: z.string(),
      cause: z.string().nullable(),
      severity: z.enum(SEVERITIES),
      summary: z.string(),
      lineAuthor: z.string().nullable().describe("Who last changed the line of code, not who changed the cloud."),
      changedBy: changedBySchema,
      firstSeenAt: z.date(),
      lastSeenAt: z.date(),
      outcome: z.enum(["open", "ignored", "resolved", "replaced", "stack-removed"]),
      outcomeDetail: z.string().nullable(),
      endedAt: z.date().nullable(),
    })
    .nullable()
    .describe("Null for a surgery that repaired no finding of this stack."),
  repairs: z.array(repairSchema).describe("Each surgery that was requested for it, oldest first."),
});
export type ChangeView = z.output<typeof changeViewSchema>;
