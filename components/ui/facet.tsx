"use client";

import clsx from "clsx";
import { Command } from "cmdk";
import { Check, ChevronDown, X } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { useFilters } from "../data/use-url-state";
import { Button } from "./button";
import { POPUP, POPUP_ITEM } from "./menu";
import { SearchBox } from "./search-box";

export interface Choice {
  value: string;
  label: string;
  count?: number;
}

interface FacetProps {
  /** Of its parameter in the URL. */
  name: string;
  title: string;
  /** Undefined while they load. */
  choices: Choice[] | undefined;
  onOpenChange?: (open: boolean) => void;
}

/** A filter that takes any number of values. */
export function Facet({ name, title, choices, onOpenChange }: FacetProps): ReactNode {
  const [search, change] = useFilters();
  const chosen = search.getAll(name);
  // A chosen value that nothing has any more must still be there to untick.
  const missing = chosen.filter((value) => !choices?.some((choice) => choice.value === value));
  const all: Choice[] = [...(choices ?? []), ...missing.map((value) => ({ value, label: value || "None" }))];
  const shown = chosen.length > 1 ? `${chosen.length} chosen` : all.find(({ value }) => value === chosen[0])?.label;
  const toggle = (value: string): void =>
    change({ [name]: chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value] });
  return (
    <Popover.Root onOpenChange={onOpenChange}>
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
              {all.map(({ value, label, count }) => (
                <Command.Item
                  key={value}
                  value={`${label} ${value}`}
                  className={POPUP_ITEM}
                  onSelect={() => toggle(value)}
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

/** The `q` parameter. One search is one step for the back button, however many pauses it was typed with. */
export function SearchFilter({ label }: { label: string }): ReactNode {
  const [search, change] = useFilters();
  return (
    <SearchBox
      label={label}
      value={search.get("q") ?? ""}
      onChange={(q) => change({ q }, q && search.has("q") ? "replace" : "push")}
    />
  );
}

/** A filter that only a link sets. It shows while it applies, and a click removes it. */
export function FilterChip({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const [search, change] = useFilters();
  if (!search.has(name)) return null;
  return (
    <Button small icon={<X />} onClick={() => change({ [name]: undefined })}>
      {children}
    </Button>
  );
}

export function ClearFilters({ names }: { names: readonly string[] }): ReactNode {
  const [search, change] = useFilters();
  if (!names.some((name) => search.has(name))) return null;
  return (
    <Button small variant="quiet" onClick={() => change(Object.fromEntries(names.map((name) => [name, undefined])))}>
      Clear filters
    </Button>
  );
}
