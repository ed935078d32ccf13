"use client";

import { UserRoundPlus } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { ActionForm, Confirm } from "../ui/form";
import { Card } from "../ui/page";
import { Loaded } from "../ui/states";
import { Table } from "../ui/table";
import { Time } from "../ui/time";
import { GrantBadges, GrantFields } from "./grants";
import { ShownOnce } from "./shown-once";

function Invite(): ReactNode {
  return (
    <Dialog
      wide
      title="Invite someone"
      trigger={
        <Button variant="primary" icon={<UserRoundPlus />}>
          Invite
        </Button>
      }
    >
      {() => (
        <ShownOnce
          label="Invitation link"
          hint="Send it to them yourself. It works once, for seven days, and is not shown again."
        >
          {(show) => (
            <ActionForm action="inviteUser" submit="Make the link" onDone={({ url }) => show(url)}>
              <TextField name="email" label="Email" type="email" required />
              <GrantFields />
            </ActionForm>
          )}
        </ShownOnce>
      )}
    </Dialog>
  );
}

function UserActions({
  user: { id, name, email, grants, followsGroups },
}: {
  user: OutputOf<"people">["users"][number];
}): ReactNode {
  return (
    <>
      <Dialog
        wide
        title={`Roles of ${name}`}
        description={followsGroups && "Their groups will set these again at their next sign-in."}
        trigger={
          <Button small variant="quiet">
            Roles
          </Button>
        }
      >
        {(close) => (
          <ActionForm action="changeRoles" fixed={{ id }} submit="Save roles" done="Roles changed" onDone={close}>
            <GrantFields initial={grants} />
          </ActionForm>
        )}
      </Dialog>
      <Dialog
        title={`Reset the password of ${name}`}
        description="Using the link signs them out everywhere else."
        trigger={
          <Button small variant="quiet">
            Reset password
          </Button>
        }
      >
        {() => (
          <ShownOnce label="Reset link" hint="It works once, for a day.">
            {(show) => (
              <ActionForm
                action="createResetLink"
                fixed={{ email }}
                submit="Make the link"
                onDone={({ url }) => show(url)}
              />
            )}
          </ShownOnce>
        )}
      </Dialog>
      <Confirm
        action="removeUser"
        input={{ id }}
        title={`Remove ${name}?`}
        submit="Remove"
        trigger={
          <Button small variant="quiet">
            Remove
          </Button>
        }
      >
        They are signed out at once, and the API tokens that they made stop working.
      </Confirm>
    </>
  );
}

export function PeopleScreen(): ReactNode {
  return (
    <Loaded query={useServerQuery("people", {})}>
      {({ users, invitations }) => (
        <>
          <Card flush title="People" actions={<Invite />}>
            <Table
              rows={users}
              rowKey={({ id }) => id}
              columns={[
                {
                  head: "Name",
                  cell: ({ name, email }) => (
                    <>
                      <span className="block font-medium">{name}</span>
                      <span className="text-xs text-muted">{email}</span>
                    </>
                  ),
                },
                { head: "Roles", cell: ({ grants }) => <GrantBadges grants={grants} /> },
                {
                  head: "Signs in with",
                  className: "text-muted",
                  cell: ({ followsGroups }) => (followsGroups ? "Single sign-on" : "A password"),
                },
                { head: "Actions", actions: true, cell: (user) => <UserActions user={user} /> },
              ]}
            />
          </Card>
          {invitations.length > 0 && (
            <Card flush title="Invited">
              <Table
                rows={invitations}
                rowKey={({ id }) => id}
                columns={[
                  { head: "Email", cell: ({ email }) => email },
                  { head: "Roles", cell: ({ grants }) => <GrantBadges grants={grants} /> },
                  { head: "Expires", className: "text-muted", cell: ({ expiresAt }) => <Time at={expiresAt} /> },
                  {
                    head: "Actions",
                    actions: true,
                    cell: ({ id }) => (
                      <Confirm
                        action="withdrawInvitation"
                        input={{ id }}
                        title="Withdraw this invitation?"
                        submit="Withdraw"
                        trigger={
                          <Button small variant="quiet">
                            Withdraw
                          </Button>
                        }
                      >
                        Its link stops working.
                      </Confirm>
                    ),
                  },
                ]}
              />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}
