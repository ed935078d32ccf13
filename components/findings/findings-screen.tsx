"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { BellOff, ListChecks, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ToLastPage } from "../data/paged";
import { useServerQuery } from "../data/use-server-query";
import { type UrlChanges, useUrlState } from "../data/use-url-state";
import { useAccountName, useCan } from "../data/viewer";
import { ExportMenu } from "../shares/export-menu";
import { ShareButton } from "../shares/share-button";
import { stackTitle } from "../stacks/stack-title";
import { RepairButton } from "../surgeries/repair-button";
import { Button, ButtonLink } from "../ui/button";
import { Checkbox } from "../ui/fields";
import { plural } from "../ui/format";
import { Card, Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { SeverityBadge } from "../ui/status";
import { Pager, Table } from "../ui/table";
import { Time } from "../ui/time";
import { Baseline } from "./baseline";
import { FilterBar } from "./filter-bar";
import { filterFromUrl, listSearchOf, offsetFromUrl } from "./filter-from-url";
import { type Finding, LifecycleBadge } from "./finding-state";
import { FindingTitle } from "./finding-title";
import { AssignButton, CommentButton, IgnoreButton } from "./triage";
import { useTicked } from "./use-ticked";

function BulkActions({ findings, onDone }: { findings: Finding[]; onDone: () => void }): ReactNode {
  const ids = findings.map(({ id }) => id);
  const unresolved = findings.filter(({ state }) => state !== "resolved");
  return (
    <>
      <Button variant="quiet" onClick={onDone}>
        Clear selection
      </Button>
      <AssignButton findings={findings} onDone={onDone} />
      <CommentButton ids={ids} onDone={onDone} />
      {unresolved.length > 0 && <IgnoreButton ids={unresolved.map(({ id }) => id)} onDone={onDone} />}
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
  const { chosen, isTicked, tick, clear } = useTicked(items, JSON.stringify(filterFromUrl(search)));
  const elsewhere = chosen.length - items.filter(({ id }) => isTicked(id)).length;
  const selected = `${chosen.length} selected${elsewhere > 0 ? `, ${elsewhere} on other pages` : ""}`;
  return (
    <Card
      flush
      title={chosen.length > 0 ? selected : plural(total, "finding")}
      actions={chosen.length > 0 && <BulkActions findings={chosen} onDone={clear} />}
    >
      <Table
        rows={items}
        rowKey={({ id }) => id}
        empty={total > 0 ? <ToLastPage total={total} /> : empty}
        columns={[
          canTriage && {
            className: "w-8 pr-0",
            head: (
              <Checkbox
                aria-label="Select all on this page"
                checked={items.every(({ id }) => isTicked(id))}
                onChange={({ target }) => tick(items, target.checked)}
              />
            ),
            cell: (finding) => (
              <Checkbox
                aria-label={`Select ${finding.address} ${finding.field}`}
                checked={isTicked(finding.id)}
                onChange={({ target }) => tick([finding], target.checked)}
              />
            ),
          },
          {
            head: "Finding",
            className: "w-full max-w-0 sm:min-w-64",
            cell: (finding) => <FindingTitle finding={finding} search={listSearchOf(search)} />,
          },
          { head: "Severity", cell: ({ severity }) => <SeverityBadge severity={severity} /> },
          { head: "State", className: "max-sm:hidden", cell: (finding) => <LifecycleBadge finding={finding} /> },
          {
            head: "Stack",
            className: "max-w-56 max-sm:hidden",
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
            className: "max-w-36 truncate text-muted max-sm:hidden",
            cell: ({ assignee }) => assignee?.name ?? "–",
          },
          {
            head: "First seen",
            className: "max-w-48 text-muted max-sm:hidden",
            cell: ({ firstSeenAt, changedBy, status }) => (
              <>
                <Time at={firstSeenAt} />
                {changedBy && (
                  <span title={changedBy.name} className="block truncate text-xs">
                    {status === "unmanaged" ? "Made" : "Changed"} by {changedBy.name}
                  </span>
                )}
              </>
            ),
          },
        ]}
      />
      <Pager offset={offsetFromUrl(search)} total={total} onChange={(offset) => update({ offset: String(offset) })} />
    </Card>
  );
}

export function FindingsScreen(): ReactNode {
  const [search] = useUrlState();
  const filter = filterFromUrl(search);
  const canTriage = useCan("finding:triage");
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
      {canTriage && (filter.state ?? "open") === "open" && <Baseline subject={{ filter }} />}
      <Loaded query={query}>{(page) => <FindingsTable {...page} empty={empty} />}</Loaded>
    </Page>
  );
}
