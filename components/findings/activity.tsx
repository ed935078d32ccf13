"use client";

import { type ReactNode, useState } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { TextArea } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Card } from "../ui/page";
import { Time } from "../ui/time";

const PHRASES: Record<string, string> = {
  opened: "first saw it",
  regressed: "saw it come back",
  changed: "saw it change",
  moved: "saw its resource move",
  kept: "did not resolve it",
  waiting: "found it in the code",
  reopened: "reopened it",
  rated: "changed its severity",
  resolved: "resolved it",
  ignored: "ignored it",
  unignored: "stopped ignoring it",
  assigned: "assigned it to",
  unassigned: "unassigned it",
  comment: "commented",
  "surgery-requested": "requested a repair",
  "surgery-approved": "approved the repair",
  "surgery-rejected": "rejected the repair",
  "surgery-withdrawn": "withdrew the repair",
  "surgery-expired": "let the repair expire",
  "surgery-returned": "sent the repair back for approval",
  "surgery-stale": "found the repair’s plan stale",
  "surgery-blocked": "blocked the repair",
  "surgery-timed-out": "found the state locked",
  "surgery-failed": "could not finish the repair",
  "surgery-retried": "started the repair again",
  "surgery-succeeded": "ran the repair",
  "surgery-pushed": "pushed a branch, to be merged",
  "surgery-branch-merged": "saw the branch merged",
  "surgery-branch-deleted": "saw the branch deleted without a merge",
  "surgery-undone": "undid the repair",
};

function phraseOf(kind: string, text: string | null): string {
  // The first release recorded a pushed branch as a success, under the surgery's title.
  const isBranch = kind === "surgery-succeeded" && /^(Accept|Adopt) /.test(text ?? "");
  return PHRASES[isBranch ? "surgery-pushed" : kind] ?? kind;
}

export function Activity({ finding }: { finding: OutputOf<"finding"> }): ReactNode {
  const [posted, setPosted] = useState(0);
  return (
    <Card title="Activity">
      <ol className="mb-4 ml-1 flex flex-col gap-3.5 border-l pl-4 last:mb-0">
        {finding.events.map(({ id, at, kind, actorName, text }) => (
          <li
            key={id}
            className="relative wrap-anywhere before:absolute before:top-1.5 before:-left-[20.5px] before:size-2 before:rounded-full before:bg-line-strong"
          >
            <span className="font-medium">{actorName ?? "Suture"}</span> {phraseOf(kind, text)}{" "}
            {kind === "assigned" && text}{" "}
            <span className="text-xs text-muted">
              <Time at={at} />
            </span>
            {text && kind !== "assigned" && (
              <p
                className={
                  kind === "comment"
                    ? "mt-1.5 rounded-md border bg-canvas px-3 py-2 whitespace-pre-wrap"
                    : "text-xs text-muted"
                }
              >
                {text}
              </p>
            )}
          </li>
        ))}
      </ol>
      {finding.permissions.includes("finding:triage") && (
        <ActionForm
          key={posted}
          action="commentOnFindings"
          fixed={{ ids: [finding.id] }}
          submit="Comment"
          variant="plain"
          onDone={() => setPosted(posted + 1)}
        >
          <TextArea name="text" label="Add a comment" rows={2} required />
        </ActionForm>
      )}
    </Card>
  );
}
