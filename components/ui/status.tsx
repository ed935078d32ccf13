import clsx from "clsx";
import {
  CircleArrowDown,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleX,
  Contrast,
  Diff,
  type LucideIcon,
  Unlink,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Severity } from "@/lib/report/severity";
import { type Cause, type ResourceStatus, type StatusCounts } from "@/lib/report/types";
import type { Health } from "@/lib/server/stacks/settings";
import { Badge, type Tone, TONES } from "./badge";
import { capitalise, formatCount } from "./format";

/** `in-part` is the status `in-sync`, for a resource that was not compared whole. */
type ShownStatus = ResourceStatus | "in-part";

export const STATUSES: Record<ShownStatus, { label: string; tone: Tone; Icon: LucideIcon }> = {
  drift: { label: "Drift", tone: "amber", Icon: Diff },
  missing: { label: "Missing", tone: "red", Icon: CircleX },
  orphaned: { label: "Orphaned", tone: "violet", Icon: Unlink },
  unmanaged: { label: "Unmanaged", tone: "blue", Icon: CircleDashed },
  unchecked: { label: "Unchecked", tone: "gray", Icon: CircleHelp },
  adopted: { label: "Adopted", tone: "accent", Icon: CircleArrowDown },
  "in-part": { label: "In sync, in part", tone: "gray", Icon: Contrast },
  "in-sync": { label: "In sync", tone: "green", Icon: CircleCheck },
};

export const SEVERITY_TONES: Record<Severity, Tone> = { critical: "red", high: "orange", medium: "amber", low: "blue" };

export const CAUSE_LABELS: Record<Cause, string> = {
  cloud: "Changed outside Terraform",
  masked: "Hidden by a refresh",
  conflict: "Code and cloud both moved",
  unapplied: "Not applied yet",
  undetermined: "Cause undetermined",
};

const HEALTHS: Record<Health, [Tone, string]> = {
  never: ["gray", "Not scanned"],
  ok: ["gray", "Scanned"],
  partial: ["amber", "Partly read"],
  failed: ["red", "Scan failed"],
};

export function StatusIcon({ status }: { status: ShownStatus }): ReactNode {
  const { label, tone, Icon } = STATUSES[status];
  return <Icon role="img" aria-label={label} className={TONES[tone]} />;
}

export function StatusBadge({ status }: { status: ShownStatus }): ReactNode {
  const { label, tone, Icon } = STATUSES[status];
  return (
    <Badge tone={tone}>
      <Icon />
      {label}
    </Badge>
  );
}

export function SeverityBadge({ severity, title }: { severity: Severity; title?: string }): ReactNode {
  return (
    <Badge tone={SEVERITY_TONES[severity]} title={title}>
      {capitalise(severity)}
    </Badge>
  );
}

export function HealthBadge({ health }: { health: Health }): ReactNode {
  return <Badge tone={HEALTHS[health][0]}>{HEALTHS[health][1]}</Badge>;
}

export function Counts({ counts: all, inPart = 0 }: { counts: StatusCounts; inPart?: number }): ReactNode {
  const counts = { ...all, "in-part": inPart, "in-sync": all["in-sync"] - inPart };
  return (
    <span className="inline-flex shrink-0 items-center gap-2 text-xs tabular-nums">
      {(Object.keys(STATUSES) as ShownStatus[])
        .filter((status) => counts[status] > 0)
        .map((status) => (
          <span
            key={status}
            title={STATUSES[status].label}
            className={clsx("inline-flex items-center gap-0.5 [&>svg]:size-3.5", TONES[STATUSES[status].tone])}
          >
            <StatusIcon status={status} />
            {formatCount(counts[status])}
          </span>
        ))}
    </span>
  );
}
