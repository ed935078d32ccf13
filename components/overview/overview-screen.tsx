"use client";

import { CircleCheck, CircleHelp } from "lucide-react";
import dynamic from "next/dynamic";
import Link from "next/link";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { FindingTitle } from "../findings/finding-title";
import { ScanAllButton } from "../scans/scan-button";
import { NoStacks } from "../stacks/no-stacks";
import { stackTitle, stackTitleOf } from "../stacks/stack-title";
import { AwaitingNotice, SetbackNotices } from "../surgeries/awaiting";
import { plural } from "../ui/format";
import { Card, Page } from "../ui/page";
import { Empty, Loaded, Notice, Skeleton } from "../ui/states";
import { SeverityBadge } from "../ui/status";
import { Figures } from "./figures";
import { StackGrid } from "./stack-grid";

const TrendChart = dynamic(() => import("./trend-chart"), { ssr: false, loading: () => <Skeleton /> });

type Overview = OutputOf<"overview">;

function Attention({ overview: { attention, open, stacks } }: { overview: Overview }): ReactNode {
  const unknown = stacks.failed + stacks.partial + stacks.never;
  return (
    <Card
      flush
      title="Needs attention"
      actions={
        open > 0 && (
          <Link href="/findings" className="link">
            All {plural(open, "finding")}
          </Link>
        )
      }
    >
      {attention.length === 0 &&
        (unknown > 0 ? (
          <Empty icon={<CircleHelp />} title="No open findings, but not all was read">
            {plural(unknown, "stack")} could hide some.
          </Empty>
        ) : (
          <Empty icon={<CircleCheck />} title="No open findings" />
        ))}
      <ul className="divide-y">
        {attention.map((finding) => (
          <li
            key={finding.id}
            className="grid grid-cols-[minmax(0,1fr)_4rem] sm:grid-cols-[minmax(0,1fr)_auto_4rem] items-center gap-3 px-4 py-2 hover:bg-sunken/50"
          >
            <FindingTitle finding={finding} />
            <span className="max-w-36 truncate text-xs text-muted max-sm:hidden">{stackTitleOf(finding)}</span>
            <span className="text-right">
              <SeverityBadge severity={finding.severity} />
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Summary({ overview }: { overview: Overview }): ReactNode {
  const { grid, troubled, trend } = overview;
  return (
    <>
      <AwaitingNotice />
      <SetbackNotices />
      {troubled.map(({ id, health, lastError, ...stack }) => (
        <Notice
          key={id}
          tone={health === "failed" ? "red" : "amber"}
          title={
            health === "failed"
              ? `${stackTitle(stack)}: the last scan failed`
              : `${stackTitle(stack)}: a part could not be read`
          }
          action={
            <Link href={`/stacks/${id}`} className="link">
              Open
            </Link>
          }
        >
          {lastError}
        </Notice>
      ))}
      <Figures overview={overview} />
      <div className="grid gap-5 xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
        <Attention overview={overview} />
        <Card
          flush
          title="Drift over time"
          className="flex flex-col"
          actions={<span className="text-xs text-muted">Open findings, by UTC day</span>}
        >
          <div className="relative min-h-56 flex-1">
            <div className="absolute inset-3">
              <TrendChart days={trend} />
            </div>
          </div>
        </Card>
      </div>
      {grid.rows.length > 0 && (
        <Card
          flush
          title="Accounts and stacks"
          actions={
            <Link href="/drift" className="link">
              {grid.accounts > grid.rows.filter(({ account }) => account).length
                ? `All ${grid.accounts} accounts`
                : "Browse the tree"}
            </Link>
          }
        >
          <StackGrid grid={grid} />
        </Card>
      )}
    </>
  );
}

export function OverviewScreen(): ReactNode {
  const query = useServerQuery("overview", {}, { refetchInterval: 60_000 });
  return (
    <Page title="Overview" actions={Boolean(query.data?.stacks.total) && <ScanAllButton />}>
      <Loaded query={query}>
        {(overview) =>
          overview.stacks.total === 0 ? (
            <Card>
              <NoStacks />
            </Card>
          ) : (
            <Summary overview={overview} />
          )
        }
      </Loaded>
    </Page>
  );
}
