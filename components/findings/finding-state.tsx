import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { Badge } from "../ui/badge";
import { SeverityBadge } from "../ui/status";
import { MarkBadge } from "./mark-badges";

export type Finding = OutputOf<"findings">["items"][number];

const NEW_FOR_MS = 7 * 86_400_000;

export function LifecycleBadge({ finding }: { finding: Finding }): ReactNode {
  if (finding.state !== "open") return <MarkBadge mark={finding} />;
  if (finding.regressed) return <Badge tone="violet">Regressed</Badge>;
  return Date.now() - new Date(finding.firstSeenAt).getTime() < NEW_FOR_MS ? (
    <Badge tone="accent">New</Badge>
  ) : (
    <Badge>Ongoing</Badge>
  );
}

export function FindingState({ finding }: { finding: Finding }): ReactNode {
  return (
    <>
      <SeverityBadge severity={finding.severity} />
      <LifecycleBadge finding={finding} />
    </>
  );
}
