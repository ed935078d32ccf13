"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactElement, type ReactNode, useRef, useSyncExternalStore } from "react";
import type { ActionName, InputOf, OutputOf } from "@/lib/server/dispatch";
import { useAction } from "../data/use-action";
import { Button, type ButtonLook } from "./button";
import { Dialog } from "./dialog";
import { type FormValues, formValues, withLabels } from "./form-values";
import { Notice } from "./states";

interface FormProps {
  submit: string;
  variant?: ButtonLook["variant"];
  onSubmit: (values: FormValues) => Promise<unknown>;
  /** Adds a "Test connection" button; resolves to what was found. */
  onTest?: (values: FormValues) => Promise<ReactNode>;
  children?: ReactNode;
}

const never = (): (() => void) => () => {};

/** Keeps what was typed when the server refuses it, and shows why. */
export function Form({ submit, variant = "primary", onSubmit, onTest, children }: FormProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const hydrated = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  const attempt = useMutation({
    async mutationFn(kind: "submit" | "test"): Promise<ReactNode> {
      const values = formValues(form.current!);
      try {
        return kind === "test" ? await onTest?.(values) : void (await onSubmit(values));
      } catch (error) {
        throw new Error(withLabels((error as Error).message, form.current));
      }
    },
  });
  const busy = attempt.isPending ? attempt.variables : undefined;
  return (
    <form
      ref={form}
      method="post"
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!busy) attempt.mutate("submit");
      }}
    >
      {children}
      {attempt.error && <Notice tone="red">{attempt.error.message}</Notice>}
      {attempt.data && <Notice tone="green">{attempt.data}</Notice>}
      <div className="flex justify-end gap-2">
        {onTest && (
          <Button busy={busy === "test"} disabled={busy !== undefined} onClick={() => attempt.mutate("test")}>
            Test connection
          </Button>
        )}
        <Button type="submit" variant={variant} busy={busy === "submit"} disabled={!hydrated || busy !== undefined}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

interface ActionFormProps<Name extends ActionName> extends Omit<FormProps, "onSubmit"> {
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

interface ConfirmProps<Name extends ActionName> extends Pick<
  ActionFormProps<Name>,
  "action" | "submit" | "done" | "onDone"
> {
  title: string;
  input: InputOf<Name>;
  trigger: ReactElement;
  /** What will happen. */
  children: ReactNode;
}

export function Confirm<Name extends ActionName>({
  title,
  input,
  trigger,
  children,
  onDone,
  ...form
}: ConfirmProps<Name>): ReactNode {
  return (
    <Dialog title={title} description={children} trigger={trigger}>
      {(close) => (
        <ActionForm
          {...form}
          variant="danger"
          fixed={input}
          onDone={(output) => {
            close();
            onDone?.(output);
          }}
        />
      )}
    </Dialog>
  );
}
