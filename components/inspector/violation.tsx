import type { ReactNode } from "react";
import type { Violation } from "@/lib/report/types";

export function ViolationAdvice({ risk, fix }: Violation): ReactNode {
  return (
    <dl className="divide-y rounded-lg border">
      {[
        ["What can go wrong", risk],
        ["How to fix it", fix],
      ].map(([label, text]) => (
        <div key={label} className="px-3 py-2.5">
          <dt className="text-xs font-medium text-muted">{label}</dt>
          <dd className="mt-0.5">{text}</dd>
        </div>
      ))}
    </dl>
  );
}
