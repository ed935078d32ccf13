"use client";

import { UserRoundPlus } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Confirm, FormDialog } from "../ui/form-dialog";
import { plural } from "../ui/format";
import { Card } from "../ui/page";
import { Loaded, Notice } from "../ui/states";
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

type User = OutputOf<"people">["users"][number];

/** What ends with their admin role; undefined when they made nothing. */
function madeBy({ tokensMade, linksMade }: User): string | undefined {
  const made = [
    ...(tokensMade.length > 0 ? [`${plural(tokensMade.length, "API token")} (${tokensMade.join(", ")})`] : []),
    ...(linksMade > 0 ? [plural(linksMade, "unused link")] : []),
  ];
  return made.length > 0 ? `They made ${made.join(" and ")}` : undefined;
}

function UserActions({ user, hasSignOn }: { user: User; hasSignOn: boolean }): ReactNode {
  const { id, name, email, grants, followsGroups } = user;
  const made = madeBy(user);
  return (
    <>
      <FormDialog
        wide
        title={`Roles of ${name}`}
        description={followsGroups && hasSignOn && "Their groups will set these again at their next sign-in."}
        trigger="Roles"
        action="changeRoles"
        fixed={{ id }}
        submit="Save roles"
        done="Roles changed"
      >
        <GrantFields initial={grants} />
        {made && <Notice tone="amber">{made}, which will stop working if they are no longer an admin.</Notice>}
      </FormDialog>
      <Dialog
        title={`Reset the password of ${name}`}
        description={`Using the link signs them out everywhere else.${followsGroups ? " With a password, their roles no longer follow their groups." : ""}`}
        trigger="Reset password"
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
      <Confirm action="removeUser" input={{ id }} title={`Remove ${name}?`} submit="Remove" trigger="Remove">
        They are signed out at once.{" "}
        {made ? `${made}, which will stop working.` : "They have made no API token or link."}
        {hasSignOn && (
          <span className="mt-2 block">
            While they are in a mapped group, single sign-on lets them in again. Take them out of it at your identity
            provider too.
          </span>
        )}
      </Confirm>
    </>
  );
}

export function PeopleScreen(): ReactNode {
  return (
    <Loaded query={useServerQuery("people", {})}>
      {({ users, invitations, hasSignOn }) => (
        <>
          <Card flush title="People" actions={<Invite />}>
            <Table
              stacked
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
                { head: "Actions", actions: true, cell: (user) => <UserActions user={user} hasSignOn={hasSignOn} /> },
              ]}
            />
          </Card>
          {invitations.length > 0 && (
            <Card
              flush
              title="Unused links"
              description="Each ends when its maker is removed or is no longer an admin."
            >
              <Table
                stacked
                rows={invitations}
                rowKey={({ id }) => id}
                columns={[
                  { head: "Email", cell: ({ email }) => email },
                  {
                    head: "Gives",
                    cell: ({ kind, grants }) => (kind === "reset" ? "A new password" : <GrantBadges grants={grants} />),
                  },
                  {
                    head: "Made by",
                    className: "text-muted",
                    cell: ({ createdBy }) => createdBy ?? "The command line",
                  },
                  { head: "Expires", className: "text-muted", cell: ({ expiresAt }) => <Time at={expiresAt} /> },
                  {
                    head: "Actions",
                    actions: true,
                    cell: ({ id }) => (
                      <Confirm
                        action="withdrawInvitation"
                        input={{ id }}
                        title="Withdraw this link?"
                        submit="Withdraw"
                        trigger="Withdraw"
                      >
                        It stops working at once.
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
