"use client";

import { Check } from "lucide-react";
import type { ReactNode } from "react";
import type { ShownPlan } from "@/lib/server/surgeries/detail";
import { destroyedBy } from "@/lib/surgery/plan/schema";
import { useAction } from "../data/use-action";
import { Button } from "../ui/button";
import { CheckField, TextArea, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { FormDialog } from "../ui/form-dialog";
import { plural } from "../ui/format";
import { Card } from "../ui/page";
import { Conditions, Reach, reachesOthers } from "./conditions";
import type { Surgery } from "./surgery-status";

function Approve({ surgery: { id, hash, review }, plan }: { surgery: Surgery; plan: ShownPlan }): ReactNode {
  const approve = useAction("approveSurgery", { done: "Approved" });
  const doomed = destroyedBy(plan);
  if (doomed.length === 0) {
    return (
      <Button
        variant="primary"
        icon={<Check />}
        disabled={review.isUnderWay}
        busy={approve.isPending}
        onClick={() => approve.mutate({ id, hash: hash! })}
      >
        Approve
      </Button>
    );
  }
  return (
    <FormDialog
      title={`This destroys ${plural(doomed.length, "resource")}`}
      description="Their data is lost, and there is no undo."
      trigger={<Button variant="danger">Approve…</Button>}

      action="approveSurgery"
      fixed={{ id, hash: hash! }}
      toInput={(values) => ({ confirm: Object.values(values) })}
      submit="Approve and destroy"
      variant="danger"
    >
      {doomed.map((address, index) => (
        <TextField key={index} name={`address${index}`} label={`Type ${address}`} mono required />
      ))}
    </FormDialog>
  );
}

function Reject({ id }: { id: string }): ReactNode {
  return (
    <FormDialog
      title="Reject this surgery?"
      trigger={<Button>Reject</Button>}
      action="rejectSurgery"
      fixed={{ id }}
      submit="Reject"
      variant="danger"
      done="Rejected"
    >
      <TextArea name="reason" label="Reason" required />
    </FormDialog>
  );
}

function sharingChoice(isShared: boolean, { alsoManaged }: ShownPlan): { label: string; hint: string } {
  const listed = "Those that your role covers are listed under “Also changes”.";
  if (!alsoManaged) return { label: "Change the other instances too", hint: listed };
  const undone = "The other stack’s next apply may undo this.";
  return isShared
    ? { label: "Change the other instances too, although another stack also manages it", hint: `${listed} ${undone}` }
    : { label: "Repair it although another stack also manages it", hint: undone };
}

/** What stands between the plan and its execution, above the one button that moves it on. */
export function Gate({ surgery, plan }: { surgery: Surgery; plan: ShownPlan }): ReactNode {
  const { id, hash, can, status, cannotApprove } = surgery;
  const withdraw = useAction("withdrawSurgery");
  const isShared = plan.shared.length > 0 || reachesOthers(surgery);
  const mayWithdraw = can.withdraw && status !== "draft" && status !== "refused";
  return (
    <Card title="Approval">
      <div className="flex flex-col gap-4">
        <Reach surgery={surgery} />
        <Conditions surgery={surgery} />
        {can.request && (
          <ActionForm action="requestSurgery" fixed={{ id, hash: hash! }} submit="Request approval" done="Requested">
            <TextArea name="reason" label="Note for the approver" rows={2} />
            {(isShared || plan.alsoManaged) && (
              <CheckField name="allowShared" required {...sharingChoice(isShared, plan)} />
            )}
          </ActionForm>
        )}
        {status === "requested" && cannotApprove && <p className="text-muted">{cannotApprove}</p>}
        {(can.approve || can.reject || mayWithdraw) && (
          <div className="flex flex-wrap justify-end gap-2">
            {mayWithdraw ? (
              <Button busy={withdraw.isPending} onClick={() => withdraw.mutate({ id })}>
                Withdraw
              </Button>
            ) : (
              can.reject && <Reject id={id} />
            )}
            {can.approve && <Approve surgery={surgery} plan={plan} />}
          </div>
        )}
      </div>
    </Card>
  );
}
