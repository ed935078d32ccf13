"use client";

import type { ReactNode } from "react";
import { NOT_SEARCHED_LABELS, searchedText, typesText } from "@/lib/report/searches";
import type { Search } from "@/lib/report/types";
import { useAction } from "../data/use-action";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { plural } from "../ui/format";
import { Notice } from "../ui/states";
import type { Stack } from "./stack-frame";

function SearchNotice({ search, action }: { search: Search; action: ReactNode }): ReactNode {
  const faults = search.notSearched.filter(({ cause }) => cause !== "not-listable" && cause !== "quick");
  const named = new Set(search.notSearched.flatMap(({ types }) => types.filter((type) => type !== "*")));
  const rest = search.taggedIn.length > 0 ? "what has no tag in other types" : "every other type";
  return (
    <Notice tone={faults.length > 0 ? "amber" : "blue"} title={searchedText(search)} action={action}>
      <details>
        <summary className="cursor-pointer">
          {named.size > 0
            ? `Not searched, or only in part: ${plural(named.size, "type")}, and ${rest}`
            : `Not searched: ${rest}`}
        </summary>
        <ul className="mt-2 flex max-h-64 flex-col gap-2 overflow-y-auto" tabIndex={0} aria-label="Not searched">
          {search.notSearched.map((gap, index) => (
            <li key={index} className="grid grid-cols-[7.5rem_1fr] items-start justify-items-start gap-x-2">
              <Badge tone={faults.includes(gap) ? "amber" : "gray"}>{NOT_SEARCHED_LABELS[gap.cause]}</Badge>
              <div>
                {gap.regions && `In ${gap.regions.join(", ")}: `}
                {gap.reason}
                <div className="font-mono text-xs text-muted">{typesText(gap)}</div>
              </div>
            </li>
          ))}
        </ul>
      </details>
    </Notice>
  );
}

/** Where the last scan looked for unmanaged resources, and where it did not. */
export function Searches({ stack: { searches, accountId, permissions, settings } }: { stack: Stack }): ReactNode {
  const deepen = useAction("watchUnmanaged", { done: "A full search is starting" });
  const canDeepen = accountId !== null && settings.depth === "quick" && permissions.includes("administer");
  return searches.map((search, index) => (
    <SearchNotice
      key={index}
      search={search}
      action={
        canDeepen &&
        search.notSearched.some(({ cause }) => cause === "quick") && (
          <Button small busy={deepen.isPending} onClick={() => deepen.mutate({ id: accountId, depth: "full" })}>
            Move to full searches
          </Button>
        )
      }
    />
  ));
}
