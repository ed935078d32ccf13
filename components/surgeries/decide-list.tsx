"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { Check } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { OutputOf } from "@/lib/server/dispatch";
import { destroyedBy } from "@/lib/surgery/plan/schema";
import { offsetFromUrl } from "../data/search-of";
import { Paged } from "../data/tables";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { BreakAtDots } from "../ui/break-at-dots";
import { Button } from "../ui/button";
import { Checkbox, TextArea } from "../ui/fields";
import { FormDialog } from "../ui/form-dialog";
import { plural } from "../ui/format";
import { Card } from "../ui/page";
import { Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
import { Conditions, Reach, reachesOthers } from "./conditions";
import { LeftOut } from "./left-out";
import { PlannedResource } from "./planned-resource";
import { type Surgery, SurgeryStatusBadge } from "./surgery-status";
import { useSeen } from "./use-seen";
import { Warnings } from "./warnings";
import { WithCode } from "./with-code";

type Tally = OutputOf<"approveSurgeries">;

/** What takes an explicit choice or a typed address is decided on its own page. */
function needsOwnPage(surgery: Surgery): boolean {
  const { plan, status } = surgery;
  if (!plan) return false;
  if (reachesOthers(surgery) || plan.shared.length > 0 || plan.alsoManaged) return true;
  return status === "requested" && destroyedBy(plan).length > 0;
}

function isReady(surgery: Surgery): boolean {
  return (surgery.can.request || surgery.can.approve) && !needsOwnPage(surgery);
}

function Entry({ surgery, checkbox }: { surgery: Surgery; checkbox: ReactNode }): ReactNode {
  const { id, title, stackName, requestedBy, createdAt, status, message, reason, plan, verdict } = surgery;
  const warnings = [...(plan?.warnings ?? []), ...verdict.warnings];
  return (
    <li className="flex items-start gap-3 p-4">
      <span className="w-4 shrink-0">{checkbox}</span>
      <div className="flex min-w-0 flex-1 flex-col gap-3">
        <div className="flex flex-wrap items-start justify-between gap-2">
          <div className="min-w-0 flex-1 basis-52 wrap-anywhere">
            <Link href={`/surgeries/${id}`} className="font-medium hover:underline">
              <BreakAtDots text={title} />
            </Link>
            <p className="text-xs text-muted">
              {stackName} · {requestedBy} · <Time at={createdAt} />
            </p>
            {reason && <p className="mt-1">“{reason}”</p>}
            {status === "refused" && (
              <p className="mt-1 text-muted">
                <WithCode text={message} />
              </p>
            )}
          </div>
          <SurgeryStatusBadge status={status} />
        </div>
        {plan && status !== "refused" && (
          <div className="grid items-start gap-3 lg:grid-cols-[minmax(0,1fr)_20rem] lg:gap-5">
            <div className="flex min-w-0 flex-col gap-3">
              <Reach surgery={surgery} />
              <Warnings warnings={warnings} subjects={plan.subjects} />
              <ul className="divide-y rounded-md border">
                {plan.subjects.map((subject, index) => (
                  <PlannedResource key={index} subject={subject} />
                ))}
              </ul>
              <LeftOut leftOut={plan.leftOut} />
            </div>
            <div className="flex min-w-0 flex-col gap-2">
              <Conditions surgery={surgery} />
              {needsOwnPage(surgery) && (
                <Link href={`/surgeries/${id}`} className="link">
                  Decide this one on its own page
                </Link>
              )}
            </div>
          </div>
        )}
      </div>
    </li>
  );
}

function Entries({ view, items }: { view: "inbox" | "drafts"; items: Surgery[] }): ReactNode {
  // By id, so that what arrives after the choice was made is not part of it.
  const [chosenIds, choose] = useState<string[]>([]);
  const [refused, setRefused] = useState<Tally["refused"]>([]);
  useSeen(items.filter(({ plan }) => plan).map(({ id }) => id));
  const after = (verb: string) => (tally: Tally) => {
    if (tally.done > 0) toast.success(`${verb} ${plural(tally.done, "surgery", "surgeries")}`);
    setRefused(tally.refused);
    choose([]);
  };
  const approve = useAction("approveSurgeries", { onDone: after("Approved") });
  const discard = useAction("discardDrafts", { onDone: after("Discarded") });
  const ready = items.filter(isReady);
  const chosen = ready.filter(({ id }) => chosenIds.includes(id));
  const failed = items.filter(({ status }) => status === "refused");
  const plans = chosen.map(({ id, hash }) => ({ id, hash: hash! }));
  const isOff = chosen.length === 0 || chosen.some(({ review }) => review.isUnderWay);
  const count = chosen.length > 0 ? ` ${chosen.length}` : "";
  const discardAll = (drafts: Surgery[]) => discard.mutate({ drafts: drafts.map(({ id }) => ({ id })) });
  return (
    <>
      <div className="flex flex-wrap items-center gap-2 border-b px-4 py-2.5">
        <label className="mr-auto flex items-center gap-3">
          <Checkbox
            disabled={ready.length === 0}
            checked={ready.length > 0 && chosen.length === ready.length}
            onChange={({ target }) => choose(target.checked ? ready.map(({ id }) => id) : [])}
          />
          Select all that are ready ({ready.length})
        </label>
        {failed.length > 0 && (
          <Button busy={discard.isPending} onClick={() => discardAll(failed)}>
            Discard {failed.length} failed
          </Button>
        )}
        {view === "inbox" ? (
          <Button
            variant="primary"
            icon={<Check />}
            disabled={isOff}
            busy={approve.isPending}
            onClick={() => approve.mutate({ plans })}
          >
            Approve{count} selected
          </Button>
        ) : (
          <FormDialog
            title={`Request approval of ${plural(chosen.length, "surgery", "surgeries")}`}
            trigger={
              <Button variant="primary" disabled={chosen.length === 0}>
                Request{count} selected
              </Button>
            }

            action="requestSurgeries"
            fixed={{ plans }}
            submit="Request approval"
            onDone={after("Requested")}
          >
            <TextArea name="reason" label="Note for the approver" rows={2} />
          </FormDialog>
        )}
      </div>
      {refused.length > 0 && (
        <div className="border-b p-4">
          <Notice tone="amber" title={`${refused.length} could not be done`}>
            {refused.map(({ id, title, why }) => (
              <p key={id}>
                {title}: {why}
              </p>
            ))}
          </Notice>
        </div>
      )}
      <ul className="divide-y">
        {items.map((surgery) => (
          <Entry
            key={surgery.id}
            surgery={surgery}
            checkbox={
              isReady(surgery) && (
                <Checkbox
                  aria-label={`Select ${surgery.title} in ${surgery.stackName}`}
                  checked={chosen.includes(surgery)}
                  onChange={({ target }) =>
                    choose(target.checked ? [...chosenIds, surgery.id] : chosenIds.filter((id) => id !== surgery.id))
                  }
                />
              )
            }
          />
        ))}
      </ul>
    </>
  );
}

/** Drafts to request, or requests to approve, each with what it changes. */
export function DecideList({ view, empty }: { view: "inbox" | "drafts"; empty: ReactNode }): ReactNode {
  const [search] = useUrlState();
  const query = useServerQuery(
    "surgeriesToDecide",
    { view, offset: offsetFromUrl(search) },
    { placeholderData: keepPreviousData, refetchInterval: 3000 },
  );
  return (
    <Card flush>
      <Loaded query={query}>
        {(page) => (
          <Paged page={page} empty={empty}>
            <Entries view={view} items={page.items} />
          </Paged>
        )}
      </Loaded>
    </Card>
  );
}
