import type { ReactNode } from "react";
import type { FindingMark } from "@/lib/report/digest";
import { Badge } from "../ui/badge";
import { SeverityBadge } from "../ui/status";

type Mark = Pick<FindingMark, "state" | "severity">;

/** For a row with room for one badge: the severity while a finding is open, and otherwise its state. */
export function MarkBadge({ mark: { state, severity } }: { mark: Mark }): ReactNode {
  if (state === "open") return <SeverityBadge severity={severity} />;
  return state === "resolved" ? <Badge tone="green">Resolved</Badge> : <Badge>Ignored</Badge>;
}

export function MarkBadges({ mark }: { mark: Mark }): ReactNode {
  return (
    <>
      {mark.state !== "open" && <SeverityBadge severity={mark.severity} />}
      <MarkBadge mark={mark} />
    </>
  );
}
