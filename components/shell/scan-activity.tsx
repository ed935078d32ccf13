"use client";

import { useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import { type ReactNode, useEffect, useRef } from "react";
import { useServerQuery } from "../data/use-server-query";
import { stackTitleOf } from "../stacks/stack-title";
import { Spinner } from "../ui/button";

const SHOWN = 3;

/** Shows what is being scanned, and reloads the page's data when a scan ends or an event changes a result. */
export function ScanActivity(): ReactNode {
  const client = useQueryClient();
  const { data } = useServerQuery(
    "scanActivity",
    {},
    { refetchInterval: ({ state: { data } }) => (data?.total ? 1000 : data?.hasEvents ? 2000 : 5000) },
  );
  const seen = useRef(data?.finishedAt);
  useEffect(() => {
    if (data && seen.current !== undefined && seen.current !== data.finishedAt) {
      void client.invalidateQueries(
        { predicate: ({ queryKey }) => queryKey[0] !== "scanActivity" },
        { cancelRefetch: false },
      );
    }
    seen.current = data?.finishedAt;
  }, [client, data]);

  if (!data?.total) return null;
  return (
    <div
      role="status"
      aria-label="Scans in progress"
      className="fixed right-4 bottom-4 z-30 w-64 rounded-lg border bg-surface p-1.5 shadow-lg md:right-auto md:bottom-16 md:left-2.5 md:w-51 md:shadow-xs"
    >
      {data.active.slice(0, SHOWN).map((scan) => (
        <Link
          key={scan.id}
          href={`/scans/${scan.id}`}
          className="flex items-center gap-2 rounded px-1.5 py-1 text-xs hover:bg-sunken"
        >
          <span className="text-accent">
            <Spinner />
          </span>
          <span className="min-w-0">
            <span className="block truncate font-medium">{stackTitleOf(scan)}</span>
            <span className="block truncate text-muted">{scan.progress ?? "Waiting for a worker"}</span>
          </span>
        </Link>
      ))}
      {data.total > SHOWN && <p className="px-1.5 py-1 text-xs text-muted">and {data.total - SHOWN} more</p>}
    </div>
  );
}
