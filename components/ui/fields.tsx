"use client";

import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { useField } from "./use-field";

export const CONTROL =
  "w-full rounded-md border border-line-strong bg-surface px-2.5 shadow-xs placeholder:text-muted/70 disabled:opacity-60 aria-invalid:border-red aria-invalid:outline-red!";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

interface Notes {
  hint?: ReactNode;
  error?: string;
}

function describedBy(id: string, { hint, error }: Notes): string | undefined {
  return clsx(error && `${id}-error`, hint && `${id}-hint`) || undefined;
}

function FieldNotes({ id, hint, error }: Notes & { id: string }): ReactNode {
  return (
    <>
      {error && (
        <p id={`${id}-error`} role="alert" className="text-xs text-red wrap-anywhere">
          {error}
        </p>
      )}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted wrap-anywhere">
          {hint}
        </p>
      )}
    </>
  );
}

interface FieldProps extends Labelled, Notes {
  /** Leaves the label to screen readers, as in a table whose heading says it. */
  hideLabel?: boolean;
  children: (ids: { id: string; "aria-describedby"?: string }) => ReactNode;
}

export function Field({ label, hideLabel, children, ...notes }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <label htmlFor={id} className={hideLabel ? "sr-only" : "font-medium"}>
        {label}
      </label>
      {children({ id, "aria-describedby": describedBy(id, notes) })}
      <FieldNotes id={id} {...notes} />
    </div>
  );
}

interface TextProps extends Labelled {
  mono?: boolean;
  /** Sends an empty text when blank. Otherwise a blank field is left out. */
  sendsBlank?: boolean;
}

/** With `isList`, the form reads the text as items between commas. */
export function TextField({
  label,
  hint,
  hideLabel,
  isList,
  mono,
  sendsBlank,
  ...input
}: TextProps & ComponentProps<"input"> & { isList?: boolean; hideLabel?: boolean }): ReactNode {
  const text = sendsBlank ? "text-or-blank" : "text";
  const reading = isList ? "list" : input.type === "number" ? "number" : text;
  const { control, error } = useField<HTMLInputElement>(input, reading, [input.value, input.defaultValue]);
  return (
    <Field label={label} hint={hint} hideLabel={hideLabel} error={error}>
      {(ids) => (
        <input
          autoComplete="off"
          spellCheck={false}
          className={clsx(CONTROL, "h-8", mono && "font-mono text-xs")}
          {...ids}
          {...input}
          {...control}
        />
      )}
    </Field>
  );
}

export function TextArea({
  label,
  hint,
  mono,
  sendsBlank,
  ...input
}: TextProps & ComponentProps<"textarea">): ReactNode {
  const reading = sendsBlank ? "text-or-blank" : "text";
  const { control, error } = useField<HTMLTextAreaElement>(input, reading, [input.value, input.defaultValue]);
  return (
    <Field label={label} hint={hint} error={error}>
      {(ids) => (
        <textarea
          rows={3}
          spellCheck={!mono}
          className={clsx(CONTROL, "py-1.5", mono && "font-mono text-xs")}
          {...ids}
          {...input}
          {...control}
        />
      )}
    </Field>
  );
}

/** Stored secrets never come back to the browser; left blank, they are kept. */
export function SecretField({
  stored,
  multiline,
  forgettable,
  ...given
}: Labelled & { forgettable?: boolean; name: string; stored?: boolean; multiline?: boolean }): ReactNode {
  const [forgotten, setForgotten] = useState(false);
  const placeholder = stored && !forgotten ? "Stored. Leave blank to keep it." : undefined;
  const forget = stored && forgettable && !forgotten && (
    <button type="button" className="link" onClick={() => setForgotten(true)}>
      Forget the stored one
    </button>
  );
  const field = {
    ...given,
    hint: forget ? (
      <>
        {given.hint} {forget}
      </>
    ) : (
      given.hint
    ),
    sendsBlank: forgotten,
  };
  return multiline ? (
    <TextArea mono autoComplete="off" placeholder={placeholder} {...field} />
  ) : (
    <TextField type="password" autoComplete="new-password" placeholder={placeholder} {...field} />
  );
}

export type Options = readonly (readonly [value: string, label: string])[];

export function Select({ options, className, ...select }: ComponentProps<"select"> & { options: Options }): ReactNode {
  return (
    <select className={clsx(CONTROL, "h-8", className)} {...select}>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function SelectField({ label, hint, ...select }: Labelled & ComponentProps<typeof Select>): ReactNode {
  const sources = [select.value, select.defaultValue, select.options];
  const { control, error } = useField<HTMLSelectElement>(select, "text", sources);
  return (
    <Field label={label} hint={hint} error={error}>
      {(ids) => <Select {...ids} {...select} {...control} />}
    </Field>
  );
}

export function Checkbox(input: ComponentProps<"input">): ReactNode {
  return <input type="checkbox" className="size-4 shrink-0 align-middle accent-accent" {...input} />;
}

export function CheckField({ label, hint, ...input }: Labelled & ComponentProps<"input">): ReactNode {
  const id = useId();
  const { control, error } = useField<HTMLInputElement>(input, "text", [input.checked, input.defaultChecked]);
  return (
    <div className="flex items-start gap-2.5">
      <Checkbox
        id={id}
        aria-describedby={describedBy(id, { hint, error })}
        style={{ marginTop: 2 }}
        {...input}
        {...control}
      />
      <div className="min-w-0">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        <FieldNotes id={id} hint={hint} error={error} />
      </div>
    </div>
  );
}

export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid gap-4 sm:auto-cols-fr sm:grid-flow-col">{children}</div>;
}

export function FieldGroup({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className="flex min-w-0 flex-col gap-4 rounded-lg border px-3.5 pt-2 pb-3.5">
      <legend className="px-1 text-xs font-medium text-muted">{title}</legend>
      {children}
    </fieldset>
  );
}
