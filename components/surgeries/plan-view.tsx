"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { HIDDEN } from "@/lib/report/types";
import { stepsOf } from "@/lib/surgery/plan/preview";
import type { ShownPlan } from "@/lib/server/surgeries/detail";
import type { CloudOperation, Excerpt, Plan } from "@/lib/surgery/plan/schema";
import { Diff } from "../code";
import { Badge } from "../ui/badge";
import { buttonClass } from "../ui/button";
import { Card } from "../ui/page";
import { PlannedResource } from "./planned-resource";

function Calls({ operation }: { operation: CloudOperation }): ReactNode {
  const hasMany = new Set(operation.resources.map(({ address }) => address)).size > 1;
  const description = operation.resources.some(({ provider }) => provider)
    ? "In this order. The provider plans again first, and nothing runs if its plan or its version has changed."
    : "Exactly these, in this order.";
  const row = "flex flex-wrap items-baseline gap-x-3 gap-y-1 px-4 py-2.5";
  return (
    <Card flush title="Calls" description={description}>
      <ol className="divide-y">
        {stepsOf(operation).map(({ summary, through, input, note, address, isAlways }, index) => {
          const heading = (
            <>
              <span className="w-4 text-xs text-muted tabular-nums">{index + 1}</span>
              <span className="min-w-0 flex-1 basis-40 wrap-anywhere">
                {summary} {hasMany && <span className="font-mono text-xs text-muted">{address}</span>}
                {note && <span className="block text-xs text-muted">{note}</span>}
              </span>
              {isAlways && <Badge>Even after a failure</Badge>}
              <span className="font-mono text-xs text-muted wrap-anywhere">{through}</span>
            </>
          );
          return (
            <li key={index}>
              {input ? (
                <details>
                  <summary className={`${row} cursor-pointer -outline-offset-2 hover:bg-sunken/50`}>{heading}</summary>
                  <pre className="border-t bg-canvas px-4 py-2.5 font-mono text-xs whitespace-pre-wrap wrap-anywhere">
                    {JSON.stringify(input, null, 2)}
                  </pre>
                </details>
              ) : (
                <div className={row}>{heading}</div>
              )}
            </li>
          );
        })}
      </ol>
    </Card>
  );
}

const LINE_HEIGHT = 20;

function ExcerptDiff({ excerpt: { file, language, line, before, after } }: { excerpt: Excerpt }): ReactNode {
  const shown = new Set(after.split("\n"));
  const lines = after.split("\n").length + before.split("\n").filter((text) => !shown.has(text)).length;
  return (
    <div>
      {file !== "State" && <p className="border-b bg-canvas px-4 py-1.5 font-mono text-xs wrap-anywhere">{file}</p>}
      <div style={{ height: Math.min(lines + 2, 26) * LINE_HEIGHT }}>
        <Diff file={file === "State" ? `state.${language}` : file} before={before} after={after} firstLine={line} />
      </div>
    </div>
  );
}

function Shared({ shared }: { shared: Plan["shared"] }): ReactNode {
  return (
    <Card flush title="Also changes" description="The edited code is shared, so the next apply would change these too.">
      <ul className="max-h-72 divide-y overflow-y-auto" tabIndex={0}>
        {shared.map(({ stack, address, fields }, index) => (
          <li key={index} className="flex flex-wrap items-baseline gap-x-3 px-4 py-2 wrap-anywhere">
            <span className="font-medium">{stack}</span>
            {address ? (
              <span className="min-w-0 font-mono text-xs">
                {address} <span className="text-muted">{fields.join(", ")}</span>
              </span>
            ) : (
              <span className="text-muted">
                Uses the file, and its inputs are not known well enough to rule a change out.
              </span>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function PlanView({ plan }: { plan: ShownPlan }): ReactNode {
  const { id, subjects, operation, excerpts, effects, shared, patch } = plan;
  const download = patch && (
    <a href={`/api/v1/surgeries/${id}/patch`} download className={buttonClass({ small: true })}>
      <Download /> Download the patch
    </a>
  );
  return (
    <>
      <Card flush title="Plan">
        <ul className="divide-y">
          {subjects.map((subject, index) => (
            <PlannedResource key={index} subject={subject} />
          ))}
        </ul>
        <ul className="flex flex-col gap-1 border-t bg-canvas px-4 py-3 text-muted wrap-anywhere">
          {effects.map((effect) => (
            <li key={effect}>{effect}</li>
          ))}
        </ul>
      </Card>
      {operation.type === "cloud" && <Calls operation={operation} />}
      {excerpts.length > 0 && (
        <Card
          flush
          title={operation.type === "code" ? "Patch" : "State"}
          description={
            operation.type === "state"
              ? "An outline: a state’s attributes can hold secrets."
              : excerpts.some(({ after }) => after.includes(HIDDEN)) &&
                `Values that could be secret read ${HIDDEN} here. The commit keeps them as they are.`
          }
          actions={download}
        >
          <div className="divide-y">
            {excerpts.map((excerpt, index) => (
              <ExcerptDiff key={index} excerpt={excerpt} />
            ))}
          </div>
        </Card>
      )}
      {shared.length > 0 && <Shared shared={shared} />}
    </>
  );
}
