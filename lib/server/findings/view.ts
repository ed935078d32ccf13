import { z } from "zod";
import { SEVERITIES } from "../../report/severity";
import { type Cause, CAUSES } from "../../report/types";
import type { Prisma } from "../db/client";
import { STACK_KINDS, type StackKind } from "../stacks/settings";
import { changedBy, changedBySchema } from "./changed-by";
import { FINDING_STATES, FINDING_STATUSES, type FindingState } from "./filter";
import { type Resolution, RESOLUTIONS } from "./resolution";

export const findingViewSchema = z.object({
  id: z.string(),
  stackId: z.string(),
  stackName: z.string(),
  stackKind: z.enum(STACK_KINDS),
  address: z.string().describe("The CRN for an unmanaged resource."),
  field: z.string().describe("Empty when the finding is about the whole resource."),
  type: z.string(),
  account: z.string(),
  region: z.string(),
  status: z.enum(FINDING_STATUSES),
  cause: z.enum(CAUSES).nullable(),
  severity: z.enum(SEVERITIES),
  state: z.enum(FINDING_STATES),
  regressed: z.boolean(),
  summary: z.string(),
  author: z.string().nullable().describe("Who last changed the line of code, which is not who changed the cloud."),
  changedBy: changedBySchema,
  assignee: z.object({ id: z.string(), name: z.string() }).nullable(),
  scanId: z.string(),
  firstSeenAt: z.date(),
  lastSeenAt: z.date(),
  openedAt: z.date(),
  lastCleanScanId: z.string().nullable(),
  lastCleanAt: z.date().nullable(),
  resolvedAt: z.date().nullable(),
  resolution: z
    .enum(RESOLUTIONS)
    .nullable()
    .describe("How it ended: the cloud went back, the code took the live value, they agree, or it is gone."),
  stray: z.boolean().describe("It shows only parts that no code declares."),
  ignoredByCode: z.boolean().describe("It is ignored by the code's ignore_changes."),
});
export type FindingView = z.output<typeof findingViewSchema>;

export const FOR_VIEW = {
  omit: {
    detail: true,
    search: true,
    actorDueAt: true,
    ignoreRuleId: true,
    secondsOpen: true,
    notified: true,
  },
  include: { stack: { select: { name: true, kind: true } }, assignee: { select: { id: true, name: true } } },
} as const;

export function viewOf({
  stack,
  actor,
  assigneeId: _assigneeId,
  ...row
}: Prisma.FindingGetPayload<typeof FOR_VIEW>): FindingView {
  return {
    ...row,
    changedBy: changedBy(actor),
    stackName: stack.name,
    stackKind: stack.kind as StackKind,
    status: row.status as FindingView["status"],
    cause: row.cause as Cause | null,
    resolution: row.resolution as Resolution | null,
    state: row.state as FindingState,
    severity: SEVERITIES[row.severity] ?? "medium",
  };
}
