"use client";

import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useAction } from "../data/use-action";
import { Button } from "../ui/button";
import { Notice } from "../ui/states";
import { Time } from "../ui/time";

export function warningWords(kind: string): { badge: string; title: string } {
  return kind === "unannounced"
    ? { badge: "Missed event", title: "A change came without an event" }
    : { badge: "State replaced", title: "The state was replaced" };
}

export function StackWarnings({
  stack: { id: stackId, warnings, permissions },
}: {
  stack: OutputOf<"stack">;
}): ReactNode {
  const dismiss = useAction("dismissStackWarning");
  return warnings.map(({ id, kind, message, at }) => (
    <Notice
      key={id}
      tone="amber"
      title={
        <>
          {warningWords(kind).title}, seen <Time at={at} />
        </>
      }
      action={
        permissions.includes("finding:triage") && (
          <Button small disabled={dismiss.isPending} onClick={() => dismiss.mutate({ stackId, id })}>
            Dismiss
          </Button>
        )
      }
    >
      {message}
    </Notice>
  ));
}
