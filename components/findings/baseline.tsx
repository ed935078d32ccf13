"use client";

import { CheckCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { InputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { TextArea } from "../ui/fields";
import { FormDialog } from "../ui/form-dialog";
import { formatCount, plural } from "../ui/format";
import { Notice } from "../ui/states";

/** Offers to accept what a stack, or a filtered list, holds that no code declares. For operators only. */
export function Baseline({ subject }: { subject: InputOf<"baseline"> }): ReactNode {
  const { strays = 0, unmanaged = 0, critical = 0 } = useServerQuery("baseline", subject).data ?? {};
  if (strays + unmanaged === 0) return null;
  const what = [
    strays > 0 && `the stray parts in ${plural(strays, "finding")}`,
    unmanaged > 0 && plural(unmanaged, "unmanaged resource"),
  ]
    .filter(Boolean)
    .join(" and ");
  const action = (
    <FormDialog
      title="Accept these as the baseline?"
      description={`This ignores ${what}, exactly as seen today. They stay viewable, and anything further is reported.`}
      trigger={
        <Button small icon={<CheckCheck />}>
          Accept as baseline
        </Button>
      }
      action="acceptBaseline"
      fixed={subject}
      submit="Accept all"
      done="Baseline saved"
    >
      {critical > 0 && (
        <Notice tone="amber">
          This includes {formatCount(critical)} rated critical. Review that first: a baseline changes nothing in the
          cloud.
        </Notice>
      )}
      <TextArea name="reason" label="Reason" required />
    </FormDialog>
  );
  return (
    <Notice tone="blue" action={action}>
      {strays > 0 &&
        `${plural(strays, "finding has", "findings have")} stray parts: rules, routes or attachments that no code declares. `}
      {unmanaged > 0 && `${plural(unmanaged, "resource is", "resources are")} in no state. `}A baseline ignores these,
      and reports only new ones.
    </Notice>
  );
}
