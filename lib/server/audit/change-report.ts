import { toolName } from "../../report/actor";
import { nothing, paging, query } from "../access/operation";
import { labelsOf } from "../access/scope";
import { db } from "../runtime";
import { recordedStacks } from "../stacks/recorded";
import type { ChangeView, Repair } from "./change-view";
import { changeFilterSchema, changesIn } from "./changes";
import { csvDownload, MAX_EXPORTED_ROWS, requireExportable } from "./csv";

export const changes = query("read", changeFilterSchema.extend(paging), (actor, { offset, limit, ...filter }) =>
  changesIn(actor, filter, { offset, limit }),
);

/** The labels that the viewer's stacks have, or had when a finding appeared. */
export const changeLabels = query("read", nothing, async (actor) => {
  const stacks = await recordedStacks(actor, "read");
  const then = await db().occurrence.groupBy({ by: ["labels"], where: { stackId: { in: [...stacks.keys()] } } });
  return [...new Set([...stacks.values(), ...then].flatMap(labelsOf))].sort();
});

/** A line for each repair, so that the columns of one row line up. */
const ofRepairs =
  (read: (repair: Repair) => string | undefined) =>
  ({ repairs }: ChangeView): string =>
    repairs.map(read).join("\n");

export const exportChanges = query("read", changeFilterSchema, async (actor, filter) => {
  requireExportable((await changesIn(actor, filter, { offset: 0, limit: 0 })).total);
  const { items } = await changesIn(actor, filter, { offset: 0, limit: MAX_EXPORTED_ROWS });
  return csvDownload("changes", items, {
    stack: ({ stackName }) => stackName,
    labels: ({ labels }) => labels.join(" "),
    account: ({ finding }) => finding?.account,
    region: ({ finding }) => finding?.region,
    address: ({ finding }) => finding?.address,
    field: ({ finding }) => finding?.field,
    status: ({ finding }) => finding?.status,
    cause: ({ finding }) => finding?.cause,
    severity: ({ finding }) => finding?.severity,
    change: ({ finding }) => finding?.summary,
    first_seen: ({ finding }) => finding?.firstSeenAt,
    last_seen: ({ finding }) => finding?.lastSeenAt,
    cloud_changed_by: ({ finding }) => finding?.changedBy?.name,
    cloud_changed_at: ({ finding }) => finding?.changedBy?.time,
    cloud_event: ({ finding }) => finding?.changedBy?.event,
    line_author: ({ finding }) => finding?.lineAuthor,
    outcome: ({ finding }) => finding?.outcome,
    outcome_detail: ({ finding }) => finding?.outcomeDetail,
    ended_at: ({ finding }) => finding?.endedAt,
    repair: ofRepairs(({ title }) => title),
    repair_status: ofRepairs(({ status }) => status),
    requested_by: ofRepairs(({ requestedBy }) => requestedBy),
    approved_by: ofRepairs(({ approvals }) => approvals.map(({ name }) => name).join(", ")),
    approved_at: ofRepairs(({ approvals }) => approvals.map(({ at }) => at.toISOString()).join(", ")),
    repair_ended_at: ofRepairs(({ finishedAt }) => finishedAt?.toISOString()),
    finding_id: ({ finding }) => finding?.id,
    surgery_id: ofRepairs(({ id }) => id),
    cloud_changed_with: ({ finding }) => toolName(finding?.changedBy),
  });
});
