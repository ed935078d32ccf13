"use client";

import clsx from "clsx";
import { Check, CircleAlert, CircleHelp } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { Grid, GridCell } from "@/lib/server/overview/grid";
import { searchOf } from "../data/search-of";
import { useAccountName } from "../data/viewer";
import { stackTitle } from "../stacks/stack-title";
import { type Tone, TONES } from "../ui/badge";
import { plural } from "../ui/format";
import { SEVERITY_TONES } from "../ui/status";
import { LINKS } from "./links";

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

export function StackGrid({ grid: { rows, accounts, openElsewhere } }: { grid: Grid }): ReactNode {
  const accountName = useAccountName();
  const others = accounts - rows.filter(({ account }) => account).length;
  return (
    <ul className="divide-y">
      {rows.map((row) => (
        <li key={LINKS.row(row)} className="grid gap-3 px-4 py-3 sm:grid-cols-[10rem_minmax(0,1fr)]">
          <Link href={LINKS.row(row)} prefetch={false} className="group min-w-0 self-center">
            <span className="block truncate font-medium group-hover:underline">
              {row.isAudits ? "Pipeline audits" : accountName(row.account) || "No account"}
            </span>
            <span className="text-xs text-muted">{plural(row.open, "open finding")}</span>
          </Link>
          <div className="grid grid-cols-[repeat(auto-fill,minmax(12.5rem,1fr))] gap-2">
            {row.cells.map((cell) => {
              const [tone, status] = lookOf(cell);
              const href =
                cell.open > 0 && cell.health !== "failed" ? LINKS.cell(row, cell.stackId) : `/stacks/${cell.stackId}`;
              return (
                <Link
                  key={cell.stackId}
                  href={href}
                  prefetch={false}
                  title={stackTitle(cell)}
                  className={clsx(
                    "tinted rounded-md border border-current/20 px-2.5 py-1.5 hover:border-current",
                    TONES[tone],
                  )}
                >
                  <span className="block truncate font-medium text-ink">{stackTitle(cell)}</span>
                  <span className="flex items-center gap-1 text-xs [&>svg]:size-3.5">{status}</span>
                </Link>
              );
            })}
            {row.stacks > row.cells.length && (
              <Link
                href={row.isAudits ? LINKS.audits : `/drift${searchOf({ account: row.account })}`}
                className="link self-center px-2.5"
              >
                {row.stacks - row.cells.length} more
              </Link>
            )}
          </div>
        </li>
      ))}
      {others > 0 && (
        <li className="px-4 py-3 text-muted">
          And {plural(openElsewhere, "open finding")} in {plural(others, "other account")}.
        </li>
      )}
    </ul>
  );
}
