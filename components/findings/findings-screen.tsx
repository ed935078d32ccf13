"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { BellOff, ListChecks, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useServerQuery } from "../data/use-server-query";
import { type UrlChanges, useUrlState } from "../data/use-url-state";
import { useAccountName, useCan } from "../data/viewer";
import { ExportMenu } from "../shares/export-menu";
import { ShareButton } from "../shares/share-button";
import { stackTitle } from "../stacks/stack-title";
import { RepairButton } from "../surgeries/repair-button";
import { ButtonLink } from "../ui/button";
import { Checkbox } from "../ui/fields";
import { plural } from "../ui/format";
import { Card, Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { SeverityBadge } from "../ui/status";
import { Pager, Table } from "../ui/table";
import { Time } from "../ui/time";
import { FilterBar } from "./filter-bar";
import { filterFromUrl, listSearchOf, offsetFromUrl } from "./filter-from-url";
import { type Finding, LifecycleBadge } from "./finding-state";
import { FindingTitle } from "./finding-title";
import { AssignButton, CommentButton, IgnoreButton } from "./triage";

function BulkActions({ findings, onDone }: { findings: Finding[]; onDone: () => void }): ReactNode {
  const ids = findings.map(({ id }) => id);
  return (
    <>
      <AssignButton ids={ids} onDone={onDone} />
      <CommentButton ids={ids} onDone={onDone} />
      <IgnoreButton ids={ids} onDone={onDone} />
      <RepairButton findings={findings} />
    </>
  );
}

export function FindingsTable({
  items,
  total,
  empty,
}: {
  items: Finding[];
  total: number;
  empty: ReactNode;
}): ReactNode {
  const [search, update] = useUrlState();
  const accountName = useAccountName();
  const canTriage = useCan("finding:triage");
  const [ticked, setTicked] = useState<string[]>([]);
  const chosen = items.filter(({ id }) => ticked.includes(id));
  return (
    <Card
      flush
      title={chosen.length > 0 ? `${chosen.length} selected` : plural(total, "finding")}
      actions={chosen.length > 0 && <BulkActions findings={chosen} onDone={() => setTicked([])} />}
    >
      <Table
        rows={items}
        rowKey={({ id }) => id}
        empty={empty}
        columns={[
          canTriage && {
            className: "w-8 pr-0",
            head: (
              <Checkbox
                aria-label="Select all on this page"
                checked={chosen.length === items.length}
                onChange={({ target }) => setTicked(target.checked ? items.map(({ id }) => id) : [])}
              />
            ),
            cell: ({ id, address, field }) => (
              <Checkbox
                aria-label={`Select ${address} ${field}`}
                checked={ticked.includes(id)}
                onChange={({ target }) =>
                  setTicked(target.checked ? [...ticked, id] : ticked.filter((other) => other !== id))
                }
              />
            ),
          },
          {
            head: "Finding",
            className: "w-full max-w-0 min-w-64",
            cell: (finding) => <FindingTitle finding={finding} search={listSearchOf(search)} />,
          },
          { head: "Severity", cell: ({ severity }) => <SeverityBadge severity={severity} /> },
          { head: "State", cell: (finding) => <LifecycleBadge finding={finding} /> },
          {
            head: "Stack",
            className: "max-w-56",
            cell: ({ stackName, stackKind, account, region }) => (
              <>
                <span className="block truncate">{stackTitle({ name: stackName, kind: stackKind })}</span>
                <span className="block truncate text-xs text-muted">
                  {[accountName(account), region].filter(Boolean).join(" · ")}
                </span>
              </>
            ),
          },
          {
            head: "Assignee",
            className: "max-w-36 truncate text-muted",
            cell: ({ assignee }) => assignee?.name ?? "–",
          },
          { head: "First seen", className: "text-muted", cell: ({ firstSeenAt }) => <Time at={firstSeenAt} /> },
        ]}
      />
      <Pager offset={offsetFromUrl(search)} total={total} onChange={(offset) => update({ offset: String(offset) })} />
    </Card>
  );
}

export function FindingsScreen(): ReactNode {
  const [search] = useUrlState();
  const filter = filterFromUrl(search);
  const query = useServerQuery(
    "findings",
    { ...filter, offset: offsetFromUrl(search) },
    { placeholderData: keepPreviousData },
  );
  const empty =
    Object.keys(filter).length > 0 ? (
      <Empty icon={<SearchX />} title="No findings match">
        Try other words, or fewer filters.
      </Empty>
    ) : (
      <Empty icon={<ListChecks />} title="No open findings">
        The overview shows how much was checked, and any scans that failed.
      </Empty>
    );
  return (
    <Page
      title="Findings"
      description="Each difference, followed from the scan that first saw it to the one that found it fixed."
      actions={
        <>
          <ButtonLink href="/findings/ignore-rules" icon={<BellOff />}>
            Ignore rules
          </ButtonLink>
          <ExportMenu path="/api/v1/findings/export" search={filter as UrlChanges} />
          <ShareButton subject={{ kind: "findings", filter }} />
        </>
      }
    >
      <FilterBar />
      <Loaded query={query}>{(page) => <FindingsTable {...page} empty={empty} />}</Loaded>
    </Page>
  );
}
