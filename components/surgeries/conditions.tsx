import { CircleCheck, CircleDashed, CircleX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Spinner } from "../ui/button";
import { plural } from "../ui/format";
import { Notice } from "../ui/states";
import { Time } from "../ui/time";
import type { Surgery } from "./surgery-status";

const MARKS = {
  passed: <CircleCheck className="text-green" aria-label="Passed" role="img" />,
  waiting: <CircleDashed className="text-amber" aria-label="Waiting" role="img" />,
  failed: <CircleX className="text-red" aria-label="Failed" role="img" />,
  checking: <Spinner />,
};

function Condition({ state, children }: { state: keyof typeof MARKS; children: ReactNode }): ReactNode {
  return (
    <li className="flex items-start gap-2">
      <span className="mt-0.5 flex shrink-0">{MARKS[state]}</span>
      <span className="min-w-0 wrap-anywhere">{children}</span>
    </li>
  );
}

function When({ at }: { at: string }): ReactNode {
  return (
    <span className="text-xs text-muted">
      <Time at={at} />
    </span>
  );
}

export function reachesOthers({ stacks, unseenStacks }: Surgery): boolean {
  return stacks.length + unseenStacks.count > 1;
}

export function Reach({ surgery }: { surgery: Surgery }): ReactNode {
  const { stacks, unseenStacks } = surgery;
  if (!reachesOthers(surgery)) return null;
  const names = stacks.map(({ name, isProtected }) => (isProtected ? `${name} (protected)` : name));
  const unseen = unseenStacks.count > 0 ? [`${plural(unseenStacks.count, "stack")} outside your role`] : [];
  return (
    <Notice tone="amber" title={`This edit changes ${stacks.length + unseenStacks.count} stacks`}>
      {new Intl.ListFormat("en").format([...names, ...unseen])}. The policy and the approvers of each must allow it.
    </Notice>
  );
}

function Checks({ surgery: { verdict, review, rival, plan } }: { surgery: Surgery }): ReactNode {
  const isAllowed = verdict.blockers.length === 0;
  return (
    <>
      {review.isUnderWay && <Condition state="checking">Checking that the plan still holds</Condition>}
      {!review.isUnderWay && review.problem && (
        <Condition state="waiting">It could not be checked again. {review.problem}</Condition>
      )}
      {!review.isUnderWay && !review.problem && (
        <>
          {isAllowed && <Condition state="passed">Policy allows the plan</Condition>}
          {plan?.operation.type === "code" && review.at && (
            <Condition state="passed">
              Its files and values were unchanged when checked <When at={review.at} />
            </Condition>
          )}
        </>
      )}
      {verdict.blockers.map((blocker) => (
        <Condition key={blocker} state="failed">
          {blocker}
        </Condition>
      ))}
      {rival && (
        <Condition state="failed">
          {rival.why}{" "}
          {rival.id && (
            <Link href={`/surgeries/${rival.id}`} className="link">
              Open it
            </Link>
          )}
        </Condition>
      )}
    </>
  );
}

function Needs({ surgery }: { surgery: Surgery }): ReactNode {
  const { stacks, unseenStacks, approvals } = surgery;
  const isShared = reachesOthers(surgery);
  const noun = !isShared && approvals.some(({ counts }) => counts) ? "more approval" : "approval";
  return (
    <>
      {stacks
        .filter(({ lacking }) => lacking > 0)
        .map(({ name, lacking, isProtected }) => (
          <Condition key={name} state="waiting">
            Needs {plural(lacking, noun)}
            {isShared && ` for ${name}`}
            {isProtected && " from someone other than the requester"}
          </Condition>
        ))}
      {unseenStacks.lacking && <Condition state="waiting">Needs approval for what is outside your role</Condition>}
    </>
  );
}

/** As they are at this moment, for as long as the surgery can still run. */
export function Conditions({ surgery }: { surgery: Surgery }): ReactNode {
  const { approvals, isWaiting, status } = surgery;
  return (
    <ul className="flex flex-col gap-2">
      {isWaiting && <Checks surgery={surgery} />}
      {status === "succeeded" && <Condition state="passed">Policy allowed the plan</Condition>}
      {approvals.map(({ name, at, counts }) => (
        <Condition key={name + at} state={counts ? "passed" : "failed"}>
          {counts ? `Approved by ${name}` : `The approval by ${name} no longer counts`} <When at={at} />
        </Condition>
      ))}
      {isWaiting && <Needs surgery={surgery} />}
      {!isWaiting && approvals.length === 0 && <li className="text-muted">Nobody approved it.</li>}
    </ul>
  );
}
