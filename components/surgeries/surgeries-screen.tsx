"use client";

import { Inbox, Wrench } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { PagedTable } from "../data/tables";
import { useUrlState } from "../data/use-url-state";
import { useCan } from "../data/viewer";
import { BreakAtDots } from "../ui/break-at-dots";
import { Card, Page } from "../ui/page";
import { Empty } from "../ui/states";
import { Segmented } from "../ui/tabs";
import { Time } from "../ui/time";
import { SetbackNotices } from "./awaiting";
import { DecideList } from "./decide-list";
import { SurgeryStatusBadge } from "./surgery-status";

const VIEWS = {
  inbox: { label: "Awaiting you", empty: "Nothing awaits your approval" },
  open: { label: "Open", empty: "No surgery is open" },
  drafts: { label: "Your drafts", empty: "You have no drafts" },
  all: { label: "All", empty: "No surgeries yet" },
};
type View = keyof typeof VIEWS;

export function SurgeriesScreen(): ReactNode {
  const [search, update] = useUrlState();
  const hidden = { inbox: !useCan("surgery:approve"), open: false, drafts: !useCan("surgery:request"), all: false };
  const views = (Object.keys(VIEWS) as View[]).filter((name) => !hidden[name]);
  const view = views.find((name) => name === search.get("view")) ?? (hidden.inbox ? "all" : "inbox");
  const empty = (
    <Empty icon={view === "inbox" ? <Inbox /> : <Wrench />} title={VIEWS[view].empty}>
      A surgery starts with Repair, on one finding or on several.
    </Empty>
  );
  return (
    <Page
      title="Surgeries"
      description="Repairs to the cloud, the code or a state. Each runs once, exactly as it was approved."
      actions={
        <Segmented
          label="Show"
          value={view}
          options={views.map((name) => [name, VIEWS[name].label] as const)}
          onChange={(next) => update({ view: next, offset: undefined })}
        />
      }
    >
      <SetbackNotices />
      {view === "inbox" || view === "drafts" ? (
        <DecideList key={view} view={view} empty={empty} />
      ) : (
        <Card flush>
          <PagedTable
            query="surgeries"
            input={{ view }}
            refetchInterval={3000}
            empty={empty}
            columns={[
              {
                head: "Surgery",
                className: "w-full",
                cell: ({ id, title, stackName, requestedBy }) => (
                  <>
                    <Link href={`/surgeries/${id}`} className="font-medium wrap-anywhere hover:underline">
                      <BreakAtDots text={title} />
                    </Link>
                    <span className="block text-xs text-muted wrap-anywhere">
                      {stackName} · {requestedBy}
                    </span>
                  </>
                ),
              },
              { head: "Status", cell: ({ status }) => <SurgeryStatusBadge status={status} /> },
              {
                head: "Planned",
                className: "text-muted max-sm:hidden",
                cell: ({ createdAt }) => <Time at={createdAt} />,
              },
            ]}
          />
        </Card>
      )}
    </Page>
  );
}
