"use client";

import { CalendarDays } from "lucide-react";
import type { ReactNode } from "react";
import { useHydrated } from "../data/use-hydrated";
import { useFilters } from "../data/use-url-state";
import { Button } from "../ui/button";
import { Menu } from "../ui/menu";
import { periodFromUrl, presetsAt } from "./period";

/** The period in the URL, as instants. Only the browser knows the zone, so the server's HTML has none. */
export function usePeriod(): { from?: string; to?: string } {
  const [search] = useFilters();
  return useHydrated() ? periodFromUrl(search) : {};
}

function Day({ name, label }: { name: string; label: string }): ReactNode {
  const [search, change] = useFilters();
  return (
    <label className="flex h-7 items-center gap-1.5 rounded-md border bg-surface px-2 text-xs font-medium text-muted">
      {label}
      <input
        type="date"
        className="font-normal text-ink"
        value={search.get(name) ?? ""}
        onChange={({ target }) => change({ [name]: target.value || undefined }, search.has(name) ? "replace" : "push")}
      />
    </label>
  );
}

export function PeriodFilter(): ReactNode {
  const [search, change] = useFilters();
  const presets = useHydrated() ? presetsAt(new Date()) : [];
  const chosen = presets.find(({ from, to }) => from === search.get("from") && to === search.get("to"));
  return (
    <>
      <Menu
        items={presets.map(({ label, ...days }) => ({ label, onSelect: () => change(days) }))}
        trigger={
          <Button small icon={<CalendarDays />}>
            {chosen?.label ?? "Period"}
          </Button>
        }
      />
      <Day name="from" label="From" />
      <Day name="to" label="To" />
    </>
  );
}
