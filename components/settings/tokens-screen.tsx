"use client";

import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { SYSTEM } from "@/lib/server/access/roles";
import { ListTable } from "../data/tables";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { FieldRow, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Confirm } from "../ui/form-dialog";
import { Card } from "../ui/page";
import { Empty } from "../ui/states";
import { Time } from "../ui/time";
import { GrantBadges, GrantFields } from "./grants";
import { ShownOnce } from "./shown-once";

export function TokensScreen(): ReactNode {
  const create = (
    <Dialog
      wide
      title="New API token"
      trigger={
        <Button variant="primary" icon={<Plus />}>
          New token
        </Button>
      }
    >
      {() => (
        <ShownOnce
          label="Token"
          hint="Send it as “Authorization: Bearer …”. It is not shown again, and it stops working if you are removed or are no longer an admin."
        >
          {(show) => (
            <ActionForm action="createApiToken" submit="Make the token" onDone={({ token }) => show(token)}>
              <FieldRow>
                <TextField name="name" label="Name" placeholder="ci" required />
                <TextField
                  name="expiresInDays"
                  label="Days until it expires"
                  type="number"
                  min={1}
                  defaultValue={90}
                  placeholder="Never"
                />
              </FieldRow>
              <GrantFields />
            </ActionForm>
          )}
        </ShownOnce>
      )}
    </Dialog>
  );
  return (
    <Card
      flush
      title="API tokens"
      description={
        <>
          For CI and monitoring. The API is described in{" "}
          <a href="/api/v1/openapi.json" className="link">
            openapi.json
          </a>
          .
        </>
      }
      actions={create}
    >
      <ListTable
        query="apiTokens"
        empty={<Empty icon={<KeyRound />} title="No tokens yet" />}
        columns={[
          {
            head: "Name",
            cell: ({ name, createdBy, createdById }) => (
              <>
                <span className="block font-medium">{name}</span>
                <span className="text-xs text-muted">
                  {createdById === SYSTEM.id ? "from the command line" : `by ${createdBy}`}
                </span>
              </>
            ),
          },
          { head: "Roles", cell: ({ grants }) => <GrantBadges grants={grants} /> },
          {
            head: "Last used",
            className: "text-muted",
            cell: ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : "Never"),
          },
          {
            head: "Expires",
            className: "text-muted",
            cell: ({ expiresAt }) => (expiresAt ? <Time at={expiresAt} /> : "Never"),
          },
          {
            head: "Actions",
            actions: true,
            cell: ({ id, name }) => (
              <Confirm
                action="revokeApiToken"
                input={{ id }}
                title={`Revoke ${name}?`}
                submit="Revoke"
                trigger="Revoke"
              >
                Whatever uses it is refused from now on.
              </Confirm>
            ),
          },
        ]}
      />
    </Card>
  );
}
