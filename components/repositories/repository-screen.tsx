"use client";

import { Layers } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Card } from "../ui/page";
import { Empty } from "../ui/states";
import { HealthBadge } from "../ui/status";
import { Table } from "../ui/table";
import { Time } from "../ui/time";
import { RepositoryFrame } from "./repository-frame";

export function RepositoryScreen({ id }: { id: string }): ReactNode {
  return (
    <RepositoryFrame id={id}>
      {({ stacks }) => (
        <Card flush>
          <Table
            stacked
            rows={stacks}
            rowKey={(stack) => stack.id}
            empty={
              <Empty icon={<Layers />} title="No stack takes its code from here">
                Its pipelines can be audited all the same.
              </Empty>
            }
            columns={[
              {
                head: "Stack",
                cell: (stack) => (
                  <Link href={`/stacks/${stack.id}`} className="font-medium wrap-anywhere hover:underline">
                    {stack.name}
                  </Link>
                ),
              },
              { head: "Folder", className: "font-mono text-xs", cell: ({ root }) => root || "." },
              { head: "Workspace", cell: ({ workspace }) => workspace },
              { head: "Scan", cell: ({ health }) => <HealthBadge health={health} /> },
              {
                head: "Last scan",
                className: "text-muted",
                cell: ({ lastScanAt }) => (lastScanAt ? <Time at={lastScanAt} /> : "–"),
              },
            ]}
          />
        </Card>
      )}
    </RepositoryFrame>
  );
}
