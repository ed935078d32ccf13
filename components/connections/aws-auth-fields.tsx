"use client";

import { type ReactNode, useState } from "react";
import type { AwsAuth } from "@/lib/clouds/aws/account";
import { FieldRow, type Options, SecretField, SelectField, TextField } from "../ui/fields";

const METHODS: Options = [
  ["ambient", "The server’s own credentials"],
  ["role", "An assumed role"],
  ["profile", "A profile on the server"],
  ["keys", "Access keys"],
];

interface Props {
  label: string;
  /** The prefixes of the controls' names. */
  config: string;
  secrets: string;
  value?: AwsAuth;
  hasSecret?: boolean;
  /** The choice for having no credentials, where that is allowed. */
  none?: string;
}

export function AwsAuthFields({ label, config, secrets, value, hasSecret, none }: Props): ReactNode {
  const [method, setMethod] = useState<string>(value?.method ?? (none ? "" : "ambient"));
  const before: Record<string, string | undefined> = value ?? {};
  return (
    <>
      <SelectField
        name={`${config}.method`}
        label={label}
        value={method}
        onChange={({ target }) => setMethod(target.value)}
        options={none ? [["", none], ...METHODS] : METHODS}
      />
      {method === "profile" && <TextField name={`${config}.profile`} label="Profile" defaultValue={before.profile} />}
      {method === "role" && (
        <>
          <TextField
            name={`${config}.roleArn`}
            label="Role ARN"
            mono
            defaultValue={before.roleArn}
            placeholder="arn:aws:iam::123456789012:role/suture"
          />
          <FieldRow>
            <TextField
              name={`${config}.externalId`}
              label="External id"
              mono
              defaultValue={before.externalId}
              placeholder="Optional"
            />
            <TextField
              name={`${config}.profile`}
              label="Assume it from the profile"
              defaultValue={before.profile}
              placeholder="Optional"
            />
          </FieldRow>
        </>
      )}
      {method === "keys" && (
        <>
          <FieldRow>
            <TextField name={`${config}.accessKeyId`} label="Access key id" mono defaultValue={before.accessKeyId} />
            <SecretField name={`${secrets}.secretAccessKey`} label="Secret access key" stored={hasSecret} />
          </FieldRow>
          <SecretField name={`${secrets}.sessionToken`} label="Session token" hint="Only for temporary keys." />
        </>
      )}
    </>
  );
}
