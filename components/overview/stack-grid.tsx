"use client";

import clsx from "clsx";
import { Check, CircleAlert, CircleHelp } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { GridCell, GridRow } from "@/lib/server/overview/grid";
import { searchOf } from "../data/use-url-state";
import { useAccountName } from "../data/viewer";
import { type Tone, TONES } from "../ui/badge";
import { plural } from "../ui/format";
import { SEVERITY_TONES } from "../ui/status";

function lookOf({ health, open, worst, checked }: GridCell): [Tone, ReactNode] {
  if (health === "failed")
    return [
      "red",
      <>
        <CircleAlert /> Scan failed
      </>,
    ];
  if (worst) return [SEVERITY_TONES[worst], `${open} open · ${worst}`];
  if (health === "partial" || !checked)
    return [
      "gray",
      <>
        <CircleHelp /> {checked ? "Partly read" : "Unchecked"}
      </>,
    ];
  return [
    "green",
    <>
      <Check /> Nothing open
    </>,
  ];
}

export function StackGrid({ rows }: { rows: GridRow[] }): ReactNode {
  const accountName = useAccountName();
  return (
    <ul className="divide-y">
      {rows.map(({ account, open, stacks, cells }) => (
        <li key={account} className="grid gap-3 px-4 py-3 sm:grid-cols-[10rem_minmax(0,1fr)]">
          <Link href={`/findings${searchOf({ account })}`} prefetch={false} className="group min-w-0 self-center">
            <span className="block truncate font-medium group-hover:underline">{accountName(account)}</span>
            <span className="text-xs text-muted">
              {open} open in {plural(stacks, "stack")}
            </span>
          </Link>
          <div className="grid grid-cols-[repeat(auto-fill,minmax(9.5rem,1fr))] gap-2">
            {cells.map((cell) => {
              const [tone, status] = lookOf(cell);
              const href =
                cell.open > 0 && cell.health !== "failed"
                  ? `/findings${searchOf({ account, stack: cell.stackId })}`
                  : `/stacks/${cell.stackId}`;
              return (
                <Link
                  key={cell.stackId}
                  href={href}
                  prefetch={false}
                  title={cell.name}
                  className={clsx(
                    "tinted rounded-md border border-current/20 px-2.5 py-1.5 hover:border-current",
                    TONES[tone],
                  )}
                >
                  <span className="block truncate font-medium text-ink">{cell.name}</span>
                  <span className="flex items-center gap-1 text-xs [&>svg]:size-3.5">{status}</span>
                </Link>
              );
            })}
            {stacks > cells.length && (
              <Link href="/drift" className="link self-center px-2.5">
                {stacks - cells.length} more
              </Link>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}
