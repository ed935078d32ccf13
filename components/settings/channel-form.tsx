"use client";

import { type ReactNode, useState } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { CheckField, FieldGroup, FieldRow, SecretField, SelectField, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import type { FormValues } from "../ui/form-values";
import { ShownOnce } from "./shown-once";

export type Channel = OutputOf<"channels">[number];

export const CHANNEL_LABELS = { slack: "Slack", webhook: "Signed webhook", email: "Email" };
export const EVENT_LABELS = {
  findings: "New or regressed findings",
  "scan-failed": "Failed scans",
  approval: "Awaited approvals",
  setback: "Rejected, blocked or failed surgeries",
};

function toInput(values: FormValues): object {
  return {
    ...values,
    events: Object.entries(values.events as object).flatMap(([event, wanted]) => (wanted ? [event] : [])),
  };
}

export function ChannelForm({ channel, onDone }: { channel?: Channel; onDone: () => void }): ReactNode {
  const [type, setType] = useState<string>(channel?.type ?? "slack");
  return (
    <ShownOnce label="Signing secret" hint="Your receiver checks X-Suture-Signature with it. It is not shown again.">
      {(show) => (
        <ActionForm
          action="saveChannel"
          fixed={{ id: channel?.id }}
          toInput={toInput}
          submit="Save channel"
          onDone={({ signingSecret }) => (signingSecret ? show(signingSecret) : onDone())}
        >
          <FieldRow>
            <TextField name="name" label="Name" defaultValue={channel?.name} required />
            <SelectField
              name="type"
              label="Type"
              value={type}
              onChange={({ target }) => setType(target.value)}
              options={Object.entries(CHANNEL_LABELS)}
            />
          </FieldRow>
          {type === "email" ? (
            <TextField name="recipients" label="Recipients" isList defaultValue={channel?.recipients.join(", ")} />
          ) : (
            <SecretField
              name="url"
              label="Webhook URL"
              stored={Boolean(channel?.host)}
              hint="A user name and password in it are sent as basic authentication."
            />
          )}
          <TextField
            name="labels"
            label="Only stacks labelled"
            isList
            mono
            defaultValue={channel?.labels.join(", ")}
            placeholder="Any label"
          />
          <FieldGroup title="Tell about">
            {Object.entries(EVENT_LABELS).map(([event, label]) => (
              <CheckField
                key={event}
                name={`events.${event}`}
                label={label}
                defaultChecked={channel?.events.some((wanted) => wanted === event) ?? true}
              />
            ))}
          </FieldGroup>
        </ActionForm>
      )}
    </ShownOnce>
  );
}
