"use client";

import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { CLOUD_LABELS } from "@/lib/clouds/account";
import type { DiscoveredState } from "@/lib/server/stacks/discovery";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { formatCount, plural } from "../ui/format";
import { Card } from "../ui/page";
import { Table } from "../ui/table";
import { AccountForm } from "./account-form";
import { type Unconnected, unconnectedIn } from "./unconnected";

function labelOf({ cloud, source, account }: Unconnected): string {
  return [source ?? CLOUD_LABELS[cloud], account].filter(Boolean).join(" ");
}

export function UnconnectedProviders({ states }: { states: DiscoveredState[] }): ReactNode {
  const accounts = useServerQuery("accounts", {}).data;
  const rows = accounts ? unconnectedIn(states, accounts) : [];
  if (rows.length === 0) return null;
  const total = rows.reduce((sum, { resources }) => sum + resources, 0);
  const all = states.reduce((sum, { resources }) => sum + resources, 0);
  return (
    <Card
      flush
      title="Not connected yet"
      description={`Without these accounts, ${formatCount(total)} of the ${plural(all, "resource")} in these states would go unchecked.`}
    >
      <Table
        stacked
        rows={rows}
        rowKey={labelOf}
        columns={[
          { head: "Provider", className: "font-medium wrap-anywhere", cell: labelOf },
          { head: "Would add", cell: ({ resources }) => plural(resources, "resource") },
          { head: "Used in", className: "text-muted", cell: ({ states }) => plural(states, "state") },
          {
            head: "Actions",
            actions: true,
            cell: (row) => (
              <Dialog
                wide
                title={`Connect ${labelOf(row)}`}
                trigger={
                  <Button small icon={<Plus />} aria-label={`Connect ${labelOf(row)}`}>
                    Connect
                  </Button>
                }
              >
                {(close) => <AccountForm start={row} onDone={close} />}
              </Dialog>
            ),
          },
        ]}
      />
    </Card>
  );
}
