"use client";

import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { PagedTable } from "../data/paged";
import { formatUtc } from "../ui/format";
import { Card } from "../ui/page";
import { Empty } from "../ui/states";

export function AuditScreen(): ReactNode {
  return (
    <Card flush title="Audit log" description="Written with each change, and never altered or pruned.">
      <PagedTable
        query="auditLog"
        empty={<Empty icon={<ScrollText />} title="Nothing has happened yet" />}
        columns={[
          { head: "When", className: "align-top whitespace-nowrap text-muted", cell: ({ at }) => formatUtc(at) },
          { head: "Who", className: "align-top whitespace-nowrap", cell: ({ actorName }) => actorName },
          {
            head: "Did",
            className: "align-top whitespace-nowrap",
            cell: ({ action }) => <code className="text-xs">{action}</code>,
          },
          {
            head: "To",
            className: "w-full wrap-anywhere",
            cell: ({ target, detail }) =>
              detail ? (
                <details>
                  <summary>{target}</summary>
                  <pre className="mt-1 text-xs whitespace-pre-wrap text-muted">{JSON.stringify(detail, null, 2)}</pre>
                </details>
              ) : (
                target
              ),
          },
        ]}
      />
    </Card>
  );
}
