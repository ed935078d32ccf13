"use client";

import type { ReactNode } from "react";
import type { ActionName, InputOf } from "@/lib/server/dispatch";
import { Dialog, type DialogProps } from "./dialog";
import { ActionForm, type ActionFormProps } from "./form";

type Props<Name extends ActionName> = Omit<DialogProps, "children"> & ActionFormProps<Name>;

/** A form in a dialog, which closes once the action has run. */
export function FormDialog<Name extends ActionName>({
  title,
  description,
  trigger,
  wide,
  onDone,
  ...form
}: Props<Name>): ReactNode {
  return (
    <Dialog title={title} description={description} trigger={trigger} wide={wide}>
      {(close) => (
        <ActionForm
          {...form}
          onDone={(output) => {
            close();
            onDone?.(output);
          }}
        />
      )}
    </Dialog>
  );
}

/** Its children say what will happen. */
export function Confirm<Name extends ActionName>({
  input,
  children,
  ...rest
}: Props<Name> & { input: InputOf<Name> }): ReactNode {
  return <FormDialog {...rest} variant="danger" fixed={input} description={children} />;
}
