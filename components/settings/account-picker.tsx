"use client";

import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useServerQuery } from "../data/use-server-query";
import { Badge } from "../ui/badge";
import { Field, Select } from "../ui/fields";
import { useField } from "../ui/use-field";

/** A list of the cloud's own account ids, chosen by name. */
export function AccountPicker({ name, initial = [] }: { name: string; initial?: string[] }): ReactNode {
  const [chosen, setChosen] = useState(initial);
  const accounts = useServerQuery("accountChoices", {}).data;
  const { control, error } = useField<HTMLInputElement>({ name }, "list", [chosen]);
  const others = (accounts ?? []).filter(({ cloudId }) => !chosen.includes(cloudId));
  return (
    <Field label="Only in accounts" error={error}>
      {(ids) => (
        <>
          <input type="hidden" name={name} value={chosen.join(",")} ref={control.ref} />
          <Select
            {...ids}
            value=""
            onChange={({ target }) => setChosen([...chosen, target.value])}
            options={[
              ["", chosen.length > 0 ? "Add another…" : "Any account"],
              ...others.map(({ cloudId, name }) => [cloudId, name ? `${name} (${cloudId})` : cloudId] as const),
            ]}
          />
          <span className="flex flex-wrap gap-1 empty:hidden">
            {chosen.map((id) => {
              const account = accounts?.find(({ cloudId }) => cloudId === id);
              const isUnknown = accounts && !account;
              return (
                <Badge key={id} tone={isUnknown ? "red" : "gray"}>
                  {account?.name ?? id}
                  {isUnknown && ": no such account"}
                  <button
                    type="button"
                    aria-label={`Remove ${account?.name ?? id}`}
                    onClick={() => setChosen(chosen.filter((other) => other !== id))}
                  >
                    <X className="size-3" />
                  </button>
                </Badge>
              );
            })}
          </span>
        </>
      )}
    </Field>
  );
}
