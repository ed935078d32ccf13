"use client";

import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { ListTable } from "../data/tables";
import { Dialog } from "../ui/dialog";
import { Card } from "../ui/page";
import { Empty } from "../ui/states";
import { Add, EditOrRemove, NAME_COLUMN } from "./card-parts";
import { RepositoryForm, WebhookForm } from "./repository-form";

export function RepositoriesCard(): ReactNode {
  return (
    <Card
      flush
      title="3. Repositories"
      description="Optional. With the code, drift gets its line and commit."
      actions={<Add what="repository" form={(close) => <RepositoryForm onDone={close} />} />}
    >
      <ListTable
        query="repositories"
        empty={<Empty icon={<GitBranch />} title="No repositories yet" />}
        columns={[
          NAME_COLUMN,
          {
            head: "Address",
            className: "font-mono text-xs wrap-anywhere",
            cell: ({ config: { remote } }) => (remote.kind === "local" ? remote.path : remote.url),
          },
          { head: "Branch", className: "font-mono text-xs", cell: ({ config }) => config.branch },
          { head: "Stacks", cell: ({ stacks }) => stacks },
          {
            head: "Actions",
            actions: true,
            cell: (row) => (
              <>
                <Dialog
                  title="Scan on every push"
                  description="A signed webhook from GitHub or GitLab queues a scan of the stacks that follow the pushed branch, and starts a request’s review at once."
                  trigger="Webhook"
                >
                  {() => <WebhookForm repository={row} />}
                </Dialog>
                <EditOrRemove
                  row={row}
                  kind="repository"
                  form={(close) => <RepositoryForm repository={row} onDone={close} />}
                />
              </>
            ),
          },
        ]}
      />
    </Card>
  );
}
