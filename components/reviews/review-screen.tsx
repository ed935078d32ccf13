"use client";

import { ExternalLink, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { Page } from "../ui/page";
import { Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
import { Byline, RequestName } from "./request-title";
import { StackResult } from "./stack-result";
import { Verdict } from "./verdict";

type Review = OutputOf<"review">;

function Standing({ review }: { review: Review }): ReactNode {
  const { state, status, message, isCurrent, stacks } = review;
  const earlier = !isCurrent && stacks.length > 0 && " What follows is about an earlier commit.";
  if (status === "skipped")
    return (
      <Notice tone="blue" title="This request is not reviewed">
        {message}
      </Notice>
    );
  if (state !== "open")
    return (
      earlier && (
        <Notice tone="blue" title="Its last commit was not reviewed">
          {earlier}
        </Notice>
      )
    );
  if (status === "queued")
    return (
      <Notice tone="blue" title="Comparing the branch with what is live">
        {earlier}
      </Notice>
    );
  return (
    message && (
      <Notice
        tone={status === "failed" ? "red" : "amber"}
        title={status === "failed" ? "The review failed" : "The forge has not been told"}
      >
        {message} Suture will try again.{earlier}
      </Notice>
    )
  );
}

function Summary({ review: { headline, counts, head, reviewedAt, hasOtherStacks } }: { review: Review }): ReactNode {
  const isWhole = counts.failed + counts.notChecked === 0 && !hasOtherStacks;
  return (
    <Notice tone={counts.undoes > 0 ? "red" : isWhole ? "green" : "amber"} title={headline}>
      Suture compared <code className="text-xs">{head.slice(0, 7)}</code> with what was live <Time at={reviewedAt!} />.
      {counts.undoes > 0 && " To keep a change, open it and accept it on this branch. To let it go, revert it."}
      {hasOtherStacks && " This leaves out stacks that it affects and your role does not cover."}
    </Notice>
  );
}

export function ReviewScreen({ id }: { id: string }): ReactNode {
  const again = useAction("reviewAgain");
  const query = useServerQuery(
    "review",
    { id },
    { refetchInterval: ({ state }) => state.data?.state === "open" && 3000 },
  );
  return (
    <Loaded query={query}>
      {(review) => (
        <Page
          back={{ href: `/repositories/${review.repositoryId}/reviews`, label: review.repositoryName }}
          title={<RequestName request={review} />}
          description={
            <span className="flex flex-wrap items-center gap-2 wrap-anywhere">
              <Verdict review={review} />
              <span>
                <Byline request={review} />
              </span>
            </span>
          }
          actions={
            <>
              <a
                href={review.url}
                target="_blank"
                rel="noreferrer"
                className="link mr-2 inline-flex items-center gap-1"
              >
                Open the request <ExternalLink />
              </a>
              {review.canRepeat && (
                <Button
                  icon={<RefreshCw />}
                  busy={again.isPending || review.status === "queued"}
                  onClick={() => again.mutate({ id })}
                >
                  Review again
                </Button>
              )}
            </>
          }
        >
          <Standing review={review} />
          {review.isCurrent && review.status !== "skipped" && <Summary review={review} />}
          {review.stacks.map((result) => (
            <StackResult key={result.stackId} result={result} />
          ))}
        </Page>
      )}
    </Loaded>
  );
}
