"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Card } from "../ui/page";
import { RequestTitle } from "./request-title";

/** The open requests whose apply would undo a finding's change, or keep it. */
export function FindingRequests({ finding: { id, status, permissions } }: { finding: OutputOf<"finding"> }): ReactNode {
  const router = useRouter();
  const { data: requests = [] } = useServerQuery("findingReviews", { id }, { refetchInterval: 10_000 });
  const accept = useAction("planRepairs", { onDone: ({ items }) => router.push(`/surgeries/${items[0]!.id}`) });
  if (requests.length === 0) return null;
  const mayAccept = status === "drift" && permissions.includes("surgery:request");
  return (
    <Card flush title="Open requests" description="Pull or merge requests whose apply would reach this change.">
      <ul className="max-h-64 divide-y overflow-y-auto">
        {requests.map((request) => (
          <li key={request.id} className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-2.5">
            <Badge tone={request.effect === "undoes" ? "red" : "green"}>
              {request.effect === "undoes" ? "Would undo this" : "Keeps this"}
            </Badge>
            <RequestTitle request={request} note={!request.isCurrent && " · its newest commit is not reviewed yet"} />
            {mayAccept && request.effect === "undoes" && request.takesCommit && (
              <Button
                small
                title="Shows a plan first. Nothing is pushed until it is approved."
                busy={accept.isPending && accept.variables.reviewId === request.id}
                onClick={() => accept.mutate({ kind: "accept", findingIds: [id], reviewId: request.id })}
              >
                Accept on its branch
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}
