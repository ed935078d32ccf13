import type { ReactNode } from "react";
import { FieldRow, type Options, SecretField, TextField } from "../../ui/fields";
import type { EventField } from "../event-field";
import { GoogleRoles } from "../google-roles";
import { AMBIENT, type CloudFieldsProps, EndpointField, Methods, RegionsField } from "./shared";

const METHODS: Options = [
  AMBIENT,
  ["impersonate", "An impersonated service account"],
  ["key", "A service account key"],
  ["token", "An access token"],
];

export const GCP_EVENTS: EventField = {
  name: "subscription",
  label: "Pub/Sub subscription",
  placeholder: "projects/shop-prod/subscriptions/suture-events",
  output: "subscription",
};

export function GcpFields({ config, storedSecrets }: CloudFieldsProps<"gcp">): ReactNode {
  return (
    <>
      <TextField name="config.project" label="Project id" mono defaultValue={config?.project} />
      <FieldRow>
        <RegionsField value={config?.regions} placeholder="Where to look for Cloud Run" />
        <EndpointField value={config?.endpoint} />
      </FieldRow>
      <Methods methods={METHODS} config={config} storedSecrets={storedSecrets}>
        {({ access, method, before, stored }) => (
          <>
            {access === "read" && <GoogleRoles />}
            {method === "impersonate" && (
              <TextField
                name={`config.${access}.serviceAccount`}
                label="Service account"
                mono
                defaultValue={before.serviceAccount}
              />
            )}
            {method === "key" && (
              <SecretField
                name={`secrets.${access}.serviceAccountKey`}
                label="Key file’s JSON"
                multiline
                stored={stored}
              />
            )}
            {method === "token" && <SecretField name={`secrets.${access}.token`} label="Token" stored={stored} />}
          </>
        )}
      </Methods>
    </>
  );
}
