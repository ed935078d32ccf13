"use client";

import { Cloud } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { CLOUD_LABELS } from "@/lib/clouds/account";
import { ListTable } from "../data/tables";
import { useAction } from "../data/use-action";
import { Badge } from "../ui/badge";
import { Button, ButtonLink } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Card } from "../ui/page";
import { Empty } from "../ui/states";
import { Time } from "../ui/time";
import { type Account, AccountForm } from "./account-form";
import { Add, EditOrRemove, NAME_COLUMN } from "./card-parts";
import { cloudUi } from "./cloud-fields";
import { queueNamedBy } from "./event-field";
import { ManyAccountsForm } from "./many-accounts-form";

function Unmanaged({ account }: { account: Account }): ReactNode {
  const router = useRouter();
  const watch = useAction("watchUnmanaged", { onDone: ({ stackId }) => router.push(`/stacks/${stackId}`) });
  if (account.inventoryStackId)
    return (
      <ButtonLink small variant="quiet" href={`/stacks/${account.inventoryStackId}`}>
        Unmanaged resources
      </ButtonLink>
    );
  return (
    <Button small variant="quiet" busy={watch.isPending} onClick={() => watch.mutate({ id: account.id })}>
      Find unmanaged resources
    </Button>
  );
}

function CloudOf({ config }: Pick<Account, "config">): ReactNode {
  const { Summary } = cloudUi(config.cloud);
  return Summary ? <Summary config={config} /> : CLOUD_LABELS[config.cloud];
}

export function AccountsCard(): ReactNode {
  const actions = (
    <>
      <Dialog wide title="Add many accounts" trigger={<Button variant="quiet">Add many</Button>}>
        {() => <ManyAccountsForm />}
      </Dialog>
      <Add what="account" form={(close) => <AccountForm onDone={close} />} />
    </>
  );
  return (
    <Card flush title="1. Cloud accounts" description="What Suture reads. A scan never writes." actions={actions}>
      <ListTable
        query="accounts"
        empty={<Empty icon={<Cloud />} title="No accounts yet" />}
        columns={[
          NAME_COLUMN,
          { head: "Cloud", cell: ({ config }) => <CloudOf config={config} /> },
          {
            head: "Id",
            className: "font-mono text-xs",
            cell: ({ cloudId }) => cloudId ?? <Badge tone="amber">Not reached yet</Badge>,
          },
          {
            head: "Regions",
            className: "text-muted",
            cell: ({ config }) =>
              "regions" in config && (
                <span className="flex flex-wrap gap-x-2 whitespace-nowrap">
                  {config.regions.map((region) => (
                    <span key={region}>{region}</span>
                  ))}
                </span>
              ),
          },
          {
            head: "Access",
            cell: ({ config }) => (
              <Badge tone={config.write ? "violet" : "gray"}>{config.write ? "Scan and revert" : "Scan only"}</Badge>
            ),
          },
          {
            head: "Events",
            className: "whitespace-nowrap",
            cell: ({ id, config, lastEventAt }) =>
              cloudUi(config.cloud).events && (
                <Link href={`/connections/accounts/${id}`} prefetch={false} className="link">
                  {lastEventAt ? <Time at={lastEventAt} /> : queueNamedBy(config) ? "None yet" : "Set up"}
                </Link>
              ),
          },
          {
            head: "Actions",
            actions: true,
            cell: (row) => (
              <>
                {row.canListUnmanaged && <Unmanaged account={row} />}
                <EditOrRemove row={row} kind="account" form={(close) => <AccountForm account={row} onDone={close} />} />
              </>
            ),
          },
        ]}
      />
    </Card>
  );
}
