"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import type { Permission } from "@/lib/server/access/roles";
import { SETBACKS } from "@/lib/server/surgeries/status";
import { useServerQuery } from "../data/use-server-query";
import { useCan } from "../data/viewer";
import { Badge } from "../ui/badge";
import { Notice } from "../ui/states";

function useList(view: "inbox" | "news", permission: Permission, limit: number) {
  const enabled = useCan(permission);
  const { data } = useServerQuery("surgeries", { view, limit }, { enabled, refetchInterval: 15_000 });
  return data?.total ? data : undefined;
}

const useInbox = () => useList("inbox", "surgery:approve", 1);
const useNews = () => useList("news", "surgery:request", 5);

export function AwaitingCount(): ReactNode {
  const total = (useInbox()?.total ?? 0) + (useNews()?.total ?? 0);
  return (
    total > 0 && (
      <Badge tone="amber" title="Awaiting your attention">
        {total}
      </Badge>
    )
  );
}

/** Each stays until its requester has opened it. */
export function SetbackNotices(): ReactNode {
  return useNews()?.items.map(({ id, title, stackName, status, message }) => (
    <Notice
      key={id}
      tone="amber"
      title={`Your surgery in ${stackName} ${SETBACKS[status] ?? "has stopped"}`}
      action={
        <Link href={`/surgeries/${id}`} className="link">
          Open
        </Link>
      }
    >
      {title}. {message}
    </Notice>
  ));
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
