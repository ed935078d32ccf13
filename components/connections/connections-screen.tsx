"use client";

import { ArrowRight, Cloud, Database, GitBranch, Plus } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { BACKEND_LABELS, describeBackend } from "@/lib/backends/config";
import { CLOUD_LABELS } from "@/lib/clouds/account";
import { placeIn } from "@/lib/clouds/other/account";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { Badge } from "../ui/badge";
import { Button, ButtonLink } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Card, Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/table";
import { Time } from "../ui/time";
import { type Account, AccountForm } from "./account-form";
import { BackendForm } from "./backend-form";
import { EVENT_FIELDS, queueNamedBy } from "./event-fields";
import { ManyAccountsForm } from "./many-accounts-form";
import { RemoveDialog } from "./remove-dialog";
import { RepositoryForm, WebhookForm } from "./repository-form";

type FormOf = (close: () => void) => ReactNode;
const NAME = { head: "Name", className: "font-medium sm:w-44", cell: ({ name }: { name: string }) => name };

function Add({ what, form }: { what: string; form: FormOf }): ReactNode {
  return (
    <Dialog wide title={`Add ${what}`} trigger={<Button icon={<Plus />}>Add {what}</Button>}>
      {form}
    </Dialog>
  );
}

function EditOrRemove({
  row,
  kind,
  form,
}: {
  row: { id: string; name: string };
  kind: "account" | "backend" | "repository";
  form: FormOf;
}): ReactNode {
  return (
    <>
      <Dialog
        wide
        title={`Edit ${row.name}`}
        trigger={
          <Button small variant="quiet">
            Edit
          </Button>
        }
      >
        {form}
      </Dialog>
      <RemoveDialog
        kind={kind}
        id={row.id}
        name={row.name}
        trigger={
          <Button small variant="quiet">
            Remove
          </Button>
        }
      />
    </>
  );
}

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
  if (config.cloud !== "other") return CLOUD_LABELS[config.cloud];
  const { port, ...place } = placeIn(config.read.settings);
  if (port && place.host) place.host += `:${port}`;
  return (
    <>
      {config.source}
      <p className="text-xs text-muted wrap-anywhere">{Object.values(place).join(", ")}</p>
    </>
  );
}

function Accounts(): ReactNode {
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
      <Loaded query={useServerQuery("accounts", {})}>
        {(rows) => (
          <Table
            stacked
            rows={rows}
            rowKey={({ id }) => id}
            empty={<Empty icon={<Cloud />} title="No accounts yet" />}
            columns={[
              NAME,
              {
                head: "Cloud",
                cell: ({ config }) => <CloudOf config={config} />,
              },
              {
                head: "Id",
                className: "font-mono text-xs",
                cell: ({ cloudId }) => cloudId ?? <Badge tone="amber">Not reached yet</Badge>,
              },
              {
                head: "Regions",
                className: "text-muted",
                cell: ({ config }) => "regions" in config && config.regions.join(", "),
              },
              {
                head: "Access",
                cell: ({ config }) => (
                  <Badge tone={config.write ? "violet" : "gray"}>
                    {config.write ? "Scan and revert" : "Scan only"}
                  </Badge>
                ),
              },
              {
                head: "Events",
                className: "whitespace-nowrap",
                cell: ({ id, config, lastEventAt }) =>
                  EVENT_FIELDS[config.cloud] && (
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
                    <EditOrRemove
                      row={row}
                      kind="account"
                      form={(close) => <AccountForm account={row} onDone={close} />}
                    />
                  </>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Backends(): ReactNode {
  return (
    <Card
      flush
      title="2. State backends"
      description="Where your Terraform or OpenTofu states live."
      actions={<Add what="backend" form={(close) => <BackendForm onDone={close} />} />}
    >
      <Loaded query={useServerQuery("backends", {})}>
        {(rows) => (
          <Table
            stacked
            rows={rows}
            rowKey={({ id }) => id}
            empty={<Empty icon={<Database />} title="No backends yet" />}
            columns={[
              NAME,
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
                  <EditOrRemove
                    row={row}
                    kind="backend"
                    form={(close) => <BackendForm backend={row} onDone={close} />}
                  />
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Repositories(): ReactNode {
  return (
    <Card
      flush
      title="3. Repositories"
      description="Optional. With the code, drift gets its line and commit."
      actions={<Add what="repository" form={(close) => <RepositoryForm onDone={close} />} />}
    >
      <Loaded query={useServerQuery("repositories", {})}>
        {(rows) => (
          <Table
            stacked
            rows={rows}
            rowKey={({ id }) => id}
            empty={<Empty icon={<GitBranch />} title="No repositories yet" />}
            columns={[
              NAME,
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
                      trigger={
                        <Button small variant="quiet">
                          Webhook
                        </Button>
                      }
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
        )}
      </Loaded>
    </Card>
  );
}

export function ConnectionsScreen(): ReactNode {
  const hasBackend = Boolean(useServerQuery("backends", {}).data?.length);
  return (
    <Page
      title="Connections"
      description="Credentials are encrypted at rest, and never shown again."
      actions={
        hasBackend && (
          <ButtonLink href="/connections/discover" variant="primary">
            Discover stacks <ArrowRight />
          </ButtonLink>
        )
      }
    >
      <Accounts />
      <Backends />
      <Repositories />
    </Page>
  );
}
