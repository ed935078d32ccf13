import type { ReactNode } from "react";
import type { Plan } from "@/lib/surgery/plan/schema";
import { plural } from "../ui/format";
import { Notice } from "../ui/states";
import { WithCode } from "./with-code";

export function LeftOut({ leftOut }: Pick<Plan, "leftOut">): ReactNode {
  if (!leftOut) return null;
  return (
    <Notice tone="blue" title={`${plural(leftOut.length, "finding")} left out`}>
      <ul className="mt-1 flex flex-col gap-1.5">
        {leftOut.map(({ target, field, why }) => (
          <li key={`${target} ${field}`}>
            <span className="block font-mono text-xs">
              {target} {field}
            </span>
            <WithCode text={why} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}
