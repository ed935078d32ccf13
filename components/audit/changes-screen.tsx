"use client";

import { FileClock } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { toolOf } from "@/lib/report/actor";
import type { OutputOf } from "@/lib/server/dispatch";
import { PagedTable } from "../data/tables";
import { useServerQuery } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { shortAddress } from "../findings/finding-title";
import { SurgeryStatusBadge } from "../surgeries/surgery-status";
import { Badge, type Tone } from "../ui/badge";
import { BreakAtDots } from "../ui/break-at-dots";
import { ClearFilters, Facet } from "../ui/facet";
import { Card, Note, Page } from "../ui/page";
import { Empty } from "../ui/states";
import { SeverityBadge } from "../ui/status";
import { ExactTime } from "../ui/time";
import { CsvButton } from "./csv-button";
import { PeriodFilter, usePeriod } from "./period-filter";
import { StackLink } from "./stack-link";

type Change = OutputOf<"changes">["items"][number];
type Finding = NonNullable<Change["finding"]>;

const OUTCOMES: Record<Finding["outcome"], [Tone, string]> = {
  open: ["amber", "Still open"],
  ignored: ["gray", "Ignored"],
  resolved: ["green", "Resolved"],
  replaced: ["orange", "Changed again"],
  "stack-removed": ["gray", "Stack removed"],
};

function What({ change }: { change: Change }): ReactNode {
  const { finding, stackRemoved } = change;
  const name = finding && <BreakAtDots text={`${shortAddress(finding)} ${finding.field}`} />;
  return (
    <>
      <div className="font-mono text-[0.8125rem] font-medium">
        {finding && !stackRemoved ? (
          <Link href={`/findings/${finding.id}`} prefetch={false} className="hover:underline">
            {name}
          </Link>
        ) : (
          name
        )}
      </div>
      <Note>{finding?.summary ?? "A surgery, with no finding in this stack"}</Note>
      <div className="mt-1 flex flex-wrap items-center gap-2 text-xs">
        {finding && <SeverityBadge severity={finding.severity} />}
        <StackLink {...change} />
      </div>
    </>
  );
}

function ChangedBy({ finding: { changedBy, cause } }: { finding: Finding }): ReactNode {
  if (!changedBy)
    return <span className="text-muted">{cause === "unapplied" ? "Only the code moved" : "Not known"}</span>;
  return (
    <>
      <BreakAtDots text={changedBy.name} />
      <Note>
        {changedBy.event} {toolOf(changedBy)}
      </Note>
      <Note>
        <ExactTime at={changedBy.time} />
      </Note>
    </>
  );
}

function Outcome({ finding: { outcome, outcomeDetail, endedAt } }: { finding: Finding }): ReactNode {
  return (
    <>
      <Badge tone={OUTCOMES[outcome][0]}>{OUTCOMES[outcome][1]}</Badge>
      <Note>{outcomeDetail}</Note>
      <Note>{endedAt && <ExactTime at={endedAt} />}</Note>
    </>
  );
}

function Repairs({ repairs }: Pick<Change, "repairs">): ReactNode {
  if (repairs.length === 0) return <span className="text-muted">None through Suture</span>;
  return repairs.map(({ id, title, status, requestedBy, approvals }) => (
    <div key={id} className="not-first:mt-2">
      <Link href={`/surgeries/${id}`} prefetch={false} className="link mr-1.5">
        <BreakAtDots text={title} />
      </Link>
      <SurgeryStatusBadge status={status} />
      <Note>Requested by {requestedBy}</Note>
      {approvals.map(({ name, at }, index) => (
        <Note key={index}>
          Approved by {name}, <ExactTime at={at} />
        </Note>
      ))}
    </div>
  ));
}

export function ChangesScreen(): ReactNode {
  const [search] = useUrlState();
  const filter = { ...usePeriod(), label: search.getAll("label") };
  const labels = useServerQuery("changeLabels", {}).data;
  return (
    <Page
      title="Change report"
      description="Each finding that was unresolved in a period: who made the change, how it ended, and who approved its repair."
      actions={<CsvButton path="/api/v1/changes/export" filter={filter} />}
    >
      <div className="flex flex-wrap gap-1.5">
        <PeriodFilter />
        <Facet name="label" title="Label" choices={labels?.map((label) => ({ value: label, label }))} />
        <ClearFilters names={["from", "to", "label"]} />
      </div>
      <Card flush>
        <PagedTable
          query="changes"
          input={filter}
          stacked
          empty={
            <Empty icon={<FileClock />} title="Suture recorded no change here">
              It records what its scans find. Try a longer period, or fewer labels.
            </Empty>
          }
          columns={[
            {
              head: "Change",
              className: "align-top wrap-anywhere sm:w-[30%] sm:min-w-56",
              cell: (change) => <What change={change} />,
            },
            {
              head: "Seen",
              className: "align-top sm:whitespace-nowrap",
              cell: ({ finding }) =>
                finding && (
                  <>
                    <ExactTime at={finding.firstSeenAt} />
                    <Note>
                      last <ExactTime at={finding.lastSeenAt} />
                    </Note>
                  </>
                ),
            },
            {
              head: "Changed by",
              className: "align-top wrap-anywhere sm:min-w-32",
              cell: ({ finding }) => finding && <ChangedBy finding={finding} />,
            },
            {
              head: "Outcome",
              className: "align-top wrap-anywhere sm:min-w-36",
              cell: ({ finding }) => finding && <Outcome finding={finding} />,
            },
            {
              head: "Repair",
              className: "align-top wrap-anywhere sm:w-[24%] sm:min-w-48",
              cell: ({ repairs }) => <Repairs repairs={repairs} />,
            },
          ]}
        />
      </Card>
    </Page>
  );
}
