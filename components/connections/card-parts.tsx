"use client";

import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { RemoveDialog } from "./remove-dialog";

type FormOf = (close: () => void) => ReactNode;
export const NAME_COLUMN = {
  head: "Name",
  className: "font-medium 2xl:w-44",
  cell: ({ name }: { name: string }): string => name,
};

export function Add({ what, form }: { what: string; form: FormOf }): ReactNode {
  return (
    <Dialog wide title={`Add ${what}`} trigger={<Button icon={<Plus />}>Add {what}</Button>}>
      {form}
    </Dialog>
  );
}

export function EditOrRemove({
  row,
  kind,
  form,
}: {
  row: { id: string; name: string };
  kind: "account" | "backend" | "repository";
  form: FormOf;
}): ReactNode {
  return (
    <>
      <Dialog wide title={`Edit ${row.name}`} trigger="Edit">
        {form}
      </Dialog>
      <RemoveDialog kind={kind} id={row.id} name={row.name} trigger="Remove" />
    </>
  );
}
