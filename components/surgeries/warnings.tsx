import type { ReactNode } from "react";
import { Notice } from "../ui/states";
import { groupWarnings } from "./group-warnings";
import { WithCode } from "./with-code";

export function Warnings({ warnings, subjects }: { warnings: string[]; subjects: { address: string }[] }): ReactNode {
  if (warnings.length === 0) return null;
  const all = subjects.map(({ address }) => address);
  return (
    <Notice tone="amber" title="Before you go on">
      <ul className="mt-1 flex flex-col gap-2">
        {groupWarnings(warnings, all).map(({ text, addresses }) => (
          <li key={text}>
            {addresses.length > 0 && <code className="block text-xs">{addresses.join(", ")}</code>}
            <WithCode text={text} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}
