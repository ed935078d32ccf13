"use client";

import { type ReactNode, useState } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { CheckField, FieldRow, SelectField, TextArea, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Notice } from "../ui/states";
import { Segmented } from "../ui/tabs";
import { AddedAccounts } from "./added-accounts";
import { AwsPolicy } from "./aws-policy";
import { ManySubscriptionsForm } from "./many-subscriptions-form";

function ManyAwsAccountsForm(): ReactNode {
  const accounts = useServerQuery("accounts", {}).data?.filter(({ config }) => config.cloud === "aws") ?? [];
  const [organization, setOrganization] = useState("");
  const [results, setResults] = useState<OutputOf<"addAwsAccounts">>();
  const table = results && <AddedAccounts results={results} empty="The organization has no active accounts." />;
  if (results?.every(({ outcome }) => outcome !== "unreachable")) return table;
  return (
    <ActionForm
      action="addAwsAccounts"
      submit={results ? "Try again" : "Add accounts"}
      nameOf={(path) => path.replace(/^config\./, "")}
      onDone={setResults}
    >
      <SelectField
        name="organizationAccountId"
        label="Accounts"
        value={organization}
        onChange={({ target }) => setOrganization(target.value)}
        options={[
          ["", "From a list"],
          ...accounts.map(({ id, name }) => [id, `From AWS Organizations, asking as ${name}`] as const),
        ]}
      />
      {!organization && (
        <TextArea
          name="list"
          label="Account ids"
          mono
          rows={5}
          placeholder={"111111111111 production\n222222222222 staging"}
          hint="One a line, with a name after it if you like."
        />
      )}
      <FieldRow>
        <TextField
          name="readRole"
          label="Role for scans"
          mono
          placeholder="suture-read"
          hint="Suture assumes this role in every account."
        />
        <TextField name="writeRole" label="Role for reverts" mono placeholder="Optional" />
      </FieldRow>
      <FieldRow>
        <TextField name="externalId" label="External id" mono placeholder="Optional" />
        <TextField name="profile" label="Assume them from the profile" placeholder="Optional" />
      </FieldRow>
      <FieldRow>
        <TextField name="regions" label="Regions" isList mono placeholder="us-east-1, eu-west-1" />
        <TextField name="endpoint" label="Endpoint" mono placeholder="Optional" />
      </FieldRow>
      <CheckField name="fips" label="Use FIPS endpoints" />
      <AwsPolicy access="read" />
      {results && (
        <>
          <div className="max-h-72 overflow-y-auto rounded-lg border">{table}</div>
          <Notice tone="amber" title="Some accounts were not reached">
            Correct the settings above and try again. Accounts that were reached keep theirs.
          </Notice>
        </>
      )}
    </ActionForm>
  );
}

export function ManyAccountsForm(): ReactNode {
  const [cloud, setCloud] = useState("aws");
  const clouds = [
    ["aws", "AWS accounts"],
    ["azure", "Azure subscriptions"],
  ] as const;
  return (
    <div className="flex flex-col gap-4">
      <div>
        <Segmented label="Cloud" options={clouds} value={cloud} onChange={setCloud} />
      </div>
      {cloud === "aws" ? <ManyAwsAccountsForm /> : <ManySubscriptionsForm />}
    </div>
  );
}
