"use client";

import { type ReactNode, useState } from "react";
import { BACKEND_LABELS } from "@/lib/backends/config";
import type { BackendType } from "@/lib/backends/location";
import type { InputOf, OutputOf } from "@/lib/server/dispatch";
import { CheckField, FieldRow, SecretField, SelectField, TextArea, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import type { FormValues } from "../ui/form-values";
import { AwsAuthFields } from "./aws-auth-fields";
import { BACKEND_FIELDS, type BackendField, PASSPHRASE } from "./backend-fields";
import { testConnection } from "./test-connection";

export type Backend = OutputOf<"backends">[number];

function Control({
  field: { name, kind, advanced: _advanced, placeholder, ...text },
  backend,
}: {
  field: BackendField;
  backend?: Backend;
}): ReactNode {
  const before = (backend?.config as Record<string, unknown> | undefined)?.[name];
  if (kind === "secret" || kind === "secret-text")
    return (
      <SecretField
        forgettable
        {...text}
        name={`secrets.${name}`}
        multiline={kind === "secret-text"}
        stored={backend?.storedSecrets.includes(name)}
      />
    );
  if (kind === "flag") return <CheckField {...text} name={`config.${name}`} defaultChecked={before === true} />;
  const Input = kind === "text" ? TextArea : TextField;
  return (
    <Input
      {...text}
      mono
      name={`config.${name}`}
      placeholder={placeholder}
      defaultValue={before as string | undefined}
    />
  );
}

export function BackendForm({ backend, onDone }: { backend?: Backend; onDone: () => void }): ReactNode {
  const [type, setType] = useState<BackendType>(backend?.config.type ?? "s3");
  // An unticked flag is left unset, since some default to on, unless it was stored as off.
  const toInput = (values: FormValues): FormValues => {
    const isKept = ([key, value]: [string, unknown]): boolean =>
      value !== false || Reflect.get(backend?.config ?? {}, key) === false;
    return { ...values, config: Object.fromEntries(Object.entries(values.config as FormValues).filter(isKept)) };
  };
  const onTest = async (values: FormValues, signal: AbortSignal): Promise<string> => {
    const input = {
      ...toInput(values),
      id: backend?.id,
    } as InputOf<"testBackend">;
    const { message, warnings } = await testConnection("testBackend", input, signal);
    return [message, ...warnings].join(" ");
  };
  const controls = (advanced: boolean): ReactNode => (
    <div className="grid gap-4 sm:grid-cols-2">
      {[...BACKEND_FIELDS[type], PASSPHRASE]
        .filter((field) => Boolean(field.advanced) === advanced)
        .map((field) => (
          <Control key={field.name} field={field} backend={backend} />
        ))}
    </div>
  );
  return (
    <ActionForm
      action="saveBackend"
      fixed={{ id: backend?.id }}
      toInput={toInput}
      submit="Save backend"
      done="Backend saved"
      onTest={onTest}
      onDone={onDone}
    >
      <FieldRow>
        <TextField name="name" label="Name" defaultValue={backend?.name} placeholder="terraform-state" required />
        <SelectField
          name="config.type"
          label="Type"
          value={type}
          onChange={({ target }) => setType(target.value as BackendType)}
          options={Object.entries(BACKEND_LABELS).filter(([value]) => !backend || value === type)}
        />
      </FieldRow>
      <div key={type} className="contents">
        {controls(false)}
        {type === "s3" && (
          <AwsAuthFields
            label="Credentials"
            config="config.auth"
            secrets="secrets"
            value={backend?.config.type === "s3" ? backend.config.auth : undefined}
            hasSecret={backend?.storedSecrets.includes("secretAccessKey")}
          />
        )}
        <details>
          <summary className="mb-3 text-accent">More settings</summary>
          {controls(true)}
        </details>
      </div>
    </ActionForm>
  );
}
