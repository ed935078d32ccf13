import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { TrailStep } from "@/lib/report/types";
import { STEP_KINDS } from "./steps";

export function Trail({
  steps,
  current,
  onSelect,
}: {
  steps: TrailStep[];
  current: number;
  onSelect: (index: number) => void;
}): ReactNode {
  return (
    <ol aria-label="Where the value comes from" className="flex flex-wrap items-center gap-y-1.5">
      {steps.map((step, index) => (
        <li key={index} className="flex max-w-full items-center">
          {index > 0 && <ChevronRight className="mx-0.5 text-muted" />}
          <button
            type="button"
            aria-current={index === current ? "step" : undefined}
            title={step.file}
            onClick={() => onSelect(index)}
            className={clsx(
              "min-w-0 rounded-md border px-2.5 py-1 text-left text-xs",
              index === current ? "tinted border-accent text-accent" : "text-muted hover:bg-sunken",
            )}
          >
            <span className="block truncate font-mono font-medium text-ink">{step.label}</span>
            <span className="block truncate">
              {STEP_KINDS[step.kind]}
              {step.file && ` · ${step.file.split("/").at(-1)}:${step.line}`}
            </span>
          </button>
        </li>
      ))}
    </ol>
  );
}
