"use client";

import { keepPreviousData, type UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import type { InputOf, OutputOf, QueryName } from "@/lib/server/dispatch";
import { Loaded, Skeleton } from "../ui/states";
import { type Column, PAGE_SIZE, Pager, Table } from "../ui/table";
import { offsetFromUrl } from "./search-of";
import { useServerQuery } from "./use-server-query";
import { useUrlState } from "./use-url-state";

type RowOf<Name extends QueryName> =
  OutputOf<Name> extends { items: (infer Row)[] } | (infer Row)[] ? Row & { id: string } : never;

interface Props<Name extends QueryName> {
  query: Name;
  columns: (Column<RowOf<Name>> | false)[];
  empty: ReactNode;
}

/** A table over a query that takes no input, and gives all of its rows at once. */
export function ListTable<Name extends QueryName>({ query: name, ...table }: Props<Name>): ReactNode {
  const query = useServerQuery(name, {} as InputOf<Name>) as UseQueryResult<RowOf<Name>[]>;
  return <Loaded query={query}>{(rows) => <Table stacked rows={rows} rowKey={({ id }) => id} {...table} />}</Loaded>;
}

interface PagedProps {
  page: { items: unknown[]; total: number };
  empty: ReactNode;
  children: ReactNode;
}

/** One page of a list, above its pager. The offset is in the URL. A page whose rows have gone gives way to the last. */
export function Paged({ page: { items, total }, empty, children }: PagedProps): ReactNode {
  const [search, update] = useUrlState();
  const isBeyondEnd = items.length === 0 && total > 0;
  useEffect(() => {
    if (isBeyondEnd) update({ offset: String(Math.floor((total - 1) / PAGE_SIZE) * PAGE_SIZE) }, "replace");
  }, [isBeyondEnd, total, update]);
  if (items.length === 0) return isBeyondEnd ? <Skeleton /> : empty;
  return (
    <>
      {children}
      <Pager offset={offsetFromUrl(search)} total={total} onChange={(next) => update({ offset: String(next) })} />
    </>
  );
}

/** A table over a paged query. Its first query is `{ ...input, offset: 0 }`. */
export function PagedTable<Name extends QueryName>({
  query: name,
  input,
  empty,
  refetchInterval,
  ...table
}: Props<Name> & { input?: InputOf<Name>; refetchInterval?: number; stacked?: boolean }): ReactNode {
  const [search] = useUrlState();
  const query = useServerQuery(name, { ...(input as object), offset: offsetFromUrl(search) } as InputOf<Name>, {
    placeholderData: keepPreviousData as never,
    refetchInterval,
  });
  return (
    <Loaded query={query as UseQueryResult<{ items: RowOf<Name>[]; total: number }>}>
      {(page) => (
        <Paged page={page} empty={empty}>
          <Table rows={page.items} rowKey={({ id }) => id} {...table} />
        </Paged>
      )}
    </Loaded>
  );
}
