import { z } from "zod";
import type { Operation } from "../access/operation";
import { changeViewSchema } from "../audit/change-view";
import { auditEntrySchema } from "../audit/log";
import { findingViewSchema } from "../findings/view";
import { personSchema } from "../people/view";
import * as use from "../registry";
import { MAX_POSTED_PLAN_BYTES } from "../scans/posted-plan";
import { MAX_PUSHED_REPORT_BYTES } from "../scans/pushed-report";
import { scanViewSchema } from "../scans/view";
import { shareViewSchema } from "../shares/operations";
import { stackViewSchema } from "../stacks/queries";
import { surgeryViewSchema } from "../surgeries/view";

export interface Endpoint {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  /** Under `/api/v1`. `{name}` parts join the query string or the body as the operation's input. */
  path: string;
  summary: string;
  operation: Operation;
  /** `download` for an operation that returns a file; unset for one that returns nothing. */
  output?: z.ZodType | "download";
  status?: number;
  maxBytes?: number;
}

export const pageOf = (item: z.ZodType): z.ZodType => z.object({ items: z.array(item), total: z.number() });
const report = z.looseObject({
  formatVersion: z.literal(1),
  stackName: z.string(),
  hasDrift: z.boolean(),
  resources: z.array(z.looseObject({})),
});

