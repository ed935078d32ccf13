"use client";

import { Bell, Plus, Send } from "lucide-react";
import type { ReactNode } from "react";
import { ListTable, PagedTable } from "../data/tables";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { Badge, type Tone } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { FieldRow, SecretField, SelectField, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Confirm } from "../ui/form-dialog";
import { capitalise } from "../ui/format";
import { Card } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { type Channel, CHANNEL_LABELS, ChannelForm, EVENT_LABELS } from "./channel-form";

const DELIVERY_TONES: Record<string, Tone> = { sent: "green", failed: "red", pending: "amber" };

function MailServerForm({ onDone }: { onDone: () => void }): ReactNode {
  return (
    <Loaded query={useServerQuery("settings", {})}>
      {({ smtp }) => (
        <ActionForm action="saveSmtp" submit="Save" done="Mail server saved" onDone={onDone}>
          <TextField name="host" label="Host" mono defaultValue={smtp?.host} required />
          <FieldRow>
            <TextField name="port" label="Port" type="number" defaultValue={smtp?.port ?? 587} />
            <SelectField
              name="security"
              label="Encryption"
              defaultValue={smtp?.security}
              options={[
                ["starttls", "STARTTLS"],
                ["tls", "TLS"],
                ["none", "None"],
              ]}
            />
          </FieldRow>
          <FieldRow>
            <TextField name="user" label="User name" defaultValue={smtp?.user} />
            <SecretField name="password" label="Password" stored={Boolean(smtp?.user)} />
          </FieldRow>
          <TextField name="from" label="Send from" type="email" defaultValue={smtp?.from} required />
        </ActionForm>
      )}
    </Loaded>
  );
}

function ChannelActions({ channel }: { channel: Channel }): ReactNode {
  const test = useAction("testChannel", { done: "The test was delivered" });
  const { id, name } = channel;
  return (
    <>
      <Button small variant="quiet" busy={test.isPending} onClick={() => test.mutate({ id })}>
        Send a test
      </Button>
      <Dialog title={`Edit ${name}`} trigger="Edit">
        {(close) => <ChannelForm channel={channel} onDone={close} />}
      </Dialog>
      <Confirm action="removeChannel" input={{ id }} title={`Remove ${name}?`} submit="Remove" trigger="Remove">
        Its delivery log goes with it.
      </Confirm>
    </>
  );
}

export function NotificationsScreen(): ReactNode {
  const retry = useAction("retryDelivery");
  const actions = (
    <>
      <Dialog title="Mail server" trigger={<Button>Mail server</Button>}>
        {(close) => <MailServerForm onDone={close} />}
      </Dialog>
      <Dialog
        title="Add a channel"
        trigger={
          <Button variant="primary" icon={<Plus />}>
            Add channel
          </Button>
        }
      >
        {(close) => <ChannelForm onDone={close} />}
      </Dialog>
    </>
  );
  return (
    <>
      <Card flush title="Channels" actions={actions}>
        <ListTable
          query="channels"
          empty={
            <Empty icon={<Bell />} title="No channels yet">
              Hear about drift in Slack, by email or through a webhook.
            </Empty>
          }
          columns={[
            {
              head: "Name",
              cell: ({ name, type, host, recipients }) => (
                <>
                  <span className="block font-medium">{name}</span>
                  <span className="text-xs text-muted">
                    {CHANNEL_LABELS[type]} · {type === "email" ? recipients.join(", ") : host}
                  </span>
                </>
              ),
            },
            {
              head: "Tells about",
              className: "text-muted",
              cell: ({ events }) => capitalise(events.map((event) => EVENT_LABELS[event].toLowerCase()).join(", ")),
            },
            { head: "Stacks", cell: ({ labels }) => labels.join(", ") || "All" },
            { head: "Actions", actions: true, cell: (channel) => <ChannelActions channel={channel} /> },
          ]}
        />
      </Card>
      <Card flush title="Delivery log">
        <PagedTable
          query="deliveries"
          stacked
          refetchInterval={5000}
          empty={<Empty icon={<Send />} title="Nothing has been sent" />}
          columns={[
            {
              head: "Message",
              className: "wrap-anywhere",
              cell: ({ title, error }) => (
                <>
                  {title}
                  <span className="block text-xs text-red">{error}</span>
                </>
              ),
            },
            { head: "Channel", cell: ({ channel }) => channel },
            {
              head: "Status",
              cell: ({ status }) => (
                <Badge tone={DELIVERY_TONES[status]}>
                  {status === "dropped" ? "No longer needed" : capitalise(status)}
                </Badge>
              ),
            },
            { head: "Tries", cell: ({ attempts }) => attempts },
            { head: "When", className: "text-muted", cell: ({ createdAt }) => <Time at={createdAt} /> },
            {
              head: "Actions",
              actions: true,
              cell: ({ id, error }) =>
                error && (
                  <Button small variant="quiet" onClick={() => retry.mutate({ id })}>
                    Retry now
                  </Button>
                ),
            },
          ]}
        />
      </Card>
    </>
  );
}
