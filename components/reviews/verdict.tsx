import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { Badge, type Tone } from "../ui/badge";
import { plural } from "../ui/format";

type ReviewView = OutputOf<"reviews">["items"][number];

function verdictOf({ state, status, isCurrent, counts, stackNames, hasOtherStacks }: ReviewView): [Tone, string] {
  if (status === "skipped") return ["gray", "Skipped"];
  if (status === "failed") return ["red", "Review failed"];
  if (!isCurrent) return state === "open" ? ["blue", "Reviewing"] : ["gray", "Not reviewed"];
  if (counts.undoes > 0) return ["red", `Undoes ${plural(counts.undoes, "live change")}`];
  if (counts.failed > 0) return ["amber", "Incomplete"];
  if (stackNames.length === 0) return ["gray", "Affects no stack"];
  if (counts.notChecked > 0) return ["amber", "Partly checked"];
  return hasOtherStacks ? ["gray", "Undoes nothing in your stacks"] : ["green", "Undoes nothing"];
}

export function Verdict({ review }: { review: ReviewView }): ReactNode {
  const [tone, label] = verdictOf(review);
  const { state, status, message } = review;
  return (
    <span className="inline-flex flex-wrap gap-1.5">
      <Badge tone={tone}>{label}</Badge>
      {state === "open" && status === "unposted" && message && <Badge tone="amber">Not posted</Badge>}
      {state !== "open" && (
        <Badge tone={state === "merged" ? "violet" : "gray"}>{state === "merged" ? "Merged" : "Closed"}</Badge>
      )}
    </span>
  );
}
