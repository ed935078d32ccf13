"use client";

import { History, Plus, SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { InputOf } from "@/lib/server/dispatch";
import { PagedTable } from "../data/paged";
import { useUrlState } from "../data/use-url-state";
import { useAccountName, useCan } from "../data/viewer";
import { ScanAllButton, ScanButton } from "../scans/scan-button";
import { Badge } from "../ui/badge";
import { ButtonLink } from "../ui/button";
import { Card, Page } from "../ui/page";
import { SearchBox } from "../ui/search-box";
import { Empty } from "../ui/states";
import { Counts, HealthBadge } from "../ui/status";
import { Segmented } from "../ui/tabs";
import { Time } from "../ui/time";
import { NoStacks } from "./no-stacks";

export function StacksScreen(): ReactNode {
  const [search, update] = useUrlState();
  const accountName = useAccountName();
  const [canScan, isAdmin] = [useCan("scan:run"), useCan("administer")];
  const filter = { q: search.get("q") ?? undefined, health: search.get("health") ?? undefined } as InputOf<"stacks">;
  return (
    <Page
      title="Stacks"
      description="One for each state: its code, its accounts and its scans."
      actions={
        <>
          <ButtonLink href="/scans" icon={<History />}>
            All scans
          </ButtonLink>
          <ScanAllButton />
          {isAdmin && (
            <ButtonLink href="/connections/discover" variant="primary" icon={<Plus />}>
              Add stacks
            </ButtonLink>
          )}
        </>
      }
    >
      <div className="flex flex-wrap gap-2">
        <Segmented
          label="Last scan"
          value={filter.health ?? ""}
          onChange={(health) => update({ health: health || undefined, offset: undefined }, "replace")}
          options={[
            ["", "All"],
            ["failed", "Failed"],
            ["partial", "Partly read"],
            ["overdue", "Overdue"],
            ["never", "Not scanned"],
          ]}
        />
        <SearchBox
          label="Search names and labels"
          value={filter.q ?? ""}
          onChange={(q) => update({ q, offset: undefined }, "replace")}
        />
      </div>
      <Card flush>
        <PagedTable
          query="stacks"
          input={filter}
          empty={filter.q || filter.health ? <Empty icon={<SearchX />} title="No stacks match" /> : <NoStacks />}
          columns={[
            {
              head: "Stack",
              className: "w-full max-w-0 min-w-56",
              cell: ({ id, name, labels, lastError }) => (
                <>
                  <span className="flex flex-wrap items-center gap-2">
                    <Link href={`/stacks/${id}`} prefetch={false} className="truncate font-medium hover:underline">
                      {name}
                    </Link>
                    {labels.map((label) => (
                      <Badge key={label}>{label}</Badge>
                    ))}
                  </span>
                  {lastError && (
                    <span title={lastError} className="block truncate text-xs text-muted">
                      {lastError}
                    </span>
                  )}
                </>
              ),
            },
            {
              head: "Accounts",
              className: "max-w-52 truncate text-muted",
              cell: ({ accounts }) => accounts.map(accountName).join(", "),
            },
            { head: "Resources", cell: ({ counts }) => <Counts counts={counts} /> },
            {
              head: "Last scan",
              cell: ({ health, lastScanAt }) => (
                <span className="flex items-center gap-2 text-muted">
                  {health !== "ok" && <HealthBadge health={health} />}
                  {lastScanAt && <Time at={lastScanAt} />}
                </span>
              ),
            },
            {
              head: "Next scan",
              className: "whitespace-nowrap text-muted",
              cell: ({ nextScanAt }) => (nextScanAt ? <Time at={nextScanAt} /> : "No schedule"),
            },
            canScan && {
              head: "Actions",
              actions: true,
              cell: ({ id, kind }) => kind !== "pushed" && <ScanButton stackId={id} small variant="quiet" />,
            },
          ]}
        />
      </Card>
    </Page>
  );
}
