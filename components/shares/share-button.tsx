"use client";

import { Link2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { InputOf, OutputOf } from "@/lib/server/dispatch";
import { useCan } from "../data/viewer";
import { Button } from "../ui/button";
import { CopyField } from "../ui/copy";
import { Dialog } from "../ui/dialog";
import { ActionForm } from "../ui/form";
import { Facts } from "../ui/page";
import { ExactTime } from "../ui/time";
import { ShareTerms, termsToInput } from "./share-terms";

type Subject = InputOf<"createShare">["subject"];

/** No link exists until its terms have been chosen. */
function NewShare({ subject, close }: { subject: Subject; close: () => void }): ReactNode {
  const [share, setShare] = useState<OutputOf<"createShare">>();
  if (!share) {
    return (
      <ActionForm
        action="createShare"
        fixed={{ subject }}
        toInput={termsToInput}
        submit="Create link"
        onDone={setShare}
      >
        <ShareTerms />
      </ActionForm>
    );
  }
  return (
    <div className="flex flex-col gap-4">
      <CopyField
        label="Link"
        value={share.url}
        hint="Copy it now: Suture keeps only its hash. Change or revoke it under Shared links."
      />
      <Facts
        rows={[
          ["Shows", share.title],
          ["Readable by", share.signedInOnly ? "People signed in to Suture" : "Anyone with the link"],
          ["Until", <ExactTime key="until" at={share.expiresAt} />],
        ]}
      />
      <Button variant="primary" className="self-end" onClick={close}>
        Done
      </Button>
    </div>
  );
}

export function ShareButton({ subject }: { subject: Subject }): ReactNode {
  if (!useCan("share:create")) return null;
  return (
    <Dialog
      title="Share a snapshot"
      description="A frozen, read-only copy with only the relevant lines of code, and secrets masked."
      trigger={<Button icon={<Link2 />}>Share</Button>}
    >
      {(close) => <NewShare subject={subject} close={close} />}
    </Dialog>
  );
}
