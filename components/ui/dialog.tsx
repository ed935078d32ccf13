"use client";

import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactElement, type ReactNode, useState } from "react";
import { Button } from "./button";

export interface DialogProps {
  title: string;
  description?: ReactNode;
  /** A text stands for the quiet button of a table's row. */
  trigger: ReactElement | string;
  wide?: boolean;
  /** Mounted only while open, so a form starts afresh each time. */
  children: (close: () => void) => ReactNode;
}

export const OVERLAY = "fixed inset-0 z-40 overflow-y-auto bg-black/45 p-3 sm:py-[8vh]";

export function Dialog({ title, description, trigger, wide, children }: DialogProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Primitive.Root open={open} onOpenChange={setOpen}>
      <Primitive.Trigger asChild>
        {typeof trigger === "string" ? (
          <Button small variant="quiet">
            {trigger}
          </Button>
        ) : (
          trigger
        )}
      </Primitive.Trigger>
      <Primitive.Portal>
        <Primitive.Overlay className={OVERLAY}>
          <Primitive.Content
            {...(description ? {} : { "aria-describedby": undefined })}
            // A stray click must not throw a half-filled form away.
            onInteractOutside={(event) => event.preventDefault()}
            className={clsx(
              "relative mx-auto rounded-xl border bg-surface p-5 shadow-2xl outline-none",
              wide ? "max-w-3xl" : "max-w-lg",
            )}
          >
            <Primitive.Title className="pr-8 text-base font-semibold wrap-anywhere">{title}</Primitive.Title>
            {description && <Primitive.Description className="mt-1 text-muted">{description}</Primitive.Description>}
            <div className="mt-4">{open && children(() => setOpen(false))}</div>
            <Primitive.Close asChild>
              <Button variant="quiet" small aria-label="Close" icon={<X />} className="absolute top-4 right-3" />
            </Primitive.Close>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
