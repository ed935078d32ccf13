"use client";

import { useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import { type ComponentProps, type ReactNode, useEffect } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { Notice } from "../ui/states";
import { useSeen } from "./use-seen";
import { WithCode } from "./with-code";

type Repair = OutputOf<"findingRepairs">[number];

const STAGES: Record<Repair["stage"], [title: string, tone: ComponentProps<typeof Notice>["tone"], next?: string]> = {
  requested: ["A repair awaits approval", "blue"],
  approved: ["The repair is approved, and about to run", "blue"],
  running: ["The repair is running", "blue"],
  rejected: ["The repair was rejected", "amber"],
  withdrawn: ["The repair was withdrawn", "amber"],
  expired: ["The request for a repair expired", "amber"],
  stale: ["The repair’s plan went stale", "amber"],
  blocked: ["The repair is blocked by policy", "amber"],
  "timed-out": ["The repair found the state locked", "amber"],
  failed: ["The repair failed", "red"],
  "awaiting-merge": ["The repair is waiting for a merge", "blue", "Nothing changes until this branch is merged:"],
  "branch-deleted": ["The repair’s branch was deleted without a merge", "amber", "Nothing was changed."],
  "awaiting-apply": [
    "The repair is waiting for an apply",
    "blue",
    "The first scan after the stack is applied resolves this.",
  ],
  "not-imported": [
    "The repair’s branch was merged",
    "amber",
    "The latest scans show no import block for this resource.",
  ],
  "awaiting-scan": ["The repair has run", "blue", "The next scan confirms it."],
  "still-differs": ["The repair ran, but a later scan still found this", "amber", "Something may be changing it back."],
  done: ["The repair is done", "green", ""],
  undone: ["The repair was undone", "amber", ""],
};

function Stage({ repair }: { repair: Repair }): ReactNode {
  const { id, stage, title, requestedBy, reason, message, branch, changeRequestUrl } = repair;
  const [heading, tone, next] = STAGES[stage];
  return (
    <Notice
      tone={tone}
      title={heading}
      action={
        <Link href={`/surgeries/${id}`} className="link">
          Open
        </Link>
      }
    >
      <p>
        <WithCode text={next ?? message ?? reason} />{" "}
        {stage === "awaiting-merge" && (
          <>
            <code className="font-mono text-xs">{branch}</code>{" "}
            {changeRequestUrl && (
              <a href={changeRequestUrl} target="_blank" rel="noreferrer" className="link">
                Open the request
              </a>
            )}
          </>
        )}
      </p>
      <p className="text-xs text-muted">
        {title} · requested by {requestedBy}
      </p>
    </Notice>
  );
}

/** Where the finding's repair stands. */
export function RepairStory({ findingId }: { findingId: string }): ReactNode {
  const client = useQueryClient();
  const { data: repairs = [] } = useServerQuery(
    "findingRepairs",
    { id: findingId },
    {
      refetchInterval: ({ state }) =>
        state.data?.some(({ isOpen, stage }) => isOpen && stage !== "done") === true && 5000,
    },
  );
  useSeen(repairs.map(({ id }) => id));
  const stages = repairs.map(({ stage }) => stage).join();
  // The finding's activity and state move with it.
  useEffect(() => {
    if (stages) void client.invalidateQueries({ queryKey: ["finding", { id: findingId }] });
  }, [client, findingId, stages]);
  return repairs.map((repair) => <Stage key={repair.id} repair={repair} />);
}
