import Link from "next/link";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";

type Request = Pick<OutputOf<"review">, "id" | "title" | "number" | "author" | "branch" | "base" | "isFork">;

export function RequestName({ request: { title, number } }: { request: Request }): ReactNode {
  return (
    <>
      {title} <span className="font-normal text-muted">#{number}</span>
    </>
  );
}

export function Byline({ request: { author, branch, base, isFork } }: { request: Request }): ReactNode {
  return (
    <>
      {author} · <code className="text-xs">{branch}</code>
      {isFork && " of a fork"} into <code className="text-xs">{base}</code>
    </>
  );
}

/** A request in a list. It leads to its review. */
export function RequestTitle({ request, note }: { request: Request; note?: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
      <Link href={`/reviews/${request.id}`} className="font-medium hover:underline">
        <RequestName request={request} />
      </Link>
      <p className="text-xs text-muted">
        <Byline request={request} />
        {note}
      </p>
    </div>
  );
}
