"use client";

import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { PagedTable } from "../data/tables";
import { Badge } from "../ui/badge";
import { Confirm, FormDialog } from "../ui/form-dialog";
import { Card, Page } from "../ui/page";
import { Empty } from "../ui/states";
import { Time } from "../ui/time";
import { ShareTerms, termsToInput } from "./share-terms";

const ended = ({ revokedAt, expiresAt }: { revokedAt: string | null; expiresAt: string }): string | false =>
  revokedAt ? "Revoked" : new Date(expiresAt) < new Date() && "Expired";

export function SharesScreen(): ReactNode {
  return (
    <Page
      title="Shared links"
      description="Snapshots that can be read without an account. A link’s address is shown only when it is made."
    >
      <Card flush>
        <PagedTable
          query="shares"
          stacked
          empty={
            <Empty icon={<Link2 />} title="Nothing shared yet">
              Use Share on a scan, a finding or a filtered list.
            </Empty>
          }
          columns={[
            { head: "Snapshot", className: "font-medium wrap-anywhere", cell: ({ title }) => title },
            {
              head: "Readable by",
              cell: (share) =>
                ended(share) ? (
                  <Badge>{ended(share)}</Badge>
                ) : share.signedInOnly ? (
                  <Badge tone="blue">Signed-in users</Badge>
                ) : (
                  <Badge tone="green">Anyone with the link</Badge>
                ),
            },
            { head: "Views", className: "tabular-nums", cell: ({ views }) => views },
            {
              head: "Made",
              className: "text-muted",
              cell: ({ createdAt, createdBy }) => (
                <>
                  <Time at={createdAt} /> by {createdBy}
                </>
              ),
            },
            {
              head: "Expires",
              className: "text-muted",
              cell: (share) => (ended(share) ? "–" : <Time at={share.expiresAt} />),
            },
            {
              head: "Actions",
              actions: true,
              cell: (share) =>
                !ended(share) && (
                  <>
                    <FormDialog
                      title="Change this link"
                      description={share.title}
                      trigger="Change"

                      action="changeShare"
                      fixed={{ id: share.id }}
                      toInput={termsToInput}
                      submit="Save"
                    >
                      <ShareTerms signedInOnly={share.signedInOnly} />
                    </FormDialog>
                    <Confirm
                      action="revokeShare"
                      input={{ id: share.id }}
                      title="Revoke this link?"
                      submit="Revoke"
                      done="Link revoked"
                      trigger="Revoke"
                    >
                      It stops working at once, and for good.
                    </Confirm>
                  </>
                ),
            },
          ]}
        />
      </Card>
    </Page>
  );
}
