"use client";

import clsx from "clsx";
import { Command } from "cmdk";
import { Check, ChevronDown, X } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { SEVERITIES } from "@/lib/report/severity";
import { CAUSES } from "@/lib/report/types";
import { useServerQuery } from "../data/use-server-query";
import { type UrlChanges, useUrlState } from "../data/use-url-state";
import { useAccountName } from "../data/viewer";
import { Button } from "../ui/button";
import { capitalise } from "../ui/format";
import { POPUP, POPUP_ITEM } from "../ui/menu";
import { SearchBox } from "../ui/search-box";
import { CAUSE_LABELS } from "../ui/status";
import { Segmented } from "../ui/tabs";
import { type Facet, FACETS, filterFromUrl } from "./filter-from-url";

interface Choice {
  value: string;
  label: string;
  count?: number;
}

const FIXED: Partial<Record<Facet, Choice[]>> = {
  status: ["drift", "missing", "orphaned", "unmanaged"].map((value) => ({ value, label: capitalise(value) })),
  cause: CAUSES.map((value) => ({ value, label: CAUSE_LABELS[value] })),
  severity: SEVERITIES.toReversed().map((value) => ({ value, label: capitalise(value) })),
};

function useChoices(facet: Facet, search: URLSearchParams, open: boolean): Choice[] | undefined {
  const accountName = useAccountName();
  const isNamed = facet === "stack" || facet === "assignee";
  const named = useServerQuery(
    facet === "stack" ? "stackNames" : "teammates",
    {},
    { enabled: isNamed && (open || search.has(facet)) },
  );
  const found = useServerQuery(
    "findingChoices",
    { ...filterFromUrl(search), facet: facet as "type" },
    { enabled: open && !isNamed && !FIXED[facet] },
  );
  if (isNamed) return named.data?.map(({ id, name }) => ({ value: id, label: name }));
  const choices = found.data ?? (open ? undefined : search.getAll(facet).map((value) => ({ value })));
  return (
    FIXED[facet] ??
    choices?.map((choice) => ({ ...choice, label: facet === "account" ? accountName(choice.value) : choice.value }))
  );
}

function FacetFilter({
  facet,
  search,
  onChange,
}: {
  facet: Facet;
  search: URLSearchParams;
  onChange: (changes: UrlChanges) => void;
}): ReactNode {
  const [open, setOpen] = useState(false);
  const choices = useChoices(facet, search, open);
  const chosen = search.getAll(facet);
  const title = facet === "author" ? "Commit author" : capitalise(facet);
  const shown =
    chosen.length > 1 ? `${chosen.length} chosen` : choices?.find(({ value }) => value === chosen[0])?.label;
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger
        className={clsx(
          "flex h-7 max-w-64 items-center gap-1 rounded-md border px-2 text-xs font-medium",
          chosen.length > 0 ? "border-accent bg-accent/10" : "bg-surface text-muted hover:text-ink",
        )}
      >
        <span className="truncate">{shown ? `${title}: ${shown}` : title}</span>
        <ChevronDown className="size-3.5" />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={title}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className={`${POPUP} w-72`}
        >
          <Command label={title}>
            <Command.Input placeholder={title} className="mb-1 h-8 w-full border-b px-2 outline-none" />
            <Command.List className="max-h-72 overflow-y-auto">
              <Command.Empty className="px-2 py-1.5 text-muted">
                {choices ? "Nothing to choose" : "Loading"}
              </Command.Empty>
              {choices?.map(({ value, label, count }) => (
                <Command.Item
                  key={value}
                  value={`${label} ${value}`}
                  className={POPUP_ITEM}
                  onSelect={() =>
                    onChange({
                      [facet]: chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value],
                    })
                  }
                >
                  <Check aria-label="Chosen" className={chosen.includes(value) ? "text-accent" : "invisible"} />
                  <span className="flex-1 truncate">{label}</span>
                  <span className="text-xs text-muted">{count}</span>
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

const DATED = { openOn: "Open on", resolvedSince: "Resolved since" };

export function FilterBar(): ReactNode {
  const [search, update] = useUrlState();
  const change = (changes: UrlChanges): void => update({ ...changes, offset: undefined }, "replace");
  const clearable = [...FACETS, ...Object.keys(DATED), "q"];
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
        <SearchBox
          label="Search addresses, fields and values"
          value={search.get("q") ?? ""}
          onChange={(q) => change({ q })}
        />
      </div>
      <div className="flex flex-wrap gap-1.5">
        {FACETS.map((facet) => (
          <FacetFilter key={facet} facet={facet} search={search} onChange={change} />
        ))}
        {Object.entries(DATED).map(
          ([name, label]) =>
            search.has(name) && (
              <Button key={name} small icon={<X />} onClick={() => change({ [name]: undefined })}>
                {label} {search.get(name)}
              </Button>
            ),
        )}
        {clearable.some((name) => search.has(name)) && (
          <Button
            small
            variant="quiet"
            onClick={() => change(Object.fromEntries(clearable.map((name) => [name, undefined])))}
          >
            Clear filters
          </Button>
        )}
      </div>
    </div>
  );
}
