"use client";

import clsx from "clsx";
import type { ReactNode } from "react";
import { RESOURCE_STATUSES, type ResourceStatus } from "@/lib/report/types";
import { useFilters } from "../data/use-url-state";
import { FindingFacet } from "../findings/facets";
import { ClearFilters, FilterChip, SearchFilter } from "../ui/facet";
import { STATUSES, StatusIcon } from "../ui/status";
import { TREE_FACETS, treeFilterFromUrl } from "./filter-from-url";

export function TreeFilters(tree: { stackId?: string; scanId?: string }): ReactNode {
  const [search, change] = useFilters();
  const { status = [] } = treeFilterFromUrl(search);
  const toggle = (chosen: ResourceStatus): void =>
    change({ status: status.includes(chosen) ? status.filter((other) => other !== chosen) : [...status, chosen] });
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <SearchFilter label="Search resources and fields" />
        <div role="group" aria-label="Filter by status" className="flex flex-wrap gap-1.5">
          {RESOURCE_STATUSES.map((option) => (
            <button
              key={option}
              type="button"
              aria-pressed={status.includes(option)}
              onClick={() => toggle(option)}
              className={clsx(
                "flex h-8 items-center gap-1.5 rounded-md border px-2.5 font-medium",
                status.includes(option) ? "border-accent bg-accent/10" : "bg-surface text-muted hover:text-ink",
              )}
            >
              <span aria-hidden>
                <StatusIcon status={option} />
              </span>
              {STATUSES[option].label}
            </button>
          ))}
        </div>
      </div>
      <div className="flex flex-wrap gap-1.5">
        {TREE_FACETS.filter((facet) => facet !== "stack" || !(tree.stackId ?? tree.scanId)).map((facet) => (
          <FindingFacet key={facet} facet={facet} tree={tree} />
        ))}
        <FilterChip name="managed">Managed by a stack</FilterChip>
        <FilterChip name="inPart">In sync only in part</FilterChip>
        <ClearFilters names={[...TREE_FACETS, "status", "managed", "inPart", "q"]} />
      </div>
    </div>
  );
}
