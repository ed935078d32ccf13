import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { TrailStep } from "@/lib/report/types";
import { STEP_KINDS, type Steps } from "./steps";

const place = ({ file, line }: TrailStep): string | undefined =>
  file && `${file.split("/").slice(-2).join("/")}:${line}`;

export function Trail({
  steps,
  trailLength,
  current,
  onSelect,
}: Omit<Steps, "initial"> & { current: number; onSelect: (index: number) => void }): ReactNode {
  const button = (index: number, content: ReactNode): ReactNode => (
    <button
      key={index}
      type="button"
      aria-current={index === current ? "step" : undefined}
      title={[STEP_KINDS[steps[index]!.kind], steps[index]!.file].filter(Boolean).join(" in ")}
      onClick={() => onSelect(index)}
      className={clsx(
        "min-w-0 rounded-md border px-2 py-1 text-left text-xs",
        index === current ? "tinted border-accent text-accent" : "text-muted hover:bg-sunken",
      )}
    >
      {content}
    </button>
  );
  return (
    <div className="flex flex-col gap-2">
      <ol aria-label="Where the value comes from" className="flex flex-wrap items-center gap-y-1.5">
        {steps.slice(0, trailLength).map((step, index) => (
          <li key={index} className="flex max-w-full items-center">
            {index > 0 && <ChevronRight className="mx-0.5 text-muted" />}
            {button(
              index,
              <>
                <span className="block truncate font-mono font-medium text-ink">{step.label}</span>
                <span className="block truncate">{place(step) ?? STEP_KINDS[step.kind]}</span>
              </>,
            )}
          </li>
        ))}
      </ol>
      {steps.length > trailLength && (
        <p className="flex flex-wrap items-center gap-1.5 text-xs text-muted">
          Also built from
          {steps.map((step, index) => index >= trailLength && button(index, place(step)))}
        </p>
      )}
    </div>
  );
}
