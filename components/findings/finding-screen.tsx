"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { searchOf } from "../data/search-of";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { useAccountName } from "../data/viewer";
import { Inspector } from "../inspector/inspector";
import { FindingRequests } from "../reviews/finding-requests";
import { ExportMenu } from "../shares/export-menu";
import { ShareButton } from "../shares/share-button";
import { stackTitleOf } from "../stacks/stack-title";
import { RepairStory } from "../surgeries/repair-story";
import { BreakAtDots } from "../ui/break-at-dots";
import { Button } from "../ui/button";
import { Card, Facts, Page } from "../ui/page";
import { Loaded, Notice } from "../ui/states";
import { CAUSE_LABELS, StatusBadge } from "../ui/status";
import { Time } from "../ui/time";
import { Activity } from "./activity";
import { listSearchOf } from "./filter-from-url";
import { FindingActions } from "./finding-actions";
import { FindingState } from "./finding-state";
import { shortAddress } from "./finding-title";
import { AssignButton } from "./triage";

type Detail = OutputOf<"finding">;

function Standing({
  finding: { ignoreRule, ignoredByCode, events, lastSeenAt, resolvedAt, stackError, permissions },
}: {
  finding: Detail;
}): ReactNode {
  const unignore = useAction("removeIgnoreRule");
  if (resolvedAt)
    return (
      <Notice
        tone="green"
        title={
          <>
            Resolved <Time at={resolvedAt} />
          </>
        }
      >
        {events.findLast(({ kind }) => kind === "resolved")?.text} Below is how it looked when it was last seen.
      </Notice>
    );
  const kept = events.findLast(({ kind, at }) => ["kept", "waiting"].includes(kind) && at >= lastSeenAt);
  const stop =
    ignoreRule &&
    permissions.includes("finding:triage") &&
    (ignoreRule.isPattern ? (
      <Link href="/findings/ignore-rules" className="link">
        See the rule
      </Link>
    ) : (
      <Button small busy={unignore.isPending} onClick={() => unignore.mutate({ id: ignoreRule.id })}>
        Stop ignoring
      </Button>
    ));
  return (
    <>
      {ignoreRule && (
        <Notice
          tone="blue"
          action={stop}
          title={
            <>
              Ignored by {ignoreRule.createdBy}
              {ignoreRule.expiresAt && (
                <>
                  ; expires <Time at={ignoreRule.expiresAt} />
                </>
              )}
            </>
          }
        >
          {ignoreRule.reason}
        </Notice>
      )}
      {ignoredByCode && (
        <Notice tone="blue" title="Ignored by the code">
          The difference is still there, and the resource lists the field in <code>ignore_changes</code>.
        </Notice>
      )}
      {kept?.kind === "waiting" && (
        <Notice tone="blue" title="Accepted into the code">
          {kept.text}
        </Notice>
      )}
      {!ignoreRule && !ignoredByCode && kept?.kind === "kept" && (
        <Notice tone="amber" title="Scans no longer report this, but it is not known to be fixed">
          {kept.text}
        </Notice>
      )}
      {stackError && (
        <Notice tone="red" title="The stack’s latest scan failed, so this may be out of date">
          {stackError}
        </Notice>
      )}
    </>
  );
}

function About({ finding }: { finding: Detail }): ReactNode {
  const accountName = useAccountName();
  const { id, stackId, scanId, lastCleanAt, lastCleanScanId, assignee, permissions } = finding;
  return (
    <Card title="Details">
      <Facts
        rows={[
          [
            "Assignee",
            permissions.includes("finding:triage") ? (
              <AssignButton key="assign" findings={[{ id, stackId }]} label={assignee?.name ?? "Assign"} />
            ) : (
              (assignee?.name ?? "Nobody")
            ),
          ],
          [
            "Stack",
            <Link key="stack" href={`/stacks/${stackId}`} className="link">
              {stackTitleOf(finding)}
            </Link>,
          ],
          ["Account", accountName(finding.account)],
          ["Region", finding.region],
          ["Cause", finding.cause && CAUSE_LABELS[finding.cause]],
          ["Severity rule", finding.severityRule],
          [
            "Last clean scan",
            lastCleanAt ? (
              <Link
                key="clean"
                href={`/scans/compare${searchOf({ from: lastCleanScanId!, to: scanId })}`}
                className="link"
              >
                <Time at={lastCleanAt} />
              </Link>
            ) : (
              "None"
            ),
          ],
          ["First seen", <Time key="first" at={finding.firstSeenAt} />],
          ["Regressed", finding.regressed && <Time key="regressed" at={finding.openedAt} />],
          [
            "Last seen",
            <Link key="last" href={`/scans/${scanId}`} className="link">
              <Time at={finding.lastSeenAt} />
            </Link>,
          ],
        ]}
      />
    </Card>
  );
}

export function FindingScreen({ id }: { id: string }): ReactNode {
  const [search] = useUrlState();
  return (
    <Loaded query={useServerQuery("finding", { id })}>
      {(finding) => (
        <Page
          back={{ href: `/findings${listSearchOf(search)}`, label: "Findings" }}
          title={
            <span className="font-mono text-lg">
              <BreakAtDots text={shortAddress(finding)} /> <span className="text-muted">{finding.field}</span>
            </span>
          }
          description={
            <span className="flex flex-wrap gap-2">
              <StatusBadge status={finding.status} />
              <FindingState finding={finding} />
            </span>
          }
          actions={
            <>
              <ExportMenu path={`/api/v1/findings/${id}/export`} />
              {finding.permissions.includes("share:create") && <ShareButton subject={{ kind: "finding", id }} />}
              <FindingActions finding={finding} permissions={finding.permissions} />
            </>
          }
        >
          <Standing finding={finding} />
          <RepairStory findingId={id} />
          <FindingRequests finding={finding} />
          <div className="grid items-start gap-5 xl:grid-cols-[minmax(0,1fr)_20rem]">
            <Card>
              <Inspector inspection={finding.inspection} />
            </Card>
            <div className="flex min-w-0 flex-col gap-5">
              <About finding={finding} />
              <Activity finding={finding} />
            </div>
          </div>
        </Page>
      )}
    </Loaded>
  );
}
