"use client";

import { type ReactNode, useState } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { Badge } from "../ui/badge";
import { CheckField, FieldRow, SelectField, TextArea, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Notice } from "../ui/states";
import { Table } from "../ui/table";
import { AwsPolicy } from "./aws-policy";

const TONES = { added: "green", corrected: "green", present: "gray", unreachable: "amber" } as const;
const LABELS = { added: "Added", corrected: "Corrected", present: "Already here", unreachable: "Added, not reached" };

type Results = OutputOf<"addAwsAccounts">;

function ResultTable({ results }: { results: Results }): ReactNode {
  return (
    <Table
      rows={results}
      rowKey={({ cloudId }) => cloudId}
      empty="The organization has no active accounts."
      columns={[
        {
          head: "Account",
          cell: ({ name, cloudId }) => (
            <>
              {name} <code className="block text-xs text-muted">{cloudId}</code>
            </>
          ),
        },
        {
          head: "Result",
          className: "wrap-anywhere",
          cell: ({ outcome, problem }) => (
            <>
              <Badge tone={TONES[outcome]}>{LABELS[outcome]}</Badge> {problem}
            </>
          ),
        },
      ]}
    />
  );
}

export function ManyAccountsForm(): ReactNode {
  const accounts = useServerQuery("accounts", {}).data?.filter(({ config }) => config.cloud === "aws") ?? [];
  const [organization, setOrganization] = useState("");
  const [results, setResults] = useState<Results>();
  if (results?.every(({ outcome }) => outcome !== "unreachable")) return <ResultTable results={results} />;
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
          hint="The role’s name in every account."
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
          <div className="max-h-72 overflow-y-auto rounded-lg border">
            <ResultTable results={results} />
          </div>
          <Notice tone="amber" title="Some accounts were not reached">
            Correct the settings above and try again. Accounts that were reached keep theirs.
          </Notice>
        </>
      )}
    </ActionForm>
  );
}
