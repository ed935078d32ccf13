"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { FormProvider, useForm } from "react-hook-form";
import { describeProblems } from "@/lib/server/access/refusal";
import type { ActionName, InputOf, OutputOf } from "@/lib/server/dispatch";
import { ActionError, useAction } from "../data/use-action";
import { useHydrated } from "../data/use-hydrated";
import { Button, type ButtonLook, Spinner } from "./button";
import { controlFor, type FormValues, withoutBlanks } from "./form-values";
import { Notice } from "./states";

interface FormProps {
  submit: string;
  variant?: ButtonLook["variant"];
  /** After the server has warned of consequences, the values also hold `confirmed: true`. */
  onSubmit: (values: FormValues) => Promise<unknown>;
  /** Adds a "Test connection" button; resolves to what was found. */
  onTest?: (values: FormValues, signal: AbortSignal) => Promise<ReactNode>;
  /** The name of the control for a path of the server's input, where the two differ. */
  nameOf?: (path: string) => string;
  children?: ReactNode;
}

interface Outcome {
  found?: ReactNode;
  /** What no field shows. */
  error?: string;
  consequences?: string[];
}

/** The server checks the values. What it refuses is shown at the field at fault, and what was typed is kept. */
export function Form({
  submit,
  variant = "primary",
  onSubmit,
  onTest,
  nameOf = (path) => path,
  children,
}: FormProps): ReactNode {
  const form = useForm();
  // Reading it subscribes the form, and through it each field, to changes in the errors.
  void form.formState.errors;
  const element = useRef<HTMLFormElement>(null);
  const hydrated = useHydrated();

  function showRefusal(error: Error): Outcome {
    const { fields, consequences } = error instanceof ActionError ? error.failure : ({} as ActionError["failure"]);
    if (!fields) return consequences ? { consequences } : { error: error.message };
    const names = [...(element.current?.querySelectorAll<HTMLInputElement>("[name]") ?? [])].map(({ name }) => name);
    const placed = fields.map((problem) => ({ ...problem, name: controlFor(nameOf(problem.path), names) }));
    // Backwards, so that the focus ends on the first field at fault.
    for (const name of names.toReversed()) {
      const message = placed.find((problem) => problem.name === name)?.message;
      if (message) form.setError(name, { message }, { shouldFocus: true });
    }
    return { error: describeProblems(placed.filter(({ name }) => !name)) };
  }

  const test = useRef<AbortController>(undefined);
  const cancelTest = (): void => test.current?.abort();
  useEffect(() => () => test.current?.abort(), []);

  const attempt = useMutation({
    async mutationFn(kind: "submit" | "confirm" | "test"): Promise<Outcome> {
      cancelTest();
      const signal = kind === "test" ? (test.current = new AbortController()).signal : undefined;
      form.clearErrors();
      const values = (withoutBlanks(form.getValues()) ?? {}) as FormValues;
      try {
        if (signal) return { found: await onTest?.(values, signal) };
        await onSubmit(kind === "confirm" ? { ...values, confirmed: true } : values);
        return {};
      } catch (error) {
        return signal?.aborted ? {} : showRefusal(error as Error);
      }
    },
  });
  const testing = attempt.isPending && attempt.variables === "test";
  const busy = attempt.isPending && !testing;
  const { found, error, consequences } = attempt.data ?? {};
  return (
    <FormProvider {...form}>
      <form
        ref={element}
        method="post"
        noValidate
        className="flex flex-col gap-4"
        // A warning, or a test, holds only for the values that it was about.
        onChange={() => (testing ? cancelTest() : (consequences || found) && attempt.reset())}
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          if (!busy) void form.handleSubmit(() => attempt.mutate("submit"))();
        }}
      >
        {children}
        {error && <Notice tone="red">{error}</Notice>}
        {found && <Notice tone="green">{found}</Notice>}
        {consequences && (
          <Notice tone="amber" title="Nothing is saved yet">
            {consequences.map((consequence) => (
              <p key={consequence}>{consequence}</p>
            ))}
          </Notice>
        )}
        <div className="flex flex-wrap justify-end gap-2">
          {onTest && (
            <Button
              icon={testing && <Spinner />}
              disabled={busy}
              onClick={() => (testing ? cancelTest() : attempt.mutate("test"))}
            >
              {testing ? "Cancel test" : "Test connection"}
            </Button>
          )}
          {consequences ? (
            <Button key="confirm" variant="danger" onClick={() => attempt.mutate("confirm")}>
              Save anyway
            </Button>
          ) : (
            <Button type="submit" variant={variant} busy={busy} disabled={!hydrated}>
              {submit}
            </Button>
          )}
        </div>
      </form>
    </FormProvider>
  );
}

export interface ActionFormProps<Name extends ActionName> extends Omit<FormProps, "onSubmit"> {
  action: Name;
  /** Input that no control holds. */
  fixed?: Partial<InputOf<Name>>;
  /** For input that is not simply the controls' values. */
  toInput?: (values: FormValues) => object;
  done?: string;
  onDone?: (output: OutputOf<Name>) => void;
}

/** A form whose controls are named after an action's input. The server checks it, so it is not typed here. */
export function ActionForm<Name extends ActionName>({
  action,
  fixed,
  toInput = (values) => values,
  done,
  onDone,
  ...form
}: ActionFormProps<Name>): ReactNode {
  const { mutateAsync } = useAction(action, { quiet: true, done, onDone });
  return <Form {...form} onSubmit={(values) => mutateAsync({ ...toInput(values), ...fixed } as InputOf<Name>)} />;
}
