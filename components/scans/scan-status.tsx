import type { ReactNode } from "react";
import type { ReportDiagnostic } from "@/lib/report/types";
import type { OutputOf } from "@/lib/server/dispatch";
import { Badge, type Tone } from "../ui/badge";
import { plural } from "../ui/format";
import { Notice } from "../ui/states";

export type Scan = OutputOf<"scans">["items"][number];

const LOOKS: Record<Scan["status"], [Tone, string]> = {
  queued: ["gray", "Queued"],
  running: ["blue", "Running"],
  succeeded: ["gray", "Finished"],
  failed: ["red", "Failed"],
  cancelled: ["gray", "Cancelled"],
};

export function ScanStatus({ status }: Pick<Scan, "status">): ReactNode {
  return <Badge tone={LOOKS[status][0]}>{LOOKS[status][1]}</Badge>;
}

/** A shortfall in depth is never folded away among the other warnings. */
export function Diagnostics({ diagnostics }: { diagnostics: ReportDiagnostic[] }): ReactNode {
  const shortfalls = diagnostics.filter(({ fellBack }) => fellBack);
  return (
    <>
      {shortfalls.length > 0 && (
        <Notice tone="amber" title="Not everything had a full scan">
          <ul tabIndex={0} className="max-h-24 overflow-y-auto">
            {shortfalls.map(({ message }) => (
              <li key={message}>{message}</li>
            ))}
          </ul>
        </Notice>
      )}
      <Warnings diagnostics={diagnostics.filter(({ fellBack }) => !fellBack)} />
    </>
  );
}

function Warnings({ diagnostics }: { diagnostics: ReportDiagnostic[] }): ReactNode {
  if (diagnostics.length === 0) return null;
  const list = (
    <ul>
      {diagnostics.map(({ message, file, line }, index) => (
        <li key={index}>
          {file && (
            <code className="mr-1.5 text-xs">
              {file}:{line}
            </code>
          )}
          {message}
        </li>
      ))}
    </ul>
  );
  return (
    <Notice tone="amber">
      {diagnostics.length <= 2 ? (
        list
      ) : (
        <details>
          <summary>{plural(diagnostics.length, "warning")} from the scan</summary>
          {list}
        </details>
      )}
    </Notice>
  );
}
