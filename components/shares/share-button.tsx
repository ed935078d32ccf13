"use client";

import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import type { InputOf } from "@/lib/server/dispatch";
import { useAction } from "../data/use-action";
import { useCan } from "../data/viewer";
import { Button } from "../ui/button";
import { CopyField } from "../ui/copy";
import { Dialog } from "../ui/dialog";
import { CheckField, SelectField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Notice, Skeleton } from "../ui/states";

/** One click makes the link; its terms can be tightened after. */
export function ShareButton({ subject }: { subject: InputOf<"createShare">["subject"] }): ReactNode {
  const create = useAction("createShare", { quiet: true });
  if (!useCan("share:create")) return null;
  return (
    <Dialog
      title="Share a snapshot"
      description="A frozen, read-only copy with only the relevant lines of code, and secrets masked."
      trigger={
        <Button icon={<Link2 />} onClick={() => create.mutate({ subject })}>
          Share
        </Button>
      }
    >
      {(close) => {
        if (create.error) return <Notice tone="red">{create.error.message}</Notice>;
        if (!create.data) return <Skeleton rows={3} />;
        return (
          <ActionForm
            action="changeShare"
            fixed={{ id: create.data.id }}
            toInput={(values) => ({ ...values, expiresInDays: Number(values.expiresInDays) })}
            submit="Save and close"
            onDone={close}
          >
            <CopyField
              label="Link"
              value={create.data.url}
              hint="Copy it now: Suture keeps only its hash. Revoke it under Shared links."
            />
            <SelectField
              name="expiresInDays"
              label="Expires"
              defaultValue="7"
              options={[
                ["1", "In a day"],
                ["7", "In 7 days"],
                ["30", "In 30 days"],
                ["365", "In a year"],
              ]}
            />
            <CheckField
              name="signedInOnly"
              label="Only for people signed in to Suture"
              hint="Otherwise anyone with the link can read it."
            />
          </ActionForm>
        );
      }}
    </Dialog>
  );
}