/** The public API: add to it, and never rename. */
export const ENDPOINTS: Endpoint[] = [
  { method: "GET", path: "/stacks", summary: "List stacks", operation: use.stacks, output: pageOf(stackViewSchema) },
  {
    method: "GET",
    path: "/stacks/{id}",
    summary: "Read a stack",
    operation: use.stack,
    output: stackViewSchema.loose(),
  },
  {
    method: "POST",
    path: "/stacks",
    summary: "Add a stack, and queue its first scan",
    operation: use.addStack,
    output: stackViewSchema.loose(),
    status: 201,
  },
  { method: "PATCH", path: "/stacks/{id}", summary: "Change a stack's settings", operation: use.updateStack },
  {
    method: "POST",
    path: "/stacks/{stackId}/scans",
    summary: "Queue a scan",
    operation: use.queueScan,
    output: scanViewSchema,
    status: 202,
  },
  {
    method: "POST",
    path: "/stacks/{stackId}/plans",
    summary: "Scan a plan made by your own CI: the body is `terraform show -json` of a saved plan",
    operation: use.postPlan,
    output: scanViewSchema,
    status: 202,
    maxBytes: MAX_POSTED_PLAN_BYTES,
  },
  {
    method: "DELETE",
    path: "/stacks/{stackId}/warnings/{id}",
    summary: "Dismiss a warning about a stack's state",
    operation: use.dismissStackWarning,
  },
  {
    method: "POST",
    path: "/reports",
    summary: "Store a report that was made elsewhere, as `suture scan --push` does",
    operation: use.pushReport,
    output: scanViewSchema,
    status: 202,
    maxBytes: MAX_PUSHED_REPORT_BYTES,
  },
  {
    method: "GET",
    path: "/scans",
    summary: "List scans, newest first",
    operation: use.scans,
    output: pageOf(scanViewSchema),
  },
  { method: "GET", path: "/scans/{id}", summary: "Read a scan", operation: use.scan, output: scanViewSchema.loose() },
  {
    method: "GET",
    path: "/scans/{id}/report",
    summary: "Read a scan's report, as `suture scan --json` prints it",
    operation: use.scanReport,
    output: report,
  },
  {
    method: "GET",
    path: "/scans/{id}/export",
    summary: "Export a scan",
    operation: use.exportScan,
    output: "download",
  },
  {
    method: "POST",
    path: "/scans/{id}/cancel",
    summary: "Cancel a scan",
    operation: use.cancelScan,
    output: scanViewSchema,
  },
  {
    method: "GET",
    path: "/findings",
    summary: "List findings, worst first",
    operation: use.findings,
    output: pageOf(findingViewSchema),
  },
  {
    method: "GET",
    path: "/findings/export",
    summary: "Export the findings that match a filter",
    operation: use.exportFindings,
    output: "download",
  },
  { method: "POST", path: "/findings/assign", summary: "Assign findings", operation: use.assignFindings },
  { method: "POST", path: "/findings/comment", summary: "Comment on findings", operation: use.commentOnFindings },
  {
    method: "POST",
    path: "/findings/baseline",
    summary: "Accept today's stray parts as a baseline",
    operation: use.acceptBaseline,
    output: z.object({ accepted: z.number() }),
  },
  { method: "POST", path: "/findings/ignore", summary: "Ignore findings", operation: use.ignoreFindings },
  {
    method: "GET",
    path: "/findings/{id}",
    summary: "Read a finding, with its values and activity",
    operation: use.finding,
    output: findingViewSchema.loose(),
  },
  {
    method: "GET",
    path: "/findings/{id}/export",
    summary: "Export a finding",
    operation: use.exportFinding,
    output: "download",
  },
  {
    method: "GET",
    path: "/surgeries",
    summary: "List surgeries, newest first",
    operation: use.surgeries,
    output: pageOf(surgeryViewSchema),
  },
  {
    method: "POST",
    path: "/surgeries",
    summary: "Start making a plan; read the surgery until its status is draft",
    operation: use.planSurgery,
    output: surgeryViewSchema,
    status: 202,
  },
  {
    method: "POST",
    path: "/findings/repair",
    summary: "Start making plans that repair findings",
    operation: use.planRepairs,
    output: z.object({ items: z.array(surgeryViewSchema) }),
    status: 202,
  },
  {
    method: "GET",
    path: "/surgeries/{id}",
    summary: "Read a surgery, with its plan, approvals and steps",
    operation: use.surgery,
    output: surgeryViewSchema.loose(),
  },
  {
    method: "GET",
    path: "/surgeries/{id}/patch",
    summary: "Download the patch of an accept or adopt",
    operation: use.surgeryPatch,
    output: "download",
  },
  {
    method: "POST",
    path: "/surgeries/{id}/request",
    summary: "Ask for approval of your draft",
    operation: use.requestSurgery,
    output: surgeryViewSchema,
  },
  {
    method: "POST",
    path: "/surgeries/{id}/approve",
    summary: "Approve a plan; the last approval runs it",
    operation: use.approveSurgery,
    output: surgeryViewSchema,
  },
  {
    method: "POST",
    path: "/surgeries/{id}/reject",
    summary: "Reject a request",
    operation: use.rejectSurgery,
    output: surgeryViewSchema,
  },
  {
    method: "POST",
    path: "/surgeries/{id}/withdraw",
    summary: "Withdraw your request",
    operation: use.withdrawSurgery,
    output: surgeryViewSchema,
  },
  {
    method: "POST",
    path: "/surgeries/{id}/retry",
    summary: "Run an approved plan again after a lock, a freeze or a passing failure",
    operation: use.retrySurgery,
    output: surgeryViewSchema,
  },
  {
    method: "POST",
    path: "/surgeries/{id}/undo",
    summary: "Start making the plan that undoes a surgery",
    operation: use.planUndo,
    output: surgeryViewSchema,
    status: 202,
  },
  {
    method: "POST",
    path: "/surgeries/{id}/backup",
    summary: "Download the state as it was before a surgery, with its secrets",
    operation: use.downloadStateBackup,
    output: "download",
  },
  {
    method: "GET",
    path: "/people",
    summary: "List people and their roles",
    operation: use.listPeople,
    output: pageOf(personSchema),
  },
  {
    method: "GET",
    path: "/changes",
    summary: "List what changed in a period, how it ended, and who approved its repair",
    operation: use.changes,
    output: pageOf(changeViewSchema),
  },
  {
    method: "GET",
    path: "/changes/export",
    summary: "Export the change report as CSV",
    operation: use.exportChanges,
    output: "download",
  },
  {
    method: "GET",
    path: "/audit",
    summary: "List the audit log, newest first",
    operation: use.auditLog,
    output: pageOf(auditEntrySchema),
  },
  {
    method: "GET",
    path: "/audit/export",
    summary: "Export the audit log as CSV",
    operation: use.exportAuditLog,
    output: "download",
  },
  {
    method: "GET",
    path: "/shares",
    summary: "List your share links",
    operation: use.shares,
    output: pageOf(shareViewSchema),
  },
  {
    method: "POST",
    path: "/shares",
    summary: "Make a share link",
    operation: use.createShare,
    output: shareViewSchema.extend({ url: z.string() }),
    status: 201,
  },
  {
    method: "DELETE",
    path: "/shares/{id}",
    summary: "Revoke a share link",
    operation: use.revokeShare,
    output: shareViewSchema,
  },
];
