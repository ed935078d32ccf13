"use client";

import { Settings2 } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { Button } from "../ui/button";
import { CheckField } from "../ui/fields";
import { FormDialog } from "../ui/form-dialog";

export function SettingsDialog({ id, settings }: { id: string; settings: OutputOf<"reviewSettings"> }): ReactNode {
  const { enabled, blocks, forks, forge } = settings;
  return (
    <FormDialog
      title="Reviews"
      description="Suture writes to the forge with the repository’s token. It never runs a request’s code."
      trigger={
        enabled ? (
          <Button icon={<Settings2 />}>Review settings</Button>
        ) : (
          <Button variant="primary">Set up reviews</Button>
        )
      }
      action="saveReviewSettings"
      fixed={{ id }}
      submit="Save"
      done="Settings saved"
    >
      <CheckField
        name="enabled"
        label={`Review ${forge === "gitlab" ? "merge" : "pull"} requests`}
        defaultChecked={enabled}
        hint="Each gets a commit status, and one comment if there is something to say. So do those that are open already."
      />
      <CheckField
        name="blocks"
        label="Block the merge"
        defaultChecked={blocks}
        hint={`The status fails when an apply would undo a live change, or the review fails. ${
          forge === "gitlab"
            ? "In GitLab, require that pipelines succeed."
            : "In GitHub, require the check suture/review."
        }`}
      />
      <CheckField
        name="forks"
        label="Include forks"
        defaultChecked={forks}
        hint="Anyone who can open a request can then make Suture read your cloud, and learn which fields have drifted."
      />
    </FormDialog>
  );
}
