"use client";

import type { ReactNode } from "react";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { ExportAndShareScan } from "../shares/export-and-share-scan";
import { stackTitleOf } from "../stacks/stack-title";
import { Explorer, ExplorerPage } from "../tree/explorer";
import { Button, Spinner } from "../ui/button";
import { Card, PageHeader } from "../ui/page";
import { Empty, Loaded, Notice } from "../ui/states";
import { ExactTime } from "../ui/time";
import { DepthBadge } from "./depth";
import { Diagnostics, ScanStatus } from "./scan-status";

export function ScanScreen({ id }: { id: string }): ReactNode {
  const query = useServerQuery(
    "scan",
    { id },
    { refetchInterval: ({ state }) => (state.data && !state.data.finishedAt ? 700 : false) },
  );
  const cancel = useAction("cancelScan");
  return (
    <Loaded query={query}>
      {(scan) => (
        <ExplorerPage>
          <PageHeader
            back={{
              href: `/stacks/${scan.stackId}/scans`,
              label: stackTitleOf(scan),
            }}
            title={`Scan ${scan.number}`}
            description={
              <span className="flex flex-wrap items-center gap-2">
                <ScanStatus status={scan.status} />
                <DepthBadge reached={scan.reached} />
                <ExactTime at={scan.queuedAt} />
                {scan.commit && <code className="text-xs">{scan.commit.slice(0, 7)}</code>}
              </span>
            }
            actions={
              scan.status === "succeeded" ? (
                <ExportAndShareScan id={id} permissions={scan.permissions} />
              ) : (
                !scan.finishedAt &&
                scan.permissions.includes("scan:run") && (
                  <Button busy={cancel.isPending} onClick={() => cancel.mutate({ id })}>
                    Cancel scan
                  </Button>
                )
              )
            }
          />
          {scan.error && (
            <Notice tone={scan.status === "failed" ? "red" : "amber"} title="Nothing was checked">
              {scan.error}
            </Notice>
          )}
          {!scan.finishedAt && (
            <Card>
              <Empty icon={<Spinner />} title={scan.progress ?? "Waiting for a worker"} />
            </Card>
          )}
          {scan.scope && (
            <Notice tone="blue" title="This scan read only a part of the stack">
              <code className="line-clamp-3 text-xs">{scan.scope.addresses.join(", ")}</code>
              Other resources are shown as earlier scans left them.
            </Notice>
          )}
          <Diagnostics diagnostics={scan.diagnostics} />
          {scan.status === "succeeded" && <Explorer scanId={id} />}
        </ExplorerPage>
      )}
    </Loaded>
  );
}
