"use client";

import { Database } from "lucide-react";
import type { ReactNode } from "react";
import { BACKEND_LABELS, describeBackend } from "@/lib/backends/config";
import { ListTable } from "../data/tables";
import { Card } from "../ui/page";
import { Empty } from "../ui/states";
import { BackendForm } from "./backend-form";
import { Add, EditOrRemove, NAME_COLUMN } from "./card-parts";

export function BackendsCard(): ReactNode {
  return (
    <Card
      flush
      title="2. State backends"
      description="Where your Terraform or OpenTofu states live."
      actions={<Add what="backend" form={(close) => <BackendForm onDone={close} />} />}
    >
      <ListTable
        query="backends"
        empty={<Empty icon={<Database />} title="No backends yet" />}
        columns={[
          NAME_COLUMN,
          { head: "Type", cell: ({ config }) => BACKEND_LABELS[config.type] },
          {
            head: "Place",
            className: "font-mono text-xs wrap-anywhere",
            cell: ({ config }) => describeBackend(config),
          },
          { head: "Stacks", cell: ({ stacks }) => stacks },
          {
            head: "Actions",
            actions: true,
            cell: (row) => (
              <EditOrRemove row={row} kind="backend" form={(close) => <BackendForm backend={row} onDone={close} />} />
            ),
          },
        ]}
      />
    </Card>
  );
}
