"use client";

import { Equal } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { Difference } from "@/lib/server/scans/compare";
import { useServerQuery } from "../data/use-server-query";
import { shortAddress } from "../findings/finding-title";
import { stackTitleOf } from "../stacks/stack-title";
import { Badge, type Tone } from "../ui/badge";
import { BreakAtDots } from "../ui/break-at-dots";
import { plural } from "../ui/format";
import { Card, Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Counts } from "../ui/status";
import { Table } from "../ui/table";
import { ExactTime } from "../ui/time";
import type { Scan } from "./scan-status";

const KINDS: Record<Difference["kind"], [Tone, string]> = {
  regressed: ["violet", "Regressed"],
  appeared: ["amber", "Appeared"],
  changed: ["orange", "Changed"],
  resolved: ["green", "Resolved"],
  unread: ["gray", "Not read"],
  status: ["gray", "Status"],
  added: ["blue", "Resource added"],
  removed: ["violet", "Resource removed"],
};

function Side({ label, scan }: { label: string; scan: Scan }): ReactNode {
  return (
    <Card>
      <p className="text-xs text-muted">
        {label} · <ExactTime at={scan.queuedAt} /> {scan.commit && <code>· {scan.commit.slice(0, 7)}</code>}
      </p>
      <p className="mt-1 flex flex-wrap items-center justify-between gap-2">
        <Link href={`/scans/${scan.id}`} className="font-medium hover:underline">
          {stackTitleOf(scan)} · Scan {scan.number}
        </Link>
        {scan.summary && <Counts counts={scan.summary} />}
      </p>
    </Card>
  );
}

export function CompareScreen(ids: { from: string; to: string }): ReactNode {
  return (
    <Page title="Compare scans" back={{ href: "/scans", label: "All scans" }}>
      <Loaded query={useServerQuery("compareScans", ids)}>
        {({ from, to, differences, total }) => (
          <>
            <div className="grid gap-4 sm:grid-cols-2">
              <Side label="Before" scan={from} />
              <Side label="After" scan={to} />
            </div>
            <Card
              flush
              title={plural(total, "difference")}
              description={total > differences.length && `The first ${differences.length} are shown.`}
            >
              <Table
                stacked
                rows={differences}
                rowKey={({ address, field }) => `${address} ${field}`}
                empty={<Empty icon={<Equal />} title="Both scans found the same" />}
                columns={[
                  { head: "What", cell: ({ kind }) => <Badge tone={KINDS[kind][0]}>{KINDS[kind][1]}</Badge> },
                  {
                    head: "Resource",
                    className: "font-mono text-xs wrap-anywhere",
                    cell: ({ address, field }) => (
                      <>
                        <BreakAtDots text={shortAddress({ address })} /> <span className="text-muted">{field}</span>
                      </>
                    ),
                  },
                  { head: "Before", className: "wrap-anywhere text-muted", cell: ({ before }) => before ?? "–" },
                  { head: "After", className: "wrap-anywhere", cell: ({ after }) => after ?? "–" },
                ]}
              />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
