"use client";

import type { ReactNode } from "react";
import { Paged } from "../data/tables";
import { useUrlState } from "../data/use-url-state";
import { useAccountName, useCan } from "../data/viewer";
import { stackTitleOf } from "../stacks/stack-title";
import { RepairButton } from "../surgeries/repair-button";
import { Button } from "../ui/button";
import { Checkbox } from "../ui/fields";
import { plural } from "../ui/format";
import { Card } from "../ui/page";
import { SeverityBadge } from "../ui/status";
import { Table } from "../ui/table";
import { Time } from "../ui/time";
import { filterFromUrl, listSearchOf } from "./filter-from-url";
import { type Finding, LifecycleBadge } from "./finding-state";
import { FindingTitle } from "./finding-title";
import { AssignButton, CommentButton, IgnoreButton } from "./triage";
import { useTicked } from "./use-ticked";

function BulkActions({ findings, onDone }: { findings: Finding[]; onDone: () => void }): ReactNode {
  const ids = findings.map(({ id }) => id);
  const unresolved = findings.filter(({ state }) => state !== "resolved");
  return (
    <>
      <Button variant="quiet" onClick={onDone}>
        Clear selection
      </Button>
      <AssignButton findings={findings} onDone={onDone} />
      <CommentButton ids={ids} onDone={onDone} />
      {unresolved.length > 0 && <IgnoreButton ids={unresolved.map(({ id }) => id)} onDone={onDone} />}
      <RepairButton findings={findings} />
    </>
  );
}

export function FindingsTable({
  items,
  total,
  empty,
}: {
  items: Finding[];
  total: number;
  empty: ReactNode;
}): ReactNode {
  const [search] = useUrlState();
  const accountName = useAccountName();
  const canTriage = useCan("finding:triage");
  const { chosen, isTicked, tick, clear } = useTicked(items, JSON.stringify(filterFromUrl(search)));
  const elsewhere = chosen.length - items.filter(({ id }) => isTicked(id)).length;
  const selected = `${chosen.length} selected${elsewhere > 0 ? `, ${elsewhere} on other pages` : ""}`;
  return (
    <Card
      flush
      title={chosen.length > 0 ? selected : plural(total, "finding")}
      actions={chosen.length > 0 && <BulkActions findings={chosen} onDone={clear} />}
    >
      <Paged page={{ items, total }} empty={empty}>
        <Table
          rows={items}
          rowKey={({ id }) => id}
          columns={[
            canTriage && {
              className: "w-8 pr-0",
              head: (
                <Checkbox
                  aria-label="Select all on this page"
                  checked={items.every(({ id }) => isTicked(id))}
                  onChange={({ target }) => tick(items, target.checked)}
                />
              ),
              cell: (finding) => (
                <Checkbox
                  aria-label={`Select ${finding.address} ${finding.field}`}
                  checked={isTicked(finding.id)}
                  onChange={({ target }) => tick([finding], target.checked)}
                />
              ),
            },
            {
              head: "Finding",
              className: "w-full max-w-0 sm:min-w-64",
              cell: (finding) => <FindingTitle finding={finding} search={listSearchOf(search)} />,
            },
            { head: "Severity", cell: ({ severity }) => <SeverityBadge severity={severity} /> },
            { head: "State", className: "max-sm:hidden", cell: (finding) => <LifecycleBadge finding={finding} /> },
            {
              head: "Stack",
              className: "max-w-56 max-sm:hidden",
              cell: ({ stackName, stackKind, account, region }) => (
                <>
                  <span className="block truncate">{stackTitleOf({ stackName, stackKind })}</span>
                  <span className="block truncate text-xs text-muted">
                    {[accountName(account), region].filter(Boolean).join(" · ")}
                  </span>
                </>
              ),
            },
            items.some(({ assignee }) => assignee) && {
              head: "Assignee",
              className: "max-w-36 truncate text-muted max-sm:hidden",
              cell: ({ assignee }) => assignee?.name ?? "–",
            },
            {
              head: "First seen",
              className: "max-w-48 text-muted max-sm:hidden",
              cell: ({ firstSeenAt, changedBy, status }) => (
                <>
                  <Time at={firstSeenAt} />
                  {changedBy && (
                    <span title={changedBy.name} className="block truncate text-xs">
                      {status === "unmanaged" ? "Made" : "Changed"} by {changedBy.name}
                    </span>
                  )}
                </>
              ),
            },
          ]}
        />
      </Paged>
    </Card>
  );
}
