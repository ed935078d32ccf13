"use client";

import { GitCompareArrows, History } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { searchOf } from "../data/search-of";
import { PagedTable } from "../data/tables";
import { Badge } from "../ui/badge";
import { stackTitleOf } from "../stacks/stack-title";
import { Button, ButtonLink } from "../ui/button";
import { Checkbox } from "../ui/fields";
import { capitalise, formatDuration } from "../ui/format";
import { Card, Page } from "../ui/page";
import { Empty } from "../ui/states";
import { Counts } from "../ui/status";
import { Time } from "../ui/time";
import { type Scan, ScanStatus } from "./scan-status";

export function ScanHistory({ stackId }: { stackId?: string }): ReactNode {
  const [pair, setPair] = useState<Scan[]>([]);
  const [from, to] = pair.toSorted((a, b) => a.queuedAt.localeCompare(b.queuedAt));
  const icon = <GitCompareArrows />;
  return (
    <Card
      flush
      title="Scans"
      description={`Tick two${stackId ? "" : " of one stack"} to compare them. The checks that events start are not listed.`}
      actions={
        from && to ? (
          <ButtonLink icon={icon} href={`/scans/compare${searchOf({ from: from.id, to: to.id })}`}>
            Compare
          </ButtonLink>
        ) : (
          <Button icon={icon} disabled>
            Compare
          </Button>
        )
      }
    >
      <PagedTable
        query="scans"
        stacked
        input={{ stackId }}
        empty={<Empty icon={<History />} title="No scans yet" />}
        columns={[
          {
            head: "Compare",
            className: "w-8 pr-0",
            cell: (scan) => (
              <Checkbox
                aria-label={`Compare scan ${scan.number} of ${scan.stackName}`}
                disabled={scan.status !== "succeeded"}
                checked={pair.some(({ id }) => id === scan.id)}
                onChange={({ target }) =>
                  setPair(
                    target.checked
                      ? [...pair.filter((other) => other.stackId === scan.stackId).slice(-1), scan]
                      : pair.filter(({ id }) => id !== scan.id),
                  )
                }
              />
            ),
          },
          {
            head: "Scan",
            className: "sm:whitespace-nowrap",
            cell: ({ id, number, stackName, stackKind }) => (
              <Link href={`/scans/${id}`} prefetch={false} className="font-medium hover:underline">
                {!stackId && `${stackTitleOf({ stackName, stackKind })} · `}Scan {number}
              </Link>
            ),
          },
          { head: "Status", cell: ({ status }) => <ScanStatus status={status} /> },
          {
            head: "Result",
            className: "w-full max-w-0 min-w-48 truncate",
            cell: ({ summary, scope, error, progress }) =>
              summary ? (
                <span className="flex items-center gap-2">
                  {scope && <Badge>Part of the stack</Badge>}
                  {Object.values(summary).some(Boolean) ? (
                    <Counts counts={summary} />
                  ) : (
                    <span className="text-xs text-muted">Nothing found</span>
                  )}
                </span>
              ) : (
                <span title={error ?? undefined} className="text-muted">
                  {error ?? progress}
                </span>
              ),
          },
          { head: "Commit", className: "font-mono text-xs text-muted", cell: ({ commit }) => commit?.slice(0, 7) },
          {
            head: "Started by",
            className: "whitespace-nowrap text-muted",
            cell: ({ requestedBy, trigger }) => requestedBy ?? capitalise(trigger),
          },
          {
            head: "Took",
            className: "whitespace-nowrap text-muted",
            cell: ({ startedAt, finishedAt }) =>
              startedAt &&
              finishedAt &&
              formatDuration(Math.max(1, (Date.parse(finishedAt) - Date.parse(startedAt)) / 1000)),
          },
          { head: "When", className: "text-muted", cell: ({ queuedAt }) => <Time at={queuedAt} /> },
        ]}
      />
    </Card>
  );
}

export function AllScansScreen(): ReactNode {
  return (
    <Page title="All scans" back={{ href: "/stacks", label: "Stacks" }}>
      <ScanHistory />
    </Page>
  );
}
