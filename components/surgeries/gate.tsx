"use client";

import { Check, CircleCheck, CircleDashed, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { destroyedBy, type Plan } from "@/lib/surgery/plan/schema";
import { useAction } from "../data/use-action";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { CheckField, TextArea, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { plural } from "../ui/format";
import { Card } from "../ui/page";
import { Time } from "../ui/time";
import type { Surgery } from "./surgery-status";

const MARKS = {
  passed: <CircleCheck className="text-green" aria-label="Passed" role="img" />,
  waiting: <CircleDashed className="text-amber" aria-label="Waiting" role="img" />,
  failed: <CircleX className="text-red" aria-label="Failed" role="img" />,
};

function Condition({ state, children }: { state: keyof typeof MARKS; children: ReactNode }): ReactNode {
  return (
    <li className="flex items-start gap-2">
      <span className="mt-0.5">{MARKS[state]}</span>
      <span className="min-w-0 wrap-anywhere">{children}</span>
    </li>
  );
}

function Conditions({ surgery }: { surgery: Surgery }): ReactNode {
  const { verdict, approvals, approvalsLacking, isProtected, status } = surgery;
  return (
    <ul className="flex flex-col gap-2">
      {verdict.blockers.length === 0 && <Condition state="passed">Policy allowed the plan</Condition>}
      {verdict.blockers.map((blocker) => (
        <Condition key={blocker} state="failed">
          {blocker}
        </Condition>
      ))}
      {approvals.map(({ name, at }) => (
        <Condition key={at} state="passed">
          Approved by {name}{" "}
          <span className="text-xs text-muted">
            <Time at={at} />
          </span>
        </Condition>
      ))}
      {approvalsLacking > 0 && (status === "draft" || status === "requested") && (
        <Condition state="waiting">
          Needs {plural(approvalsLacking, approvals.length > 0 ? "more approval" : "approval")}
          {isProtected && " from someone other than the requester"}
        </Condition>
      )}
    </ul>
  );
}

function Approve({ surgery: { id, hash }, plan }: { surgery: Surgery; plan: Plan }): ReactNode {
  const approve = useAction("approveSurgery", { done: "Approved" });
  const doomed = destroyedBy(plan);
  if (doomed.length === 0) {
    return (
      <Button
        variant="primary"
        icon={<Check />}
        busy={approve.isPending}
        onClick={() => approve.mutate({ id, hash: hash! })}
      >
        Approve
      </Button>
    );
  }
  return (
    <Dialog
      title={`This destroys ${plural(doomed.length, "resource")}`}
      description="Their data is lost, and there is no undo."
      trigger={<Button variant="danger">Approve…</Button>}
    >
      {(close) => (
        <ActionForm
          action="approveSurgery"
          fixed={{ id, hash: hash! }}
          toInput={(values) => ({ confirm: Object.values(values) })}
          submit="Approve and destroy"
          variant="danger"
          onDone={close}
        >
          {doomed.map((address, index) => (
            <TextField key={index} name={`address${index}`} label={`Type ${address}`} mono required />
          ))}
        </ActionForm>
      )}
    </Dialog>
  );
}

function Reject({ id }: { id: string }): ReactNode {
  return (
    <Dialog title="Reject this surgery?" trigger={<Button>Reject</Button>}>
      {(close) => (
        <ActionForm
          action="rejectSurgery"
          fixed={{ id }}
          submit="Reject"
          variant="danger"
          done="Rejected"
          onDone={close}
        >
          <TextArea name="reason" label="Reason" required />
        </ActionForm>
      )}
    </Dialog>
  );
}

function sharingChoice({ shared, alsoManaged }: Plan): { label: string; hint: string } {
  const listed = "They are listed under “Also changes”.";
  if (!alsoManaged) return { label: "Change the other instances too", hint: listed };
  const undone = "The other stack’s next apply may undo this.";
  return shared.length > 0
    ? { label: "Change the other instances too, although another stack also manages it", hint: `${listed} ${undone}` }
    : { label: "Repair it although another stack also manages it", hint: undone };
}

/** What stands between the plan and its execution, above the one button that moves it on. */
export function Gate({ surgery, plan }: { surgery: Surgery; plan: Plan }): ReactNode {
  const { id, hash, can, status, cannotApprove } = surgery;
  const withdraw = useAction("withdrawSurgery");
  return (
    <Card title="Approval">
      <div className="flex flex-col gap-4">
        <Conditions surgery={surgery} />
        {can.request && (
          <ActionForm action="requestSurgery" fixed={{ id, hash: hash! }} submit="Request approval" done="Requested">
            <TextArea name="reason" label="Note for the approver" rows={2} />
            {(plan.shared.length > 0 || plan.alsoManaged) && (
              <CheckField name="allowShared" required {...sharingChoice(plan)} />
            )}
          </ActionForm>
        )}
        {status === "requested" && cannotApprove && <p className="text-muted">{cannotApprove}</p>}
        {(can.approve || can.reject || (can.withdraw && status !== "draft")) && (
          <div className="flex flex-wrap justify-end gap-2">
            {can.withdraw ? (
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
