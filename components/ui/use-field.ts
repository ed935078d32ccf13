import { type ChangeEvent, type ChangeEventHandler, type RefCallback, useCallback, useEffect, useRef } from "react";
import { type FieldError, get, useFormContext, type UseFormReturn } from "react-hook-form";
import { splitList } from "./form-values";

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const READERS = {
  text: (text: string) => text || undefined,
  "text-or-blank": (text: string) => text,
  number: (text: string) => (text === "" ? undefined : Number(text)),
  list: splitList,
};
export type Reading = keyof typeof READERS;

interface Props<Element> {
  name?: string;
  required?: boolean;
  onChange?: ChangeEventHandler<Element>;
}

interface BoundField<Element> {
  control: { ref: RefCallback<Element>; onChange: ChangeEventHandler<Element>; "aria-invalid"?: true };
  error?: string;
}

/**
 * Makes a named control a field of the form around it, for as long as it is on screen. `sources` are the props that can
 * change its value without an event, such as a select's options; the form reads it again when they do.
 */
export function useField<Element extends Control>(
  { name, required, onChange }: Props<Element>,
  reading: Reading,
  sources: unknown[],
): BoundField<Element> {
  const form = useFormContext() as UseFormReturn | null;
  const { register, unregister } = form ?? {};
  const bound = useRef<{ element: Element; notify(event: ChangeEvent): unknown }>(undefined);
  const version = JSON.stringify(sources);
  const ref = useCallback(
    (element: Element) => {
      if (!name || !register) return;
      const missing = element.type === "checkbox" ? "Tick this to go on." : "Required";
      const field = register(name, { required: required && missing, setValueAs: READERS[reading] });
      field.ref(element);
      bound.current = { element, notify: field.onChange };
      return () => unregister?.(name);
    },
    // eslint-disable-next-line react-hooks/exhaustive-deps -- a new `version` must register the control again
    [name, register, unregister, required, reading, version],
  );

  const error = name ? (get(form?.formState.errors, name) as FieldError | undefined)?.message : undefined;
  useEffect(() => {
    if (error) bound.current?.element.closest("details")?.setAttribute("open", "");
  }, [error]);

  const change = (event: ChangeEvent<Element>): void => {
    if (error) form?.clearErrors(name);
    bound.current?.notify(event);
    onChange?.(event);
  };
  return { control: { ref, onChange: change, "aria-invalid": error ? true : undefined }, error };
}
