"use client";

import type { ReactNode } from "react";
import { useFilters } from "../data/use-url-state";
import { kindsLabel } from "../stacks/stack-title";
import { ClearFilters, FilterChip, SearchFilter } from "../ui/facet";
import { Segmented } from "../ui/tabs";
import { FindingFacet } from "./facets";
import { FACETS } from "./filter-from-url";

export function FilterBar(): ReactNode {
  const [search, change] = useFilters();
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap gap-2">
        <Segmented
          label="State"
          value={search.get("state") ?? "open"}
          onChange={(state) => change({ state: state === "open" ? undefined : state })}
          options={[
            ["open", "Open"],
            ["ignored", "Ignored"],
            ["resolved", "Resolved"],
            ["all", "All"],
          ]}
        />
        <SearchFilter label="Search addresses, fields and values" />
      </div>
      <div className="flex flex-wrap gap-1.5">
        {FACETS.map((facet) => (
          <FindingFacet key={facet} facet={facet} />
        ))}
        <FilterChip name="kind">{kindsLabel(search.getAll("kind"))}</FilterChip>
        <FilterChip name="openOn">Open at the end of {search.get("openOn")}, UTC</FilterChip>
        <FilterChip name="resolvedSince">Resolved since {search.get("resolvedSince")}</FilterChip>
        <ClearFilters names={[...FACETS, "kind", "openOn", "resolvedSince", "q"]} />
      </div>
    </div>
  );
}
