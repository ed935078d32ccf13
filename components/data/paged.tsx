"use client";

import { keepPreviousData, type UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import type { InputOf, OutputOf, QueryName } from "@/lib/server/dispatch";
import { Loaded, Skeleton } from "../ui/states";
import { type Column, PAGE_SIZE, Pager, Table } from "../ui/table";
import { useServerQuery } from "./use-server-query";
import { useUrlState } from "./use-url-state";

type RowOf<Name extends QueryName> = OutputOf<Name> extends { items: (infer Row)[] } ? Row & { id: string } : never;

interface Props<Name extends QueryName> {
  query: Name;
  input?: InputOf<Name>;
  columns: (Column<RowOf<Name>> | false)[];
  empty: ReactNode;
  refetchInterval?: number;
  stacked?: boolean;
}

/** Stands in for a page whose rows have all gone, while there are rows on earlier ones. */
export function ToLastPage({ total }: { total: number }): ReactNode {
  const [, update] = useUrlState();
  useEffect(() => {
    update({ offset: String(Math.floor((total - 1) / PAGE_SIZE) * PAGE_SIZE) }, "replace");
  }, [total, update]);
  return <Skeleton />;
}

/** A table over a paged query, with the page in the URL. Its first query is `{ ...input, offset: 0 }`. */
export function PagedTable<Name extends QueryName>({
  query: name,
  input,
  columns,
  empty,
  refetchInterval,
  stacked,
}: Props<Name>): ReactNode {
  const [search, update] = useUrlState();
  const offset = Number(search.get("offset")) || 0;
  const query = useServerQuery(name, { ...(input as object), offset } as InputOf<Name>, {
    placeholderData: keepPreviousData as never,
    refetchInterval,
  });
  return (
    <Loaded query={query as UseQueryResult<{ items: RowOf<Name>[]; total: number }>}>
      {({ items, total }) => (
        <>
          <Table
            rows={items}
            rowKey={({ id }) => id}
            columns={columns}
            empty={total > 0 ? <ToLastPage total={total} /> : empty}
            stacked={stacked}
          />
          <Pager offset={offset} total={total} onChange={(next) => update({ offset: String(next) })} />
        </>
      )}
    </Loaded>
  );
}
