import { Check, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { BreakAtDots } from "../ui/break-at-dots";
import { Spinner } from "../ui/button";
import { Card } from "../ui/page";
import { ExactTime } from "../ui/time";
import type { Surgery } from "./surgery-status";

function markOf({ steps, status }: Surgery, index: number): ReactNode {
  const isLast = index === steps.length - 1;
  if (steps[index]!.step === "finish") {
    return isLast && status === "succeeded" ? <Check className="text-green" /> : <X className="text-red" />;
  }
  if (isLast) return <Spinner />;
  if (steps[index + 1]!.step === "recover")
    return <RotateCw className="text-amber" role="img" aria-label="Interrupted" />;
  // A step is journalled before it runs, so the journal says that it began, and only the outcome that it worked.
  return <span className="mx-[5px] block size-1.5 rounded-full bg-muted" />;
}

/** The journal, as it is written. */
export function Steps({ surgery }: { surgery: Surgery }): ReactNode {
  if (surgery.steps.length === 0 && surgery.status !== "approved" && surgery.status !== "running") return null;
  return (
    <Card title="Steps">
      <ol aria-label="Steps" aria-live="polite" className="flex flex-col gap-2">
        {surgery.steps.length === 0 && (
          <li className="text-muted">Waiting for a worker, or for another surgery on this stack.</li>
        )}
        {surgery.steps.map(({ label, at }, index) => (
          <li key={index} className="flex items-start gap-2">
            <span className="grid h-5 w-4 shrink-0 place-items-center">{markOf(surgery, index)}</span>
            <span className="min-w-0 flex-1 wrap-anywhere">
              <BreakAtDots text={label} />
            </span>
            <span className="mt-0.5 text-xs text-muted">
              <ExactTime at={at} clock />
            </span>
          </li>
        ))}
      </ol>
    </Card>
  );
}
