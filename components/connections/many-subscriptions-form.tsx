"use client";

import { type ReactNode, useState } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { SelectField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Notice } from "../ui/states";
import { AddedAccounts } from "./added-accounts";

export function ManySubscriptionsForm(): ReactNode {
  const accounts = useServerQuery("accounts", {}).data?.filter(({ config }) => config.cloud === "azure");
  const [results, setResults] = useState<OutputOf<"addAzureSubscriptions">>();
  if (results) return <AddedAccounts results={results} empty="These credentials have no role in any subscription." />;
  if (!accounts) return null;
  if (accounts.length === 0) {
    return (
      <Notice tone="amber" title="Add one Azure account first">
        Its credentials then find the tenant’s other subscriptions.
      </Notice>
    );
  }
  return (
    <ActionForm action="addAzureSubscriptions" submit="Add subscriptions" onDone={setResults}>
      <SelectField
        name="accountId"
        label="Ask as"
        options={accounts.map(({ id, name }) => [id, name])}
        hint="Each subscription that this account can read is added, with a copy of its credentials and settings."
      />
    </ActionForm>
  );
}
