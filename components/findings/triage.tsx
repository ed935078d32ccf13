"use client";

import { BellOff, MessageSquare, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { SelectField, TextArea } from "../ui/fields";
import { FormDialog } from "../ui/form-dialog";
import type { FormValues } from "../ui/form-values";
import { plural } from "../ui/format";
import { Menu } from "../ui/menu";

interface Props {
  ids: string[];
  onDone?: () => void;
}

export function IgnoreTerms(): ReactNode {
  return (
    <>
      <TextArea name="reason" label="Reason" required />
      <SelectField
        name="days"
        label="Expires"
        defaultValue="30"
        options={[
          ["1", "In a day"],
          ["7", "In 7 days"],
          ["30", "In 30 days"],
          ["90", "In 90 days"],
          ["365", "In a year"],
          ["", "Never"],
        ]}
      />
    </>
  );
}

export function withExpiry({ days, ...values }: FormValues): FormValues {
  return { ...values, expiresAt: days ? new Date(Date.now() + Number(days) * 86_400_000).toISOString() : undefined };
}

export function IgnoreButton({ ids, onDone }: Props): ReactNode {
  return (
    <FormDialog
      title={`Ignore ${plural(ids.length, "finding")}`}
      description="Nothing changes in the cloud or the code. An ignored finding sends no notification, and stays under Ignored until the change is a different one or its severity rises."
      trigger={<Button icon={<BellOff />}>Ignore</Button>}

      action="ignoreFindings"
      fixed={{ ids }}
      toInput={withExpiry}
      submit="Ignore"
      done="Ignored"
      onDone={onDone}
    >
      <IgnoreTerms />
    </FormDialog>
  );
}

export function AssignButton({
  findings,
  onDone,
  label = "Assign",
}: {
  findings: { id: string; stackId: string }[];
  onDone?: () => void;
  label?: string;
}): ReactNode {
  const ids = findings.map(({ id }) => id);
  const stackIds = [...new Set(findings.map(({ stackId }) => stackId))].sort();
  const teammates = useServerQuery("assignees", { stackIds }).data ?? [];
  const assign = useAction("assignFindings", { onDone });
  const items = [...teammates, { id: null, name: "Nobody" }].map(({ id, name }) => ({
    label: name,
    onSelect: () => assign.mutate({ ids, userId: id }),
  }));
  return (
    <Menu
      items={items}
      trigger={
        <Button icon={<UserRound />} busy={assign.isPending}>
          {label}
        </Button>
      }
    />
  );
}

export function CommentButton({ ids, onDone }: Props): ReactNode {
  return (
    <FormDialog
      title={`Comment on ${plural(ids.length, "finding")}`}
      trigger={<Button icon={<MessageSquare />}>Comment</Button>}

      action="commentOnFindings"
      fixed={{ ids }}
      submit="Comment"
      done="Comment added"
      onDone={onDone}
    >
      <TextArea name="text" label="Comment" required />
    </FormDialog>
  );
}
