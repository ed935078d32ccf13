"use client";

import { ScrollText } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { searchOf } from "../data/search-of";
import { PagedTable } from "../data/tables";
import { useServerQuery } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { type Choice, ClearFilters, Facet, SearchFilter } from "../ui/facet";
import { Card } from "../ui/page";
import { Empty } from "../ui/states";
import { ExactTime } from "../ui/time";
import { CsvButton } from "./csv-button";
import { PeriodFilter, usePeriod } from "./period-filter";
import { StackLink } from "./stack-link";

type Entry = OutputOf<"auditLog">["items"][number];

const FACETS = ["actor", "action", "stack"];
const ADDRESSES_SHOWN = 3;

function Subjects({ entry: { subjects } }: { entry: Entry }): ReactNode {
  const stacks = new Map(subjects.map((subject) => [subject.stackId, subject]));
  return [...stacks.values()].map((stack) => {
    const addressed = subjects.filter(({ stackId, address }) => stackId === stack.stackId && address);
    return (
      <div key={stack.stackId}>
        <StackLink {...stack} />
        {addressed.slice(0, ADDRESSES_SHOWN).map(({ address, findingId }, index) => (
          <div key={index} className="py-1 font-mono text-xs">
            {stack.stackRemoved ? (
              address
            ) : (
              <Link
                href={findingId ? `/findings/${findingId}` : `/stacks/${stack.stackId}${searchOf({ q: address })}`}
                prefetch={false}
                className="link"
              >
                {address}
              </Link>
            )}
          </div>
        ))}
        {addressed.length > ADDRESSES_SHOWN && (
          <div className="text-xs text-muted">and {addressed.length - ADDRESSES_SHOWN} more, in the export</div>
        )}
      </div>
    );
  });
}

function Action({ entry: { action, target, targetId, detail } }: { entry: Entry }): ReactNode {
  return (
    <>
      <code className="block text-xs text-muted">{action}</code>
      {action.startsWith("surgery.") ? (
        <Link href={`/surgeries/${targetId}`} prefetch={false} className="link">
          {target}
        </Link>
      ) : (
        target
      )}
      {Boolean(detail) && (
        <details className="text-xs text-muted">
          <summary className="py-1">Details</summary>
          <pre className="whitespace-pre-wrap">{JSON.stringify(detail, null, 2)}</pre>
        </details>
      )}
    </>
  );
}

function Filters(): ReactNode {
  const { actors, actions, stacks } = useServerQuery("auditChoices", {}).data ?? {};
  const plain = (values?: string[]): Choice[] | undefined => values?.map((value) => ({ value, label: value }));
  return (
    <div className="flex flex-col gap-2">
      <div className="flex">
        <SearchFilter label="Search people, actions, stacks and addresses" />
      </div>
      <div className="flex flex-wrap gap-1.5">
        <PeriodFilter />
        <Facet name="actor" title="Who" choices={plain(actors)} />
        <Facet name="action" title="Action" choices={plain(actions)} />
        <Facet
          name="stack"
          title="Stack"
          choices={stacks?.map(({ id, name, isRemoved }) => ({
            value: id,
            label: isRemoved ? `${name} (removed)` : name,
          }))}
        />
        <ClearFilters names={[...FACETS, "q", "from", "to"]} />
      </div>
    </div>
  );
}

export function AuditScreen(): ReactNode {
  const [search] = useUrlState();
  const filter = {
    ...usePeriod(),
    ...Object.fromEntries(FACETS.filter((name) => search.has(name)).map((name) => [name, search.getAll(name)])),
    q: search.get("q") ?? undefined,
  };
  const isFiltered = Object.values(filter).some(Boolean);
  return (
    <>
      <Filters />
      <Card
        flush
        title="Audit log"
        description="Written with each change, and never altered or pruned."
        actions={<CsvButton path="/api/v1/audit/export" filter={filter} />}
      >
        <PagedTable
          query="auditLog"
          input={filter}
          stacked
          empty={<Empty icon={<ScrollText />} title={isFiltered ? "No entries match" : "Nothing has happened yet"} />}
          columns={[
            { head: "When", className: "align-top text-muted", cell: ({ at }) => <ExactTime at={at} /> },
            { head: "Who", className: "align-top sm:whitespace-nowrap", cell: ({ actorName }) => actorName },
            { head: "What", className: "align-top wrap-anywhere sm:w-1/2", cell: (entry) => <Action entry={entry} /> },
            {
              head: "Where",
              className: "align-top wrap-anywhere sm:w-1/2",
              cell: (entry) => entry.subjects.length > 0 && <Subjects entry={entry} />,
            },
          ]}
        />
      </Card>
    </>
  );
}
