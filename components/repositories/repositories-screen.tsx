"use client";

import { GitBranch } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { canEverywhere } from "@/lib/server/access/roles";
import { ListTable } from "../data/tables";
import { useCan, useViewer } from "../data/viewer";
import { ButtonLink } from "../ui/button";
import { plural } from "../ui/format";
import { Card, Page } from "../ui/page";
import { Empty } from "../ui/states";
import { HealthBadge } from "../ui/status";
import { Time } from "../ui/time";

export function RepositoriesScreen(): ReactNode {
  const isLimited = !canEverywhere(useViewer(), "read");
  const connect = useCan("administer") && <ButtonLink href="/connections">Add a repository</ButtonLink>;
  return (
    <Page
      title="Repositories"
      description="Where the code lives, and whether its pipelines apply only what was reviewed."
    >
      <Card flush>
        <ListTable
          query="repositoryList"
          empty={
            <Empty icon={<GitBranch />} title="No repositories yet" action={connect}>
              With a repository, drift gets its line and commit, and its pipelines are audited.
            </Empty>
          }
          columns={[
            {
              head: "Repository",
              className: "w-full",
              cell: ({ id, name }) => (
                <Link href={`/repositories/${id}`} className="font-medium wrap-anywhere hover:underline">
                  {name}
                </Link>
              ),
            },
            { head: "Branch", className: "font-mono text-xs", cell: ({ branch }) => branch },
            { head: "Stacks", className: "tabular-nums", cell: ({ stacks }) => stacks },
            {
              head: "Pipeline",
              className: "whitespace-nowrap",
              cell: ({ id, audit }) =>
                !audit && isLimited ? (
                  <span className="text-muted">Outside your role</span>
                ) : (
                  <span className="flex items-center gap-2">
                    <Link href={`/repositories/${id}/pipeline`} className="link">
                      {audit?.lastScanAt ? plural(audit.open, "open finding") : "Not audited"}
                    </Link>
                    {audit?.lastScanAt && audit.health !== "ok" && <HealthBadge health={audit.health} />}
                  </span>
                ),
            },
            {
              head: "Last audit",
              className: "text-muted",
              cell: ({ audit }) => (audit?.lastScanAt ? <Time at={audit.lastScanAt} /> : "–"),
            },
          ]}
        />
      </Card>
    </Page>
  );
}
