import type { ReactNode } from "react";
import { AZURE_ENVIRONMENTS } from "@/lib/clouds/azure/account";
import { FieldRow, type Options, SecretField, SelectField, TextField } from "../../ui/fields";
import type { EventField } from "../event-field";
import { AuthorityField, type ChosenMethod, type CloudFieldsProps, EndpointField, Methods } from "./shared";

const METHODS: Options = [
  ["secret", "A service principal’s secret"],
  ["certificate", "A service principal’s certificate"],
  ["workload", "The server’s workload identity"],
  ["managed", "The server’s managed identity"],
  ["ambient", "The server’s ARM_ variables or az login"],
];

const ENVIRONMENTS: Options = Object.entries(AZURE_ENVIRONMENTS).map(([name, { label }]) => [name, label]);

const ROLES = {
  read: "Give it the Reader role on the subscription.",
  write: "Give it a role such as Contributor. Removing a role assignment needs User Access Administrator too.",
};

function Credentials({ access, method, before, stored }: ChosenMethod): ReactNode {
  if (!method || method === "ambient") return null;
  const isOwn = method === "workload" || method === "managed";
  return (
    <>
      <TextField
        name={`config.${access}.clientId`}
        label="Client id"
        mono
        defaultValue={before.clientId}
        placeholder={isOwn ? "Optional, unless the server has several" : undefined}
        hint={ROLES[access]}
      />
      {method === "secret" && (
        <SecretField name={`secrets.${access}.clientSecret`} label="Client secret" stored={stored} />
      )}
      {method === "certificate" && (
        <>
          <SecretField
            name={`secrets.${access}.certificate`}
            label="Certificate and key"
            hint="As PEM text, or a .pfx file in base64."
            multiline
            stored={stored}
          />
          <SecretField name={`secrets.${access}.certificatePassword`} label="Its password, if it has one" />
        </>
      )}
    </>
  );
}

export const AZURE_EVENTS: EventField = {
  name: "source",
  label: "Source",
  builtIn: {
    value: "resource-graph",
    label: "Resource Graph’s record of changes",
    hint: "Resource Graph shows changes, and who made them, within minutes, and needs no setup in Azure.",
  },
};

export function AzureFields({ config, storedSecrets }: CloudFieldsProps<"azure">): ReactNode {
  return (
    <>
      <FieldRow>
        <TextField name="config.subscriptionId" label="Subscription id" mono defaultValue={config?.subscriptionId} />
        <TextField name="config.tenantId" label="Tenant id" mono defaultValue={config?.tenantId} />
      </FieldRow>
      <FieldRow>
        <SelectField
          name="config.environment"
          label="Environment"
          defaultValue={config?.environment}
          options={ENVIRONMENTS}
        />
        <EndpointField value={config?.endpoint} />
      </FieldRow>
      <details open={Boolean(config?.ca)}>
        <summary className="text-xs text-accent">The endpoint has a private certificate</summary>
        <div className="mt-3">
          <AuthorityField value={config?.ca} hint="In PEM form." />
        </div>
      </details>
      <Methods methods={METHODS} config={config} storedSecrets={storedSecrets}>
        {(chosen) => <Credentials {...chosen} />}
      </Methods>
    </>
  );
}
