import type { ReactNode } from "react";
import { CheckField, FieldRow } from "../../ui/fields";
import { AwsAuthFields } from "../aws-auth-fields";
import { AwsPolicy } from "../aws-policy";
import type { EventField } from "../event-field";
import {
  ACCESS_LABELS,
  AccessGroups,
  type CloudFieldsProps,
  EndpointField,
  hasSecret,
  NO_WRITE,
  RegionsField,
} from "./shared";

export const AWS_EVENTS: EventField = {
  name: "queueUrl",
  label: "Queue URL",
  placeholder: "https://sqs.us-east-1.amazonaws.com/123456789012/suture-events",
  output: "queue_url",
};

export function AwsFields({ config, storedSecrets }: CloudFieldsProps<"aws">): ReactNode {
  return (
    <>
      <FieldRow>
        <RegionsField value={config?.regions} placeholder="us-east-1, eu-west-1" />
        <EndpointField value={config?.endpoint} />
      </FieldRow>
      <CheckField name="config.fips" label="Use FIPS endpoints" defaultChecked={config?.fips} />
      <AccessGroups>
        {(access) => (
          <>
            <AwsAuthFields
              label={ACCESS_LABELS[access]}
              config={`config.${access}`}
              secrets={`secrets.${access}`}
              value={config?.[access]}
              hasSecret={hasSecret(storedSecrets, access)}
              none={access === "write" ? NO_WRITE : undefined}
            />
            <AwsPolicy access={access} />
          </>
        )}
      </AccessGroups>
    </>
  );
}
