"use client";

import { History, Plus, SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { InputOf } from "@/lib/server/dispatch";
import { PagedTable } from "../data/tables";
import { useFilters } from "../data/use-url-state";
import { useAccountName, useCan } from "../data/viewer";
import { ScanAllButton, ScanButton } from "../scans/scan-button";
import { Badge } from "../ui/badge";
import { ButtonLink } from "../ui/button";
import { FilterChip, SearchFilter } from "../ui/facet";
import { plural } from "../ui/format";
import { Card, Page } from "../ui/page";
import { Empty } from "../ui/states";
import { Counts, HealthBadge } from "../ui/status";
import { Segmented } from "../ui/tabs";
import { Time } from "../ui/time";
import { NoStacks } from "./no-stacks";
import { QuickStacks } from "./quick-stacks";
import { aboutKind, kindsLabel, stackTitle } from "./stack-title";
import { warningWords } from "./stack-warnings";

export function StacksScreen(): ReactNode {
  const [search, change] = useFilters();
  const accountName = useAccountName();
  const [canScan, isAdmin] = [useCan("scan:run"), useCan("administer")];
  const filter = {
    q: search.get("q") ?? undefined,
    health: search.get("health") ?? undefined,
    kind: search.has("kind") ? search.getAll("kind") : undefined,
  } as InputOf<"stacks">;
  return (
    <Page
      title="Stacks"
      description="One for each state, beside each account’s unmanaged resources and each repository’s pipeline audit."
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
      {isAdmin && <QuickStacks />}
      <div className="flex flex-wrap items-center gap-2">
        <Segmented
          label="Last scan"
          value={filter.health ?? ""}
          onChange={(health) => change({ health: health || undefined })}
          options={[
            ["", "All"],
            ["failed", "Failed"],
            ["partial", "Partly read"],
            ["overdue", "Overdue"],
            ["never", "Not scanned"],
          ]}
        />
        <SearchFilter label="Search names and labels" />
        <FilterChip name="kind">{kindsLabel(search.getAll("kind"))}</FilterChip>
      </div>
      <Card flush>
        <PagedTable
          stacked
          query="stacks"
          input={filter}
          empty={
            filter.q || filter.health || filter.kind ? (
              <Empty icon={<SearchX />} title="No stacks match" />
            ) : (
              <NoStacks />
            )
          }
          columns={[
            {
              head: "Stack",
              className: "w-full max-w-0 min-w-56",
              cell: ({ id, name, kind, labels, warnings, lastError }) => (
                <>
                  <span className="flex flex-wrap items-center gap-2">
                    <Link href={`/stacks/${id}`} prefetch={false} className="truncate font-medium hover:underline">
                      {stackTitle({ name, kind })}
                    </Link>
                    {[...new Map(warnings.map(({ kind, message }) => [warningWords(kind).badge, message]))].map(
                      ([badge, message]) => (
                        <Badge key={badge} tone="amber" title={message}>
                          {badge}
                        </Badge>
                      ),
                    )}
                    {labels.map((label) => (
                      <Badge key={label}>{label}</Badge>
                    ))}
                  </span>
                  {(lastError ?? aboutKind(kind)) && (
                    <span title={lastError ?? undefined} className="block truncate text-xs text-muted">
                      {lastError ?? aboutKind(kind)}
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
            {
              head: "Found",
              className: "whitespace-nowrap",
              cell: ({ kind, counts, inPart, reportScanId }) =>
                kind === "pipeline" ? (
                  reportScanId && <span className="text-xs text-muted">{plural(counts.drift, "finding")}</span>
                ) : (
                  <Counts counts={counts} inPart={inPart} />
                ),
            },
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
