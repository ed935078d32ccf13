"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { Baseline } from "../findings/baseline";
import { ScanHistory } from "../scans/scan-history";
import { Diagnostics } from "../scans/scan-status";
import { Explorer, ExplorerPage } from "../tree/explorer";
import { formatCount, plural } from "../ui/format";
import { Page } from "../ui/page";
import { Notice } from "../ui/states";
import { Searches } from "./searches";
import { type Stack, StackFrame } from "./stack-frame";
import { StackWarnings } from "./stack-warnings";

const VARIABLES_SHOWN = 4;

function Knowledge({ stack: { id, knowledge, permissions } }: { stack: Stack }): ReactNode {
  if (!knowledge?.total) return null;
  const known = `${formatCount(knowledge.known)} of ${formatCount(knowledge.total)} declared values are known from the code`;
  if (knowledge.wanted.length === 0)
    return (
      <p className="text-xs text-muted">
        {known}
        {knowledge.known < knowledge.total && "; the state stands in for the rest"}.
      </p>
    );
  return (
    <Notice
      tone="blue"
      title={known}
      action={
        permissions.includes("administer") && (
          <Link href={`/stacks/${id}/settings`} className="link">
            Add variables
          </Link>
        )
      }
    >
      The state stands in for the rest. These variables would help most:{" "}
      {knowledge.wanted.slice(0, VARIABLES_SHOWN).map(({ variable, values, reason }, index) => (
        <span key={variable} title={reason}>
          {index > 0 && ", "}
          <code className="text-xs">{variable}</code> ({plural(values, "value")})
        </span>
      ))}
    </Notice>
  );
}

export function StackScreen({ id }: { id: string }): ReactNode {
  return (
    <ExplorerPage>
      <StackFrame id={id}>
        {(stack) => (
          <>
            {stack.health === "failed" && (
              <Notice
                tone="red"
                title={`The last scan failed. ${stack.reportScanId ? "What follows is from an earlier one." : "Nothing has been checked."}`}
              >
                {stack.lastError}
              </Notice>
            )}
            {stack.health === "partial" && stack.diagnostics.length === 0 && (
              <Notice tone="amber" title="Some resources could not be read">
                {stack.lastError}
              </Notice>
            )}
            <StackWarnings stack={stack} />
            <Diagnostics diagnostics={stack.diagnostics} />
            <Searches stack={stack} />
            {stack.permissions.includes("finding:triage") && <Baseline subject={{ stackId: id }} />}
            <Explorer stackId={id} />
            <Knowledge stack={stack} />
          </>
        )}
      </StackFrame>
    </ExplorerPage>
  );
}

export function StackHistoryScreen({ id }: { id: string }): ReactNode {
  return (
    <Page>
      <StackFrame id={id}>{() => <ScanHistory stackId={id} />}</StackFrame>
    </Page>
  );
}
