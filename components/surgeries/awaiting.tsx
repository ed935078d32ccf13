"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { useServerQuery } from "../data/use-server-query";
import { useCan } from "../data/viewer";
import { Badge } from "../ui/badge";
import { Notice } from "../ui/states";

function useInbox() {
  const enabled = useCan("surgery:approve");
  const { data } = useServerQuery("surgeries", { view: "inbox", limit: 1 }, { enabled, refetchInterval: 15_000 });
  return data?.total ? data : undefined;
}

export function AwaitingCount(): ReactNode {
  const inbox = useInbox();
  return (
    inbox && (
      <Badge tone="amber" title="Awaiting your approval">
        {inbox.total}
      </Badge>
    )
  );
}

export function AwaitingNotice(): ReactNode {
  const inbox = useInbox();
  const newest = inbox?.items[0];
  if (!newest) return null;
  return (
    <Notice
      tone="blue"
      title={inbox.total === 1 ? "A surgery awaits your approval" : `${inbox.total} surgeries await your approval`}
      action={
        <Link href={inbox.total === 1 ? `/surgeries/${newest.id}` : "/surgeries"} className="link">
          Review
        </Link>
      }
    >
      {newest.title} in {newest.stackName}, from {newest.requestedBy}
    </Notice>
  );
}
