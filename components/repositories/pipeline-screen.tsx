"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { CircleHelp, RefreshCw, ShieldCheck, Workflow } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { offsetFromUrl } from "../data/search-of";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { FindingsTable } from "../findings/findings-table";
import { ExportAndShareScan } from "../shares/export-and-share-scan";
import { Button } from "../ui/button";
import { plural } from "../ui/format";
import { Card } from "../ui/page";
import { Empty, Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
import { NotCheckedCard, VersionsCard } from "./pipeline-details";
import { RepositoryFrame } from "./repository-frame";
import { CI_NAMES, WritePipelineButton } from "./write-pipeline";

type Audit = NonNullable<OutputOf<"pipelineAudit">>;

function Findings({ audit: { stackId, details } }: { audit: Audit }): ReactNode {
  const [search] = useUrlState();
  const query = useServerQuery(
    "findings",
    { stack: stackId, offset: offsetFromUrl(search) },
    { placeholderData: keepPreviousData },
  );
  const isChecked = details?.delivery === "checked";
  const empty = (
    <Empty icon={isChecked ? <ShieldCheck /> : <CircleHelp />} title="No open findings">
      What could not be followed is listed under Not checked.
    </Empty>
  );
  return <Loaded query={query}>{(page) => <FindingsTable {...page} empty={empty} />}</Loaded>;
}

function Results({ audit }: { audit: Audit }): ReactNode {
  const { details, health, lastError, lastScanAt, commit, stackId } = audit;
  return (
    <>
      {health === "failed" && (
        <Notice tone="red" title="The last audit failed">
          {lastError}
        </Notice>
      )}
      {health === "partial" && (
        <Notice tone="amber" title="A file could not be read, so no finding was resolved">
          {lastError}
        </Notice>
      )}
      {details?.delivery === "not-checked" && (
        <Notice tone="amber" title="Delivery not checked">
          No apply was recognised in GitHub Actions or GitLab CI, so only versions and lock files were audited.
        </Notice>
      )}
      {details && (
        <>
          <p className="text-muted">
            {[plural(details.roots.length, "root"), ...details.systems.map((system) => CI_NAMES[system])].join(" · ")} ·
            at <code className="text-xs">{commit?.slice(0, 7)}</code> · audited {lastScanAt && <Time at={lastScanAt} />}{" "}
            ·{" "}
            <Link href={`/findings?stack=${stackId}&state=all`} className="link">
              Ignored and resolved
            </Link>{" "}
            ·{" "}
            <Link href={`/stacks/${stackId}/scans`} className="link">
              History
            </Link>
          </p>
          <Findings audit={audit} />
          <div className="grid items-start gap-5 xl:grid-cols-2">
            <VersionsCard versions={details.versions} />
            <NotCheckedCard entries={details.notChecked} />
          </div>
        </>
      )}
    </>
  );
}

export function PipelineScreen({ id }: { id: string }): ReactNode {
  const query = useServerQuery("pipelineAudit", { id });
  const start = useAction("auditRepository", { done: "Audit queued" });
  const { reportScanId, permissions = [] } = query.data ?? {};
  return (
    <RepositoryFrame
      id={id}
      actions={({ canAudit }) => (
        <>
          {reportScanId && <ExportAndShareScan id={reportScanId} permissions={permissions} />}
          {canAudit && <WritePipelineButton id={id} initial={query.data?.details?.systems[0]} />}
          {canAudit && (
            <Button variant="primary" icon={<RefreshCw />} busy={start.isPending} onClick={() => start.mutate({ id })}>
              Audit now
            </Button>
          )}
        </>
      )}
    >
      {() => (
        <Loaded query={query}>
          {(audit) =>
            audit?.lastScanAt ? (
              <Results audit={audit} />
            ) : (
              <Card flush>
                <Empty icon={<Workflow />} title="Not audited yet">
                  The audit finds where CI can apply something that nobody reviewed. It runs with this repository’s
                  scans.
                </Empty>
              </Card>
            )
          }
        </Loaded>
      )}
    </RepositoryFrame>
  );
}
