"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { ListTree, SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { searchOf } from "../data/search-of";
import { fetchQuery, useServerQuery } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { useAccountName } from "../data/viewer";
import { FindingActions } from "../findings/finding-actions";
import { FindingState } from "../findings/finding-state";
import { chosenChange, Inspector, ResourceHeading } from "../inspector/inspector";
import { stackTitleOf } from "../stacks/stack-title";
import { ButtonLink } from "../ui/button";
import { Empty, Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
import { DriftTree } from "./drift-tree";
import { TREE_FACETS, treeFilterFromUrl } from "./filter-from-url";
import { type Selection, TREE_PAGE } from "./rows";
import { Split } from "./split";
import { TreeFilters } from "./tree-filters";
import { useSelection } from "./use-selection";

function ResourceDetail({ selection, scanId }: { selection: Selection; scanId?: string }): ReactNode {
  const accountName = useAccountName();
  const [search] = useUrlState();
  const listSearch = searchOf(Object.fromEntries(TREE_FACETS.map((name) => [name, search.getAll(name)])));
  const query = useServerQuery(
    "resource",
    { stackId: selection.stackId!, key: selection.key!, scanId },
    { placeholderData: keepPreviousData },
  );
  return (
    <Loaded query={query}>
      {({ inspection, findings, stackName, stackKind, stackError, scannedAt, permissions }) => {
        const { resource } = inspection;
        const field = chosenChange(resource, selection.field ?? null)?.field ?? "";
        const finding = findings.find(
          (candidate) => candidate.field === field && (scanId || candidate.state !== "resolved"),
        );
        const context = (
          <>
            {finding && <FindingState finding={finding} />}
            <Link href={`/stacks/${selection.stackId}`} className="hover:text-ink hover:underline">
              {stackTitleOf({ stackName, stackKind })}
            </Link>
            {resource.account && <span>· {accountName(resource.account)}</span>}
          </>
        );
        const actions = finding && !query.isPlaceholderData && (
          <>
            <ButtonLink href={`/findings/${finding.id}${listSearch}`}>Open finding</ButtonLink>
            <FindingActions finding={finding} permissions={permissions} />
          </>
        );
        const shown =
          stackError && resource.status === "in-sync"
            ? {
                ...resource,
                status: "unchecked" as const,
                reason: "It was in sync at the last scan that worked.",
                compared: undefined,
              }
            : resource;
        return (
          <>
            <ResourceHeading resource={shown} context={context} actions={actions} />
            {stackError && (
              <Notice
                tone="red"
                title={<>The latest scan failed. This result is from {scannedAt && <Time at={scannedAt} />}.</>}
              >
                {stackError}
              </Notice>
            )}
            <Inspector inspection={{ ...inspection, resource: shown }} />
          </>
        );
      }}
    </Loaded>
  );
}

/** The drift tree and inspector for all stacks, one stack, or one scan. */
export function Explorer({
  stackId,
  scanId,
  empty,
}: {
  stackId?: string;
  scanId?: string;
  empty?: ReactNode;
}): ReactNode {
  const [search] = useUrlState();
  const [selection, select] = useSelection();
  const asked = treeFilterFromUrl(search);
  const filter = { stackId, scanId, ...asked };
  const filtered = Object.keys(asked).length > 0;

  return (
    <>
      <div className={selection && "max-lg:hidden"}>
        <TreeFilters stackId={stackId} scanId={scanId} />
      </div>
      <Split
        onBack={() => select(undefined)}
        detail={selection && <ResourceDetail selection={selection} scanId={scanId} />}
        tree={
          <DriftTree
            source={filter}
            load={(parent, offset) => fetchQuery("tree", { ...filter, parent, offset, limit: TREE_PAGE })}
            filtered={filtered}
            selection={selection}
            onSelect={select}
            empty={
              filtered ? (
                <Empty icon={<SearchX />} title="Nothing matches">
                  Try other words, or fewer filters.
                </Empty>
              ) : (
                (empty ?? (
                  <Empty icon={<ListTree />} title="No resources">
                    The scan found none.
                  </Empty>
                ))
              )
            }
          />
        }
      />
    </>
  );
}

/** A page that gives the explorer the height that its header leaves. */
export function ExplorerPage({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-col gap-4 p-4 md:px-8 md:pt-7 md:pb-6 lg:h-dvh lg:min-h-[44rem]">{children}</div>;
}
