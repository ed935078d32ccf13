"use client";

import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId, useState } from "react";

export const CONTROL =
  "w-full rounded-md border border-line-strong bg-surface px-2.5 shadow-xs placeholder:text-muted/70 disabled:opacity-60";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

function Field({
  label,
  hint,
  children,
}: Labelled & { children: (ids: { id: string; "aria-describedby"?: string }) => ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

/** With `isList`, the form reads the text as items between commas. */
export function TextField({
  label,
  hint,
  isList,
  mono,
  ...input
}: Labelled & ComponentProps<"input"> & { isList?: boolean; mono?: boolean }): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <input
          autoComplete="off"
          spellCheck={false}
          data-list={isList}
          className={clsx(CONTROL, "h-8", mono && "font-mono text-xs")}
          {...ids}
          {...input}
        />
      )}
    </Field>
  );
}

export function TextArea({
  label,
  hint,
  mono,
  ...input
}: Labelled & ComponentProps<"textarea"> & { mono?: boolean }): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <textarea
          rows={3}
          spellCheck={!mono}
          className={clsx(CONTROL, "py-1.5", mono && "font-mono text-xs")}
          {...ids}
          {...input}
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
    "data-keeps-blank": forgotten || undefined,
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
  return (
    <Field label={label} hint={hint}>
      {(ids) => <Select {...ids} {...select} />}
    </Field>
  );
}

export function Checkbox(input: ComponentProps<"input">): ReactNode {
  return <input type="checkbox" className="size-4 shrink-0 align-middle accent-accent" {...input} />;
}

export function CheckField({ label, hint, ...input }: Labelled & ComponentProps<"input">): ReactNode {
  const id = useId();
  return (
    <div className="flex items-start gap-2.5">
      <Checkbox id={id} aria-describedby={hint ? `${id}-hint` : undefined} style={{ marginTop: 2 }} {...input} />
      <div>
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {hint && (
          <p id={`${id}-hint`} className="text-xs text-muted">
            {hint}
          </p>
        )}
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
