"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { BellOff, ListChecks, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { offsetFromUrl, type UrlChanges } from "../data/search-of";
import { useServerQuery } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { useCan } from "../data/viewer";
import { ExportMenu } from "../shares/export-menu";
import { ShareButton } from "../shares/share-button";
import { ButtonLink } from "../ui/button";
import { Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Baseline } from "./baseline";
import { FilterBar } from "./filter-bar";
import { filterFromUrl } from "./filter-from-url";
import { FindingsTable } from "./findings-table";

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
