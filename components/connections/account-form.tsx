"use client";

import { type ReactNode, useState } from "react";
import { type Access, type Cloud, CLOUD_LABELS, CLOUDS } from "@/lib/clouds/account";
import type { InputOf, OutputOf } from "@/lib/server/dispatch";
import {
  CheckField,
  FieldGroup,
  FieldRow,
  type Options,
  SecretField,
  SelectField,
  TextArea,
  TextField,
} from "../ui/fields";
import { ActionForm } from "../ui/form";
import { AwsAuthFields } from "./aws-auth-fields";
import { AwsPolicy } from "./aws-policy";
import { EVENT_FIELDS, queueNamedBy } from "./event-fields";
import { GoogleRoles } from "./google-roles";
import { testConnection } from "./test-connection";

export type Account = OutputOf<"accounts">[number];

const NO_WRITE = "None: scan only, never change the cloud";
const AMBIENT = ["ambient", "The server’s own credentials"] as const;
const METHODS: Record<Exclude<Cloud, "aws">, Options> = {
  gcp: [
    AMBIENT,
    ["impersonate", "An impersonated service account"],
    ["key", "A service account key"],
    ["token", "An access token"],
  ],
  digitalocean: [["token", "An API token"], AMBIENT],
  proxmox: [["token", "An API token"], AMBIENT],
};

function Credentials({ cloud, access, account }: { cloud: Cloud; access: Access; account?: Account }): ReactNode {
  const before: Record<string, string | undefined> = account?.config[access] ?? {};
  const label = access === "read" ? "Read with" : "Write with";
  const stored = account?.storedSecrets.some((name) => name.startsWith(access));
  const [method, setMethod] = useState(
    before.method ?? (access === "write" || cloud === "aws" ? "" : METHODS[cloud][0]![0]),
  );
  const [config, secrets] = [`config.${access}`, `secrets.${access}`];
  if (cloud === "aws") {
    const value = account?.config.cloud === "aws" ? account.config[access] : undefined;
    return (
      <>
        <AwsAuthFields
          label={label}
          config={config}
          secrets={secrets}
          value={value}
          hasSecret={stored}
          none={access === "write" ? NO_WRITE : undefined}
        />
        <AwsPolicy access={access} />
      </>
    );
  }
  return (
    <>
      <SelectField
        name={`${config}.method`}
        label={label}
        value={method}
        onChange={({ target }) => setMethod(target.value)}
        options={access === "write" ? [["", NO_WRITE], ...METHODS[cloud]] : METHODS[cloud]}
      />
      {cloud === "gcp" && access === "read" && <GoogleRoles />}
      {method === "impersonate" && (
        <TextField
          name={`${config}.serviceAccount`}
          label="Service account"
          mono
          defaultValue={before.serviceAccount}
        />
      )}
      {method === "key" && (
        <SecretField name={`${secrets}.serviceAccountKey`} label="Key file’s JSON" multiline stored={stored} />
      )}
      {method === "token" && cloud === "proxmox" && (
        <TextField
          name={`${config}.tokenId`}
          label="Token id"
          mono
          defaultValue={before.tokenId}
          placeholder="suture@pve!read"
        />
      )}
      {method === "token" && <SecretField name={`${secrets}.token`} label="Token" stored={stored} />}
    </>
  );
}

function Place({ cloud, account }: { cloud: Cloud; account?: Account }): ReactNode {
  const before: { regions?: string[]; endpoint?: string; project?: string; ca?: string; fips?: boolean } =
    account?.config ?? {};
  const regions = before.regions?.join(", ");
  return (
    <>
      {cloud === "gcp" && <TextField name="config.project" label="Project id" mono defaultValue={before.project} />}
      <FieldRow>
        {cloud === "aws" && (
          <TextField
            name="config.regions"
            label="Regions"
            isList
            mono
            defaultValue={regions}
            placeholder="us-east-1, eu-west-1"
          />
        )}
        {cloud === "gcp" && (
          <TextField
            name="config.regions"
            label="Regions"
            isList
            mono
            defaultValue={regions}
            placeholder="Where to look for Cloud Run"
          />
        )}
        <TextField
          name="config.endpoint"
          label="Endpoint"
          mono
          defaultValue={before.endpoint}
          placeholder={cloud === "proxmox" ? "https://pve.example.com:8006" : "Optional"}
        />
      </FieldRow>
      {cloud === "aws" && <CheckField name="config.fips" label="Use FIPS endpoints" defaultChecked={before.fips} />}
      {cloud === "proxmox" && (
        <TextArea
          name="config.ca"
          label="Certificate authority"
          mono
          defaultValue={before.ca}
          hint="In PEM form, if the cluster’s certificate is not publicly trusted."
        />
      )}
    </>
  );
}

function Events({ cloud, account }: { cloud: Cloud; account?: Account }): ReactNode {
  const field = EVENT_FIELDS[cloud];
  return (
    field && (
      <FieldGroup title="For events">
        <TextField
          name={`config.events.${field.name}`}
          label={field.label}
          mono
          defaultValue={queueNamedBy(account?.config)}
          placeholder={field.placeholder}
          hint="Optional. Finds changes in seconds. The account’s page has the Terraform that makes it."
        />
      </FieldGroup>
    )
  );
}

export function AccountForm({ account, onDone }: { account?: Account; onDone: () => void }): ReactNode {
  const [cloud, setCloud] = useState<Cloud>(account?.config.cloud ?? "aws");
  const onTest = async (values: object, signal: AbortSignal): Promise<string> => {
    const input = { ...values, id: account?.id } as InputOf<"testAccount">;
    const { read, write, readsEvents } = await testConnection("testAccount", input, signal);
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
        <Place cloud={cloud} account={account} />
        <FieldGroup title="For scans">
          <Credentials cloud={cloud} access="read" account={account} />
        </FieldGroup>
        <FieldGroup title="For approved reverts">
          <Credentials cloud={cloud} access="write" account={account} />
        </FieldGroup>
        <Events cloud={cloud} account={account} />
      </div>
    </ActionForm>
  );
}
