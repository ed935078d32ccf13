import type { ReactNode } from "react";
import { CheckField, FieldRow } from "../../ui/fields";
import { AwsAuthFields } from "../aws-auth-fields";
import { AwsPolicy } from "../aws-policy";
import {
  ACCESS_LABELS,
  AccessGroups,
  type CloudFieldsProps,
  EndpointField,
  hasSecret,
  NO_WRITE,
  RegionsField,
} from "./shared";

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
