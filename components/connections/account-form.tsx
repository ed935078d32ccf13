"use client";

import { type ReactNode, useState } from "react";
import { type Cloud, CLOUD_LABELS, CLOUDS } from "@/lib/clouds/account";
import type { InputOf, OutputOf } from "@/lib/server/dispatch";
import { FieldGroup, FieldRow, SelectField, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { cloudUi } from "./cloud-fields";
import { type EventField, queueNamedBy } from "./event-field";
import { testConnection } from "./test-connection";

export type Account = OutputOf<"accounts">[number];

function Events({ field, account }: { field: EventField; account?: Account }): ReactNode {
  const { name, label, placeholder, builtIn } = field;
  const common = { name: `config.events.${name}`, label, defaultValue: queueNamedBy(account?.config) };
  return (
    <FieldGroup title="For events">
      {builtIn ? (
        <SelectField
          {...common}
          hint={builtIn.hint}
          options={[
            ["", "None"],
            [builtIn.value, builtIn.label],
          ]}
        />
      ) : (
        <TextField
          {...common}
          mono
          placeholder={placeholder}
          hint="Optional. Finds changes in seconds. The account’s page has the Terraform that makes it."
        />
      )}
    </FieldGroup>
  );
}

interface Props {
  account?: Account;
  /** What a new account is wanted for. */
  start?: { cloud: Cloud; source?: string };
  onDone: () => void;
}

export function AccountForm({ account, start, onDone }: Props): ReactNode {
  const [cloud, setCloud] = useState<Cloud>(account?.config.cloud ?? start?.cloud ?? "aws");
  const { Fields, events, tested } = cloudUi(cloud);
  const onTest = async (values: object, signal: AbortSignal): Promise<string> => {
    const input = { ...values, id: account?.id } as InputOf<"testAccount">;
    const { read, write, readsEvents } = await testConnection("testAccount", input, signal);
    if (tested) return tested;
    return `Reached ${read.account} as ${read.principal}.${write ? ` Writes as ${write.principal}.` : ""}${readsEvents ? " Its events can be read." : ""}`;
  };
  return (
    <ActionForm
      action="saveAccount"
      fixed={{ id: account?.id }}
      submit="Save account"
      done="Account saved"
      onTest={onTest}
      onDone={onDone}
    >
      <FieldRow>
        <TextField name="name" label="Name" defaultValue={account?.name} placeholder="production" required />
        <SelectField
          name="config.cloud"
          label="Cloud"
          value={cloud}
          onChange={({ target }) => setCloud(target.value as Cloud)}
          options={(account ? [cloud] : CLOUDS).map((value) => [value, CLOUD_LABELS[value]])}
        />
      </FieldRow>
      <div key={cloud} className="contents">
        <Fields config={account?.config} storedSecrets={account?.storedSecrets ?? []} source={start?.source} />
        {events && <Events field={events} account={account} />}
      </div>
    </ActionForm>
  );
}
