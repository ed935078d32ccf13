"use client";

import { type ReactNode, useState } from "react";
import type { Access, Cloud, ConfigOf } from "@/lib/clouds/account";
import { FieldGroup, type Options, SelectField, TextArea, TextField } from "../../ui/fields";

/** What a cloud's fields get. Their controls are named `config.…` and `secrets.…`, as `saveAccount` takes them. */
export interface CloudFieldsProps<C extends Cloud> {
  /** Absent for a new account. */
  config?: ConfigOf<C>;
  /** The names of the stored secrets, such as `read.token`. */
  storedSecrets: string[];
  /** The provider that a new account is wanted for. */
  source?: string;
}

export const NO_WRITE = "Nothing: scan only";
export const AMBIENT = ["ambient", "The server’s own credentials"] as const;
export const ACCESS_LABELS: Record<Access, string> = { read: "Read with", write: "Write with" };

export function hasSecret(storedSecrets: string[], access: Access): boolean {
  return storedSecrets.some((name) => name.startsWith(`${access}.`));
}

export function AccessGroups({ children }: { children: (access: Access) => ReactNode }): ReactNode {
  return (
    <>
      <FieldGroup title="For scans">{children("read")}</FieldGroup>
      <FieldGroup title="For approved reverts">{children("write")}</FieldGroup>
    </>
  );
}

export interface ChosenMethod {
  access: Access;
  /** Empty for an account that is never changed. */
  method: string;
  /** The stored settings of this access. */
  before: Record<string, string | undefined>;
  /** Whether this access has a stored secret. */
  stored: boolean;
}

interface MethodsProps {
  methods: Options;
  config?: Partial<Record<Access, object>>;
  storedSecrets: string[];
  children: (chosen: ChosenMethod) => ReactNode;
}

/** A choice of method for scans and another for reverts, each followed by the fields that it needs. */
export function Methods(props: MethodsProps): ReactNode {
  return <AccessGroups>{(access) => <Method {...props} access={access} />}</AccessGroups>;
}

function Method({ methods, config, storedSecrets, children, access }: MethodsProps & { access: Access }): ReactNode {
  const before = (config?.[access] ?? {}) as ChosenMethod["before"];
  const [method, setMethod] = useState(before.method ?? (access === "write" ? "" : methods[0]![0]));
  return (
    <>
      <SelectField
        name={`config.${access}.method`}
        label={ACCESS_LABELS[access]}
        value={method}
        onChange={({ target }) => setMethod(target.value)}
        options={access === "write" ? [["", NO_WRITE], ...methods] : methods}
      />
      {children({ access, method, before, stored: hasSecret(storedSecrets, access) })}
    </>
  );
}

export function RegionsField({ value, placeholder }: { value?: string[]; placeholder: string }): ReactNode {
  return (
    <TextField
      name="config.regions"
      label="Regions"
      isList
      mono
      defaultValue={value?.join(", ")}
      placeholder={placeholder}
    />
  );
}

export function EndpointField({ value, placeholder }: { value?: string; placeholder?: string }): ReactNode {
  return (
    <TextField
      name="config.endpoint"
      label="Endpoint"
      mono
      defaultValue={value}
      placeholder={placeholder ?? "Optional"}
    />
  );
}

export function AuthorityField({ value, hint }: { value?: string; hint: string }): ReactNode {
  return <TextArea name="config.ca" label="Certificate authority" mono defaultValue={value} hint={hint} />;
}
