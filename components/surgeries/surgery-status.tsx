import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { ACTIVE_STATUSES, isAmong, type SurgeryStatus } from "@/lib/server/surgeries/status";
import { Badge, type Tone } from "../ui/badge";
import { Spinner } from "../ui/button";

export type Surgery = OutputOf<"surgery">;

const LOOKS: Record<SurgeryStatus, [label: string, tone: Tone]> = {
  planning: ["Planning", "gray"],
  draft: ["Draft", "gray"],
  refused: ["No plan", "gray"],
  requested: ["Awaiting approval", "amber"],
  approved: ["Approved", "blue"],
  running: ["Running", "blue"],
  succeeded: ["Succeeded", "green"],
  failed: ["Failed", "red"],
  stale: ["Stale", "orange"],
  blocked: ["Blocked by policy", "orange"],
  "timed-out": ["State was locked", "orange"],
  rejected: ["Rejected", "gray"],
  withdrawn: ["Withdrawn", "gray"],
  expired: ["Expired", "gray"],
};

export function isWithWorker(status: string): boolean {
  return status === "planning" || isAmong(ACTIVE_STATUSES, status);
}

export function SurgeryStatusBadge({ status }: { status: SurgeryStatus }): ReactNode {
  const [label, tone] = LOOKS[status];
  return (
    <Badge tone={tone}>
      {isWithWorker(status) && <Spinner />}
      {label}
    </Badge>
  );
}
