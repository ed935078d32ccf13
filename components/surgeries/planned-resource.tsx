import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Json } from "@/lib/base/json";
import { withoutKeptItems } from "@/lib/surgery/plan/preview";
import type { PlannedChange, Subject } from "@/lib/surgery/plan/schema";
import { Value } from "../inspector/values";
import { Badge, type Tone } from "../ui/badge";
import { BreakAtDots } from "../ui/break-at-dots";

/** One field of a plan, before and after. Of a list, only the entries that go or come. */
function FieldChange({ change }: { change: PlannedChange }): ReactNode {
  const { from, to, kept } = withoutKeptItems(change);
  const side = (name: string, value: Json): ReactNode => (
    <div className="min-w-0 rounded-md border bg-canvas px-2.5 py-1.5">
      <span className="block text-xs text-muted">{name}</span>
      {kept > 0 && Array.isArray(value) && value.length === 0 ? (
        <span className="text-muted">Only the {kept} unchanged</span>
      ) : (
        <Value value={value} sensitive={change.sensitive} />
      )}
    </div>
  );
  return (
    <div>
      <p className="mb-1 text-xs wrap-anywhere">
        <span className="font-mono">{change.field}</span>
        {kept > 0 && <span className="text-muted"> · {kept} more unchanged</span>}
      </p>
      <div className="grid grid-cols-[minmax(0,1fr)_auto_minmax(0,1fr)] gap-2">
        {side("Before", from)}
        <ArrowRight className="self-center text-muted" />
        {side("After", to)}
      </div>
    </div>
  );
}

const ACTIONS: Record<Subject["action"], [label: string, tone: Tone]> = {
  update: ["Update", "amber"],
  create: ["Create", "green"],
  delete: ["Destroy", "red"],
  replace: ["Replace", "red"],
  forget: ["Forget", "violet"],
  restore: ["Restore", "green"],
  import: ["Import", "blue"],
};

export function PlannedResource({ subject: { address, action, changes, crn } }: { subject: Subject }): ReactNode {
  const [label, tone] = ACTIONS[action];

  return (
    <li className="flex flex-col gap-3 p-4">
      <div className="flex items-start gap-2">
        <Badge tone={tone}>{label}</Badge>
        <div className="min-w-0 font-mono wrap-anywhere">
          <span className="font-medium">
            <BreakAtDots text={address} />
          </span>
          {action === "import" && <span className="block text-xs text-muted">{crn}</span>}
        </div>
      </div>
      {changes.map((change) => (
        <FieldChange key={change.field} change={change} />
      ))}
    </li>
  );
}
