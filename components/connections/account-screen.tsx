"use client";

import { Radio } from "lucide-react";
import type { ReactNode } from "react";
import { CLOUD_LABELS } from "@/lib/clouds/account";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Card, Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { type Account, AccountForm } from "./account-form";
import { cloudUi } from "./cloud-fields";
import { EventSetup } from "./event-setup";
import { EventStatus } from "./event-status";

function Edit({ account }: { account: Account }): ReactNode {
  return (
    <Dialog wide title={`Edit ${account.name}`} trigger={<Button>Edit account</Button>}>
      {(close) => <AccountForm account={account} onDone={close} />}
    </Dialog>
  );
}

export function AccountScreen({ id }: { id: string }): ReactNode {
  const events = useServerQuery("accountEvents", { id }, { refetchInterval: 3000 });
  const account = useServerQuery("accounts", {}).data?.find((row) => row.id === id);
  const cloud = account?.config.cloud;
  return (
    <Page
      title={account?.name ?? "Account"}
      back={{ href: "/connections", label: "Connections" }}
      description={cloud && [CLOUD_LABELS[cloud], account.cloudId].filter(Boolean).join(" · ")}
      actions={account && <Edit account={account} />}
    >
      {cloud && !cloudUi(cloud).events ? (
        <Card>
          <Empty icon={<Radio />} title={`Suture takes no events from ${CLOUD_LABELS[cloud]}`}>
            Give its stacks a schedule.
          </Empty>
        </Card>
      ) : (
        <>
          <Loaded query={events}>{(status) => account && <EventStatus account={account} status={status} />}</Loaded>
          {account && <EventSetup account={account} />}
        </>
      )}
    </Page>
  );
}
