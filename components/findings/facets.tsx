"use client";

import { type ReactNode, useState } from "react";
import { SEVERITIES } from "@/lib/report/severity";
import { CAUSES } from "@/lib/report/types";
import { useServerQuery } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { useAccountName } from "../data/viewer";
import { stackTitle } from "../stacks/stack-title";
import { type Choice, Facet } from "../ui/facet";
import { capitalise } from "../ui/format";
import { CAUSE_LABELS } from "../ui/status";
import { type FacetName, filterFromUrl } from "./filter-from-url";

const FIXED: Partial<Record<FacetName, Choice[]>> = {
  status: ["drift", "missing", "orphaned", "unmanaged"].map((value) => ({ value, label: capitalise(value) })),
  cause: CAUSES.map((value) => ({ value, label: CAUSE_LABELS[value] })),
  severity: SEVERITIES.toReversed().map((value) => ({ value, label: capitalise(value) })),
};

/** Set when the filter is a tree's, whose choices come from resources and not from findings. */
type Tree = { stackId?: string; scanId?: string } | undefined;

function useChoices(facet: FacetName, tree: Tree, open: boolean): Choice[] | undefined {
  const [search] = useUrlState();
  const accountName = useAccountName();
  const isNeeded = open || search.has(facet);
  const isFound = open && !FIXED[facet] && facet !== "stack" && facet !== "assignee";
  const stacks = useServerQuery("stackNames", {}, { enabled: facet === "stack" && isNeeded }).data;
  const people = useServerQuery("teammates", {}, { enabled: facet === "assignee" && isNeeded }).data;
  const inList = useServerQuery(
    "findingChoices",
    { ...filterFromUrl(search), facet: facet as "type" },
    { enabled: isFound && !tree },
  );
  const inTree = useServerQuery("treeChoices", { ...tree, facet: facet as "type" }, { enabled: isFound && !!tree });
  if (FIXED[facet]) return FIXED[facet];
  if (facet === "assignee") return people?.map(({ id, name }) => ({ value: id, label: name }));
  if (facet === "stack")
    return stacks
      ?.filter(({ kind }) => !tree || kind !== "pipeline")
      .map((stack) => ({ value: stack.id, label: stackTitle(stack) }));
  const found = (tree ? inTree : inList).data ?? (open ? undefined : search.getAll(facet).map((value) => ({ value })));
  return found?.map((choice) => ({
    ...choice,
    label: (facet === "account" ? accountName(choice.value) : choice.value) || "None",
  }));
}

/** One of the filters that the findings list and the tree share. */
export function FindingFacet({ facet, tree }: { facet: FacetName; tree?: Tree }): ReactNode {
  const [open, setOpen] = useState(false);
  const title = facet === "author" ? "Line author" : capitalise(facet);
  return <Facet name={facet} title={title} choices={useChoices(facet, tree, open)} onOpenChange={setOpen} />;
}
