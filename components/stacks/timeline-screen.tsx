"use client";

import { Cloud, GitCommitHorizontal, History, Rocket, Scissors } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { toolOf } from "@/lib/report/actor";
import type { OutputOf } from "@/lib/server/dispatch";
import { searchOf } from "../data/search-of";
import { PagedTable } from "../data/tables";
import { useUrlState } from "../data/use-url-state";
import { SurgeryStatusBadge } from "../surgeries/surgery-status";
import { Badge, type Tone } from "../ui/badge";
import { BreakAtDots } from "../ui/break-at-dots";
import { Card, Note, Page } from "../ui/page";
import { Empty } from "../ui/states";
import { Segmented } from "../ui/tabs";
import { ExactTime } from "../ui/time";
import { StackFrame } from "./stack-frame";

type Entry = OutputOf<"timeline">["items"][number];

const KINDS: Record<Entry["kind"], { one: string; many: string; tone: Tone; icon: ReactNode }> = {
  change: { one: "Cloud change", many: "Cloud changes", tone: "orange", icon: <Cloud /> },
  apply: { one: "Apply", many: "Applies", tone: "green", icon: <Rocket /> },
  commit: { one: "Commit", many: "Commits", tone: "gray", icon: <GitCommitHorizontal /> },
  surgery: { one: "Surgery", many: "Surgeries", tone: "violet", icon: <Scissors /> },
};

function What({ entry, stackId }: { entry: Entry; stackId: string }): ReactNode {
  switch (entry.kind) {
    case "change":
      return (
        <>
          <span className="font-medium">{entry.action}</span> <span className="text-muted">in {entry.service}</span>
          {entry.addresses.map((resource) => (
            <Note key={resource}>
              <Link
                href={`/stacks/${stackId}${searchOf({ inStack: stackId, resource })}`}
                prefetch={false}
                className="link font-mono"
              >
                {resource}
              </Link>
            </Note>
          ))}
          {entry.others > 0 && <Note>and {entry.others} more</Note>}
        </>
      );
    case "apply":
      return (
        <>
          The state was written
          {entry.serial && <Note>Some time before this scan, which found serial {entry.serial}</Note>}
        </>
      );
    case "commit":
      return (
        <>
          {entry.subject} <code className="text-xs text-muted">{entry.sha.slice(0, 7)}</code>
        </>
      );
    case "surgery":
      return (
        <>
          <Link href={`/surgeries/${entry.id}`} prefetch={false} className="mr-2 font-medium hover:underline">
            <BreakAtDots text={entry.title} />
          </Link>
          <SurgeryStatusBadge status={entry.status} />
        </>
      );
  }
}

function Who({ entry }: { entry: Entry }): ReactNode {
  if (entry.kind === "apply") return null;
  if (entry.kind !== "change") return entry.kind === "commit" ? entry.author : entry.requestedBy;
  const { person, principal } = entry.actor;
  return (
    <>
      <span title={principal}>{person ?? principal}</span>
      <Note>{toolOf(entry.actor)}</Note>
    </>
  );
}

function Timeline({ stackId }: { stackId: string }): ReactNode {
  const [search, update] = useUrlState();
  const kind = (Object.keys(KINDS) as Entry["kind"][]).find((one) => one === search.get("kind"));
  return (
    <Card
      flush
      title="Timeline"
      actions={
        <Segmented
          label="Kind of entry"
          value={kind ?? ""}
          options={[["", "All"], ...Object.entries(KINDS).map(([value, { many }]) => [value, many] as const)]}
          onChange={(value) => update({ kind: value || undefined, offset: undefined })}
        />
      }
    >
      <PagedTable
        stacked
        query="timeline"
        input={{ stackId, kind }}
        refetchInterval={15_000}
        empty={
          <Empty icon={<History />} title="Nothing yet">
            {(kind ?? "change") === "change" && "Cloud changes show here once the account’s events are set up."}
          </Empty>
        }
        columns={[
          { head: "When", className: "align-top text-muted", cell: ({ at }) => <ExactTime at={at} /> },
          {
            head: "Kind",
            className: "align-top",
            cell: ({ kind }) => (
              <Badge tone={KINDS[kind].tone}>
                {KINDS[kind].icon} {KINDS[kind].one}
              </Badge>
            ),
          },
          {
            head: "What",
            className: "w-full align-top wrap-anywhere",
            cell: (entry) => <What entry={entry} stackId={stackId} />,
          },
          { head: "Who", className: "min-w-48 align-top wrap-anywhere", cell: (entry) => <Who entry={entry} /> },
        ]}
      />
    </Card>
  );
}

export function TimelineScreen({ id }: { id: string }): ReactNode {
  return (
    <Page>
      <StackFrame id={id}>{() => <Timeline stackId={id} />}</StackFrame>
    </Page>
  );
}
