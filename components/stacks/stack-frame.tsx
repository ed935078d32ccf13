"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { DepthBadge } from "../scans/depth";
import { ScanButton } from "../scans/scan-button";
import { ExportAndShareScan } from "../shares/export-and-share-scan";
import { Badge } from "../ui/badge";
import { plural } from "../ui/format";
import { PageHeader } from "../ui/page";
import { Loaded } from "../ui/states";
import { HealthBadge } from "../ui/status";
import { LinkTabs } from "../ui/tabs";
import { Time } from "../ui/time";
import { stackTitle } from "./stack-title";

export type Stack = OutputOf<"stack">;

function Header({ stack }: { stack: Stack }): ReactNode {
  const { id, health, lastScanAt, reportScanId, repository, permissions } = stack;
  return (
    <PageHeader
      title={stackTitle(stack)}
      back={{ href: "/stacks", label: "Stacks" }}
      description={
        <span className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <HealthBadge health={health} />
          <DepthBadge reached={stack.reached} />
          {lastScanAt && <Time at={lastScanAt} />}
          {repository && (
            <span>
              {repository.name} at{" "}
              <code className="text-xs">
                {stack.settings.ref ?? repository.branch} {stack.commit?.slice(0, 7)}
              </code>
            </span>
          )}
          <Link href={`/findings?stack=${id}`} className="link">
            {plural(stack.openFindings, "open finding")}
          </Link>
          {stack.labels.map((label) => (
            <Badge key={label}>{label}</Badge>
          ))}
          {stack.settings.protected && <Badge tone="violet">Protected</Badge>}
        </span>
      }
      actions={
        <>
          {reportScanId && <ExportAndShareScan id={reportScanId} permissions={permissions} />}
          {stack.kind !== "pushed" && permissions.includes("scan:run") && <ScanButton stackId={id} variant="primary" />}
        </>
      }
    />
  );
}

/** The header and tabs that a stack's pages share. */
export function StackFrame({ id, children }: { id: string; children: (stack: Stack) => ReactNode }): ReactNode {
  return (
    <Loaded query={useServerQuery("stack", { id })}>
      {(stack) => (
        <>
          <Header stack={stack} />
          <LinkTabs
            label="Stack"
            tabs={[
              stack.kind === "pipeline" && stack.repository
                ? [`/repositories/${stack.repository.id}/pipeline`, "Audit"]
                : [`/stacks/${id}`, "Resources"],
              ...(["terraform", "pushed"].includes(stack.kind)
                ? [[`/stacks/${id}/timeline`, "Timeline"] as const]
                : []),
              [`/stacks/${id}/scans`, "History"],
              ...(stack.permissions.includes("administer") ? [[`/stacks/${id}/settings`, "Settings"] as const] : []),
            ]}
          />
          {children(stack)}
        </>
      )}
    </Loaded>
  );
}
