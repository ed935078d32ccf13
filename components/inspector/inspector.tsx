"use client";

import { UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { toolOf } from "@/lib/report/actor";
import { gapsOf, isInSyncInPart } from "@/lib/report/in-part";
import { hasLocation, type Inspection } from "@/lib/report/inspection";
import { shortValue } from "@/lib/report/observations";
import type { FieldChange, ResourceResult } from "@/lib/report/types";
import { useUrlState } from "../data/use-url-state";
import { Badge } from "../ui/badge";
import { BreakAtDots } from "../ui/break-at-dots";
import { Facts } from "../ui/page";
import { Notice } from "../ui/states";
import { CAUSE_LABELS, StatusBadge } from "../ui/status";
import { Segmented } from "../ui/tabs";
import { ExactTime } from "../ui/time";
import { sentenceFor } from "./sentence";
import { SourceView } from "./source-view";
import { stepsOf } from "./steps";
import { Trail } from "./trail";
import { Values } from "./values";
import { ViolationAdvice } from "./violation";

export function chosenChange(resource: ResourceResult, field: string | null): FieldChange | undefined {
  return resource.changes.find((change) => change.field === field) ?? resource.changes[0];
}

export function ResourceHeading({
  resource,
  context,
  actions,
}: {
  resource: ResourceResult;
  context: ReactNode;
  actions?: ReactNode;
}): ReactNode {
  return (
    <header className="flex flex-wrap items-center justify-between gap-x-3 gap-y-2">
      <h2 className="w-full font-mono text-base font-semibold wrap-anywhere">
        <BreakAtDots text={resource.address ?? resource.name ?? resource.crn ?? ""} />
      </h2>
      <p className="flex min-w-0 flex-1 basis-72 flex-wrap items-center gap-x-2 gap-y-1 text-muted">
        <StatusBadge status={isInSyncInPart(resource) ? "in-part" : resource.status} />
        {context}
        {resource.region && <span>· {resource.region}</span>}
      </p>
      {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
    </header>
  );
}

function Particulars({ resource }: { resource: ResourceResult }): ReactNode {
  const list = (items: string[] | undefined): ReactNode =>
    items?.length ? (
      <ul>
        {items.map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
    ) : undefined;
  return (
    <div className="text-xs">
      <Facts
        rows={[
          ["Cloud name", resource.crn && <code key="crn">{resource.crn}</code>],
          ["Parts", list(resource.parts?.map(({ type, name }) => `${type} ${name}`))],
          ["Found by its tags", resource.arn && <code key="arn">{resource.arn}</code>],
          ["Compared", resource.compared?.join(", ")],
          ["Not read", list(Object.entries(resource.unread ?? {}).map(([field, reason]) => `${field}: ${reason}`))],
          [
            "ignore_changes",
            list(
              resource.ignored?.map(
                ({ field, declared, live }) => `${field}: ${shortValue(declared)} → ${shortValue(live)}`,
              ),
            ),
          ],
          ["Notes", list(resource.notes)],
        ]}
      />
    </div>
  );
}

/** One resource beside its code. The field and the step of the trail are kept in the URL. */
export function Inspector({ inspection }: { inspection: Inspection }): ReactNode {
  const [search, update] = useUrlState();
  const { resource } = inspection;
  const change = chosenChange(resource, search.get("field"));
  const { steps, trailLength, initial } = stepsOf(resource, change);
  const asked = Number(search.get("step") ?? initial);
  const current = steps[asked] ? asked : initial;
  const step = steps[current];
  const actor = change?.actor ?? resource.actor;
  const gaps = gapsOf(resource);

  return (
    <div className="@container">
      <div className="grid items-start gap-4 @5xl:grid-cols-[minmax(0,2fr)_minmax(0,3fr)] @5xl:grid-rows-[auto_1fr]">
        <div className="flex min-w-0 flex-col gap-3">
          {resource.changes.length > 1 && (
            <div>
              <Segmented
                label="Drifted fields"
                value={change!.field}
                options={resource.changes.map(({ field }) => [field, field])}
                onChange={(field) => update({ field, step: undefined })}
              />
            </div>
          )}
          <p className="text-[0.9375rem] wrap-anywhere">
            {sentenceFor(resource, change)}{" "}
            {change && change.cause !== "cloud" && <Badge tone="violet">{CAUSE_LABELS[change.cause]}</Badge>}
          </p>
          {change && <Values change={change} />}
          {gaps.length > 0 && (
            <Notice tone="blue" title="Not everything was compared">
              {gaps.map((gap) => (
                <p key={gap}>{gap}</p>
              ))}
            </Notice>
          )}
          {resource.violation && <ViolationAdvice {...resource.violation} />}
          {actor && (
            <p className="flex items-start gap-2 text-muted">
              <UserRound className="mt-0.5" />
              <span className="min-w-0 wrap-anywhere">
                The audit log shows{" "}
                <strong title={actor.arn} className="font-medium text-ink">
                  {actor.name}
                </strong>{" "}
                calling <code className="text-xs">{actor.event}</code> {toolOf(actor)} at <ExactTime at={actor.time} />.
              </span>
            </p>
          )}
          {resource.alsoManagedBy && (
            <Notice tone="amber" title={`Also managed by ${resource.alsoManagedBy.join(", ")}`}>
              Each stack’s apply writes its own values over the other’s. Excise it from one of the states.
            </Notice>
          )}
          {change?.declaredUnknown && (
            <Notice tone="blue" title="The state stands in for the code's value">
              {change.declaredUnknown}
            </Notice>
          )}
        </div>
        {step && (
          <div className="flex min-w-0 flex-col gap-3 @5xl:row-span-2">
            {steps.length > 1 && (
              <Trail
                steps={steps}
                trailLength={trailLength}
                current={current}
                onSelect={(index) => update({ step: String(index) }, "replace")}
              />
            )}
            {hasLocation(step) ? (
              <SourceView location={step} inspection={inspection} />
            ) : (
              <Notice tone="blue">
                This value is supplied from outside the repository, so it has no line or commit.
              </Notice>
            )}
          </div>
        )}
        <div className="@5xl:col-start-1">
          <Particulars resource={resource} />
        </div>
      </div>
    </div>
  );
}
