import Link from "next/link";
import type { ReactNode } from "react";
import { BreakAtDots } from "../ui/break-at-dots";
import { StatusIcon } from "../ui/status";
import type { Finding } from "./finding-state";

/** An unmanaged resource's address is its CRN, of which its type and id say enough. */
export function shortAddress({ address, type }: { address: string; type?: string }): string {
  const [scheme, , , , crnType, ...id] = address.split(":");
  return scheme === "crn" ? `${type ?? crnType} ${id.join(":")}` : address;
}

export function FindingTitle({ finding, search = "" }: { finding: Finding; search?: string }): ReactNode {
  return (
    <Link href={`/findings/${finding.id}${search}`} prefetch={false} className="group flex min-w-0 items-start gap-2.5">
      <span className="mt-0.5">
        <StatusIcon status={finding.status} />
      </span>
      <span className="min-w-0">
        <span className="line-clamp-3 font-mono text-[0.8125rem] font-medium wrap-anywhere group-hover:underline">
          <BreakAtDots text={shortAddress(finding)} />
        </span>
        <span className="line-clamp-2 text-xs text-muted wrap-anywhere">
          {finding.field && <span className="mr-0.5 font-mono text-ink">{finding.field}</span>} {finding.summary}
        </span>
      </span>
    </Link>
  );
}
